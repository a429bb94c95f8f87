"""Build a Python environment of its own for a library that cannot share ours."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from featquant.config.algorithm import Environment
from featquant.errors import UnavailableError
from featquant.support.files import cache_folder
from featquant.support.hashing import digest


def missing_python(environment: Environment) -> str | None:
    if (_folder(environment) / "complete").exists() or _find_python(environment.python):
        return None
    return f"Python {environment.python} is not installed. A run tries `uv python install {environment.python}`."


def environment_python(environment: Environment) -> Path:
    """The environment's interpreter. The first call builds it."""
    folder = _folder(environment)
    python = folder / "bin" / "python"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not ((folder / "complete").exists() and python.exists()):
            base = _find_python(environment.python) or _download_python(str(environment.python))
            _check_run([base, "-m", "venv", "--clear", str(folder)], "creating its environment")
            # pip rather than uv, so that the user's index settings apply.
            _check_run([str(python), "-m", "pip", "install", "numpy", "--", *environment.requirements], "installing it")
            (folder / "complete").touch()
    return python


def _folder(environment: Environment) -> Path:
    return (
        cache_folder() / "environments" / digest(environment.python or sys.version_info[:2], environment.requirements)
    )


def _find_python(version: str | None) -> str | None:
    if version is None:
        return sys.executable
    # uv does not see the versions that pyenv holds but has not activated.
    if shutil.which("pyenv"):
        root = Path(_run(["pyenv", "root"]).stdout.strip())
        for python in sorted(root.glob(f"versions/{version}.*/bin/python")):
            return str(python)
    return _run([find_uv_bin(), "python", "find", "--no-project", "--system", version]).stdout.strip() or None


def _download_python(version: str) -> str:
    _run([find_uv_bin(), "python", "install", "--no-bin", version])
    if python := _find_python(version):
        return python
    raise UnavailableError(
        f"Python {version} is not installed and could not be downloaded. Put python{version} on PATH."
    )


def guest_variables() -> dict[str, str]:
    """Our environment variables, less those that would lead another Python to our packages."""
    return {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}


def _run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, env=guest_variables(), check=False)


def _check_run(command: list[str], action: str) -> None:
    result = _run(command)
    if result.returncode:
        last_words = " ".join(result.stderr.splitlines()[-2:])
        raise UnavailableError(f"{action} failed: {last_words} Check that pip reaches an index, and run again.")
