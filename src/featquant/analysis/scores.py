"""Score stored predictions. Clipping happens here and nowhere else."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from featquant.analysis.lists import Lists, list_columns
from featquant.config.consistency import SCORE_COLUMNS, SWEEP_COLUMNS
from featquant.config.plugins import Plugin, activate
from featquant.errors import InputError, unknown_name
from featquant.guest.construction import import_class
from featquant.predictions import StoredCell, StoredRun

METRICS: dict[str, Callable[[np.ndarray, np.ndarray], float]] = {
    "rmse": lambda truth, predicted: float(np.sqrt(np.mean((predicted - truth) ** 2))),
    "mae": lambda truth, predicted: float(np.mean(np.abs(predicted - truth))),
}


def final_predictions(run: StoredRun, cell: StoredCell, array: str | None = None) -> np.ndarray:
    """Those of the test rows, or another array of the cell's."""
    predicted = cell.outcome.values if array is None else cell.outcome.arrays[array]
    return predicted.clip(*run.study.data.ratings.scale) if run.study.clips(cell.algorithm) else predicted


def _errors(truth: np.ndarray, predicted: np.ndarray, prefix: str = "") -> dict[str, float]:
    return {prefix + name: metric(truth, predicted) for name, metric in METRICS.items()}


def _scores(run: StoredRun, cell: StoredCell) -> dict[str, float]:
    truth, predicted, arrays = run.ratings(cell), final_predictions(run, cell), cell.outcome.arrays
    scores = _errors(truth, predicted) | {"n_test": len(truth)}
    if "training ratings" in arrays:
        scores |= _errors(arrays["training ratings"], final_predictions(run, cell, "training predictions"), "train_")
    if "pooled" in arrays and (kept := arrays["pooled"] >= 0).any():
        means = pd.DataFrame(np.column_stack([truth, predicted])[kept]).groupby(arrays["pooled"][kept]).mean()
        scores |= _errors(means[0].to_numpy(), means[1].to_numpy(), "reduced_")
    return scores | (Lists(run, cell).scores() if run.study.top_n else {})


def metric_columns(scores: pd.DataFrame) -> list[str]:
    return [name for name in scores if name not in (*SCORE_COLUMNS, "caveat")]


def score_table(run: StoredRun) -> pd.DataFrame:
    categories = {spec.name: spec.category for spec in run.study.algorithms}
    rows, custom = [], run.store.load_metrics()
    for cell in run.cells:
        row = {
            "algorithm": cell.algorithm,
            "category": categories[cell.algorithm],
            "feature_set": cell.feature_set,
            "fold": cell.fold,
            "status": cell.outcome.status,
            "seconds": round(cell.outcome.seconds, 2),
            "budget": run.provenance["budget"],
            "message": cell.outcome.message,
        }
        if cell.outcome.status == "ok":
            row |= _scores(run, cell) | custom.get(_scored_as(cell), {})
        rows.append(row)
    optional = [name for name in (*SWEEP_COLUMNS, "reduced_rmse", "reduced_mae") if any(name in row for row in rows)]
    metrics = list(dict.fromkeys([*METRICS, *run.study.metrics, *optional, *list_columns(run)]))
    at = SCORE_COLUMNS.index("n_test")
    scores = pd.DataFrame(rows, columns=[*SCORE_COLUMNS[:at], *metrics, *SCORE_COLUMNS[at:]])
    scores = scores.astype({"n_test": "Int64"} | dict.fromkeys(metrics, float))
    if caveat := run.study.data.caveat:
        scores["caveat"] = caveat
    return scores


def store_custom_metrics(run: StoredRun) -> None:
    scored, metrics = run.finished.values(), run.study.metrics
    run.store.save_metrics(
        {_scored_as(c): custom_metrics(metrics, run.ratings(c), final_predictions(run, c)) for c in scored}
    )


def custom_metrics(metrics: dict[str, Plugin], truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    values = {}
    for name, metric in metrics.items():
        activate(metric.sources)
        try:
            values[name] = float(import_class(metric.target)(truth.copy(), predicted.copy(), **metric.params))
        except Exception as error:
            raise InputError(f"the metric '{name}': {type(error).__name__}: {error}") from error
    return values


def _scored_as(cell: StoredCell) -> str:
    # Two names can share one entry and be clipped differently.
    return f"{cell.key} {cell.algorithm}"


def finished_cells(run: StoredRun, algorithm: str, feature_set: str) -> list[StoredCell]:
    specs = {spec.name: spec for spec in run.study.algorithms}
    if algorithm not in specs:
        raise InputError(unknown_name("algorithm", algorithm, specs))
    if feature_set not in run.study.feature_sets:
        raise InputError(unknown_name("feature set", feature_set, run.study.feature_sets))
    cells = [cell for key, cell in run.finished.items() if key[:2] == (algorithm, feature_set)]
    if not cells:
        hint = "" if specs[algorithm].uses_features else f" It uses no features and runs on {run.study.baseline_set}."
        raise InputError(f"there are no predictions of {algorithm} on {feature_set}.{hint}")
    return cells


def prediction_table(run: StoredRun, cells: list[StoredCell]) -> pd.DataFrame:
    folds = [run.test_rows(cell).assign(fold=cell.fold, prediction=final_predictions(run, cell)) for cell in cells]
    return pd.concat(folds, ignore_index=True)[["user", "item", "fold", "rating", "prediction"]]
