"""Content hashes of data and settings."""

import hashlib
import json
from typing import Any

import numpy as np
import pandas as pd


def digest(*parts: Any) -> str:
    """Hash arrays, columns, bytes and anything that JSON can hold."""
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, pd.Series):
            part = part.tolist() if part.dtype == object else part.to_numpy()
        if isinstance(part, np.ndarray):
            total.update(f"{part.dtype}{part.shape}".encode())
            content: Any = np.ascontiguousarray(part).data
        elif isinstance(part, bytes):
            content = part
        else:
            content = json.dumps(part, sort_keys=True, default=str).encode()
        total.update(hashlib.sha256(content).digest())
    return total.hexdigest()[:32]
