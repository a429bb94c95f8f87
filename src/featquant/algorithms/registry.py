"""Each adapter's code, libraries and prerequisites. Importing this loads none of the libraries."""

import shutil
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path

from featquant.algorithms.base import Algorithm, Context
from featquant.algorithms.environments import missing_python
from featquant.config.algorithm import AdapterName, AlgorithmSpec
from featquant.config.plugins import Plugin, activate, imported_libraries
from featquant.extras import missing_extras
from featquant.hashing import code_digest, digest


@dataclass(frozen=True)
class Adapter:
    module: str
    name: str
    # Import names of the libraries whose version can change a prediction.
    libraries: tuple[str, ...] = ()
    helpers: tuple[str, ...] = ()


_KNN = ("numba", "scipy", "sklearn")
ADAPTERS: dict[AdapterName, Adapter] = {
    "estimator": Adapter(
        "estimator", "Estimator", ("sklearn", "scipy"), ("views", "transformers", "isolated", "../guest/host")
    ),
    "surprise": Adapter("surprise", "Surprise", ("surprise",)),
    "lenskit": Adapter("lenskit", "LensKit", ("lenskit", "torch")),
    "myfm": Adapter("myfm", "BayesianFM", ("myfm",), ("views",)),
    "stacked-fm": Adapter("stacking", "StackedFM", ("myfm", "lightgbm", "numba"), ("myfm", "views", "neighbourhood")),
    "flaml": Adapter("flaml", "Flaml", ("flaml", "lightgbm", "xgboost", "sklearn"), ("views",)),
    "h2o": Adapter("h2o", "H2O", ("h2o",), ("h2o_server",)),
    "auto-sklearn": Adapter("autosklearn", "AutoSklearn", (), ("estimator", "views", "isolated", "../guest/*")),
    "svdpp-adam": Adapter("svdpp", "SVDpp", ("torch",), ("training",)),
    "wide-deep": Adapter("networks", "WideDeep", ("torch",), ("training", "views")),
    "din": Adapter("networks", "DeepInterest", ("torch",), ("training", "views")),
    "neighbours": Adapter("neighbours", "Neighbours", ("numba", "scipy"), ("neighbourhood",)),
    "genre-mf": Adapter("genre_mf", "GenreMF", ("numba",), ("side_tables",)),
    "demographic-hybrid": Adapter("demographic", "DemographicHybrid", _KNN, ("neighbourhood", "side_tables", "views")),
    "cluster-reduced-cf": Adapter(
        "reduction", "ClusterReducedCF", (*_KNN, "networkx"), ("neighbourhood", "side_tables")
    ),
    "imputed-knn": Adapter("imputation", "ImputedKNN", _KNN, ("neighbourhood",)),
}
_DISTRIBUTIONS = {"sklearn": ["scikit-learn"], "surprise": ["scikit-surprise"], "xgboost": ["xgboost-cpu", "xgboost"]}


def create(spec: AlgorithmSpec, context: Context) -> Algorithm:
    adapter = ADAPTERS[spec.adapter]
    activate(spec.all_sources())
    return getattr(import_module(f"featquant.algorithms.{adapter.module}"), adapter.name)(spec, context)


def adapter_digest(spec: AlgorithmSpec) -> str:
    adapter = ADAPTERS[spec.adapter]
    return code_digest(
        *(f"algorithms/{module}.py" for module in ("base", "../guest/construction", adapter.module, *adapter.helpers))
    )


def _libraries(spec: AlgorithmSpec) -> set[str]:
    # The requirements of an environment are part of the entry's settings.
    local: list[AlgorithmSpec | Plugin] = [*([] if spec.environment else [spec]), *spec.steps.values()]
    libraries = {"numpy", *ADAPTERS[spec.adapter].libraries}
    for part in local:
        libraries |= imported_libraries(part.target, part.sources)
    if spec.tune:
        libraries |= {"ConfigSpace", "smac"} if spec.tune.method == "smac" else {"ConfigSpace"}
    return libraries - {"featquant"}


def library_versions(spec: AlgorithmSpec) -> dict[str, str]:
    return {library: version(library) for library in sorted(_libraries(spec))}


def missing_library(spec: AlgorithmSpec) -> str | None:
    return missing_extras(_libraries(spec))


@cache
def version(library: str) -> str:
    """The installed version; for a user's own module, which has none to trust, a hash of its source."""
    module = find_spec(library) if library.isidentifier() else None
    if module is None:
        return "not installed"
    origin = Path(module.origin or next(iter(module.submodule_search_locations or [""])))
    if not {"site-packages", "dist-packages"} & set(origin.parts):
        files = [file for folder in module.submodule_search_locations or [] for file in Path(folder).rglob("*.py")]
        return "source " + digest([file.read_bytes() for file in sorted(files) or [origin] if file.is_file()])
    for distribution in _DISTRIBUTIONS.get(library, [library]):
        for found in metadata.distributions(name=distribution):
            return found.version
    return ", ".join(map(metadata.version, metadata.packages_distributions().get(library, []))) or "unknown"


def missing_prerequisite(spec: AlgorithmSpec) -> str | None:
    if cure := missing_library(spec):
        return cure
    if spec.adapter == "h2o" and shutil.which("java") is None:
        return "Java is not on PATH. Install a Java runtime, such as OpenJDK 17."
    return missing_python(spec.environment) if spec.environment else None
