"""Run jobs on a pool, storing each cell as its job ends."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from featquant.cells.cell import Cell
from featquant.cells.dispatch import Batch, batches, check_job, job_for
from featquant.cells.estimates import in_running_order
from featquant.cells.jobs.base import Job
from featquant.cells.outcome import Outcome
from featquant.cells.plan import Plan
from featquant.cells.pools import Pool
from featquant.cells.store import Store
from featquant.config.algorithm import AlgorithmSpec
from featquant.errors import InputError

WAKE_SECONDS = 5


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
    while waiting or running:
        # A short queue keeps workers busy while a report is written, without holding every job's rows.
        room = 2 * pool.slots() - len(running)
        for _ in range(min(room, len(waiting))):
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


def _outcomes_of(future: Future[list[Outcome]]) -> list[Outcome]:
    try:
        return future.result()
    except Exception as error:  # a cluster lost the job too often, or lacks featquant
        return [Outcome("failed", f"{type(error).__name__}: {error}")]
