"""Roughly how much time and memory cells take, and so in which order to run them."""

from collections.abc import Callable
from typing import TypeVar

from featquant.algorithms.registry import adapter_of
from featquant.cells.cell import Cell, ForestCell, ModelCell
from featquant.cells.plan import Plan
from featquant.features.base import Feature

# An algorithm's `cost` is its time on this many training rows and columns, and so many users times items.
REFERENCE_ROWS, REFERENCE_COLUMNS, REFERENCE_PAIRS = 80_000, 50, 1_600_000
# Past this, columns are nearly always sparse and take little time.
MAX_COLUMNS = 200
# A text of more words than this is meant for models that keep it sparse.
MAX_DENSE_WIDTH = 2000
AUTOML_OVERHEAD_SECONDS = 5
SECONDS_A_GINI_TREE = 0.4
# For a model that predicts pair by pair, and for one that scores all items at once.
SECONDS_A_CANDIDATE, SECONDS_A_SCORE = 5e-7, 2e-8
# The share of the work that runs longest first.
FINAL_SHARE = 0.25
# A job's process; what it holds for each row, and for each number of a dense matrix; and a ranker's scores.
PROCESS_BYTES, BYTES_A_ROW, BYTES_A_NUMBER, MAX_SCORE_BYTES = 3e8, 250, 16, 2e9
Work = TypeVar("Work")


def _width(feature: Feature) -> int:
    for limit in ("max_levels", "max_terms"):
        if limit in vars(feature) and feature.differs(limit):
            return min(getattr(feature, limit), MAX_DENSE_WIDTH)
    return feature.typical_columns


def _columns(cell: Cell) -> int:
    return sum(map(_width, cell.features.values()))


def _candidates(plan: Plan) -> int:
    """The pairs that a cell scores for its lists."""
    users, items = (len(plan.dataset.tables[owner]) for owner in ("user", "item"))
    return min(users, plan.study.top_n.users or users) * items if plan.study.top_n else 0


def estimate_bytes(plan: Plan, cell: Cell) -> float:
    rows = sum(map(len, plan.situations[cell.split].rows(cell.feature_set, cell.fold)))
    spec = cell.algorithm if isinstance(cell, ModelCell) else None
    # The probe keeps a feature once for each user or item. Most others repeat it on every row.
    is_dense = spec is None or not (adapter_of(spec).traits.shares_fit or spec.ids == "one-hot")
    of_row = BYTES_A_ROW + (BYTES_A_NUMBER * _columns(cell) if is_dense else 0)
    return PROCESS_BYTES + rows * of_row + min(BYTES_A_NUMBER * _candidates(plan), MAX_SCORE_BYTES)


def _size(plan: Plan, cell: Cell) -> float:
    """Its work as a multiple of the reference's."""
    traits = adapter_of(cell.algorithm).traits if isinstance(cell, ModelCell) else None
    if traits and traits.shares_fit and "interactions" in traits.feedback:
        # A mix of signals scores all items for a sample of the users, however few rows those have.
        size = (len(plan.dataset.tables["user"]) * len(plan.dataset.tables["item"]) / REFERENCE_PAIRS) ** 0.5
    else:
        size = len(plan.situations[cell.split].rows(cell.feature_set, cell.fold)[0]) / REFERENCE_ROWS
    return size * (0.3 + 0.7 * min(_columns(cell), MAX_COLUMNS) / REFERENCE_COLUMNS if cell.features else 1)


def estimate_seconds(plan: Plan, cell: Cell) -> float:
    size = _size(plan, cell)
    if isinstance(cell, ForestCell):
        return cell.trees * SECONDS_A_GINI_TREE * size
    assert isinstance(cell, ModelCell)
    spec = cell.algorithm
    one_fit = spec.seconds + AUTOML_OVERHEAD_SECONDS if spec.seconds else spec.cost * size
    is_ranker = "interactions" in adapter_of(spec).traits.feedback
    for_lists = _candidates(plan) * (SECONDS_A_SCORE if is_ranker else SECONDS_A_CANDIDATE)
    return one_fit * (cell.fits + (spec.tune.trials if spec.tune else 0)) + for_lists


def in_running_order(work: list[Work], estimate: Callable[[Work], float]) -> list[Work]:
    """Cheapest first, for an early report; but the last stretch longest first, so no core idles at the end."""
    ordered = sorted(work, key=estimate)
    final: list[Work] = []
    seconds_left = FINAL_SHARE * sum(map(estimate, ordered))
    while ordered and seconds_left > 0:
        final.append(ordered.pop())
        seconds_left -= estimate(final[-1])
    return ordered + final
