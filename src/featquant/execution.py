"""One run of a study: skip what cannot run, compute what is missing, and report along the way."""

import logging
import os
import time
from collections import defaultdict
from contextlib import AbstractContextManager
from datetime import UTC, datetime

from featquant.algorithms.registry import missing_prerequisite
from featquant.analysis.whole import Analysis
from featquant.cells.estimates import estimate_seconds, in_running_order
from featquant.cells.outcome import Outcome
from featquant.cells.plan import Cell, Plan
from featquant.cells.pools import Pool, dask_pool, local_pool
from featquant.cells.runner import check_algorithms, run_cells
from featquant.cells.store import Store
from featquant.predictions import StoredRun, record_plan
from featquant.progress import duration, progress_bar
from featquant.report.manifest import cell_label, hardware, provenance
from featquant.report.wording import problems
from featquant.report.writing import set_aside_earlier_results, write_report

log = logging.getLogger(__name__)
FIRST_REPORT_SECONDS, REPORT_EVERY_SECONDS = 30, 300


class Execution:
    def __init__(self, plan: Plan, cells: list[Cell], store: Store, jobs: int | None, scheduler: str | None) -> None:
        self.plan = plan
        self.store = store
        self.cells = cells
        self.cluster = scheduler or (plan.study.slurm if jobs is None else None)
        self.jobs = jobs or _usable_cores()
        # How each cell ended that this run had to decide. Failures in the store are tried again.
        self.outcomes: dict[Cell, Outcome] = {}
        self.pending: list[Cell] = []
        for cell in cells:
            if cure := plan.missing_data(cell.feature_set, cell.uses_features):
                self.outcomes[cell] = Outcome("skipped", cure)
            elif (stored := store.load(cell.key)) is None or stored.status != "ok":
                self.pending.append(cell)
        self.estimates = {cell: estimate_seconds(plan, cell) for cell in self.pending}

    def problems(self) -> list[str]:
        return problems((cell.name, outcome) for cell, outcome in self.outcomes.items())

    def describe(self) -> list[str]:
        """The plan: one line an algorithm, then the total."""
        by_name = defaultdict(list)
        for cell in self.pending:
            by_name[cell.family].append(cell)
        lines, width = [], max(map(len, by_name), default=0)
        for name, cells in by_name.items():
            cure = missing_prerequisite(cells[0].algorithm) if cells[0].algorithm and not self.cluster else None
            seconds = sum(self.estimates[cell] for cell in cells)
            lines.append(f"{name:{width}}  {len(cells):4} to run  {duration(seconds):>8}  {cure or ''}".rstrip())
        return [*lines, self._headline()]

    def run(self, budget: str) -> None:
        started, began = time.monotonic(), datetime.now(UTC)
        log.info("%s", self._headline())
        if not self.pending:
            return self._record(budget)
        with self._pool() as pool:
            if own := {cell.name for cell in self.pending if cell.algorithm and cell.algorithm.environment}:
                log.info("%s: an environment is installed on first use, which takes a minute.", ", ".join(own))
            cures = check_algorithms(self.pending, pool)
            self.outcomes |= {cell: Outcome("skipped", cures[cell.name]) for cell in self.pending if cell.name in cures}
            cells = [cell for cell in self.pending if cell.name not in cures]
            self._record(budget)
            if not cells:
                return None
            for problem in self.problems():
                log.warning("%s", problem)
            try:
                self._compute(cells, pool, next_report=started + FIRST_REPORT_SECONDS)
            except (KeyboardInterrupt, SystemExit):
                log.warning("Stopped. The finished cells are stored; the same command goes on from there.")
                raise
            finally:
                record = {"started": f"{began:%Y-%m-%dT%H:%M:%SZ}", "seconds": round(time.monotonic() - started)}
                where = {"on": "a Dask cluster"} if self.cluster else {"jobs": self.jobs}
                computed = sum(cell in self.outcomes for cell in cells)
                self.store.add_run(record | where | {"computed": computed, "hardware": hardware()})
        return None

    def _record(self, budget: str) -> None:
        labels = (cell_label(cell.name, cell.feature_set, cell.fold) for cell in self.cells)
        if aside := set_aside_earlier_results(self.store.folder, labels):
            log.warning("The folder's results have no store and this run renews only some. They are kept in %s.", aside)
        record_plan(self.store, self.plan, provenance(self.plan, budget))
        for cell, outcome in self.outcomes.items():
            self.store.save(cell.key, outcome)

    def _compute(self, cells: list[Cell], pool: Pool, next_report: float) -> None:
        unreported = False
        with progress_bar({cell: self.estimates[cell] for cell in cells}, pool.slots) as advance:
            for ended in run_cells(self.plan, in_running_order(cells, self.estimates.__getitem__), pool, self.store):
                for cell, outcome in ended:
                    # The predictions are in the store; a long run must not hold them all.
                    self.outcomes[cell], unreported = Outcome(outcome.status, outcome.message), True
                    advance(cell, outcome)
                if unreported and time.monotonic() > next_report and not self.outcomes.keys() >= set(cells):
                    write_report(Analysis(StoredRun(self.store.folder)))
                    log.info("The report so far: %s", self.store.folder / "report.html")
                    next_report, unreported = time.monotonic() + REPORT_EVERY_SECONDS, False

    def _pool(self) -> AbstractContextManager[Pool]:
        return dask_pool(self.cluster) if self.cluster else local_pool(self.jobs)

    def _headline(self) -> str:
        def count(cells: list[Cell]) -> int:
            return sum(cell.algorithm is not None for cell in cells)

        total, pending, skipped = count(self.cells), count(self.pending), count(list(self.outcomes))
        counts = f"{total} cells: {total - pending - skipped} stored, {skipped} skipped, {pending} to run."
        seconds = sum(self.estimates.values())
        if not self.pending:
            return counts
        if self.cluster:
            return f"{counts} Estimated time: {duration(seconds)} of one core, shared across the cluster."
        seconds = max(seconds / self.jobs, *self.estimates.values())
        return f"{counts} Estimated time: {duration(seconds)} with --jobs {self.jobs}."


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
