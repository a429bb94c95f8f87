"""Where jobs run: in workers on this machine, or in workers started by a Dask cluster's."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from featquant.cells.jobs.base import Job
from featquant.cells.outcome import Outcome
from featquant.cells.slurm import slurm_cluster
from featquant.cells.worker import Worker
from featquant.config.cluster import Slurm
from featquant.errors import InputError
from featquant.support.extras import missing_extras
from featquant.support.machine import free_memory

CONNECT_SECONDS = 15


class WarmWorkers:
    """Hands each job to an idle worker, starting one if there is none."""

    def __init__(self, started: int = 0) -> None:
        self._lock = threading.Lock()
        self._idle: list[Worker] = [Worker() for _ in range(started)]
        self._busy: set[Worker] = set()
        self._closed = False

    def run(self, job: Job) -> list[Outcome]:
        with self._lock:
            if self._closed:
                return [Outcome("failed", "the run was stopped.")]
            while self._idle and not self._idle[-1].alive:
                self._idle.pop().close()
            worker = self._idle.pop() if self._idle else Worker()
            self._busy.add(worker)
        try:
            return worker.run(job)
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
    run: Callable[[Job], list[Outcome]]
    # How many jobs can run at once. A cluster's number changes as workers come and go.
    slots: Callable[[], int]
    # The bytes that they share. A cluster keeps its own account.
    memory: float = float("inf")

    def submit(self, job: Job) -> Future[list[Outcome]]:
        # As one partial, so that Dask does not look inside the job for tasks of its own.
        return self.executor.submit(partial(self.run, job))


@contextmanager
def local_pool(jobs: int, started: int = 0) -> Iterator[Pool]:
    """So many workers are `started` at once, and the rest when they are needed."""
    memory, workers = free_memory(), WarmWorkers(started)
    with ThreadPoolExecutor(jobs) as executor:
        try:
            yield Pool(executor, workers.run, lambda: jobs, memory)
        finally:
            workers.close()


# On a Dask worker: the warm workers of each client's run.
_workers_of_run: dict[str, WarmWorkers] = {}


def _run_remotely(run_id: str, job: Job) -> list[Outcome]:
    return _workers_of_run.setdefault(run_id, WarmWorkers()).run(job)


def _end_remotely(run_id: str) -> None:
    # Cancelling a Dask task does not stop it, and the entry stays so that queued ones do not start.
    _workers_of_run.setdefault(run_id, WarmWorkers()).close()


@contextmanager
def dask_pool(where: str | Slurm) -> Iterator[Pool]:
    """Each job carries its own rows and returns its predictions, so no file system is shared."""
    if cure := missing_extras(["distributed", "dask_jobqueue"]):
        raise InputError(cure)
    from distributed import Client

    with ExitStack() as stack:
        security = None
        if isinstance(where, Slurm):
            cluster = stack.enter_context(slurm_cluster(where))
            cluster.scale(jobs=where.jobs)
            where, security = cluster.scheduler_address, cluster.security
        try:
            client = stack.enter_context(
                Client(where, security=security, timeout=CONNECT_SECONDS, set_as_default=False)
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at '{where}': {error}") from error
        executor = client.get_executor(pure=False)
        stack.callback(client.run, _end_remotely, client.id, on_error="ignore")
        stack.callback(executor.shutdown, wait=False)
        yield Pool(executor, partial(_run_remotely, client.id), lambda: max(1, sum(client.nthreads().values())))
