"""The optional libraries, and how to install one that is missing."""

import shlex
import sys
from collections.abc import Iterable
from importlib import metadata
from importlib.util import find_spec

from packaging.requirements import Requirement

# By import name, the extra in pyproject.toml that brings each.
EXTRA_OF = {
    "cryptography": "cluster",
    "dask_jobqueue": "cluster",
    "distributed": "cluster",
    "flaml": "flaml",
    "h2o": "h2o",
    "lenskit": "lenskit",
    "lightgbm": "boosting",
    "myfm": "fm",
    "networkx": "companions",
    "numba": "companions",
    "sentence_transformers": "text",
    "smac": "smac",
    "surprise": "surprise",
    "torch": "torch",
    "xgboost": "boosting",
}


def missing_extras(libraries: Iterable[str]) -> str | None:
    """The cure, if any of these optional libraries is not installed."""
    absent = sorted(name for name in libraries if name in EXTRA_OF and find_spec(name) is None)
    if not absent:
        return None
    needed = dict.fromkeys(_requirements({EXTRA_OF[name] for name in absent}))
    command = shlex.join([sys.executable, "-m", "pip", "install", *needed])
    return f"Not installed: {', '.join(absent)}. Run `{command}`."


def _requirements(extras: set[str]) -> list[str]:
    """Named one by one, since on a package index the name featquant would be a stranger's."""
    return [
        str(each).partition(";")[0]
        for each in map(Requirement, metadata.requires("featquant") or ())
        if each.marker and any(each.marker.evaluate({"extra": extra}) for extra in extras)
    ]
