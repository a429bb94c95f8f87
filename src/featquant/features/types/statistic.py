"""Rating statistics for each user or item, computed from sparse rating histograms."""

from dataclasses import replace
from typing import Literal

import numpy as np

from featquant.features.base import Feature
from featquant.features.encoding import Encoding
from featquant.features.inputs import OUT_OF_FOLD_PARTS, Block

# A higher one of these should never lower a prediction.
AVERAGES = ("mean", "median", "mode", "min", "max")


class StatisticFeature(Feature):
    """A statistic of the user's or item's training ratings."""

    type: Literal["statistic"]
    of: Literal["user", "item"]
    """Whose ratings."""
    statistic: Literal["mean", "median", "mode", "min", "max", "std", "kurtosis", "skew", "count"]
    """Which statistic."""

    def encode(self, name: str, encoding: Encoding) -> Block:
        by_name = encoding.once(_all_statistics, self.of)
        values = by_name[self.statistic][:, None]
        lookup = self.of if encoding.parts is None else encoding.out_of_fold_lookup(self.of)
        if self.statistic == "count":
            return Block(name, "number", lookup, [name], values, if_unseen=0)
        typical = float(values[-encoding.sizes[self.of] :][encoding.training(self.of)].mean())
        block = Block(name, "number", lookup, [name], values, if_unseen=typical)
        return replace(block, from_ratings=True, rising=self.statistic in AVERAGES)


def _all_statistics(encoding: Encoding, owner: str) -> dict[str, np.ndarray]:
    """Out of fold, there is a layer of values for each part, and a last one from all training rows."""
    groups, ratings, size = encoding.training(owner), encoding.problem.ratings, encoding.sizes[owner]
    layers = []
    for kept in [] if encoding.parts is None else [encoding.parts != part for part in range(OUT_OF_FOLD_PARTS)]:
        layers.append(group_statistics(groups[kept], ratings[kept], size))
        # Otherwise test rows would have larger counts than any model has been trained on.
        layers[-1]["count"] /= kept.mean()
    layers.append(group_statistics(groups, ratings, size))
    return {name: np.concatenate([layer[name] for layer in layers]) for name in layers[-1]}


def group_statistics(groups: np.ndarray, ratings: np.ndarray, n_groups: int) -> dict[str, np.ndarray]:
    """Every statistic for every group. A group without ratings gets those of all ratings, with count 0."""
    levels = np.unique(ratings)
    level = np.searchsorted(levels, ratings)
    bins, counts = np.unique(groups.astype(np.int64) * len(levels) + level, return_counts=True)
    bin_group, bin_level = np.divmod(bins, len(levels))
    seen, starts = np.unique(bin_group, return_index=True)

    each = _describe(levels[bin_level], counts, starts)
    overall = _describe(levels, np.bincount(level), np.array([0])) | {"count": np.zeros(1)}
    statistics = {name: np.full(n_groups, value[0], float) for name, value in overall.items()}
    for name, values in each.items():
        statistics[name][seen] = values
    return statistics


def _describe(values: np.ndarray, counts: np.ndarray, starts: np.ndarray) -> dict[str, np.ndarray]:
    """Describe histograms laid end to end; each begins at one of `starts` and has ascending values."""
    sizes = np.diff(starts, append=len(values))
    count = np.add.reduceat(counts, starts)
    mean = np.add.reduceat(values * counts, starts) / count
    deviation = values - np.repeat(mean, sizes)
    second, third, fourth = (np.add.reduceat(counts * deviation**power, starts) / count for power in (2, 3, 4))
    varied = sizes > 1
    variance = np.where(varied, second, 1)

    cumulative = np.cumsum(counts)
    before = cumulative[starts] - counts[starts]
    lower, upper = (values[np.searchsorted(cumulative, before + n, "right")] for n in ((count - 1) // 2, count // 2))
    most_frequent = counts == np.repeat(np.maximum.reduceat(counts, starts), sizes)
    return {
        "mean": mean,
        "median": (lower + upper) / 2,
        "mode": np.minimum.reduceat(np.where(most_frequent, values, np.inf), starts),
        "min": values[starts],
        "max": values[starts + sizes - 1],
        "std": np.where(varied, np.sqrt(variance), 0),
        # Equal ratings have no shape: -3 and 0 are what SciPy gave when the paper was written.
        "kurtosis": np.where(varied, fourth / variance**2, 0) - 3,
        "skew": np.where(varied, third / variance**1.5, 0),
        "count": count,
    }
