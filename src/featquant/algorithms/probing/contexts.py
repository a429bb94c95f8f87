"""The groups of training rows that a context may give an effect of their own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from featquant.algorithms.probing.tables import Levels
from featquant.algorithms.probing.terms import Grouping
from featquant.algorithms.probing.wide import codes_of
from featquant.features.cycles import cycles_of
from featquant.features.inputs import CODED, Block, Inputs

# A user has a mood for each stretch of time that holds so many of everyone's ratings.
ROWS_A_MOMENT = 16


@dataclass(frozen=True)
class Groups:
    grouping: Grouping
    # If they are each user or item in each of a few levels: which, so that its features can predict their effects.
    owner: str = ""


def groups_of(block: Block, train: Inputs) -> Iterator[Groups]:
    seen, sizes = train.lookups[block.lookup], {"user": train.n_users, "item": train.n_items}

    def values(rows: Inputs) -> np.ndarray:
        return rows.values(rows.block(block.name))

    def grouping(levels: Callable[[np.ndarray], np.ndarray], count: int) -> Grouping:
        return Grouping(lambda rows: levels(values(rows)), train, count)

    def crossed(levels: Callable[[np.ndarray], np.ndarray], count: int, owner: str, size: int | None) -> Grouping:
        return Grouping(lambda rows: rows.lookups[owner].astype(np.int64) * count + levels(values(rows)), train, size)

    def by_owners(levels: Callable[[np.ndarray], np.ndarray], count: int) -> list[Groups]:
        return [Groups(crossed(levels, count, owner, size * count), owner) for owner, size in sizes.items()]

    if block.kind in CODED:
        yield Groups(Grouping(lambda rows: values(rows)[:, 0], train))
        return
    if not Levels.suit(block):
        return
    if block.is_time:
        moments = Levels(block, seen, len(train) // ROWS_A_MOMENT + 1)
        yield Groups(crossed(moments, moments.count, "user", None))
    if codes := codes_of(block, seen):
        yield Groups(grouping(*codes))
    levels = Levels(block, seen)
    yield from by_owners(levels, levels.count)
    # No smooth curve over a date shows weekends or evenings.
    for cycle in cycles_of(block, seen):
        yield Groups(grouping(cycle, len(cycle.levels)))
        yield from by_owners(cycle, len(cycle.levels))
