"""Run cells on a pool, storing each as it ends."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from featquant.cells import tasks
from featquant.cells.outcome import Outcome
from featquant.cells.plan import Cell, Plan
from featquant.cells.pools import Pool
from featquant.cells.store import Store
from featquant.cells.worker import Limits
from featquant.errors import InputError

# Long enough to build an algorithm's own environment on a slow connection.
CHECK_SECONDS = 1800
WAKE_SECONDS = 5


def check_algorithms(cells: list[Cell], pool: Pool) -> dict[str, str]:
    """Raise if an algorithm is wrongly configured; return the cure for each that cannot run here."""
    specs = {cell.name: cell.algorithm for cell in cells if cell.algorithm}
    checks = {name: pool.submit(tasks.check_algorithm, (spec,), Limits(CHECK_SECONDS)) for name, spec in specs.items()}
    cures = {}
    for name, check in checks.items():
        outcome = _outcome_of(check)
        if outcome.status == "failed":
            raise InputError(f"the algorithm '{name}': {outcome.message}")
        if outcome.status == "skipped":
            cures[name] = outcome.message
    return cures


def run_cells(plan: Plan, cells: list[Cell], pool: Pool, store: Store) -> Iterator[list[tuple[Cell, Outcome]]]:
    """Start them in this order. Yield the cells that have ended, at least every few seconds."""
    waiting = deque(cells)
    running: dict[Future[Outcome], Cell] = {}
    while waiting or running:
        # A short queue keeps workers busy while a report is written, without holding every cell's rows.
        room = 2 * pool.slots() - len(running)
        for _ in range(min(room, len(waiting))):
            cell = waiting.popleft()
            running[pool.submit(*plan.call(cell))] = cell
        done, _ = wait(running, WAKE_SECONDS, FIRST_COMPLETED)
        ended = [(running.pop(future), _outcome_of(future)) for future in done]
        for cell, outcome in ended:
            store.save(cell.key, outcome)
        yield ended


def _outcome_of(future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except Exception as error:  # a cluster lost the task too often, or lacks featquant
        return Outcome("failed", f"{type(error).__name__}: {error}")
