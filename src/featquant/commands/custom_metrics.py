"""The user's own metrics. They run in a worker, like all the user's code."""

import numpy as np

from featquant.analysis.scores import scored_as
from featquant.analysis.stored import StoredRun
from featquant.cells.dispatch import carrying
from featquant.cells.jobs.errands import MetricJob
from featquant.cells.plan import Plan
from featquant.cells.pools import local_pool
from featquant.cells.runner import run_errand


def try_custom_metrics(plan: Plan) -> None:
    """A broken metric should show before the cells run, not after."""
    _measure(plan, [(plan.dataset.ratings, plan.dataset.ratings[::-1])])


def store_custom_metrics(plan: Plan, run: StoredRun) -> None:
    if plan.study.metrics:
        cells = [cell for cell in run.finished if len(run.unclipped(cell))]
        values = _measure(plan, [(run.ratings(cell), run.predictions(cell)) for cell in cells])
        run.store.save_metrics(
            {scored_as(cell): {name: each[at] for name, each in values.items()} for at, cell in enumerate(cells)}
        )


def _measure(plan: Plan, pairs: list[tuple[np.ndarray, np.ndarray]]) -> dict[str, list[float]]:
    with local_pool(1) as pool:
        return {
            name: run_errand(MetricJob(name, metric, pairs, **carrying(plan, [metric])), pool).values.tolist()
            for name, metric in plan.study.metrics.items()
        }
