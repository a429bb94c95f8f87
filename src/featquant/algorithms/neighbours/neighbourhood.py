"""The neighbourhood method that our kNN algorithms share: Koren's baseline, and shrunk correlations around it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numba import njit
from pydantic import Field
from scipy import sparse

from featquant.config.document import Strict

# The dense arrays of one batch of lines hold about this many values each.
BATCH_VALUES = 2_000_000


class NeighbourSettings(Strict):
    neighbours: int = Field(40, ge=1)
    # A correlation from n common ratings is multiplied by (n - 1) / (n - 1 + shrinkage).
    shrinkage: float = Field(100, ge=0)
    # Added to the sum of the similarities, so that a few weak neighbours move an estimate little.
    damping: float = Field(0.3, ge=0)


class Baseline:
    """The mean plus a user's and an item's bias, by alternating least squares with Surprise's defaults."""

    ROUNDS, USER_PENALTY, ITEM_PENALTY = 10, 15, 10

    def __init__(self, ratings: sparse.csr_array) -> None:
        (n_users, n_items), (users, items) = ratings.shape, ratings.tocoo().coords
        self.mean, self.of_user = ratings.data.mean(), np.zeros(n_users)
        centred = ratings.data - self.mean
        user_weights = np.bincount(users, minlength=n_users) + self.USER_PENALTY
        item_weights = np.bincount(items, minlength=n_items) + self.ITEM_PENALTY
        for _ in range(self.ROUNDS):
            self.of_item = np.bincount(items, centred - self.of_user[users], n_items) / item_weights
            self.of_user = np.bincount(users, centred - self.of_item[items], n_users) / user_weights
        self.residuals = with_values(ratings, ratings.data - self(users, items))

    def __call__(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.mean + self.of_user[users] + self.of_item[items]


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """The same entries with other values. An entry whose value is 0 is still an entry."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


class Neighbourhood:
    """Estimates each entry of a matrix of residuals from the most similar other lines that have that column.

    Lines are users, or items if the matrix is transposed. Only the lines `among` can be neighbours.
    `blend` gets some lines and their similarities, and returns those to use. `votes` is what the
    neighbours give, where that is more than their residuals.
    """

    def __init__(
        self,
        residuals: Any,
        settings: NeighbourSettings,
        among: np.ndarray | None = None,
        blend: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
        votes: sparse.csr_array | None = None,
    ) -> None:
        self.residuals, self.settings, self.blend = residuals.tocsr(), settings, blend
        self.among = np.arange(residuals.shape[0]) if among is None else among
        self.others = self.residuals[self.among]
        self.marks = with_values(self.others, np.ones(self.others.nnz))
        self.votes = self.others if votes is None else votes[self.among]

    def similarities(self, lines: np.ndarray) -> np.ndarray:
        """From each of the lines to each possible neighbour. A line is not its own neighbour."""
        chosen = self.residuals[lines]
        own, own_marks = (each.T.toarray("C") for each in (chosen, with_values(chosen, np.ones(chosen.nnz))))
        support = (self.marks @ own_marks - 1).clip(min=0)
        # Both norms run over the common columns only.
        norms = np.sqrt((self.marks @ own**2) * (with_values(self.others, self.others.data**2) @ own_marks))
        divisor = norms * (support + self.settings.shrinkage)
        similarities = ((self.others @ own) * support / np.where(divisor > 0, divisor, np.inf)).T
        similarities = self.blend(lines, similarities) if self.blend else similarities
        return np.ascontiguousarray(np.where(lines[:, None] == self.among, 0, similarities))

    def estimate(self, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For every column of the lines: the estimate, and the summed similarity of the neighbours behind it."""
        similarities, votes = self.similarities(lines), self.votes
        sums, weights = np.zeros((2, len(lines), votes.shape[1]))
        order, starts, columns = (a.astype(np.int64) for a in (np.argsort(-similarities), votes.indptr, votes.indices))
        _gather(similarities, order, starts, columns, votes.data, self.settings.neighbours, sums, weights)
        return sums / np.where(weights > 0, weights + self.settings.damping, 1), weights

    def batches(self, lines: np.ndarray) -> Iterator[np.ndarray]:
        step = max(1, BATCH_VALUES // max(self.residuals.shape))
        return (lines[start : start + step] for start in range(0, len(lines), step))

    def at(self, lines: np.ndarray, columns: np.ndarray) -> np.ndarray:
        estimates = np.empty(len(lines))
        for batch in self.batches(np.unique(lines)):
            asked = (batch[0] <= lines) & (lines <= batch[-1])
            estimates[asked] = self.estimate(batch)[0][np.searchsorted(batch, lines[asked]), columns[asked]]
        return estimates


# Compiled on import, so that no fit's time includes that.
@njit("void(f8[:, :], i8[:, :], i8[::1], i8[::1], f8[::1], i8, f8[:, ::1], f8[:, ::1])", cache=True)
def _gather(
    similarities: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    votes: np.ndarray,
    limit: int,
    sums: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Go through each line's neighbours from the most similar down; a column takes the first `limit` that have it."""
    for line in range(len(order)):
        counts, unfilled = np.zeros(sums.shape[1], np.int64), sums.shape[1]
        for other in order[line]:
            similarity = similarities[line, other]
            if similarity <= 0 or unfilled == 0:
                break
            for at in range(starts[other], starts[other + 1]):
                column = columns[at]
                if counts[column] < limit:
                    counts[column] += 1
                    unfilled -= counts[column] == limit
                    sums[line, column] += similarity * votes[at]
                    weights[line, column] += similarity
