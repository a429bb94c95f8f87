"""The paired difference between two models, with its uncertainty."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Difference:
    delta: float
    standard_error: float
    degrees_of_freedom: float

    def interval(self, level: float) -> tuple[float, float]:
        # Imported here because a rerun with nothing to do computes no interval.
        from scipy.special import stdtrit

        reach = float(stdtrit(self.degrees_of_freedom, (1 + level) / 2)) * self.standard_error
        return self.delta - reach, self.delta + reach


def paired_difference(
    errors_with: np.ndarray, errors_without: np.ndarray, users: np.ndarray, items: np.ndarray, folds: np.ndarray
) -> Difference:
    """Errors have one line for each seed and one column for each test row."""
    squared_with, squared_without = errors_with**2, errors_without**2
    # A difference of squares over the sum of the roots is the difference of the roots.
    roots = np.sqrt(squared_with.mean()) + np.sqrt(squared_without.mean())
    return mean_difference((squared_with - squared_without) / (roots or 1), users, items, folds)


def mean_difference(by_seed: np.ndarray, users: np.ndarray, items: np.ndarray, folds: np.ndarray) -> Difference:
    """The mean of paired differences. Its variance adds up the sampling of users, of items, and the models' noise.

    One seed on one fold says nothing of the last, so the error is then NaN.
    """
    by_row = by_seed.mean(axis=0)
    if len(by_seed) == 1 and folds.min() == folds.max():
        return Difference(float(by_row.mean()), np.nan, 1)
    by_rows_alone = by_row.var() / len(by_row)

    # Each of the two counts the rows' own noise, so the second adds only what it has beyond that.
    (larger, larger_df), (smaller, smaller_df) = sorted((_clustered(by_row, users), _clustered(by_row, items)))[::-1]
    parts = [(larger, larger_df), (max(smaller - by_rows_alone, 0), smaller_df)]
    if len(by_seed) > 1:
        parts.append((by_seed.mean(axis=1).var(ddof=1) / len(by_seed), len(by_seed) - 1))
    else:
        # Each fold has its own seed, so what folds differ by beyond their rows' noise is the models'.
        between, between_df = _clustered(by_row, folds)
        parts.append((max(between - by_rows_alone, 0), between_df))

    variance = sum(part for part, _ in parts)
    # Satterthwaite: a part estimated from few clusters widens the interval in proportion to its size.
    freedom = variance**2 / sum(part**2 / df for part, df in parts) if variance else 1
    return Difference(float(by_row.mean()), float(np.sqrt(variance)), float(freedom))


def _clustered(values: np.ndarray, clusters: np.ndarray) -> tuple[float, float]:
    """The variance of the mean if whole clusters are sampled, and its degrees of freedom."""
    sizes = np.bincount(clusters).astype(float)
    # A few large clusters carry less information than their number suggests.
    effective = sizes.sum() ** 2 / (sizes**2).sum()
    if effective <= 1:
        return 0.0, 1.0
    totals = np.bincount(clusters, values - values.mean())
    return float((totals**2).sum() / len(values) ** 2 * effective / (effective - 1)), max(effective - 1, 1)


def verdict(delta: float, low: float, high: float, smallest_effect: float) -> str:
    if -smallest_effect < low and high < smallest_effect:
        return "negligible"
    if high < 0 and delta <= -smallest_effect:
        return "helps"
    if low > 0 and delta >= smallest_effect:
        return "hurts"
    return "unclear"
