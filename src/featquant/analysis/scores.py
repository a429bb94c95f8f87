"""Score stored predictions."""

import numpy as np
import pandas as pd

from featquant.analysis.stored import StoredCell, StoredRun
from featquant.metrics import rating_metrics
from featquant.metrics.base import Metric
from featquant.study.consistency import OPTIONAL_COLUMNS, SCORE_COLUMNS


def _errors(truth: np.ndarray, predicted: np.ndarray, prefix: str) -> dict[str, float]:
    return {prefix + metric.name: metric.between(truth, predicted) for metric in rating_metrics()}


def _scores(run: StoredRun, cell: StoredCell, metrics: list[Metric]) -> dict[str, float]:
    answers, arrays = run.answers(cell), cell.outcome.arrays
    scores = {metric.name: metric.score(answers) for metric in metrics if metric.applies_to(answers)}
    if "training ratings" in arrays:
        scores |= _errors(arrays["training ratings"], run.predictions(cell, "training predictions"), "train_")
    if "pooled" in arrays and (kept := arrays["pooled"] >= 0).any():
        both = pd.DataFrame(np.column_stack([answers.ratings, answers.predictions])[kept])
        means = both.groupby(arrays["pooled"][kept]).mean()
        scores |= _errors(means[0].to_numpy(), means[1].to_numpy(), "reduced_")
    return scores | {"n_test": len(answers.ratings)}


def metric_columns(scores: pd.DataFrame) -> list[str]:
    return [name for name in scores if name not in (*SCORE_COLUMNS, *OPTIONAL_COLUMNS)]


def score_table(run: StoredRun) -> pd.DataFrame:
    """One row a cell, as in scores.csv."""
    study, custom, rows = run.study, run.store.load_metrics(), []
    categories = {spec.name: spec.category for spec in study.algorithms}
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
            row |= _scores(run, cell, study.built_in_metrics) | custom.get(scored_as(cell), {})
        rows.append(row)
    of_ratings = [metric.name for metric in rating_metrics()]
    optional = [prefix + name for prefix in ("train_", "reduced_") for name in of_ratings]
    optional = [name for name in optional if any(name in row for row in rows)]
    metrics = list(dict.fromkeys([*of_ratings, *study.metrics, *optional, *(m.name for m in study.list_metrics)]))
    at = SCORE_COLUMNS.index("n_test")
    scores = pd.DataFrame(rows, columns=[*SCORE_COLUMNS[:at], *metrics, *SCORE_COLUMNS[at:]])
    scores = scores.astype({"n_test": "Int64"} | dict.fromkeys(metrics, float))
    if study.design.splits:
        scores["split"] = [cell.split for cell in run.cells]
    if caveat := study.data.caveat:
        scores["caveat"] = caveat
    return scores


def scored_as(cell: StoredCell) -> str:
    """Where the values of the user's metrics are kept. Two names can share one entry and be clipped differently."""
    return f"{cell.key} {cell.algorithm}"
