"""Choose and order rows, then cut them into training and held-out rows."""

import numpy as np
import pandas as pd

from featquant.config.feature import RowRule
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


def assign_parts(users: np.ndarray, items: np.ndarray, parts: int, seed: int) -> np.ndarray:
    """Each row's part, counted from 0. Repeats of a user-item pair share a part.

    Without repeats this equals scikit-learn's KFold(parts, shuffle=True, random_state=seed),
    whose import alone would take a third of a rerun's time.
    """
    pairs, distinct = pd.factorize(users.astype(np.int64) << 32 | items)
    if len(distinct) < parts:
        raise InputError(f"{len(distinct)} user-item pairs are too few to split into {parts} parts.")
    part_of_pair = np.empty(len(distinct), np.int32)
    for part, members in enumerate(np.array_split(np.random.RandomState(seed).permutation(len(distinct)), parts)):
        part_of_pair[members] = part
    return part_of_pair[pairs]


def k_fold(dataset: Dataset, rows: np.ndarray, folds: int, seed: int) -> list[Fold]:
    part = assign_parts(dataset.users[rows], dataset.items[rows], folds, seed)
    return [(rows[part != fold], rows[part == fold]) for fold in range(folds)]


def holdout(users: np.ndarray, items: np.ndarray, share: float, seed: int) -> Fold:
    """Positions of the rows to fit on and of the validation rows."""
    parts = min(100, len(users) // 2)
    held_out = assign_parts(users, items, parts, seed) < np.clip(round(share * parts), 1, parts - 1)
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)
