"""Biases and factors by variational Bayes, with prior means from features (after Agarwal and Chen, 2009)."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np

from featquant.algorithms.probing.relevance import PriorMean

REAL = np.float32
# So many matrices are inverted at once, which keeps them in the processor's cache.
CHUNK = 768
ROWS_AT_ONCE = 20_000
# On ratings of unit variance: what biases and factors start with, and the least that they keep.
START_VARIANCE, MIN_BIAS_VARIANCE, MIN_FACTOR_VARIANCE = 0.15, 1e-4, 0.05
# What a feature's weights start with, for the bias and for the factors.
BIAS_WEIGHT_VARIANCE, FACTOR_WEIGHT_VARIANCE = 0.05, 0.01


class Side:
    """The users or the items. Each has a Gaussian over its bias, in column 0, and its factors."""

    def __init__(
        self, matrix: Callable[[np.ndarray], Any], owners: np.ndarray, marks: Any, rank: int, random: Any
    ) -> None:
        """`matrix` lays a value for each row out as these owners by the others. `marks` is that of ones."""
        self.matrix, self.marks, shape = matrix, marks, marks.shape
        self.counts = counts = np.bincount(owners, minlength=shape[0])
        self.expected = np.zeros((shape[0], rank + 1), REAL)
        self.variances = np.full(rank + 1, START_VARIANCE, REAL)
        self.means = random.normal(0, 0.1, self.expected.shape).astype(REAL) * (counts > 0)[:, None]
        self.means[:, 0] = 0
        # The upper triangle of each covariance matrix.
        self.upper = np.triu_indices(rank + 1)
        self.covariances = np.zeros((shape[0], len(self.upper[0])), REAL)
        self.priors: list[tuple[slice, PriorMean]] = []
        # How many of the unknowns the ratings determine.
        self.freedom = 0.0

    def with_features(self, tables: list[np.ndarray]) -> Self:
        """A copy that goes on from here, with priors that depend on these features."""
        side = copy(self)
        side.expected, side.means = self.expected.copy(), self.means.copy()
        if tables:
            rank = len(self.variances) - 1
            side.priors = [
                (slice(1), PriorMean(tables, 1, BIAS_WEIGHT_VARIANCE)),
                (slice(1, None), PriorMean(tables, rank, FACTOR_WEIGHT_VARIANCE)),
            ]
        return side

    def update(self, other: "Side", targets: Any, precision: float, learn: bool) -> None:
        """The posterior given the other side's, and then the prior. The targets are a matrix like `marks`."""
        size = len(self.variances)
        sums = self.marks @ other.second_moments()
        sums *= precision
        # The other's bias is part of the target, and in its place among the regressors stands a 1.
        regressors = other.means.copy()
        regressors[:, 0] = 1
        pull = precision * (targets @ regressors) - sums[:, -size:]
        position = np.zeros((size, size), int)
        position[self.upper] = position.T[self.upper] = range(len(self.upper[0]))
        covariances = _inverses(sums.T, position, 1 / self.variances)

        def posterior_means() -> np.ndarray:
            return np.einsum("ijn,jn->ni", covariances, (pull + self.expected / self.variances).T.copy())

        # The share of each unknown that the ratings, rather than the prior, determine.
        determined = (1 - np.einsum("iin->ni", covariances) / self.variances).clip(min=0)
        gradient, curvature = (posterior_means() - self.expected) / self.variances, determined / self.variances
        self._refit_prior(gradient, curvature, covariances)
        self.means = posterior_means()
        self.covariances = covariances[self.upper].T
        freedoms = determined.sum(axis=0)
        self.freedom = float(freedoms.sum())
        if learn:
            squares = ((self.means - self.expected) ** 2).sum(axis=0)
            least = np.array([MIN_BIAS_VARIANCE, *[MIN_FACTOR_VARIANCE] * (size - 1)], REAL)
            self.variances = np.maximum((squares + self.variances) / (freedoms + 1), least)

    def _refit_prior(self, gradient: np.ndarray, curvature: np.ndarray, covariances: np.ndarray) -> None:
        """Newton's steps for each unknown apart. Together they can overshoot, so they are cut to the true curvature."""
        intercepts = gradient.sum(axis=0) / (curvature.sum(axis=0) + 1 / self.variances)
        move, assumed = np.tile(intercepts, (len(gradient), 1)), float(curvature.sum(axis=0) @ intercepts**2)
        for columns, prior in self.priors:
            proposed, its_curvature = prior.propose(gradient[:, columns], curvature[:, columns])
            move[:, columns] += proposed
            assumed += its_curvature
        scaled = np.ascontiguousarray((move / self.variances).T)
        actual = np.vdot(scaled, move.T - np.einsum("ijn,jn->in", covariances, scaled))
        share = assumed / actual if actual > assumed else 1
        self.expected += share * intercepts
        for columns, prior in self.priors:
            self.expected[:, columns] += prior.take(share)

    def expect_busy_newcomers(self) -> None:
        """Most ratings of new owners will be of the busy ones, and those differ: popular films are liked more."""
        self.means[self.counts == 0] += self.counts @ (self.means - self.expected) / self.counts.sum()

    def shifts(self, feature: int, changes: np.ndarray) -> np.ndarray:
        """How the bias and the factors move with these changes of one feature's columns."""
        relevances = [prior.relevance for _, prior in self.priors]
        return changes @ np.hstack([each.weights[each.feature_of == feature] for each in relevances])

    def energies(self) -> np.ndarray:
        """Each factor's variance over the rows."""
        shares = self.counts / self.counts.sum()
        return shares @ (self.means[:, 1:] - shares @ self.means[:, 1:]) ** 2

    def second_moments(self) -> np.ndarray:
        """With z = (1, factors): the upper triangle of E[z z'], and then E[bias z]."""
        size, (first, second) = len(self.variances), self.upper
        moments = np.empty((len(self.means), len(first) + size), REAL)
        np.multiply(self.means[:, first], self.means[:, second], out=moments[:, :-size])
        moments[:, :-size] += self.covariances
        moments[:, -size:] = moments[:, :size]
        moments[:, -size] = self.means[:, 0]
        moments[:, :size] = self.means
        moments[:, 0] = 1
        return moments


