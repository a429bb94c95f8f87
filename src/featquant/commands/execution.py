"""One run of a study: skip what cannot run, compute what is missing, and report along the way."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cached_property

import psutil

from featquant.analysis.stored import StoredRun
from featquant.analysis.whole import Analysis
from featquant.cells.cell import Cell, ModelCell
from featquant.cells.dispatch import feature_plugins, runs_users_code
from featquant.cells.estimates import estimate_bytes, estimate_seconds
from featquant.cells.index import record_plan
from featquant.cells.outcome import Outcome
from featquant.cells.plan import Plan
from featquant.cells.pools import Pool, dask_pool, local_pool
from featquant.cells.reads import changed_files
from featquant.cells.runner import check_algorithms, fit_together, run_cells
from featquant.cells.software import is_users_code, missing_prerequisite
from featquant.cells.store import Store
from featquant.commands.custom_metrics import store_custom_metrics
from featquant.commands.progress import duration, progress_bar
from featquant.report.earlier import Earlier, set_aside
from featquant.report.manifest import hardware, provenance
from featquant.report.wording import problems
from featquant.report.writing import write_report
from featquant.support.hashing import digest
from featquant.support.machine import free_memory, usable_cores

log = logging.getLogger(__name__)
FIRST_REPORT_SECONDS, REPORT_EVERY_SECONDS = 30, 300
# With more rows, a report on the way would take too much of the cells' time and memory.
MAX_ROWS_FOR_EARLY_REPORTS = 3_000_000


class Execution:
    def __init__(self, plan: Plan, cells: list[Cell], store: Store, jobs: int | None, scheduler: str | None) -> None:
        self.plan, self.store, self.cells, self._jobs = plan, store, cells, jobs
        self.cluster = scheduler or (plan.study.slurm if jobs is None else None)
        self.stale = self._stale_entries()
        # How each cell ended that this run had to decide. Failures in the store are tried again.
        self.outcomes: dict[Cell, Outcome] = {}
        self.pending = self._missing(cells)
        self._resources = ExitStack()
        self._earlier: Earlier | None = None
        self._computed = 0
        self._next_report = time.monotonic() + FIRST_REPORT_SECONDS

    @property
    def jobs(self) -> int:
        return self._jobs or usable_cores()

    def problems(self) -> list[str]:
        return problems((cell.name, outcome) for cell, outcome in self.outcomes.items())

    def describe(self) -> list[str]:
        """The plan: one line an algorithm, then the total."""
        by_name = defaultdict(list)
        for cell in self.pending:
            by_name[cell.family].append(cell)
        lines, width = [], max(map(len, by_name), default=0)
        for name, (first, *others) in by_name.items():
            cure = missing_prerequisite(first.algorithm) if isinstance(first, ModelCell) and not self.cluster else None
            seconds = sum(self.pending[cell] for cell in (first, *others))
            lines.append(f"{name:{width}}  {1 + len(others):4} to run  {duration(seconds):>8}  {cure or ''}".rstrip())
        reading = f"Reading the data takes {self.plan.dataset.reading_seconds:.1f} s in every command."
        return [*lines, self._headline(), f"{reading} {self._memory()}".strip()]

    def run(self, budget: str) -> Analysis:
        """Compute the cells, then the placebos that their verdicts need, and write the report."""
        started, began = time.monotonic(), datetime.now(UTC)
        for doubt in self.plan.dataset.doubts:
            log.warning("%s", doubt)
        log.info("%s", self._headline())
        if self._at_once < self.jobs or self._largest_bytes > free_memory():
            log.warning("%s", self._memory())
        with self._resources:
            runnable = self._without_skipped(self.pending)
            self._record(budget)
            try:
                for problem in self.problems() if runnable else ():
                    log.warning("%s", problem)
                self._compute(runnable)
                analysis = self._analysis()
                if placebos := self._without_skipped(self._missing(self._placebos_needed(analysis))):
                    log.info("%d more cells hold the findings against shuffled copies of the features.", len(placebos))
                    self._compute(placebos)
                    analysis = self._analysis()
            except (KeyboardInterrupt, SystemExit):
                log.warning("Stopped. The finished cells are stored; the same command goes on from there.")
                raise
            finally:
                if self._computed:
                    record = {"started": f"{began:%Y-%m-%dT%H:%M:%SZ}", "seconds": round(time.monotonic() - started)}
                    where = {"on": "a Dask cluster"} if self.cluster else {"jobs": self.jobs}
                    self.store.add_run(record | where | {"computed": self._computed, "hardware": hardware()})
        store_custom_metrics(self.plan, analysis.run)
        write_report(analysis)
        if self._earlier and not self._earlier.discard_if_renewed():
            log.warning("The results that were in this folder are kept in %s.", self._earlier.folder)
        return analysis

    @cached_property
    def _pool(self) -> Pool:
        """Started when it is first needed."""
        if self.cluster:
            return self._resources.enter_context(dask_pool(self.cluster))
        return self._resources.enter_context(local_pool(self.jobs, started=min(self.jobs, len(self.pending))))

    def _analysis(self) -> Analysis:
        return Analysis(StoredRun(self.store.folder), self.jobs)

    def _stale_entries(self) -> dict[str, str]:
        """By key, a name for each stored cell whose code read a file that has since changed. Chosen or not."""
        study, stale, changed = self.plan.study, {}, changed_files()
        plugins = [each for spec in study.algorithms for each in spec.plugins()] + feature_plugins(
            study.features.values()
        )
        if not any(map(is_users_code, plugins)):
            return {}
        for cell in filter(runs_users_code, [*self.plan.cells, *self.plan.placebo_cells, *self.cells]):
            stored = self.store.load(cell.key)
            if stored and changed(read := stored.details.get("files_read", {})):
                stale[cell.key] = digest(read)
        return stale

    def _missing(self, cells: Sequence[Cell]) -> dict[Cell, float]:
        """Those to compute, with their estimated seconds. Those that lack their data are noted as skipped."""
        missing = {}
        for cell in cells:
            if cure := self.plan.missing_data(cell.feature_set, cell.features):
                self.outcomes[cell] = Outcome("skipped", cure)
            elif cell.key in self.stale or (stored := self.store.load(cell.key)) is None or stored.status != "ok":
                missing[cell] = estimate_seconds(self.plan, cell)
        return missing

    def _without_skipped(self, cells: dict[Cell, float]) -> dict[Cell, float]:
        specs = {cell.name: cell.algorithm for cell in cells if isinstance(cell, ModelCell)}
        if own := [name for name, spec in specs.items() if spec.environment]:
            log.info("%s: an environment is installed on first use, which takes a minute.", ", ".join(own))
        cures = check_algorithms(self.plan, specs.values(), self._pool) if specs else {}
        self.outcomes |= {cell: Outcome("skipped", cures[cell.name]) for cell in cells if cell.name in cures}
        return {cell: seconds for cell, seconds in cells.items() if cell.name not in cures}

    def _placebos_needed(self, analysis: Analysis) -> list[ModelCell]:
        chosen = {cell.name for cell in self.cells}
        candidates = [cell for cell in self.plan.placebo_cells if cell.name in chosen]
        needed = analysis.placebos_needed() if candidates else set()
        return [cell for cell in candidates if (cell.split, (cell.name, cell.placebo, cell.fold)) in needed]

    def _record(self, budget: str) -> None:
        keys = {cell.key for cell in self.plan.cells} - self.stale.keys()
        self._earlier = set_aside(self.store.folder, self.plan.study.design.kind, keys)
        while self.stale:
            self.store.retire(*self.stale.popitem())
        record_plan(self.store, self.plan, provenance(self.plan, budget))
        for cell, outcome in self.outcomes.items():
            self.store.save(cell.key, outcome)

    def _compute(self, estimates: dict[Cell, float]) -> None:
        if not estimates:
            return
        unreported, left = False, len(estimates)
        with progress_bar(estimates, self._pool.slots) as advance:
            for ended in run_cells(self.plan, estimates, self._pool, self.store):
                for cell, outcome in ended:
                    # The predictions are in the store; a long run must not hold them all.
                    self.outcomes[cell] = Outcome(outcome.status, outcome.message)
                    advance(cell, outcome)
                self._computed += len(ended)
                unreported, left = unreported or bool(ended), left - len(ended)
                if unreported and left and self._report_is_due(estimates):
                    write_report(self._analysis())
                    log.info("The report so far: %s", self.store.folder / "report.html")
                    self._next_report, unreported = time.monotonic() + REPORT_EVERY_SECONDS, False

    def _report_is_due(self, estimates: dict[Cell, float]) -> bool:
        """Near the end, it would only hold up the final one."""
        if time.monotonic() < self._next_report or len(self.plan.dataset.ratings) > MAX_ROWS_FOR_EARLY_REPORTS:
            return False
        seconds_left = sum(seconds for cell, seconds in estimates.items() if cell not in self.outcomes)
        return seconds_left / self._pool.slots() > FIRST_REPORT_SECONDS

    @cached_property
    def _largest_bytes(self) -> float:
        """What the largest cell to run needs of this machine's memory."""
        return 0 if self.cluster else max((estimate_bytes(self.plan, cell) for cell in self.pending), default=0)

    @property
    def _at_once(self) -> int:
        """How many of the largest cells the runner will start together."""
        counts, memory = range(1, self.jobs + 1), free_memory()
        return max(count for count in counts if fit_together([self._largest_bytes] * count, self.jobs, memory))

    def _memory(self) -> str:
        if not (largest := self._largest_bytes):
            return ""
        own, free = psutil.Process().memory_info().rss, free_memory()
        estimate = f"Estimated memory: {(own + self._at_once * largest) / 1e9:.1f} GB of {(own + free) / 1e9:.1f} GB"
        if largest > free:
            return f"{estimate}. Even one cell at a time may not fit."
        fewer = f", so that only {self._at_once} of the largest cells run at once" if self._at_once < self.jobs else ""
        return f"{estimate}, with up to {largest / 1e9:.1f} GB a cell{fewer}."

    def _headline(self) -> str:
        total, pending, skipped = (
            sum(isinstance(cell, ModelCell) for cell in cells) for cells in (self.cells, self.pending, self.outcomes)
        )
        counts = f"{total} cells: {total - pending - skipped} stored, {skipped} skipped, {pending} to run."
        if not self.pending:
            return counts
        seconds = sum(self.pending.values())
        if self.cluster:
            return f"{counts} Estimated time: {duration(seconds)} of one core, shared across the cluster."
        seconds = max(seconds / self._at_once, *self.pending.values())
        return f"{counts} Estimated time: {duration(seconds)} with --jobs {self.jobs}."
