"""Content hashes of data, settings and code."""

import ast
import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def digest(*parts: Any) -> str:
    """Hash arrays, columns and anything that JSON can hold."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, pd.Series):
            part = part.tolist() if part.dtype == object else part.to_numpy()
        if isinstance(part, np.ndarray):
            content = f"{part.dtype}{part.shape}".encode() + part.tobytes()
        else:
            content = json.dumps(part, sort_keys=True, default=str).encode()
        total.update(hashlib.sha256(content).digest())
    return total.hexdigest()[:32]


@cache
def code_digest(*patterns: str) -> str:
    """Hash the package's source files that match the patterns. Comments and layout do not count."""
    package = Path(__file__).parent
    files = [file for pattern in patterns for file in sorted(package.glob(pattern))]
    return digest([_file_digest(file) for file in files])


@cache
def _file_digest(file: Path) -> str:
    return digest(ast.unparse(ast.parse(file.read_bytes())))
