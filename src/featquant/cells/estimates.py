"""Roughly how long cells take, and so in which order to run them."""

from collections.abc import Callable
from typing import TypeVar

from featquant.algorithms.registry import adapter_of
from featquant.cells.cell import Cell, ForestCell, ModelCell
from featquant.cells.plan import Plan

# An algorithm's `cost` is its time on this many training rows and columns.
REFERENCE_ROWS, REFERENCE_COLUMNS = 80_000, 50
# Past this, columns are nearly always sparse and cost little.
MAX_COLUMNS = 200
AUTOML_OVERHEAD_SECONDS = 5
SECONDS_A_GINI_TREE = 0.4
# For a model that predicts pair by pair, and for one that scores all items at once.
SECONDS_A_CANDIDATE, SECONDS_A_SCORE = 5e-7, 2e-8
# The share of the work that runs longest first.
FINAL_SHARE = 0.25
Work = TypeVar("Work")


def estimate_seconds(plan: Plan, cell: Cell) -> float:
    size = len(plan.situations[cell.split].rows(cell.feature_set, cell.fold)[0]) / REFERENCE_ROWS
    if cell.features:
        columns = sum(feature.typical_columns for feature in cell.features.values())
        size *= 0.3 + 0.7 * min(columns, MAX_COLUMNS) / REFERENCE_COLUMNS
    if isinstance(cell, ForestCell):
        return cell.trees * SECONDS_A_GINI_TREE * size
    assert isinstance(cell, ModelCell)
    spec, top_n = cell.algorithm, plan.study.top_n
    one_fit = spec.seconds + AUTOML_OVERHEAD_SECONDS if spec.seconds else spec.cost * size
    users, items = (len(plan.dataset.tables[owner]) for owner in ("user", "item"))
    candidates = min(users, top_n.users or users) * items if top_n else 0
    is_ranker = "interactions" in adapter_of(spec).traits.feedback
    return one_fit * (cell.fits + (spec.tune.trials if spec.tune else 0)) + candidates * (
        SECONDS_A_SCORE if is_ranker else SECONDS_A_CANDIDATE
    )


def in_running_order(work: list[Work], estimate: Callable[[Work], float]) -> list[Work]:
    """Cheapest first, for an early report; but the last stretch longest first, so no core idles at the end."""
    ordered = sorted(work, key=estimate)
    final: list[Work] = []
    seconds_left = FINAL_SHARE * sum(map(estimate, ordered))
    while ordered and seconds_left > 0:
        final.append(ordered.pop())
        seconds_left -= estimate(final[-1])
    return ordered + final
