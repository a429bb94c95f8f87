"""Who rated what and when, without the ratings; and how to deal such rows into parts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from featquant.errors import InputError

# Positions of the rows to fit on, and of those held out.
Fold = tuple[np.ndarray, np.ndarray]
DAY = 86_400
# Times that span fewer days than this are cut into so many blocks instead.
MIN_DAYS, TIME_BLOCKS = 5, 50


@dataclass(frozen=True)
class Rows:
    users: np.ndarray
    items: np.ndarray
    times: np.ndarray | None = None
    # A number for each combination of the per-rating columns.
    contexts: np.ndarray | None = None
    # What says which of a user's rows is the latest, for lists. Without it, their order does.
    recency: np.ndarray | None = None
    # Where a user gets a list in each context: a number for each user in a context.
    requests: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.users)

    def take(self, positions: np.ndarray | slice) -> "Rows":
        return Rows(*(None if column is None else column[positions] for column in vars(self).values()))  # type: ignore[arg-type]

    def of(self, owner: str) -> np.ndarray:
        return self.users if owner == "user" else self.items

    def pairs(self) -> np.ndarray:
        return self.users.astype(np.int64) << 32 | self.items

    def n_repeats(self) -> int:
        """How many rows repeat an earlier row's pair. Sorting is faster than hashing millions of them."""
        return int(np.count_nonzero(np.diff(np.sort(self.pairs())) == 0))

    def askers(self) -> np.ndarray:
        """Rows with the same number share a list."""
        return self.users if self.requests is None else self.requests

    def lists_asked(self, fold: Fold) -> tuple[np.ndarray, np.ndarray]:
        """For each list: its first row among the held-out ones, counted within those; and the row of its context.

        That is the same row where lists are asked for in a context. Otherwise it is the user's latest row to fit on,
        or the latest of all for a user with none.
        """
        kept, held_out = fold
        firsts = np.unique(self.askers()[held_out], return_index=True)[1]
        if self.requests is not None:
            return firsts, held_out[firsts]
        if self.recency is not None:
            kept = kept[np.argsort(np.nan_to_num(self.recency[kept], nan=-np.inf), kind="stable")]
        latest = np.full(self.users.max() + 1, kept[-1])
        latest[self.users[kept]] = kept
        return firsts, latest[self.users[held_out[firsts]]]

    def unseen_share(self, fold: Fold, owner: str) -> float:
        """The share of the held-out rows whose user, or item, has none to fit on."""
        owners = self.of(owner)
        is_seen = np.zeros(owners.max() + 1, bool)
        is_seen[owners[fold[0]]] = True
        return float(1 - is_seen[owners[fold[1]]].mean())


def day_numbers(times: np.ndarray) -> np.ndarray:
    """Counted from 0. Gaps share a number."""
    days = times // DAY
    if len(pd.unique(days)) < MIN_DAYS:
        days = pd.Series(times).rank(method="min", pct=True).to_numpy() * TIME_BLOCKS // 1
    return pd.factorize(days, use_na_sentinel=False)[0]


def _numbered(groups: np.ndarray) -> tuple[np.ndarray, int]:
    """In order of appearance. Nearly all of millions of pairs stand once, so only the others are hashed."""
    ordered = np.sort(groups)
    repeated = np.flatnonzero(pd.Series(groups).isin(pd.unique(ordered[1:][ordered[1:] == ordered[:-1]])))
    among, _ = pd.factorize(groups[repeated])
    is_first = np.ones(len(groups), bool)
    is_first[repeated] = np.diff(np.maximum.accumulate(among), prepend=-1) > 0
    codes = np.cumsum(is_first, dtype=np.int32) - 1
    codes[repeated] = codes[repeated[is_first[repeated]]][among]
    return codes, int(is_first.sum())


def deal(groups: np.ndarray, what: str, parts: int, seed: int | None) -> np.ndarray:
    """Each row's part, counted from 0. Whole groups are dealt; without a seed, in their order.

    With one row a group this equals scikit-learn's KFold(parts, shuffle=True, random_state=seed),
    whose import alone would take a third of a rerun's time.
    """
    codes, n_groups = _numbered(groups)
    if n_groups < parts:
        raise InputError(f"{n_groups} {what} are too few to split into {parts} parts.")
    part_of_group = np.empty(n_groups, np.int32)
    order = np.arange(n_groups) if seed is None else np.random.RandomState(seed).permutation(n_groups)
    for part, members in enumerate(np.array_split(order, parts)):
        part_of_group[members] = part
    return part_of_group[codes]


def assign_parts(users: np.ndarray, items: np.ndarray, parts: int, seed: int) -> np.ndarray:
    """Each row's part. Repeats of a user-item pair share one."""
    return deal(Rows(users, items).pairs(), "user-item pairs", parts, seed)
