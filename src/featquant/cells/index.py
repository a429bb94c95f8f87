"""Record a plan in its store."""

from functools import partial
from typing import Any

import pandas as pd

from featquant.cells.cell import Cell, ModelCell
from featquant.cells.plan import Plan
from featquant.cells.store import Store
from featquant.support.hashing import digest


def record_plan(store: Store, plan: Plan, provenance: dict[str, Any]) -> None:
    """Store all that a report needs besides the cells, so that it can be made without the data.

    The index lists every cell of the study, so running a subset keeps the others' results in view,
    while results of other settings, which have other keys, can never be mixed in.
    """
    saved: set[str] = set()

    def truth_key(cell: Cell) -> str | None:
        if plan.missing_data(cell.feature_set, {}):
            return None
        folds = plan.situations[cell.split]
        if (key := folds.truth_key(cell.feature_set, cell.fold)) not in saved:
            store.save_truth(key, partial(folds.truth, cell.feature_set, cell.fold))
            saved.add(key)
        return key

    def entry(cell: ModelCell) -> list[Any]:
        return [cell.name, cell.placebo or cell.feature_set, cell.fold, cell.key, truth_key(cell), cell.split]

    items = None
    if plan.study.top_n:
        ids = plan.dataset.tables["item"].index
        items = digest(ids.tolist())
        store.save_truth(items, lambda: pd.DataFrame({"item": ids}))
    index = {
        "study": plan.study.model_copy(update={"slurm": None}).plain(),
        "cells": list(map(entry, plan.cells)),
        "placebo_cells": list(map(entry, plan.placebo_cells)),
        "importance": plan.forest and plan.forest.key,
        "importance_truth": plan.forest and truth_key(plan.forest),
        "items": items,
        "provenance": provenance,
    }
    store.save_metrics({})
    store.save_index(index)
