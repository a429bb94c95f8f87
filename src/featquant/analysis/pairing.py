"""Hold two results against each other on the same test rows."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from featquant.analysis.intervals import Change, Clusters, change
from featquant.analysis.stored import Situation, StoredCell, StoredRun
from featquant.data.rows import Rows
from featquant.metrics.base import Metric, Shares

# One algorithm's entries, one for each seed, and a feature set or a placebo.
Side = tuple[list[str], str]
# For each seed, the cell of each fold.
Cells = list[list[StoredCell]]


@dataclass(frozen=True)
class Pair:
    run: StoredRun
    first: Cells
    second: Cells
    # The folds' test rows, end to end.
    truth: pd.DataFrame
    clusters: Clusters

    @property
    def has_interval(self) -> bool:
        """That takes two folds or two seeds."""
        return sum(map(len, self.first)) > 1

    def changes(self, metric: Metric, subsets: list[np.ndarray | None]) -> list[Change | None]:
        """The first side's metric minus the second's, on each subset of the rows. None stands for all rows."""
        if not all(metric.applies_to(self.run.answers(side[0][0])) for side in (self.first, self.second)):
            return [None] * len(subsets)
        sides = [[self._shares(metric, folds) for folds in side] for side in (self.first, self.second)]

        def on(rows: np.ndarray | None, side: list[Shares]) -> list[Shares]:
            return side if rows is None else [Shares(each.values[rows], each.weights[rows]) for each in side]

        return [change(metric, on(rows, sides[0]), on(rows, sides[1])) for rows in subsets]

    def moves(self, rows: np.ndarray) -> np.ndarray:
        """The first side's predictions minus the second's, under the first seed; for lists, each row's gain."""
        if (metric := self.run.study.main_metric).length:
            return (self._shares(metric, self.first[0]).values - self._shares(metric, self.second[0]).values)[rows]
        first, second = (
            np.concatenate(list(map(self.run.unclipped, side[0])))[rows] for side in (self.first, self.second)
        )
        return first - second

    def _shares(self, metric: Metric, folds: list[StoredCell]) -> Shares:
        by_fold = [metric.shares(self.run.answers(cell)) for cell in folds]
        return Shares(np.concatenate([s.values for s in by_fold]), np.concatenate([s.weights for s in by_fold]))


class Pairing:
    """Finds pairs in one situation."""

    def __init__(self, run: StoredRun, situation: Situation) -> None:
        self.run, self.situation = run, situation
        self._cells = situation.finished | {place: cell for place, cell in situation.placebos.items() if cell}
        self._folds: dict[str, set[int]] = {}
        for algorithm, _, fold in situation.finished:
            self._folds.setdefault(algorithm, set()).add(fold)
        self._rows = cache(self._joined_rows)

    def folds_of(self, algorithms: list[str]) -> list[int]:
        return sorted({fold for name in algorithms for fold in self._folds.get(name, ())})

    def pair(self, first: Side, second: Side) -> Pair | None:
        """None unless both sides have the same rows of every fold that their algorithms have."""
        folds = self.folds_of([*first[0], *second[0]])
        try:
            sides = [[[self._cells[name, on, f] for f in folds] for name in names] for names, on in (first, second)]
        except KeyError:
            return None
        truths, others = (tuple(cell.truth_key for cell in side[0]) for side in sides)
        return Pair(self.run, sides[0], sides[1], *self._rows(truths)) if folds and truths == others else None

    def _joined_rows(self, truths: tuple[str, ...]) -> tuple[pd.DataFrame, Clusters]:
        by_fold = [self.run.truth(key) for key in truths]
        truth = pd.concat(by_fold, ignore_index=True)
        users, items = (pd.factorize(truth[owner])[0] for owner in ("user", "item"))
        rows = Rows(users, items)
        pairs = pd.factorize(rows.pairs())[0] if rows.n_repeats() else None
        folds = np.repeat(np.arange(len(by_fold)), list(map(len, by_fold)))
        days = truth.day.to_numpy() if "day" in truth else None
        return truth, Clusters(users, items, pairs, folds, days, self.situation.split.unseen is not None)
