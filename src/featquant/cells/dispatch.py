"""Put cells together into jobs."""

from collections.abc import Iterable
from typing import Any

from featquant.algorithms.registry import adapter_of
from featquant.cells.cell import Cell, ForestCell, ModelCell
from featquant.cells.jobs.base import Job
from featquant.cells.jobs.errands import CheckJob
from featquant.cells.jobs.fit import FitJob
from featquant.cells.jobs.importance import ImportanceJob
from featquant.cells.plan import Plan
from featquant.cells.software import is_users_code, software_of
from featquant.config.algorithm import AlgorithmSpec
from featquant.config.plugins import Plugin, mentioned_texts

# A job's cells are stored together when it ends, so it takes no more of them once it has this much to do.
JOB_SECONDS = 2
# Where they start from a shared fit, a job has at least so many cells, and may take longer.
SHARING_CELLS, SHARING_SECONDS = 10, 20
Batch = tuple[Cell, ...]


def feature_plugins(features: Iterable[object]) -> list[Plugin]:
    return [feature for feature in features if isinstance(feature, Plugin)]


def plugins_of(cell: Cell) -> list[Plugin]:
    own = cell.algorithm.plugins() if isinstance(cell, ModelCell) else []
    return own + feature_plugins(cell.features.values())


def runs_users_code(cell: Cell) -> bool:
    return any(map(is_users_code, plugins_of(cell)))


def carrying(plan: Plan, plugins: list[Plugin]) -> dict[str, Any]:
    """The fields of a job that runs these plug-ins."""
    own = [plugin for plugin in plugins if is_users_code(plugin)]
    mentions = frozenset().union(*map(mentioned_texts, own)) if own else None
    return {"files": plan.keys.files(plugins), "mentions": mentions}


def batches(plan: Plan, estimates: dict[Cell, float]) -> list[Batch]:
    """Cheap cells of one algorithm on the same rows share a job. The user's code gets a process for each cell."""
    found: list[list[Cell]] = []
    growing: dict[Any, list[Cell]] = {}
    for cell, seconds in estimates.items():
        if not isinstance(cell, ModelCell) or runs_users_code(cell):
            found.append([cell])
            continue
        place = cell.name, cell.split, plan.situations[cell.split].alike[cell.feature_set], cell.fold
        batch = growing.get(place, [])
        total = seconds + sum(estimates[each] for each in batch)
        if adapter_of(cell.algorithm).traits.shares_fit:
            has_room = len(batch) < SHARING_CELLS or total < SHARING_SECONDS
        else:
            has_room = total < JOB_SECONDS
        if batch and has_room:
            batch.append(cell)
        else:
            growing[place] = [cell]
            found.append(growing[place])
    return list(map(tuple, found))


def job_for(plan: Plan, batch: Batch) -> Job:
    first = batch[0]
    folds, seed = plan.situations[first.split], plan.seed(first.fold)
    features = {name: feature for cell in batch for name, feature in cell.features.items()}
    carried = carrying(plan, plugins_of(first))
    if isinstance(first, ForestCell):
        time_limit = max(each.time_limit for each in plan.study.algorithms)
        problem = folds.problem(first.feature_set, first.fold, features)
        return ImportanceJob(problem, first.trees, seed, time_limit=time_limit, **carried)
    cells = [cell for cell in batch if isinstance(cell, ModelCell)]
    spec = cells[0].algorithm
    return FitJob(
        spec,
        folds.problem(first.feature_set, first.fold, features, adapter_of(spec).traits.out_of_fold),
        plan.goal,
        seed + spec.seed_offset,
        [cell.request for cell in cells],
        software_of(spec).digest,
        time_limit=spec.time_limit * max(cell.fits for cell in cells),
        memory_limit=spec.memory_limit,
        uses_gpu=spec.uses_gpu,
        **carried,
    )


def check_job(plan: Plan, spec: AlgorithmSpec) -> Job:
    return CheckJob(spec, plan.study.split.of_interactions, uses_gpu=spec.uses_gpu, **carrying(plan, spec.plugins()))
