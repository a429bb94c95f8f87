"""The optional libraries, and how to install one that is missing."""

from collections.abc import Iterable
from importlib.util import find_spec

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
    extras = ",".join(sorted({EXTRA_OF[name] for name in absent}))
    return f"Not installed: {', '.join(absent)}. Run `pip install 'featquant[{extras}]'`." if absent else None
