"""Hold two results against each other on the same test rows, and judge a table of such differences."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from featquant.analysis.intervals import Difference, mean_difference, paired_difference, verdict
from featquant.analysis.lists import Lists
from featquant.analysis.scores import final_predictions
from featquant.predictions import StoredCell, StoredRun

LEVEL = 0.95
# One algorithm's entries, one for each seed, and a feature set.
Side = tuple[list[str], str]


@dataclass(frozen=True)
class Pair:
    """The cells of two results: for each side, a list of folds for each seed."""

    run: StoredRun
    sides: list[list[list[StoredCell]]]
    # The folds' test rows, with users and items numbered.
    rows: pd.DataFrame

    def in_rmse(self, subsets: Iterable[Any] = (slice(None),)) -> list[Difference]:
        """The first side's RMSE minus the second's, on all rows or on each of the subsets."""
        truth, clusters = self.rows.rating.to_numpy(), [self.rows[name].to_numpy() for name in ("user", "item", "fold")]
        errors = [
            np.array([np.concatenate([final_predictions(self.run, cell) for cell in folds]) - truth for folds in side])
            for side in self.sides
        ]
        return [paired_difference(*(each[..., chosen] for each in (*errors, *clusters))) for chosen in subsets]

    def in_lists(self, length: int) -> dict[str, tuple[Difference, float]]:
        """The same for each metric of a list, with the second side's mean. A user's lists are one cluster."""
        lists = self._lists
        users = pd.factorize(np.concatenate([fold.users for fold in lists[0][0]]))[0]
        folds = np.repeat(range(len(lists[0][0])), [len(fold.users) for fold in lists[0][0]])
        first, second = (
            [pd.concat(pd.DataFrame(fold.by_user(length)) for fold in seed) for seed in side] for side in lists
        )
        differences = {}
        for name in first[0]:
            by_seed = np.array([a[name].to_numpy() - b[name].to_numpy() for a, b in zip(first, second, strict=True)])
            if (known := ~np.isnan(by_seed).any(axis=0)).any():
                difference = mean_difference(by_seed[:, known], users[known], np.arange(known.sum()), folds[known])
                differences[name] = difference, float(np.mean([each[name].mean() for each in second]))
        return differences

    @cached_property
    def _lists(self) -> list[list[list[Lists]]]:
        return [[[Lists(self.run, cell) for cell in folds] for folds in side] for side in self.sides]


class Pairing:
    def __init__(self, run: StoredRun) -> None:
        self.run = run
        self._folds: dict[str, set[int]] = {}
        for algorithm, _, fold in run.finished:
            self._folds.setdefault(algorithm, set()).add(fold)
        self._cell_of = {cell.truth_key: cell for cell in run.finished.values()}
        self._rows = cache(self._numbered_rows)

    def pair(self, first: Side, second: Side) -> Pair | None:
        """None unless both sides have the same rows of every fold that their algorithms have."""
        folds = sorted({fold for name in (*first[0], *second[0]) for fold in self._folds.get(name, ())})
        try:
            sides = [
                [[self.run.finished[name, on, f] for f in folds] for name in names] for names, on in (first, second)
            ]
        except KeyError:
            return None
        truths, others = (tuple(cell.truth_key for cell in side[0]) for side in sides)
        return Pair(self.run, sides, self._rows(truths)) if folds and truths == others else None

    def _numbered_rows(self, truths: tuple[str | None, ...]) -> pd.DataFrame:
        rows = pd.concat([self.run.test_rows(self._cell_of[key]).assign(fold=at) for at, key in enumerate(truths)])
        return rows.assign(user=pd.factorize(rows.user)[0], item=pd.factorize(rows.item)[0])


def judge(differences: dict[Any, tuple[Difference, float]], labels: list[str], of_rmse: bool = True) -> pd.DataFrame:
    """A row for each difference and its smallest effect. Lower is better for RMSE, higher for a list's metrics."""
    rows = []
    for key, (difference, smallest) in differences.items():
        # Bonferroni: all the table's intervals hold together at the stated level.
        low, high = difference.interval(1 - (1 - LEVEL) / len(differences))
        as_loss = (difference.delta, low, high) if of_rmse else (-difference.delta, -high, -low)
        rows.append((*key, difference.delta, low, high, verdict(*as_loss, smallest), smallest))
    measures = ["delta_rmse" if of_rmse else "delta", "ci_low", "ci_high", "verdict", "smallest_effect"]
    return pd.DataFrame(rows, columns=[*labels, *measures])
