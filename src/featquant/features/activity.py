"""Features of who rated what and when. They read the training rows, but no rating."""

from typing import Any

import numpy as np


def history(owners: np.ndarray, others: np.ndarray, shape: tuple[int, int]) -> Any:
    """One line for each owner, of unit length, that marks the others it has a training row with."""
    from scipy.sparse import csr_array

    marks = csr_array((np.ones(len(owners)), (owners, others)), shape=shape)
    counts = np.diff(marks.indptr)
    marks.data = np.repeat(counts.clip(min=1) ** -0.5, counts)
    return marks


def window_numbers(groups: np.ndarray, times: np.ndarray, seconds: float, n_train: int) -> np.ndarray:
    """Number the training rows' windows from 1, by group and then by time. A group's gaps share a window.

    A window with no training row lies halfway between its neighbours, so no number depends on a test row.
    """
    # Complex numbers sort by their real part first.
    windows = groups + 1j * np.nan_to_num(times // seconds, nan=np.finfo(float).min)
    known = np.unique(windows[:n_train])
    return (np.searchsorted(known, windows, "left") + np.searchsorted(known, windows, "right") + 1) / 2
