"""A stored run: its study, and each cell's outcome beside the ratings it predicted."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featquant.cells.outcome import Outcome
from featquant.cells.plan import Plan
from featquant.cells.store import Store
from featquant.config.study import Study


@dataclass(frozen=True)
class StoredCell:
    algorithm: str
    feature_set: str
    fold: int
    key: str
    truth_key: str | None
    outcome: Outcome


def record_plan(store: Store, plan: Plan, provenance: dict[str, Any]) -> None:
    """Store all that a report needs besides the cells, so that it can be made without the data.

    The index lists every cell of the study, so running a subset keeps the others' results in view,
    while results of other settings, which have other keys, can never be mixed in.
    """
    truths: dict[str, tuple[str, int]] = {}
    cells = []
    for cell in plan.cells:
        truth_key = None
        if not plan.missing_data(cell.feature_set, with_features=False):
            truth_key = plan.truth_key(cell.feature_set, cell.fold)
            truths[truth_key] = cell.feature_set, cell.fold
        cells.append([cell.name, cell.feature_set, cell.fold, cell.key, truth_key])
    for key, fold in truths.items():
        store.save_truth(key, plan.truth(*fold))
    study = plan.study.model_copy(update={"data": plan.dataset.spec, "slurm": None})
    importance = plan.importance.key if plan.importance else None
    store.save_metrics({})
    store.save_index({"study": study.plain(), "cells": cells, "importance": importance, "provenance": provenance})


class StoredRun:
    def __init__(self, folder: Path) -> None:
        self.store = Store(folder)
        self.index = self.store.load_index()
        self.study = Study.model_validate(self.index["study"])
        self.provenance: dict[str, Any] = self.index["provenance"]
        self.cells = [
            StoredCell(algorithm, feature_set, fold, key, truth_key, outcome)
            for algorithm, feature_set, fold, key, truth_key in self.index["cells"]
            if (outcome := self.store.load(key))
        ]
        self.importance = self.store.load(self.index["importance"]) if self.index["importance"] else None
        self._ratings = cache(lambda key: self.store.load_truth(key, ["rating"]).rating.to_numpy())

    def ratings(self, cell: StoredCell) -> np.ndarray:
        return self._ratings(cell.truth_key)

    def test_rows(self, cell: StoredCell) -> pd.DataFrame:
        return self.store.load_truth(str(cell.truth_key), ["user", "item", "rating"])
