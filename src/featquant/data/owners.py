"""Whom a column describes: the user, the item, or the single rating."""

import numpy as np
import pandas as pd

# With fewer second ratings than this, a column could be constant for each owner by chance.
MIN_REPEATS = 20


def owner_of(tables: dict[str, pd.DataFrame], column: str) -> str:
    """The ids are the columns `user` and `item`."""
    if column in ("user", "item"):
        return column
    return next(owner for owner, table in tables.items() if column in table)


def is_constant_within(values: np.ndarray, groups: np.ndarray) -> bool:
    """Whether each group has one value. Groups are numbered from 0, and a gap counts as a value."""
    codes = pd.factorize(values)[0]
    of_group = np.zeros(groups.max() + 1, codes.dtype)
    of_group[groups] = codes
    repeats = len(groups) - np.count_nonzero(np.bincount(groups))
    return bool(repeats >= MIN_REPEATS and np.array_equal(of_group[groups], codes))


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
    for name in list(tables["rating"]):
        values = tables["rating"][name].to_numpy()
        for owner, of_row in positions.items():
            if is_constant_within(values, of_row):
                positions_seen, first_rows = np.unique(of_row, return_index=True)
                # An item that was never chosen has no row, and so a gap.
                by_position = pd.Series(values[first_rows], positions_seen).reindex(range(len(tables[owner])))
                tables[owner][name] = by_position.to_numpy()
                del tables["rating"][name]
                break
