"""The warm process. It imports libraries and forks for each job, so nothing that a job does can reach the next."""

import gc
import os
import pickle
import random
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

import numpy as np
import psutil

from featquant.cells.jobs.base import Job
from featquant.cells.outcome import Outcome, attempt, death
from featquant.cells.reads import ReadWatch
from featquant.cells.software import KNOWN_LIBRARIES
from featquant.config.plugins import PLUGIN_FOLDER, Files
from featquant.support.files import is_file


def serve(connection: Connection) -> None:
    os.set_inheritable(connection.fileno(), False)
    # When memory runs out, the kernel should take a cell rather than the runner.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    wanted: list[str] = []
    while True:
        job: Job = connection.recv()
        if failure := attempt(job.prepare):
            connection.send([failure])
            continue
        # What the last job imported on its way, the next would import again.
        for module in wanted:
            with suppress(Exception):
                import_module(module)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            outcomes, wanted = _run_in_child(job, Path(folder), connection)
        connection.send(outcomes)


def _run_in_child(job: Job, folder: Path, connection: Connection) -> tuple[list[Outcome], list[str]]:
    """The outcomes, and the modules of known libraries that the child had to import."""
    result = folder / "result"
    # Or the child's collector would touch, and so copy, every page of ours.
    gc.freeze()
    if not (child := os.fork()):
        connection.close()
        _be_child(job, folder / "scratch", result)
    gc.unfreeze()
    exit_code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    _end_leftovers()
    if exit_code or not result.exists():
        return [death(exit_code)], []
    return pickle.loads(result.read_bytes())


def _be_child(job: Job, scratch: Path, result: Path) -> NoReturn:
    exit_code, own_pid, loaded = 1, os.getpid(), set(sys.modules)
    try:
        answer = attempt(_run, job, scratch)
        # If the job forked and both copies came back here, only the original answers.
        if os.getpid() == own_pid:
            new = [name for name in sys.modules if name not in loaded and name.partition(".")[0] in KNOWN_LIBRARIES]
            outcomes = answer if isinstance(answer, list) else [answer]
            result.write_bytes(pickle.dumps((outcomes, new if job.mentions is None else [])))
        exit_code = 0
    except SystemExit as stop:
        exit_code = stop.code if isinstance(stop.code, int) else 1
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(exit_code)


def _run(job: Job, scratch: Path) -> list[Outcome]:
    _unpack(job.files, scratch / PLUGIN_FOLDER)
    os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
    # The second makes cuBLAS repeat its sums.
    os.environ.update({"CUBLAS_WORKSPACE_CONFIG": ":4096:8"} if job.uses_gpu else {"CUDA_VISIBLE_DEVICES": ""})
    random.seed(0)
    np.random.seed(0)
    if job.mentions is None:
        return job.run(scratch)
    watch = ReadWatch(scratch, job.mentions - job.files.keys())
    outcomes = job.run(scratch)
    read = {path: digest for path, digest in watch.digests().items() if path not in job.files}
    for outcome in outcomes:
        outcome.details["files_read"] = read
    return outcomes


def _unpack(files: Files, folder: Path) -> None:
    """Make the user's code importable, and its data readable by the same relative paths as beside the study."""
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    sys.path.insert(0, str(folder))
    data = {name: content for name, content in files.items() if not name.endswith(".py")}
    if not all(is_file(name) and Path(name).read_bytes() == content for name, content in data.items()):
        os.chdir(folder)


def _end_leftovers() -> None:
    """Whatever the job started and left is still in our process group."""
    own = os.getpid()
    for pid in psutil.pids():
        with suppress(OSError):
            if pid not in (own, 0) and os.getpgid(pid) == own:
                os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
