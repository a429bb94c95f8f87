"""Which side features make a recommender better, and by how much?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from featquant.errors import InputError

if TYPE_CHECKING:
    from featquant.api import ablate, check, compare, curve, export_features, load_results, run, share, survey
    from featquant.commands.drafting import init
    from featquant.results import Compared, Results

__all__ = [
    "Compared",
    "InputError",
    "Results",
    "ablate",
    "check",
    "compare",
    "curve",
    "export_features",
    "init",
    "load_results",
    "run",
    "share",
    "survey",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `featquant --help` does not wait for pandas.
    if name in __all__:
        return getattr(import_module("featquant.commands.drafting" if name == "init" else "featquant.api"), name)
    raise AttributeError(f"module 'featquant' has no attribute {name!r}")
