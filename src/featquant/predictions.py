"""A stored run: its study, and each cell's outcome beside the ratings it predicted."""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featquant.cells.outcome import Outcome
from featquant.cells.plan import Cell, Plan
from featquant.cells.store import Store
from featquant.config.study import Study
from featquant.hashing import digest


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

    def truth_key(cell: Cell) -> str | None:
        if plan.missing_data(cell.feature_set, with_features=False):
            return None
        key = plan.truth_key(cell.feature_set, cell.fold)
        truths[key] = cell.feature_set, cell.fold
        return key

    cells = [[cell.name, cell.feature_set, cell.fold, cell.key, truth_key(cell)] for cell in plan.cells]
    importance = importance_truth = None
    if plan.importance:
        importance, importance_truth = plan.importance.key, truth_key(plan.importance)
    for key, fold in truths.items():
        store.save_truth(key, partial(_test_rows, plan, *fold))
    items = None
    if plan.study.top_n:
        ids = plan.dataset.tables["item"].index
        items = digest(ids.tolist())
        store.save_truth(items, lambda: pd.DataFrame({"item": ids}))
    study = plan.study.model_copy(update={"data": plan.dataset.spec, "slurm": None})
    index = {"study": study.plain(), "cells": cells, "importance": importance, "importance_truth": importance_truth}
    store.save_metrics({})
    store.save_index(index | {"items": items, "provenance": provenance})


def _test_rows(plan: Plan, feature_set: str, fold: int) -> pd.DataFrame:
    return plan.truth(feature_set, fold).assign(**plan.histories(feature_set, fold))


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
        self.finished = {(c.algorithm, c.feature_set, c.fold): c for c in self.cells if c.outcome.status == "ok"}
        self._ratings = cache(lambda key: self.store.load_truth(key, ["rating"]).rating.to_numpy())
        self._test_rows = cache(self.store.load_truth)

    def ratings(self, cell: StoredCell) -> np.ndarray:
        return self._ratings(cell.truth_key)

    def test_rows(self, cell: StoredCell) -> pd.DataFrame:
        """user, item and rating; from format 2 on, also how many training ratings the user and the item have."""
        return self._test_rows(str(cell.truth_key))

    @cached_property
    def items(self) -> pd.Index:
        """The ids of the items that lists refer to by number."""
        return pd.Index(self.store.load_truth(self.index["items"]).item)
