"""Find side columns that were computed from all the ratings, test rows included."""

import numpy as np
import pandas as pd

# A column is a leak if it leaves less than this share of the noise that an honest one must leave,
# and that is so many standard errors away from all of it.
MAX_NOISE_LEFT, MIN_STANDARD_ERRORS = 0.7, 5
MIN_OWNERS, KNOTS, BIAS_ROUNDS = 12, 4, 5


class LeakScreen:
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

    def reason(self, values: np.ndarray) -> str | None:
        """Why a column of numbers, one for each owner, gives the ratings away; or None."""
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


def leaking_columns(
    tables: dict[str, pd.DataFrame], users: np.ndarray, items: np.ndarray, ratings: np.ndarray
) -> dict[str, str]:
    """The reason for each column of the users' or items' table that gives the ratings away."""
    found: dict[str, str] = {}
    for owner, sides in {"user": (users, items), "item": (items, users)}.items():
        if len((numbers := tables[owner].select_dtypes("number")).columns):
            screen = LeakScreen(owner, *sides, ratings)
            found |= {name: why for name in numbers if (why := screen.reason(numbers[name].to_numpy(float)))}
    return found
