"""Sittings and periods."""

from typing import Literal

import numpy as np
from pydantic import Field

from featquant.features.base import Feature
from featquant.features.encoding import Encoding
from featquant.features.inputs import Block


class WindowFeature(Feature):
    """The window of `seconds` that a rating falls in. A sitting is one user's window; a period is everyone's."""

    accepts = ("number", "date")
    type: Literal["sitting", "period"]
    column: str
    """The time, in seconds."""
    seconds: float = Field(gt=0)
    """The length of a window."""

    def encode(self, name: str, encoding: Encoding) -> Block:
        users, unseen = encoding.lookups["user"], encoding.problem.split.unseen
        if unseen == "time" or (unseen == "user" and self.type == "sitting"):
            # No test row falls in a window of the training rows, so no model may lean on one.
            numbers = np.ones(len(users))
        else:
            groups = users if self.type == "sitting" else np.zeros(len(users))
            times = encoding.by_row(self.columns(), encoding.lookups)[self.column].to_numpy(float)
            numbers = window_numbers(groups, times, self.seconds, encoding.n_train)
        return Block(name, "window", "rating", [name], numbers[:, None])


def window_numbers(groups: np.ndarray, times: np.ndarray, seconds: float, n_train: int) -> np.ndarray:
    """Number the training rows' windows from 1, by group and then by time. A group's gaps share a window.

    A window with no training row lies halfway between its neighbours, so no number depends on a test row.
    """
    # Complex numbers sort by their real part first.
    windows = groups + 1j * np.nan_to_num(times // seconds, nan=np.finfo(float).min)
    known = np.unique(windows[:n_train])
    return (np.searchsorted(known, windows, "left") + np.searchsorted(known, windows, "right") + 1) / 2
