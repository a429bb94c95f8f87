"""Bayesian linear regression that learns how much to trust each feature (automatic relevance determination)."""

import numpy as np

# Degrees of freedom that a feature must earn before it gets any weight. A useless one then shrinks to exactly nothing.
ENTRY_COST = 1
# A feature with fewer effective parameters than this is dropped for good.
DROPPED_BELOW = 1e-3
# The first step starts far from the variances, so it updates them several times.
FIRST_ROUNDS = 3


class Relevance:
    """The weights of some features' columns for one or more targets. Each feature has a prior variance of its own."""

    def __init__(self, widths: list[int], n_targets: int, variance: float) -> None:
        self.feature_of = np.repeat(np.arange(len(widths)), widths)
        self.variances = np.full(len(widths), variance)
        self.weights = np.zeros((sum(widths), n_targets))
        self._rounds = FIRST_ROUNDS

    @property
    def active(self) -> np.ndarray:
        """The columns of the features that are not dropped."""
        return np.flatnonzero(self.variances[self.feature_of] > 0)

    def step(self, gram: np.ndarray, gradient: np.ndarray, scales: np.ndarray) -> None:
        """One Newton step on the active columns, and MacKay's updates of the variances.

        The log-likelihood has this gradient for each target, and the curvature `gram` times that target's scale.
        """
        active, n_features = self.active, len(self.variances)
        features = self.feature_of[active]
        moments = gradient + gram @ self.weights[active] * scales
        for _ in range(self._rounds):
            spread = np.sqrt(self.variances[features])[:, None]
            values, vectors = np.linalg.eigh(spread * gram * spread.T)
            precisions = values.clip(min=0)[:, None] * scales
            weights = spread * (vectors @ (vectors.T @ (spread * moments) / (1 + precisions)))
            determined = np.bincount(features, vectors**2 @ (precisions / (1 + precisions)).sum(axis=1), n_features)
            squares = np.bincount(features, (weights**2).sum(axis=1), n_features)
            self.variances = np.where(determined > DROPPED_BELOW, squares / (determined + ENTRY_COST), 0)
        self.weights[active], self._rounds = weights, 1
        self.weights[self.variances[self.feature_of] == 0] = 0


class PriorMean:
    """The expected values of some of each owner's unknowns, as a linear function of that owner's features."""

    def __init__(self, tables: list[np.ndarray], n_targets: int, variance: float) -> None:
        self.table = np.hstack(tables)
        self.relevance = Relevance([table.shape[1] for table in tables], n_targets, variance)

    def propose(self, gradient: np.ndarray, curvature: np.ndarray) -> tuple[np.ndarray, float]:
        """Refit. Returns how the expected values would move, and the curvature that this move takes for granted.

        Both arguments have a row for each owner. They are taken with the owner's unknowns integrated out,
        so that one with many ratings still counts as one observation.
        """
        relevance, active = self.relevance, self.relevance.active
        by_owner = curvature.mean(axis=1) + 1e-9
        scales = curvature.mean(axis=0) / by_owner.mean()
        # The intercept is free, which centres the columns.
        table = self.table if len(active) == self.table.shape[1] else self.table.take(active, axis=1)
        table = table - by_owner @ table / by_owner.sum()
        self._last = table, active, relevance.weights[active]
        if len(active):
            weighted = table * np.sqrt(by_owner)[:, None]
            relevance.step((weighted.T @ weighted).astype(float), (table.T @ gradient).astype(float), scales)
        move = self._move()
        return move, float(by_owner @ move**2 @ scales)

    def take(self, share: float) -> np.ndarray:
        """Go only this share of the proposed way, and return that move. A dropped feature goes the whole way."""
        relevance, (_, active, before) = self.relevance, self._last
        is_kept = relevance.variances[relevance.feature_of[active], None] > 0
        relevance.weights[active] = is_kept * (before + share * (relevance.weights[active] - before))
        return self._move()

    def _move(self) -> np.ndarray:
        table, active, before = self._last
        return table @ (self.relevance.weights[active] - before).astype(table.dtype)
