"""Matrix factorisation by SGD in which some of an item's factors are fixed to its labels (Breen)."""

from typing import Literal

import numpy as np
from numba import njit
from pydantic import Field

from featquant.algorithms.base import OwnAlgorithm
from featquant.algorithms.side_tables import item_table
from featquant.algorithms.traits import Traits
from featquant.config.document import Strict
from featquant.errors import CellError
from featquant.features.inputs import Inputs
from featquant.support.machine import require_memory

INITIAL_SPREAD = 0.05


class GenreMF(OwnAlgorithm):
    traits = Traits()

    class Settings(Strict):
        factors: int = Field(30, ge=0)
        # Whether the labels' fixed factors are among `factors`, or added to them.
        labels: Literal["among", "added"] = "among"
        # Multiplies each vector's squared length once, beside the sum of all squared errors.
        penalty: float = Field(8, ge=0)
        epochs: int = Field(20, ge=1)
        learning_rate: float = Field(0.02, gt=0)
        biases: bool = True

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        settings, random = self.settings, np.random.default_rng(self.context.seed)
        labels = item_table(train, ["labels"]).toarray()
        n_fixed = labels.shape[1]
        n_free = settings.factors - (n_fixed if settings.labels == "among" else 0)
        if n_free < 0:
            raise CellError(f"{n_fixed} labels do not fit among {settings.factors} factors. Set 'labels: added'.")
        require_memory(16 * (train.n_users + train.n_items) * (n_fixed + n_free), "The factors")

        def start(lines: np.ndarray, size: int, fixed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """Vectors that end in their bias, and what one step multiplies each by."""
            counts = np.bincount(lines, minlength=size)
            free = random.normal(0, INITIAL_SPREAD, (size, n_free)) * (counts > 0)[:, None]
            # Dividing, rather than subtracting the gradient, stays stable under any penalty.
            shrink = 1 / (1 + settings.learning_rate * settings.penalty / counts.clip(min=1))
            return np.column_stack([fixed, free, np.zeros(size)]), shrink

        self.users, user_shrink = start(train.users, train.n_users, np.zeros((train.n_users, n_fixed)))
        self.items, item_shrink = start(train.items, train.n_items, labels)
        # On a scale of unit spread, one learning rate suits any data.
        self.mean, self.spread = ratings.mean() * settings.biases, ratings.std() or 1.0
        targets, pairs = (
            (ratings - self.mean) / self.spread,
            np.column_stack([train.users, train.items]).astype(np.int64),
        )
        for _ in range(settings.epochs):
            order = random.permutation(len(train))
            vectors, rate = (self.users, self.items, user_shrink, item_shrink), settings.learning_rate
            _epoch(pairs[order], targets[order], *vectors, n_fixed, rate, rate * settings.biases)
        self.details = {"fixed factors": n_fixed, "free factors": n_free}

    def predict(self, rows: Inputs) -> np.ndarray:
        users, items = self.users[rows.users], self.items[rows.items]
        products = np.einsum("ij,ij->i", users[:, :-1], items[:, :-1])
        return self.mean + self.spread * (products + users[:, -1] + items[:, -1])


@njit("void(i8[:, ::1], f8[::1], f8[:, ::1], f8[:, ::1], f8[::1], f8[::1], i8, f8, f8)", cache=True)
def _epoch(
    pairs: np.ndarray,
    targets: np.ndarray,
    users: np.ndarray,
    items: np.ndarray,
    user_shrink: np.ndarray,
    item_shrink: np.ndarray,
    n_fixed: int,
    rate: float,
    bias_rate: float,
) -> None:
    for row in range(len(targets)):
        user, item = users[pairs[row, 0]], items[pairs[row, 1]]
        of_user, of_item = user_shrink[pairs[row, 0]], item_shrink[pairs[row, 1]]
        error = targets[row] - user[-1] - item[-1]
        for factor in range(len(user) - 1):
            error -= user[factor] * item[factor]
        for factor in range(len(user) - 1):
            taste = user[factor]
            user[factor] = (taste + rate * error * item[factor]) * of_user
            if factor >= n_fixed:
                item[factor] = (item[factor] + rate * error * taste) * of_item
        user[-1] = (user[-1] + bias_rate * error) * of_user
        item[-1] = (item[-1] + bias_rate * error) * of_item
