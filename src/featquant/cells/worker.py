"""The runner's handle on a warm process that runs one job at a time, under hard limits of time and memory."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Pipe

import psutil

from featquant.cells.jobs.base import Job
from featquant.cells.outcome import Outcome, death

LOG_BYTES = 20_000
ONE_THREAD = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "RAYON_NUM_THREADS"),
    *("LK_NUM_THREADS", "LK_NUM_BACKEND_THREADS", "LK_NUM_PROCS", "LOKY_MAX_CPU_COUNT", "NUMBA_NUM_THREADS"),
)
# SMAC's search depends on the hash seed; H2O reports usage unless told not to.
VARIABLES = dict.fromkeys([*ONE_THREAD, "PYTHONHASHSEED", "DO_NOT_TRACK", "TQDM_DISABLE", "PYTHONUNBUFFERED"], "1")
# Waits for its input to close, which happens however the runner ends, SIGKILL included.
JANITOR = 'read _; kill -s KILL -- "-$1" 2>/dev/null; rm -rf "$2"'


class Worker:
    def __init__(self) -> None:
        self._closing = threading.Lock()
        folder = tempfile.mkdtemp(prefix="featquant-")
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 (closed in close)
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "featquant.cells.serving", str(theirs.fileno())],
                env=os.environ | VARIABLES | {"TMPDIR": folder, "PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        janitor = ["sh", "-c", JANITOR, "sh", str(self._process.pid), folder]
        self._janitor = subprocess.Popen(janitor, stdin=subprocess.PIPE, start_new_session=True)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def run(self, job: Job) -> list[Outcome]:
        """The job's outcomes, or a single one if it failed as a whole."""
        self._log.truncate(0)
        started = time.monotonic()
        try:
            self._connection.send(job)
            outcomes = self._wait(job)
        except (EOFError, OSError):
            self.kill()
            outcomes = [death(self._process.returncode)]
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - LOG_BYTES))
        log, seconds = self._log.read().decode(errors="replace"), time.monotonic() - started
        return [replace(outcome, log=log, seconds=outcome.seconds or seconds) for outcome in outcomes]

    def _wait(self, job: Job) -> list[Outcome]:
        deadline = time.monotonic() + job.time_limit
        while not self._connection.poll(0.5):
            if not self.alive:
                raise EOFError
            if time.monotonic() > deadline:
                self.kill()
                return [Outcome("failed", f"killed at its time limit of {job.time_limit:g} s.")]
            if job.memory_limit and self._resident_bytes() > 1e9 * job.memory_limit:
                self.kill()
                return [Outcome("failed", f"killed at its memory limit of {job.memory_limit:g} GB.")]
        return self._connection.recv()

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            return [process, *process.children(recursive=True)] if self.alive else []
        return []

    def _resident_bytes(self) -> int:
        with suppress(psutil.Error):
            # The warm process is left out: the job's own holds all its pages too.
            return sum(each.memory_info().rss for each in self._family()[1:])
        return 0

    def kill(self) -> None:
        """End the process and all it started. Safe to call from another thread, and twice."""
        with self._closing:
            if self._janitor.returncode is not None:
                return
            for process in self._family():
                with suppress(psutil.Error):
                    process.kill()
            self._janitor.communicate()
            self._process.wait()

    def close(self) -> None:
        self.kill()
        self._connection.close()
        self._log.close()
