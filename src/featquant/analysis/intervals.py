"""The paired difference between two models, with its uncertainty."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from featquant.metrics.base import Metric, Shares

# A variance, and the degrees of freedom of its estimate.
Variance = tuple[float, float]
# With fewer comparisons than this, each has only its own folds to tell the models' noise.
MIN_POOLED = 3


@dataclass(frozen=True)
class Clusters:
    """For each test row, the number of each group whose rows share their luck."""

    users: np.ndarray
    # None stands for a group of its own for each row.
    items: np.ndarray | None
    pairs: np.ndarray | None
    folds: np.ndarray
    days: np.ndarray | None = None
    # Whether the folds differ by their users, items or days, and not only by single rows.
    folds_differ: bool = False

    def take(self, rows: np.ndarray) -> "Clusters":
        arrays = {name: each[rows] for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        return replace(self, **arrays)


@dataclass(frozen=True)
class Change:
    """One model's metric minus another's."""

    delta: float
    # The second model's own score.
    reference: float
    # Each row's part in the error of `delta`, averaged over seeds; and each seed's own delta.
    influence: np.ndarray
    by_seed: np.ndarray
    weights: np.ndarray

    def beyond(self, other: "Change") -> "Change":
        """What is left of this change after another on the same rows."""
        influence, by_seed = self.influence - other.influence, self.by_seed - other.by_seed
        return Change(self.delta - other.delta, self.reference, influence, by_seed, self.weights)


def change(metric: Metric, first: list[Shares], second: list[Shares]) -> Change | None:
    """Each side has the shares of each of its seeds. None if no row counts for the metric."""
    weights = first[0].weights
    if not (total := weights.sum()):
        return None
    means = np.array([[shares.mean() for shares in side] for side in (first, second)])
    (mean_first, mean_second), differences = means.mean(axis=1), means[0] - means[1]
    delta = metric.from_mean(mean_first) - metric.from_mean(mean_second)
    # For RMSE, this turns a difference of mean squares into one of their roots.
    slope = delta / (mean_first - mean_second) if mean_first != mean_second else 1
    influence = -(mean_first - mean_second) * weights
    for ours, theirs in zip(first, second, strict=True):
        gap = ours.values - theirs.values
        gap /= len(first)
        influence += gap
    influence *= slope / total
    return Change(float(delta), metric.from_mean(mean_second), influence, slope * differences, weights)


@dataclass(frozen=True)
class Difference:
    """A change with its variance: that of sampling users, items and days, and that of the models' own noise."""

    delta: float
    reference: float
    sampling: list[Variance]
    # What the folds or the seeds differ by. One seed on one fold says nothing of it.
    between_fits: Variance | None
    # How much of that the sampling explains.
    explained: float = 0

    @cached_property
    def _parts(self) -> list[Variance]:
        if self.between_fits is None:
            return [(np.nan, 1)]
        between, freedom = self.between_fits
        return [*self.sampling, (max(between - self.explained, 0), freedom)]

    @cached_property
    def standard_error(self) -> float:
        return float(np.sqrt(sum(variance for variance, _ in self._parts)))

    @cached_property
    def freedom(self) -> float:
        """Satterthwaite's: a part estimated from few clusters widens the interval in proportion to its size."""
        if not self.standard_error > 0:
            return 1
        return 1 / sum((variance / self.standard_error**2) ** 2 / freedom for variance, freedom in self._parts)

    def reach(self, tail: float) -> float:
        """How far from `delta` the truth lies, on one side, with at most this probability."""
        # Imported here because a rerun with nothing to do may compute no interval.
        from scipy.special import stdtrit

        return float(stdtrit(self.freedom, 1 - tail)) * self.standard_error

    def tail(self, distance: float) -> float:
        """The probability of an estimate that is off by this much or more, on one side."""
        from scipy.special import stdtr

        if self.standard_error == 0:
            return float(distance <= 0)
        return float(stdtr(self.freedom, -distance / self.standard_error))


def difference(found: Change, clusters: Clusters) -> Difference:
    def variance(groups: np.ndarray | None) -> Variance:
        return _clustered(found.influence, found.weights, groups)

    by_pairs = variance(clusters.pairs)[0]
    crossed = (
        [clusters.users, clusters.items] if clusters.days is None else [clusters.users, clusters.items, clusters.days]
    )
    # Each of these counts the rows' own noise, so all but the largest add only what they have beyond that.
    largest, *others = sorted(map(variance, crossed), reverse=True)
    sampling = [largest, *((max(each - by_pairs, 0), freedom) for each, freedom in others)]
    if (n_seeds := len(found.by_seed)) > 1:
        return Difference(found.delta, found.reference, sampling, (found.by_seed.var(ddof=1) / n_seeds, n_seeds - 1))
    if clusters.folds.min() == clusters.folds.max():
        return Difference(found.delta, found.reference, sampling, None)
    # Each fold has its own seed, so what folds differ by beyond their rows is the models' noise.
    explained = sum(each for each, _ in sampling) if clusters.folds_differ else by_pairs
    between = _clustered(found.influence, found.weights, clusters.folds, even=True)
    return Difference(found.delta, found.reference, sampling, between, explained)


def _clustered(influence: np.ndarray, weights: np.ndarray, groups: np.ndarray | None, even: bool = False) -> Variance:
    """The variance if whole groups are sampled. With `even`, every group is known to count alike."""
    sizes = weights if groups is None else np.bincount(groups, weights)
    # A few large groups carry less information than their number suggests.
    effective = sizes.sum() ** 2 / np.dot(sizes, sizes)
    squares = (influence if groups is None else np.bincount(groups, influence)) ** 2
    if effective <= 1 + 1e-9 or not (total := squares.sum()):
        return 0.0, 1.0
    freedom = effective - 1
    if not even:
        # So do a few groups that hold most of the difference, such as the items at the top of every list.
        squares /= total
        freedom = min(freedom, 3 / np.dot(squares, squares))
    return float(total * effective / (effective - 1)), max(float(freedom), 1)


def with_pooled_noise(differences: list[Difference]) -> list[Difference]:
    """Let each borrow the noise of the others' fits, as far as they agree (Smyth's moderated variances, 2004)."""
    from scipy.special import digamma, polygamma

    noisy = [each.between_fits for each in differences if each.between_fits and each.between_fits[0] > 0]
    if len(noisy) < MIN_POOLED:
        return differences
    variances, freedoms = np.transpose(noisy)
    logs = np.log(variances) - digamma(freedoms / 2) + np.log(freedoms / 2)
    # The others count for as many degrees of freedom as would explain how much their variances differ.
    candidates = np.geomspace(0.1, freedoms.sum() - freedoms.min(), 200)
    excess = logs.var(ddof=1) - polygamma(1, freedoms / 2).mean()
    borrowed = candidates[np.abs(polygamma(1, candidates / 2) - excess).argmin()]
    typical = np.exp(logs.mean() + digamma(borrowed / 2) - np.log(borrowed / 2))

    def pooled(each: Difference) -> Difference:
        if not (each.between_fits and each.between_fits[0] > 0):
            return each
        own, freedom = each.between_fits
        return replace(
            each, between_fits=((borrowed * typical + freedom * own) / (borrowed + freedom), borrowed + freedom)
        )

    return list(map(pooled, differences))
