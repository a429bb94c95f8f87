"""A vector is kept as bytes, so that it can be compared, joined and hashed like any other value."""

import numpy as np
import pandas as pd

REAL = np.float32


def packed(vectors: np.ndarray) -> list[bytes | None]:
    """A vector with a gap is a gap."""
    return [row.tobytes() if np.isfinite(row).all() else None for row in vectors.astype(REAL)]


def unpacked(values: pd.Series) -> np.ndarray:
    """A gap is a row of NaN."""
    known = values.notna().to_numpy()
    width = len(values[known].iloc[0]) // REAL().itemsize if known.any() else 1
    vectors = np.full((len(values), width), np.nan, REAL)
    vectors[known] = np.frombuffer(b"".join(values[known]), REAL).reshape(-1, width)
    return vectors
