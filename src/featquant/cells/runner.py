"""Run jobs on a pool, storing each cell as its job ends."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cache

from featquant.cells.cell import Cell
from featquant.cells.dispatch import Batch, batches, check_job, job_for
from featquant.cells.estimates import estimate_bytes, in_running_order
from featquant.cells.jobs.base import Job
from featquant.cells.outcome import Outcome
from featquant.cells.plan import Plan
from featquant.cells.pools import Pool
from featquant.cells.store import Store
from featquant.config.algorithm import AlgorithmSpec
from featquant.errors import InputError

WAKE_SECONDS = 5
# A job that waits in the queue holds its rows, so one that is larger than this waits unmade.
MAX_QUEUED_BYTES = 1e9


def check_algorithms(plan: Plan, specs: Iterable[AlgorithmSpec], pool: Pool) -> dict[str, str]:
    """Raise if an algorithm is wrongly configured; return the cure for each that cannot run here."""
    checks = {spec.name: pool.submit(check_job(plan, spec)) for spec in specs}
    cures = {}
    for name, check in checks.items():
        (outcome,) = _outcomes_of(check)
        if outcome.status == "failed":
            raise InputError(f"the algorithm '{name}': {outcome.message}")
        if outcome.status == "skipped":
            cures[name] = outcome.message
    return cures


def run_errand(job: Job, pool: Pool) -> Outcome:
    """Run a job that makes no cell, and raise if it fails."""
    (outcome,) = _outcomes_of(pool.submit(job))
    if outcome.status != "ok":
        raise InputError(outcome.message)
    return outcome


def run_cells(
    plan: Plan, estimates: dict[Cell, float], pool: Pool, store: Store
) -> Iterator[list[tuple[Cell, Outcome]]]:
    """Run the cells that have these estimated times. Yield those that have ended, at least every few seconds."""
    waiting = deque(in_running_order(batches(plan, estimates), lambda batch: sum(map(estimates.__getitem__, batch))))
    running: dict[Future[list[Outcome]], Batch] = {}
    size = cache(lambda batch: max(estimate_bytes(plan, cell) for cell in batch))
    while waiting or running:
        slots = pool.slots()
        while waiting and fit_together([size(each) for each in (*running.values(), waiting[0])], slots, pool.memory):
            batch = waiting.popleft()
            running[pool.submit(job_for(plan, batch))] = batch
        done, _ = wait(running, WAKE_SECONDS, FIRST_COMPLETED)
        ended: list[tuple[Cell, Outcome]] = []
        for future in done:
            batch, outcomes = running.pop(future), _outcomes_of(future)
            if len(outcomes) == len(batch):
                ended += zip(batch, outcomes, strict=True)
            else:
                # The job failed as a whole. One cell's crash or time limit must not fail the others.
                waiting.extendleft((cell,) for cell in batch)
        for cell, outcome in ended:
            store.save(cell.key, outcome)
        yield ended


def fit_together(sizes: list[float], slots: int, memory: float) -> bool:
    """Whether jobs of so many bytes may all be under way. A short queue keeps workers busy during a report."""
    most = slots if max(sizes) > MAX_QUEUED_BYTES else 2 * slots
    return len(sizes) == 1 or (len(sizes) <= most and sum(sorted(sizes)[-slots:]) <= memory)


def _outcomes_of(future: Future[list[Outcome]]) -> list[Outcome]:
    try:
        return future.result()
    except Exception as error:  # a cluster lost the job too often, or lacks featquant
        return [Outcome("failed", f"{type(error).__name__}: {error}")]
