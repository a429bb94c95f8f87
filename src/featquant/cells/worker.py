"""A warm child process that runs one task at a time on one thread, under hard limits of time and memory."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

import psutil

from featquant.cells.outcome import Outcome
from featquant.errors import CellError, InputError, UnavailableError

Task = Callable[..., Outcome]
LOG_BYTES = 20_000
ONE_THREAD = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "RAYON_NUM_THREADS"),
    *("LK_NUM_THREADS", "LK_NUM_BACKEND_THREADS", "LK_NUM_PROCS", "LOKY_MAX_CPU_COUNT", "NUMBA_NUM_THREADS"),
)
# SMAC's search depends on the hash seed; H2O reports usage unless told not to.
VARIABLES = dict.fromkeys([*ONE_THREAD, "PYTHONHASHSEED", "DO_NOT_TRACK", "TQDM_DISABLE", "PYTHONUNBUFFERED"], "1")
# Waits for its input to close, which happens however the runner ends, SIGKILL included.
JANITOR = 'read _; kill -s KILL -- "-$1" 2>/dev/null; rm -rf "$2"'


@dataclass(frozen=True)
class Limits:
    seconds: float
    gigabytes: float | None = None


class Worker:
    def __init__(self) -> None:
        self._closing = threading.Lock()
        folder = tempfile.mkdtemp(prefix="featquant-")
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 (closed in close)
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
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

    def run(self, task: Task, arguments: tuple[Any, ...], limits: Limits) -> Outcome:
        self._log.truncate(0)
        started = time.monotonic()
        try:
            self._connection.send((task, arguments))
            outcome = self._wait(limits)
        except (EOFError, OSError):
            self.kill()
            code = self._process.returncode
            cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
            hint = " It may have run out of memory." if code == -signal.SIGKILL else ""
            outcome = Outcome("failed", f"the process died ({cause}).{hint}")
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - LOG_BYTES))
        return replace(outcome, log=self._log.read().decode(errors="replace"), seconds=time.monotonic() - started)

    def _wait(self, limits: Limits) -> Outcome:
        deadline = time.monotonic() + limits.seconds
        while not self._connection.poll(0.5):
            # A process that it forked can hold the pipe open after its death.
            if not self.alive:
                raise EOFError
            if time.monotonic() > deadline:
                self.kill()
                return Outcome("failed", f"killed at its time limit of {limits.seconds:g} s.")
            if limits.gigabytes and self._resident_bytes() > 1e9 * limits.gigabytes:
                self.kill()
                return Outcome("failed", f"killed at its memory limit of {limits.gigabytes:g} GB.")
        return self._connection.recv()

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            return [process, *process.children(recursive=True)] if self.alive else []
        return []

    def _resident_bytes(self) -> int:
        with suppress(psutil.Error):
            return sum(each.memory_info().rss for each in self._family())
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


def _serve(connection: Connection) -> None:
    os.set_inheritable(connection.fileno(), False)
    # When memory runs out, the kernel should take a cell rather than the runner.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    while True:
        task, arguments = connection.recv()
        try:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                outcome = task(Path(scratch), *arguments)
        except UnavailableError as error:
            outcome = Outcome("skipped", str(error))
        except (CellError, InputError) as error:
            outcome = Outcome("failed", str(error))
        except Exception as error:
            traceback.print_exc()
            outcome = Outcome("failed", f"{type(error).__name__}: {error}".strip()[:1000])
        connection.send(outcome)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
