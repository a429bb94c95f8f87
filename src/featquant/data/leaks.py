"""Find side columns that were computed from all the ratings, test rows included."""

from collections.abc import Collection
from typing import Self

import numpy as np
import pandas as pd

from featquant.data.dataset import Dataset

# A column is a leak if it leaves less than this share of the noise that an honest one must leave,
# and that is so many standard errors away from all of it.
MAX_NOISE_LEFT, MIN_STANDARD_ERRORS = 0.7, 5
MIN_OWNERS, MIN_COUNT, KNOTS, BIAS_ROUNDS = 12, 5, 4, 5
# A column is a leak if it is in step with a summary of every owner, though luck should have put so many out of step.
MIN_OUT_OF_STEP = 20
SAMPLED_ROWS = 2_000_000
SAMPLED_OWNERS, MAX_RATING_LEVELS, OWNERS_A_CATEGORY = 2_000, 10, 10


class NoiseScreen:
    """An honest column can know how good an item is, but not the luck of which few users happened to rate it.

    So the mean of an item's ratings must scatter around any honest prediction by at least their own noise.
    """

    def __init__(self, what: str, means: np.ndarray, counts: np.ndarray, noise: float) -> None:
        """Each owner's mean is of so many values, each with this variance."""
        self.what, self.means, self.counts, self.noise = what, means, counts, noise

    @classmethod
    def of_ratings(cls, owner: str, owners: np.ndarray, others: np.ndarray, ratings: np.ndarray) -> Self:
        counts, other_counts = np.bincount(owners), np.bincount(others)
        means = np.bincount(owners, ratings) / counts.clip(min=1)
        left = ratings - means[owners]
        # What the other side's biases explain need not scatter: in dense data all items meet the same users.
        for _ in range(BIAS_ROUNDS):
            left -= (np.bincount(others, left) / (other_counts + 1))[others]
            left -= (np.bincount(owners, left) / counts.clip(min=1))[owners]
        freedom = len(ratings) - np.count_nonzero(counts)
        return cls(f"each {owner}'s mean rating", means, counts, left @ left / freedom if freedom >= MIN_OWNERS else 0)

    @classmethod
    def of_interactions(cls, items: np.ndarray, n_items: int, n_users: int) -> Self:
        """The root of a count of chance events has a variance of 1/4, less as it nears the number of users."""
        counts = np.bincount(items, minlength=n_items)
        is_clear = (counts >= MIN_COUNT) & (counts < n_users / 4)
        return cls("how often each item was chosen", np.sqrt(counts), is_clear * 1, noise=3 / 16)

    def reason(self, column: pd.Series) -> str | None:
        """Why a column with a value for each owner gives the ratings away; or None."""
        if not pd.api.types.is_numeric_dtype(column):
            return None
        values = column.to_numpy(float)[: len(self.counts)]
        known = np.flatnonzero(np.isfinite(values) & (self.counts > 0))
        if len(known) < MIN_OWNERS or not self.noise:
            return None
        values, means, counts = values[known], self.means[known], self.counts[known]
        # Means that are equal by design, as of ratings centred for each user, have no luck to give away.
        if self._leaves_no_luck(np.ones((len(known), 1)), means, counts):
            return None
        forms = (values, values / counts, np.sqrt(abs(values)))
        if any(self._leaves_no_luck(_bent_line(each), means, counts) for each in forms):
            closely = "more closely than anything known beforehand could"
            return f"it follows {self.what} {closely}, so it was computed from the test rows too"
        return None

    def _leaves_no_luck(self, design: np.ndarray, means: np.ndarray, counts: np.ndarray) -> bool:
        roots = np.sqrt(counts)
        left = means * roots - design * roots[:, None] @ np.linalg.lstsq(design * roots[:, None], means * roots)[0]
        freedom = len(design) - design.shape[1]
        share = left @ left / freedom / self.noise
        # The logarithm of a variance has a standard error of about the root of 2 / freedom.
        return bool(share < MAX_NOISE_LEFT and np.log(share + 1e-12) < -MIN_STANDARD_ERRORS * np.sqrt(2 / freedom))


def _bent_line(values: np.ndarray) -> np.ndarray:
    """The columns whose sums are the lines through these values that bend at a few quantiles."""
    knots = np.unique(np.quantile(values, np.linspace(0, 1, KNOTS if len(values) > 10 * KNOTS else 2)))
    return np.column_stack([np.interp(values, knots, each) for each in np.eye(len(knots))])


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
        of_half = _summaries(rows[rows.groupby(level=0).cumcount().to_numpy() % 2 == 0], thresholds)
        self._summaries = {
            name: (each.to_numpy(), of_half[name].to_numpy(), np.argsort(each.to_numpy()))
            for name, each in self.of_all.items()
        }

    def reason(self, column: pd.Series) -> str | None:
        """Why a column with a value for each owner gives the ratings away; or None."""
        values = column.iloc[self.of_all.index]
        is_known, is_number = values.notna().to_numpy(), pd.api.types.is_numeric_dtype(values)
        codes, distinct = pd.factorize(values[is_known])
        if len(distinct) < 2 or (not is_number and len(distinct) * OWNERS_A_CATEGORY > len(codes)):
            return None
        for name, (summary, of_half, order) in self._summaries.items():
            if is_number:
                ranked = values.to_numpy(float)
            else:
                ranked = np.full(len(values), np.nan)
                ranked[is_known] = (np.bincount(codes, summary[is_known]) / np.bincount(codes))[codes]
            order = order[is_known[order]]
            changes, is_tie = np.diff(ranked[order]), np.diff(summary[order]) == 0
            if is_tie.all() or changes[is_tie].any() or changes.min() < 0 < changes.max():
                continue
            borders = (summary[order][1:] + summary[order][:-1]) / 2
            by_half = ranked[order][np.searchsorted(borders, of_half[order])]
            if np.count_nonzero(by_half != ranked[order]) >= MIN_OUT_OF_STEP:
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


def leaking_columns(data: Dataset, names: Collection[str]) -> dict[str, str]:
    """The reason for each of these columns of the users' or items' table that gives the test rows away."""
    found: dict[str, str] = {}
    for owner in ("user", "item"):
        columns = {name: column for name, column in data.tables[owner].items() if name in names}
        for screen in _screens(data, owner) if columns else ():
            found = {name: why for name, column in columns.items() if (why := screen.reason(column))} | found
    return found


def _screens(data: Dataset, owner: str) -> list[NoiseScreen | StepScreen]:
    own, other = (data.users, data.items) if owner == "user" else (data.items, data.users)
    if not data.spec.interactions:
        sampled = np.flatnonzero(own % (len(own) // SAMPLED_ROWS + 1) == 0)
        by_noise = NoiseScreen.of_ratings(owner, own[sampled], other[sampled], data.ratings[sampled])
        return [by_noise, StepScreen(owner, own, data.ratings)]
    # How much a user chose in all says nothing of which items.
    sizes = len(data.tables["item"]), len(data.tables["user"])
    return [NoiseScreen.of_interactions(data.items, *sizes)] if owner == "item" else []
