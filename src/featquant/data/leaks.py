"""Find side columns that were computed from all the ratings, test rows included."""

import numpy as np
import pandas as pd

# A column is a leak if it leaves less than this share of the noise that an honest one must leave,
# and that is so many standard errors away from all of it.
MAX_NOISE_LEFT, MIN_STANDARD_ERRORS = 0.7, 5
MIN_OWNERS, KNOTS, BIAS_ROUNDS = 12, 4, 5
# A column is a leak if it is in step with a summary of every owner, though luck should have put so many out of step.
MIN_OUT_OF_STEP = 20
SAMPLED_OWNERS, MAX_RATING_LEVELS, OWNERS_A_CATEGORY = 2_000, 10, 10


class NoiseScreen:
    """An honest column can know how good an item is, but not the luck of which few users happened to rate it.

    So the mean of an item's ratings must scatter around any honest prediction by at least their own noise.
    """

    def __init__(self, owner: str, owners: np.ndarray, others: np.ndarray, ratings: np.ndarray) -> None:
        self.owner, self.counts = owner, np.bincount(owners)
        self.means = np.bincount(owners, ratings) / self.counts.clip(min=1)
        other_counts, left = np.bincount(others).clip(min=1), ratings - self.means[owners]
        # What the other side's biases explain need not scatter: in dense data all items meet the same users.
        for _ in range(BIAS_ROUNDS):
            left -= (np.bincount(others, left) / (other_counts + 1))[others]
            left -= (np.bincount(owners, left) / self.counts.clip(min=1))[owners]
        freedom = len(ratings) - np.count_nonzero(self.counts)
        self.noise = left @ left / freedom if freedom >= MIN_OWNERS else 0

    def reason(self, column: pd.Series) -> str | None:
        """Why a column with a value for each owner gives the ratings away; or None."""
        if not pd.api.types.is_numeric_dtype(column):
            return None
        values = column.to_numpy(float)
        known = np.flatnonzero(np.isfinite(values) & (self.counts > 0))
        if len(known) < MIN_OWNERS or not self.noise:
            return None
        for candidate in (values[known], values[known] / self.counts[known]):
            if self._explains_luck(candidate, self.means[known], self.counts[known]):
                what = f"each {self.owner}'s mean rating more closely than anything known beforehand could"
                return f"it follows {what}, so it was computed from the test ratings too"
        return None

    def _explains_luck(self, values: np.ndarray, means: np.ndarray, counts: np.ndarray) -> bool:
        knots = np.unique(np.quantile(values, np.linspace(0, 1, KNOTS if len(values) > 10 * KNOTS else 2)))
        if len(knots) < 2:
            return False
        design = np.column_stack([np.interp(values, knots, each) for each in np.eye(len(knots))])
        roots = np.sqrt(counts)
        left = means * roots - design * roots[:, None] @ np.linalg.lstsq(design * roots[:, None], means * roots)[0]
        freedom = len(values) - len(knots)
        share = left @ left / freedom / self.noise
        # The logarithm of a variance has a standard error of about the root of 2 / freedom.
        return bool(share < MAX_NOISE_LEFT and np.log(share + 1e-12) < -MIN_STANDARD_ERRORS * np.sqrt(2 / freedom))


class StepScreen:
    """Finds grades, medians and shares of good ratings, which are too coarse to follow the mean closely.

    Such a column only ever rises, or falls, with a summary of the ratings. An honest one does that only where
    its values are so far apart that half of the ratings would give the same order.
    """

    def __init__(self, owner: str, owners: np.ndarray, ratings: np.ndarray) -> None:
        sampled = owners % (owners.max() // SAMPLED_OWNERS + 1) == 0
        rows = pd.Series(ratings[sampled], index=owners[sampled], dtype=float)
        levels = np.sort(rows.unique())
        thresholds = levels[1:] if len(levels) <= MAX_RATING_LEVELS else levels[:0]
        self.owner, self.of_all = owner, _summaries(rows, thresholds)
        self.of_half = _summaries(rows[rows.groupby(level=0).cumcount().to_numpy() % 2 == 0], thresholds)

    def reason(self, column: pd.Series) -> str | None:
        """Why a column with a value for each owner gives the ratings away; or None."""
        values = column.iloc[self.of_all.index].set_axis(self.of_all.index).dropna()
        is_number = pd.api.types.is_numeric_dtype(values)
        if not is_number and values.nunique() * OWNERS_A_CATEGORY > len(values):
            return None
        for name in self.of_all:
            summary = self.of_all[name].loc[values.index]
            ranked = values if is_number else summary.groupby(values).transform("mean")
            steps = ranked.astype(float).groupby(summary).agg(["min", "max"])
            is_in_step = steps["min"].is_monotonic_increasing or steps["min"].is_monotonic_decreasing
            if len(steps) < 2 or not is_in_step or not steps["min"].equals(steps["max"]):
                continue
            borders = (steps.index[1:] + steps.index[:-1]) / 2
            by_half = steps["min"].to_numpy()[np.searchsorted(borders, self.of_half[name].loc[values.index])]
            if np.count_nonzero(by_half != ranked) >= MIN_OUT_OF_STEP:
                return f"it is in step with each {self.owner}'s {name}, so it was computed from the test ratings too"
        return None


def _summaries(ratings: pd.Series, thresholds: np.ndarray) -> pd.DataFrame:
    """A row for each owner in the index of `ratings`."""
    by_owner = ratings.groupby(level=0)
    columns = {"mean rating": by_owner.mean(), "median rating": by_owner.median()}
    columns |= {"lowest rating": by_owner.min(), "highest rating": by_owner.max()}
    for threshold in thresholds:
        columns[f"share of ratings from {threshold:g} up"] = (ratings >= threshold).groupby(level=0).mean()
    return pd.DataFrame(columns).round(9)


def leaking_columns(
    tables: dict[str, pd.DataFrame], users: np.ndarray, items: np.ndarray, ratings: np.ndarray
) -> dict[str, str]:
    """The reason for each column of the users' or items' table that gives the ratings away."""
    found: dict[str, str] = {}
    for owner, (own, other) in {"user": (users, items), "item": (items, users)}.items():
        if len(tables[owner].columns):
            by_noise, by_steps = NoiseScreen(owner, own, other, ratings), StepScreen(owner, own, ratings)
            for name, column in tables[owner].items():
                if why := by_noise.reason(column) or by_steps.reason(column):
                    found[str(name)] = why
    return found