def _inverses(triangles: np.ndarray, position: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
    """Invert many small matrices, given by their triangles and an addition to the diagonal. The last axis counts them.

    Gauss-Jordan elimination on all of them at once is several times faster than LAPACK on each.
    """
    size = len(diagonal)
    inverses = np.empty((size, size, triangles.shape[1]), REAL)
    for start in range(0, triangles.shape[1], CHUNK):
        matrices = np.ascontiguousarray(triangles[:, start : start + CHUNK])[position]
        matrices[range(size), range(size)] += diagonal[:, None]
        product = np.empty_like(matrices)
        for pivot in range(size):
            column = matrices[pivot].copy()
            inverse = 1 / column[pivot]
            scaled = column * inverse
            matrices -= np.multiply(column[:, None], scaled, out=product)
            scaled[pivot] = -inverse
            matrices[pivot] = matrices[:, pivot] = scaled
        np.negative(matrices, out=inverses[:, :, start : start + CHUNK])
    return inverses


def products(users: Side, items: Side, user_of: np.ndarray, item_of: np.ndarray) -> np.ndarray:
    """Both biases and the factors' product, for each row."""
    left = np.column_stack([users.means, np.ones(len(users.means), REAL)])
    right = np.column_stack([np.ones(len(items.means), REAL), items.means[:, 1:], items.means[:, 0]])
    # Otherwise each `take` would first copy the whole table.
    left, right = np.ascontiguousarray(left), np.ascontiguousarray(right)
    result = np.empty(len(user_of), REAL)
    for start in range(0, len(result), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        np.einsum("ij,ij->i", left.take(user_of[rows], axis=0), right.take(item_of[rows], axis=0), out=result[rows])
    return result
