"""The groups of training rows that a context may give an effect of their own."""

from collections.abc import Callable, Iterator

import numpy as np

from featquant.algorithms.probing.tables import Levels
from featquant.algorithms.probing.terms import Crossing, Grouping
from featquant.algorithms.probing.wide import codes_of
from featquant.config.dataset import OWNERS
from featquant.features.cycles import cycles_of
from featquant.features.inputs import CODED, Block, Inputs

# A user has a mood for each stretch of time that holds so many of everyone's ratings.
ROWS_A_MOMENT = 16


def groupings_of(block: Block, train: Inputs) -> Iterator[Grouping | Crossing]:
    seen = train.lookups[block.lookup]

    def values(rows: Inputs) -> np.ndarray:
        return rows.values(rows.block(block.name))

    def grouping(labels_of: Callable[[np.ndarray], np.ndarray], count: int) -> Grouping:
        return Grouping(lambda rows: labels_of(values(rows)), train, count)

    def crossings(levels: Grouping) -> list[Crossing]:
        return [Crossing(levels, owner, train) for owner in OWNERS]

    if block.kind in CODED:
        yield Grouping(lambda rows: values(rows)[:, 0], train)
        return
    if not Levels.suit(block):
        return
    if block.is_time:
        moments = Levels(block, seen, len(train) // ROWS_A_MOMENT + 1)
        yield Grouping(lambda rows: rows.users.astype(np.int64) * moments.count + moments(values(rows)), train)
    if codes := codes_of(block, seen):
        yield grouping(*codes)
    levels = Levels(block, seen)
    yield from crossings(grouping(levels, levels.count))
    # No smooth curve over a date shows weekends or evenings.
    for cycle in cycles_of(block, seen):
        common = grouping(cycle, len(cycle.levels))
        yield common
        yield from crossings(common)
