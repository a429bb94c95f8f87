"""Where tasks run: in workers on this machine, or in workers started by a Dask cluster's."""

import shutil
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from featquant.cells.outcome import Outcome
from featquant.cells.worker import Limits, Task, Worker
from featquant.config.study import Slurm
from featquant.errors import InputError
from featquant.extras import missing_extras

CONNECT_SECONDS = 15


class WarmWorkers:
    """Hands each task to an idle worker, starting one if there is none."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._closed = False

    def run(self, task: Task, arguments: tuple[Any, ...], limits: Limits) -> Outcome:
        with self._lock:
            if self._closed:
                return Outcome("failed", "the run was stopped.")
            while self._idle and not self._idle[-1].alive:
                self._idle.pop().close()
            worker = self._idle.pop() if self._idle else Worker()
            self._busy.add(worker)
        try:
            return worker.run(task, arguments, limits)
        finally:
            with self._lock:
                self._busy.remove(worker)
                self._idle.append(worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()
            while self._idle:
                self._idle.pop().close()


@dataclass(frozen=True)
class Pool:
    executor: Executor
    run: Callable[[Task, tuple[Any, ...], Limits], Outcome]
    # How many tasks can run at once. A cluster's number changes as workers come and go.
    slots: Callable[[], int]

    def submit(self, task: Task, arguments: tuple[Any, ...], limits: Limits) -> Future[Outcome]:
        # As one partial, so that Dask does not look inside the arguments for tasks of its own.
        return self.executor.submit(partial(self.run, task, arguments, limits))


@contextmanager
def local_pool(jobs: int) -> Iterator[Pool]:
    workers = WarmWorkers()
    with ThreadPoolExecutor(jobs) as executor:
        try:
            yield Pool(executor, workers.run, lambda: jobs)
        finally:
            workers.close()


# On a Dask worker: the warm workers of each client's run.
_workers_of_run: dict[str, WarmWorkers] = {}


def _run_remotely(run_id: str, task: Task, arguments: tuple[Any, ...], limits: Limits) -> Outcome:
    return _workers_of_run.setdefault(run_id, WarmWorkers()).run(task, arguments, limits)


def _end_remotely(run_id: str) -> None:
    # Cancelling a Dask task does not stop it, and the entry stays so that queued ones do not start.
    _workers_of_run.setdefault(run_id, WarmWorkers()).close()


@contextmanager
def dask_pool(where: str | Slurm) -> Iterator[Pool]:
    """Each task carries its own rows and returns its predictions, so no file system is shared."""
    if cure := missing_extras(["distributed", "dask_jobqueue"]):
        raise InputError(cure)
    from distributed import Client

    with ExitStack() as stack:
        if isinstance(where, Slurm):
            cluster = stack.enter_context(slurm_cluster(where))
            cluster.scale(jobs=where.jobs)
            where = cluster.scheduler_address
        try:
            client = stack.enter_context(Client(where, timeout=CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at '{where}': {error}") from error
        executor = client.get_executor(pure=False)
        stack.callback(client.run, _end_remotely, client.id, on_error="ignore")
        stack.callback(executor.shutdown, wait=False)
        yield Pool(executor, partial(_run_remotely, client.id), lambda: max(1, sum(client.nthreads().values())))


def slurm_cluster(slurm: Slurm) -> Any:
    from dask_jobqueue import SLURMCluster

    if shutil.which("sbatch") is None:
        raise InputError("the study has a 'slurm' block, but sbatch is not on PATH. Pass --jobs to run it here.")
    # Dask's dashboards would otherwise listen on every interface.
    options = dict(slurm.options)
    options["scheduler_options"] = {"dashboard_address": "127.0.0.1:0"} | options.get("scheduler_options", {})
    options["worker_extra_args"] = ["--dashboard-address", "127.0.0.1:0", *options.get("worker_extra_args", [])]
    return SLURMCluster(cores=slurm.cores, memory=slurm.memory, walltime=slurm.walltime, **{"processes": 1} | options)
