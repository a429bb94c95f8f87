"""What the probe adds to biases and factors for a rating's context. Each term is refitted to what the others leave."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from featquant.algorithms.probing.relevance import PriorMean, Relevance
from featquant.algorithms.probing.tables import dense
from featquant.algorithms.probing.variational import BIAS_WEIGHT_VARIANCE, FACTOR_WEIGHT_VARIANCE, REAL
from featquant.features.inputs import Inputs

# Groups get effects of their own only if their rows agree by so many standard errors.
MIN_EVIDENCE = 4
MAX_DENSE_VALUES = 50_000_000


class Term(ABC):
    # How many of its unknowns the ratings determine.
    freedom = 0.0
    # False once it is known to add nothing.
    is_active = True

    @abstractmethod
    def refit(self, errors: np.ndarray, precision: float) -> np.ndarray | float:
        """Given the training rows' errors, return how its values for them change."""

    @abstractmethod
    def predict(self, rows: Inputs) -> np.ndarray | float: ...


class Regression(Term):
    """The effects of features that are the same for every user and item."""

    def __init__(self, tables_of: Callable[[Inputs], list[Any]], train: Inputs) -> None:
        self.tables_of, tables = tables_of, tables_of(train)
        self.table = _joined(tables)
        self.centre = np.asarray(self.table.mean(axis=0, dtype=float))
        gram = dense(self.table.T @ self.table).astype(float)
        self.gram = gram - len(train) * np.outer(self.centre, self.centre)
        self.relevance = Relevance([table.shape[1] for table in tables], 1, BIAS_WEIGHT_VARIANCE)

    def refit(self, errors: np.ndarray, precision: float) -> np.ndarray | float:
        active, before = self.relevance.active, self.relevance.weights.copy()
        gradient = precision * (self.table.T @ (errors - errors.mean()))[active, None]
        self.relevance.step(self.gram[np.ix_(active, active)], gradient, np.array([precision]))
        self.is_active = len(self.relevance.active) > 0
        return self._values(self.table, self.relevance.weights - before)

    def predict(self, rows: Inputs) -> np.ndarray | float:
        return self._values(_joined(self.tables_of(rows)), self.relevance.weights) if self.is_active else 0.0

    def _values(self, table: Any, weights: np.ndarray) -> np.ndarray:
        return table @ weights[:, 0].astype(REAL) - REAL(self.centre @ weights[:, 0])


def _joined(tables: list[Any]) -> Any:
    if len(tables) == 1 and not sparse.issparse(tables[0]):
        return tables[0]
    if tables[0].shape[0] * sum(table.shape[1] for table in tables) <= MAX_DENSE_VALUES:
        return np.hstack(list(map(dense, tables)))
    return sparse.hstack(list(map(sparse.csr_array, tables)), format="csr")


class Grouping:
    """Numbers the groups of the training rows. It does not change, so fits share it."""

    def __init__(self, labels_of: Callable[[Inputs], np.ndarray], train: Inputs, size: int | None = None) -> None:
        """With `size`, the labels are already numbers below it."""
        self.labels_of, self.groups, self.labels = labels_of, labels_of(train), None
        if size is None:
            self.groups, distinct = pd.factorize(self.groups)
            # One more stands for every group that training lacks.
            self.labels, size = pd.Index(distinct), len(distinct) + 1
        self.sizes = np.bincount(self.groups, minlength=size)
        self.groups = self.groups.astype(np.min_scalar_type(size))

    def of_training(self) -> np.ndarray:
        return self.groups.astype(np.intp)

    def of(self, rows: Inputs) -> np.ndarray:
        return self.labels_of(rows) if self.labels is None else self.labels.get_indexer(self.labels_of(rows))


class Crossing:
    """Each user or item in each of a few levels. It keeps no number for each row, since a date has eight of these."""

    def __init__(self, levels: Grouping, owner: str, train: Inputs) -> None:
        self.levels, self.owner, self.owners = levels, owner, train.lookups[owner]
        n_owners = train.n_users if owner == "user" else train.n_items
        self.sizes = np.bincount(self.of_training(), minlength=n_owners * len(levels.sizes))

    def of_training(self) -> np.ndarray:
        return self.owners * np.intp(len(self.levels.sizes)) + self.levels.groups

    def of(self, rows: Inputs) -> np.ndarray:
        return rows.lookups[self.owner] * np.intp(len(self.levels.sizes)) + self.levels.of(rows)


class GroupEffects(Term):
    """A shrunk effect for each group: a sitting, a repeated pair, or a user or an item in one context."""

    def __init__(self, grouping: Grouping | Crossing, side_tables: list[np.ndarray] | None = None) -> None:
        """With the owners' tables, the groups are owners by levels, and their features say what to expect of each."""
        self.grouping, self.variance = grouping, -1.0
        self.effects, self.expected = np.zeros((2, len(grouping.sizes)))
        self.prior = None
        if side_tables:
            self.shape = len(side_tables[0]), len(grouping.sizes) // len(side_tables[0])
            self.prior = PriorMean(side_tables, self.shape[1], FACTOR_WEIGHT_VARIANCE)

    def refit(self, errors: np.ndarray, precision: float) -> np.ndarray | float:
        groups, sizes = self.grouping.of_training(), self.grouping.sizes
        sums: np.ndarray = np.bincount(groups, errors, len(sizes))
        if self.variance < 0:
            self.variance = _shared_variance(sums, sizes, errors)
        sums += sizes * (self.effects - self.expected)
        weights = precision / (1 + self.variance * precision * sizes)
        if self.prior:
            gradient, curvature = ((weights * each).reshape(self.shape).astype(REAL) for each in (sums, sizes))
            move, assumed = self.prior.propose(gradient, curvature)
            actual = np.vdot(curvature, move**2)
            change = self.prior.take(assumed / actual if actual > assumed else 1).ravel()
            self.expected, sums = self.expected + change, sums - sizes * change
        own, before = self.variance * weights * sums, self.effects
        self.effects, self.freedom = self.expected + own, float(self.variance * weights @ sizes)
        if self.variance:
            self.variance = float(own @ own / (self.freedom + 1))
        self.is_active = bool(self.variance or (self.prior and len(self.prior.relevance.active)))
        return (self.effects - before).astype(REAL)[groups]

    def predict(self, rows: Inputs) -> np.ndarray | float:
        return self.effects[self.grouping.of(rows)] if self.is_active else 0.0


def _shared_variance(sums: np.ndarray, sizes: np.ndarray, errors: np.ndarray) -> float:
    """The covariance of two rows of one group, or 0 if chance explains it."""
    n_pairs, squares = float(sizes @ (sizes - 1.0)), float(errors.astype(float) @ errors)
    if not n_pairs:
        return 0.0
    covariance, standard_error = (sums @ sums - squares) / n_pairs, squares / len(errors) * np.sqrt(2 / n_pairs)
    return float(covariance) if covariance > MIN_EVIDENCE * standard_error else 0.0
