"""One result's predictions and lists, as tables with the user's own ids."""

import numpy as np
import pandas as pd

from featquant.analysis.stored import StoredCell, StoredRun
from featquant.errors import InputError, unknown_name
from featquant.metrics.of_lists import NOTHING, listed_items


def finished_cells(run: StoredRun, algorithm: str, feature_set: str, split: str | None) -> list[StoredCell]:
    specs = {spec.name: spec for spec in run.study.algorithms}
    if algorithm not in specs:
        raise InputError(unknown_name("algorithm", algorithm, specs))
    if feature_set not in run.study.feature_sets:
        raise InputError(unknown_name("feature set", feature_set, run.study.feature_sets))
    cells = [cell for key, cell in run.situation(split).finished.items() if key[:2] == (algorithm, feature_set)]
    if not cells:
        hint = "" if specs[algorithm].uses_features else f" It uses no features and runs on {run.study.baseline_set}."
        raise InputError(f"there are no predictions of {algorithm} on {feature_set}.{hint}")
    return cells


def prediction_table(run: StoredRun, cells: list[StoredCell]) -> pd.DataFrame:
    if not len(run.unclipped(cells[0])):
        raise InputError(f"{cells[0].algorithm} only ranks, so it has no predictions. Ask for its `recommendations`.")
    folds = [run.truth(str(cell.truth_key)).assign(fold=cell.fold, prediction=run.predictions(cell)) for cell in cells]
    return pd.concat(folds, ignore_index=True)[["user", "item", "fold", "rating", "prediction"]]


def recommendation_table(run: StoredRun, cells: list[StoredCell], length: int | None) -> pd.DataFrame:
    if run.study.top_n is None:
        raise InputError("there are no lists, because the study has no 'top_n' block.")
    if (length := length or run.study.top_n.lengths[-1]) not in run.study.top_n.lengths:
        raise InputError(f"the lists have the lengths {run.study.top_n.lengths}, not {length}.")
    frames = []
    for cell in cells:
        askers = run.truth(str(cell.truth_key)).iloc[cell.outcome.arrays["rows"]]
        items = listed_items(cell.outcome.arrays, length)
        whose, places = np.nonzero(items != NOTHING)
        columns = {name: askers[name].to_numpy()[whose] for name in ("user", "request") if name in askers}
        columns |= {"fold": cell.fold, "rank": places + 1}
        frames.append(pd.DataFrame(columns | {"item": run.items[items[whose, places]]}))
    return pd.concat(frames, ignore_index=True)
