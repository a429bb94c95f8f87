"""Who rated what. It reads the training rows, but no rating."""

from typing import Any, Literal

import numpy as np

from featquant.features.base import Feature
from featquant.features.encoding import Encoding
from featquant.features.inputs import Block


class HistoryFeature(Feature):
    """The items that the user rated in training, or the users who rated the item, without their ratings."""

    typical_columns = 200
    type: Literal["history"]
    of: Literal["user", "item"]
    """Whose history."""

    def encode(self, name: str, encoding: Encoding) -> Block:
        other = "item" if self.of == "user" else "user"
        shape = encoding.sizes[self.of], encoding.sizes[other]
        marks = history(encoding.training(self.of), encoding.training(other), shape)
        return Block(name, "history", self.of, [f"{name}={at + 1}" for at in range(shape[1])], marks, if_unseen=0)


def history(owners: np.ndarray, others: np.ndarray, shape: tuple[int, int]) -> Any:
    """One vector for each owner, of unit length, that marks the others it has a training row with."""
    from scipy.sparse import csr_array

    marks = csr_array((np.ones(len(owners)), (owners, others)), shape=shape)
    counts = np.diff(marks.indptr)
    marks.data = np.repeat(counts.clip(min=1) ** -0.5, counts)
    return marks
