"""Whom a column describes: the user, the item, or the single rating."""

import numpy as np
import pandas as pd

# With fewer second ratings than this, a column could be constant for each owner by chance.
MIN_REPEATS = 20
# So many rows nearly always show that a column varies.
FIRST_ROWS = 100_000


def owner_of(tables: dict[str, pd.DataFrame], column: str) -> str:
    """The ids are the columns `user` and `item`."""
    if column in ("user", "item"):
        return column
    return next(owner for owner, table in tables.items() if column in table)


def is_constant_within(values: np.ndarray, groups: np.ndarray) -> bool:
    """Whether each group has one value. Groups are numbered from 0, and a gap counts as a value."""
    if len(values) > FIRST_ROWS and not _agree(values[:FIRST_ROWS], groups[:FIRST_ROWS]):
        return False
    repeats = len(groups) - np.count_nonzero(np.bincount(groups))
    return bool(repeats >= MIN_REPEATS and _agree(values, groups))


def _agree(values: np.ndarray, groups: np.ndarray) -> bool:
    codes = pd.factorize(values)[0]
    of_group = np.zeros(groups.max() + 1, codes.dtype)
    of_group[groups] = codes
    return np.array_equal(of_group[groups], codes)


def share_explained(values: np.ndarray, groups: np.ndarray) -> float:
    """The share of the values' variance that lies between the groups, beyond chance. Groups are numbered from 0."""
    counts = np.bincount(groups)
    repeats = len(groups) - np.count_nonzero(counts)
    if repeats < MIN_REPEATS or not values.var():
        return 0
    left = values - (np.bincount(groups, values) / counts.clip(min=1))[groups]
    return float(1 - left @ left / repeats / values.var())


def move_to_owners(tables: dict[str, pd.DataFrame], positions: dict[str, np.ndarray]) -> None:
    """A column of the ratings that is constant for each item or user joins their table."""
    for owner, of_row in positions.items():
        context = tables["rating"]
        if names := [name for name in context if is_constant_within(context[name].to_numpy(), of_row)]:
            a_row = np.full(len(tables[owner]), -1)
            a_row[of_row] = np.arange(len(of_row))
            # An item that was never chosen has no row, and so a gap.
            tables[owner] = context[names].reindex(a_row).set_axis(tables[owner].index)
            tables["rating"] = context.drop(columns=names)
