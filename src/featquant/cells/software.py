"""The code and libraries that a cell runs: their digest, their versions, and what is missing."""

import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path

from featquant.algorithms.isolation.environments import missing_python
from featquant.algorithms.registry import adapter_of
from featquant.config.algorithm import AlgorithmSpec
from featquant.config.plugins import Plugin, imported_libraries
from featquant.features.base import Feature
from featquant.support.code import code_of
from featquant.support.extras import EXTRA_OF, missing_extras
from featquant.support.hashing import digest

# No version of these changes a prediction.
PLUMBING = {"featquant", "filelock", "psutil", "pyarrow", "pydantic", "uv"}
# Importing these runs none of the user's code.
KNOWN_LIBRARIES = {"featquant", "numpy", "pandas", "scipy", "sklearn", "ConfigSpace", *EXTRA_OF}
_DISTRIBUTIONS = {"sklearn": ["scikit-learn"], "surprise": ["scikit-surprise"], "xgboost": ["xgboost-cpu", "xgboost"]}

FIT_JOB = "featquant.cells.jobs.fit"
# The parts of that job which only some cells run. Each joins the keys of those cells alone.
TUNING, SMAC, LISTS, SELECTION, PROFILES, VALIDATION = OPTIONAL = tuple(
    f"featquant.training.{name}" for name in ("tuning", "smac_search", "lists", "selection", "profiles", "validation")
)


@dataclass(frozen=True)
class Software:
    digest: str
    versions: dict[str, str]
    # The names of the settings that its code reads.
    attributes: frozenset[str]


def software(modules: Collection[str], plugins: Iterable[Plugin] = (), libraries: Iterable[str] = ()) -> Software:
    """Of these modules of ours with all they import, of the plug-ins' libraries, and of further ones."""
    roots, libraries = set(modules), set(libraries)
    for plugin in plugins:
        libraries |= imported_libraries(plugin)
        if plugin.target.startswith("featquant."):
            roots.add(plugin.target.rpartition(".")[0])
    code = code_of(roots, without={__name__, *OPTIONAL} - roots)
    versions = {name: version(name) for name in sorted((libraries | code.libraries) - PLUMBING)}
    return Software(digest(code.digest, versions), versions, code.attributes)


def software_of(spec: AlgorithmSpec) -> Software:
    """What every cell of this algorithm runs."""
    adapter = adapter_of(spec)
    # The requirements of an environment are part of the entry's settings.
    local = spec.steps.values() if spec.environment else spec.plugins()
    return software([FIT_JOB, *_own_modules(spec)], local, adapter.traits.libraries)


def software_of_feature(feature: Feature) -> Software:
    return software([type(feature).__module__], [feature] if isinstance(feature, Plugin) else [])


def _own_modules(spec: AlgorithmSpec) -> list[str]:
    modules = [adapter_of(spec).module]
    if spec.tune:
        modules += [TUNING, VALIDATION]
        if spec.tune.method == "smac":
            modules.append(SMAC)
    return modules


def is_users_code(plugin: Plugin) -> bool:
    return bool(plugin.sources) or not imported_libraries(plugin) <= KNOWN_LIBRARIES


def import_libraries(spec: AlgorithmSpec) -> None:
    """Load what an algorithm needs of the known libraries. What is missing is left for its job to name."""
    known = [plugin for plugin in spec.plugins() if not (is_users_code(plugin) or spec.environment)]
    for module in [*_own_modules(spec), *(plugin.target.rpartition(".")[0] for plugin in known)]:
        with suppress(ImportError, ValueError):
            import_module(module)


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


def missing_library(spec: AlgorithmSpec) -> str | None:
    return missing_extras(software_of(spec).versions)


def missing_prerequisite(spec: AlgorithmSpec) -> str | None:
    if cure := missing_library(spec):
        return cure
    if adapter_of(spec).traits.needs_java and shutil.which("java") is None:
        return "Java is not on PATH. Install a Java runtime, such as OpenJDK 17."
    return missing_python(spec.environment) if spec.environment else None
