"""Results along an axis: the number of features, or a swept parameter."""

import numpy as np
import pandas as pd

from featquant.analysis.scores import metric_columns
from featquant.analysis.stored import StoredRun
from featquant.analysis.summary import Summary
from featquant.study.designs import IDS, WHOLE, Curve

BEST_FIRST = "best first"


def quantity_table(run: StoredRun, summary: Summary) -> pd.DataFrame:
    """The metric's mean by the number of features beside the ids, in each order. Only points with every fold."""
    rows, curve, metric = [], run.study.design, summary.metric
    if isinstance(curve, Curve):
        counts = [0, *curve.counts, summary.sizes[WHOLE] - summary.sizes[IDS]]
        for name in (name for name, spec in summary.specs.items() if spec.uses_features):
            first, last = summary.mean(name, IDS), summary.mean(name, WHOLE)
            orders = {
                f"random {n}": [summary.mean(name, each) for each in sets] for n, sets in enumerate(curve.orders, 1)
            }
            if last is not None:
                cells = [run.situation().finished[name, WHOLE, fold] for fold in summary.folds]
                scores = [[metric.score(run.answers(cell, f"best {n}")) for n in curve.counts] for cell in cells]
                orders = {BEST_FIRST: list(np.mean(scores, axis=0))} | orders
            for order, inner in orders.items():
                rows += [(name, order, n, score) for n, score in zip(counts, [first, *inner, last], strict=True)]
    return pd.DataFrame(rows, columns=["algorithm", "order", "features_added", metric.name]).dropna()


def order_table(run: StoredRun) -> pd.DataFrame:
    """The place at which each fold's validation rows added each feature."""
    rows = [
        (cell.algorithm, feature, f"fold {cell.fold}", place)
        for cell in run.finished
        for place, feature in enumerate(cell.outcome.details.get("order", []), 1)
    ]
    places = pd.DataFrame(rows, columns=["algorithm", "feature", "fold", "place"])
    table = places.pivot(index=["algorithm", "feature"], columns="fold", values="place")
    return table.assign(mean=table.mean(axis=1)).reset_index().sort_values(["algorithm", "mean"], kind="stable")


def sweep_table(run: StoredRun, scores: pd.DataFrame, folds: list[int]) -> pd.DataFrame:
    """Each metric's and time's mean over the folds, for each swept value that has them all."""
    points = {spec.name: spec.point for spec in run.study.algorithms if spec.point}
    metrics, rows = metric_columns(scores), []
    swept = scores[scores.algorithm.isin(points) & (scores.status == "ok")]
    for (name, feature_set), group in swept.groupby(["algorithm", "feature_set"], sort=False):
        if len(group) == len(folds):
            point, details = (
                points[name],
                [run.situation().finished[name, feature_set, fold].outcome.details for fold in folds],
            )
            labels = {
                "algorithm": point.of,
                "feature_set": feature_set,
                "parameter": point.parameter,
                "value": point.value,
            }
            times = {key: np.mean([each[key] for each in details]) for key in ("fit_seconds", "predict_seconds")}
            rows.append(labels | group[metrics].mean(skipna=False).to_dict() | times)
    table = pd.DataFrame(rows)
    # As typed: pandas would turn 5 into 5.0 and None into a gap.
    return table.assign(value=pd.Series([row["value"] for row in rows], dtype=object)).dropna(axis=1, how="all")
