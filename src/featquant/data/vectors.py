"""Read columns of vectors."""

import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from featquant.data.packing import REAL, packed
from featquant.data.reading import Source
from featquant.errors import InputError


def parse_vectors(values: pd.Series) -> pd.Series:
    """From text such as [0.1, 0.2]. None for what is no list of numbers, or not as long as most."""

    def parse(text: str) -> bytes | None:
        with suppress(ValueError):
            return packed(np.array([re.split(r"[\s,;|]+", text.strip("[](){} "))], float))[0]
        return None

    vectors = values.map(parse, na_action="ignore").astype(object)
    lengths = vectors.map(len, na_action="ignore")
    return vectors.where(lengths == lengths.mode().max(), None)


def native_vectors(lists: pa.ChunkedArray, index: pd.Index) -> pd.Series | None:
    """None unless they are lists of numbers, all as long. An empty one is a gap."""
    lengths = compute.list_value_length(lists).fill_null(0).to_numpy()
    with suppress(pa.ArrowException):
        if len(np.unique(lengths[lengths > 0])) == 1:
            vectors = np.full((len(lists), lengths.max()), np.nan, REAL)
            numbers = compute.list_flatten(lists).cast(pa.float32(), safe=False).to_numpy()
            vectors[lengths > 0] = numbers.reshape(-1, lengths.max())
            return pd.Series(packed(vectors), index)
    return None


def matching(source: Source, names: Iterable[str], pattern: str) -> list[str]:
    found = list(dict.fromkeys(name for name in names if fnmatchcase(name.casefold(), pattern.casefold())))
    if not found:
        raise InputError(f"{source.name}: no column matches '{pattern}'.")
    return found


def read_vectors(source: Source, name: str, n_rows: int) -> np.ndarray:
    """The file lies beside its table."""
    path = Path(source.name).parent / name
    try:
        vectors = np.load(path, allow_pickle=False).astype(REAL)
    except (OSError, ValueError, EOFError, AttributeError) as error:
        raise InputError(f"{path} cannot be read as an array of numbers: {error}") from error
    if vectors.ndim != 2 or len(vectors) != n_rows:
        raise InputError(
            f"{path} has the shape {vectors.shape}, but needs a row for each of the {n_rows:,} in {source.name}."
        )
    return vectors
