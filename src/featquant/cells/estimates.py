"""Roughly how long cells take, and so in which order to run them."""

from collections.abc import Callable

from featquant.cells.plan import Cell, Plan

# An algorithm's `cost` is its time on this many training rows and columns.
REFERENCE_ROWS, REFERENCE_COLUMNS = 80_000, 50
# Past this, columns are nearly always sparse and cost little.
MAX_COLUMNS = 200
AUTOML_OVERHEAD_SECONDS = 5
SECONDS_A_GINI_TREE = 0.4
SECONDS_A_CANDIDATE = 5e-7
# The share of the work that runs longest first.
FINAL_SHARE = 0.25


def estimate_seconds(plan: Plan, cell: Cell) -> float:
    spec, top_n = cell.algorithm, plan.study.top_n
    size = len(plan.rows(cell.feature_set, cell.fold)[0]) / REFERENCE_ROWS
    if cell.uses_features:
        size *= 0.3 + 0.7 * min(plan.columns(cell.feature_set), MAX_COLUMNS) / REFERENCE_COLUMNS
    if spec is None:
        assert plan.study.importance
        return plan.study.importance.trees * SECONDS_A_GINI_TREE * size
    one_fit = spec.seconds + AUTOML_OVERHEAD_SECONDS if spec.seconds else spec.cost * size
    users, items = (len(plan.dataset.tables[owner]) for owner in ("user", "item"))
    candidates = min(users, top_n.users or users) * items if top_n else 0
    return one_fit * (plan.fits(cell) + (spec.tune.trials if spec.tune else 0)) + SECONDS_A_CANDIDATE * candidates


def in_running_order(cells: list[Cell], estimate: Callable[[Cell], float]) -> list[Cell]:
    """Cheapest first, for an early report; but the last stretch longest first, so no core idles at the end."""
    ordered = sorted(cells, key=estimate)
    final: list[Cell] = []
    seconds_left = FINAL_SHARE * sum(map(estimate, ordered))
    while ordered and seconds_left > 0:
        final.append(ordered.pop())
        seconds_left -= estimate(final[-1])
    return ordered + final
