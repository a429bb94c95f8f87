"""Choose and order rows, then cut them into training and held-out rows."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from featquant.config.feature import RowRule
from featquant.config.split import Split
from featquant.data.dataset import Dataset
from featquant.errors import InputError

Fold = tuple[np.ndarray, np.ndarray]


def select_rows(dataset: Dataset, *rules: RowRule) -> np.ndarray:
    """The row ids that pass the rules, in the order the rules give."""
    rows = np.arange(len(dataset.ratings))
    for rule in rules:
        for column in rule.require:
            rows = rows[pd.notna(dataset.column(column)[rows])]
        for step in rule.order:
            ranks, _ = pd.factorize(dataset.column(step.column)[rows], sort=step.sort is not None)
            rows = rows[np.argsort(ranks, kind="stable")]
    return rows


def split_rows(dataset: Dataset, rows: np.ndarray, split: Split) -> list[Fold]:
    folds = _SPLITS[split.type](dataset, rows, split)
    if split.type in ("given", "time") and not split.keep_repeats:
        pairs = _pairs(dataset.users, dataset.items)
        folds = [(train[~np.isin(pairs[train], pairs[test])], test) for train, test in folds]
    for number, (train, test) in enumerate(folds, 1):
        if not (len(train) and len(test)):
            sizes = f"{len(train):,} training and {len(test):,} test rows"
            raise InputError(f"the {split.type} split leaves fold {number} with {sizes}.")
    return folds


def assign_parts(users: np.ndarray, items: np.ndarray, parts: int, seed: int) -> np.ndarray:
    """Each row's part, counted from 0. Repeats of a user-item pair share a part."""
    return _deal(_pairs(users, items), "user-item pairs", parts, seed)


def holdout(users: np.ndarray, items: np.ndarray, share: float, seed: int) -> Fold:
    """Positions of the rows to fit on and of the validation rows."""
    parts = int(np.clip(len(pd.unique(_pairs(users, items))), 2, 100))
    held_out = assign_parts(users, items, parts, seed) < np.clip(round(share * parts), 1, parts - 1)
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


def _pairs(users: np.ndarray, items: np.ndarray) -> np.ndarray:
    return users.astype(np.int64) << 32 | items


def _deal(groups: np.ndarray, what: str, parts: int, seed: int | None) -> np.ndarray:
    """Deal whole groups into parts; without a seed, in their order.

    With one row a group this equals scikit-learn's KFold(parts, shuffle=True, random_state=seed),
    whose import alone would take a third of a rerun's time.
    """
    codes, distinct = pd.factorize(groups)
    if len(distinct) < parts:
        raise InputError(f"{len(distinct)} {what} are too few to split into {parts} parts.")
    part_of_group = np.empty(len(distinct), np.int32)
    order = np.arange(len(distinct)) if seed is None else np.random.RandomState(seed).permutation(len(distinct))
    for part, members in enumerate(np.array_split(order, parts)):
        part_of_group[members] = part
    return part_of_group[codes]


def _cross_validation(dataset: Dataset, rows: np.ndarray, split: Split) -> list[Fold]:
    users, items = dataset.users[rows], dataset.items[rows]
    groups = {"k-fold": (_pairs(users, items), "user-item pairs"), "new-users": (users, "users")}
    part = _deal(*groups.get(split.type, (items, "items")), split.folds, split.seed if split.shuffle else None)
    return [(rows[part != fold], rows[part == fold]) for fold in range(split.folds)]


def _given(dataset: Dataset, rows: np.ndarray, _split: Split) -> list[Fold]:
    return [(rows[rows < dataset.first_test_row], rows[rows >= dataset.first_test_row])]


def _by_time(dataset: Dataset, rows: np.ndarray, split: Split) -> list[Fold]:
    """The latest share in consecutive windows, each predicted from all before it. No cut divides a moment."""
    times = dataset.column(str(split.column))[rows].astype(float)
    if missing := np.isnan(times).sum():
        cure = f"Drop them with 'rows: {{require: [{split.column}]}}'."
        raise InputError(f"{missing:,} ratings have no {split.column} to split by. {cure}")
    shares = np.linspace(1 - split.test_share, 1, split.folds + 1)[:-1]
    starts = np.quantile(times, shares, method="higher")
    windows = zip(starts, [*starts[1:], np.inf], strict=True)
    return [(rows[times < start], rows[(start <= times) & (times < end)]) for start, end in windows]


_SPLITS: dict[str, Callable[[Dataset, np.ndarray, Split], list[Fold]]] = {
    **dict.fromkeys(("k-fold", "new-users", "new-items"), _cross_validation),
    "given": _given,
    "time": _by_time,
}
