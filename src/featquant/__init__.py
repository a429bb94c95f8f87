"""Which side features make a recommender better, and by how much?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from featquant.errors import InputError

if TYPE_CHECKING:
    from featquant.api import Results, load_results, run

__all__ = ["InputError", "Results", "load_results", "run"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `featquant --help` does not wait for pandas.
    if name in __all__:
        return getattr(import_module("featquant.api"), name)
    raise AttributeError(f"module 'featquant' has no attribute {name!r}")
