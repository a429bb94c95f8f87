"""A study: which data, folds, feature sets and algorithms."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from featquant.config import catalogue
from featquant.config.algorithm import AlgorithmSpec, Budget
from featquant.config.dataset import DataSpec
from featquant.config.document import Document, Location, Strict
from featquant.config.feature import CategoryFeature, Feature, FeatureSet, RowRule
from featquant.errors import InputError, unknown_name

MAX_SEED = 2**31 - 1


class Split(Strict):
    folds: int = Field(5, ge=2, le=100)
    seed: int = Field(0, ge=0, le=MAX_SEED)


class Importance(Strict):
    feature_set: str
    trees: int = Field(100, ge=1)


class Slurm(Strict):
    jobs: int = Field(ge=1)
    cores: int = Field(ge=1)
    memory: str
    walltime: str
    # Further arguments of dask_jobqueue.SLURMCluster.
    options: dict[str, Any] = {}


class Claim(Strict):
    """A published claim. `drop`: RMSE falls by `percent` from the smallest set to the largest.
    `beats`: `who` beats `other` on most sets. `best`: `who` has the lowest RMSE on every set.
    `not-monotonic`: each category in `who` gets worse at some step to a larger set.
    """

    text: str
    test: Literal["drop", "beats", "best", "not-monotonic"]
    who: list[str] = []
    other: list[str] = []
    percent: float = 0
    tolerance: float = 1


class Published(Strict):
    source: str
    split_seed: int
    claims: list[Claim] = []
    rmse: dict[str, dict[str, float]] = {}


class Study(Strict):
    name: str
    description: str = ""
    data: DataSpec
    rows: RowRule = RowRule()
    split: Split = Split()
    model_seed: int = Field(0, ge=0, le=MAX_SEED // 2)
    statistics: Literal["out-of-fold", "in-sample"] = "out-of-fold"
    clip: bool | list[str] = True
    features: dict[str, Feature] = Field(min_length=1)
    feature_sets: dict[str, FeatureSet] = Field(min_length=1)
    # The set under which algorithms that use no features are listed; by default the first.
    baseline_set: str
    algorithms: list[AlgorithmSpec] = Field(min_length=1)
    importance: Importance | None = None
    published: Published | None = None
    slurm: Slurm | None = None

    def clips(self, algorithm: str) -> bool:
        return self.clip if isinstance(self.clip, bool) else algorithm in self.clip


def find_study(config: str | Path) -> Path:
    if Path(config).is_file():
        return Path(config)
    if str(config) in catalogue.names("study"):
        return catalogue.CONFIGS / f"{config}.yaml"
    raise InputError(f"there is no file '{config}', and {unknown_name('study', str(config), catalogue.names('study'))}")


def load_study(config: str | Path, budget: str = "standard", seed: int | None = None) -> Study:
    document = Document.read(find_study(config))
    content = {"name": document.path.stem} | document.content
    if isinstance(content.get("data"), str):
        _require(document, ["data"], "data set", [content["data"]], catalogue.names("data set"))
        content["data"] = catalogue.dataset(content["data"])
    if isinstance(content.get("published"), str):
        published = Document.read(document.path.parent / content["published"])
        content["published"] = published.parse(Published, published.content)
    if isinstance(content.get("feature_sets"), dict):
        content.setdefault("baseline_set", next(iter(content["feature_sets"]), ""))
    if isinstance(content.get("algorithms"), list):
        limits = catalogue.budget(budget)
        entries = enumerate(content["algorithms"])
        content["algorithms"] = [_algorithm(document, ["algorithms", at], entry, limits) for at, entry in entries]
    study = document.parse(Study, content)
    _check_references(document, study)
    if seed is None:
        return study
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed must lie between 0 and {MAX_SEED}.")
    return study.model_copy(update={"split": Split(folds=study.split.folds, seed=seed)})


def catalogue_algorithm(name: str, budget: str = "standard") -> AlgorithmSpec:
    return _algorithm(catalogue.entry("algorithm", name), [], name, catalogue.budget(budget))


def _algorithm(document: Document, at: Location, entry: Any, budget: Budget) -> AlgorithmSpec:
    """Lay the study's entry over the budget's, and that over the catalogue's."""
    own = dict(entry) if isinstance(entry, dict) else {"name": entry}
    content = {"time_limit": budget.time_limit}
    parent = own.pop("extends", None)
    # With further keys, a name outside the catalogue more likely means a misspelt 'class'.
    names_entry = set(own) == {"name"} or own.get("name") in catalogue.names("algorithm")
    if parent is None and names_entry and not {"class", "adapter"} & set(own):
        parent = own["name"]
    if parent is not None:
        parent = str(parent)
        _require(document, at, "algorithm", [parent], catalogue.names("algorithm"))
        content |= _merge(catalogue.entry("algorithm", parent).content, budget.algorithms.get(parent, {}))
    return document.parse(AlgorithmSpec, _merge(content, own), at)


def _merge(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    for key, value in above.items():
        # A search space is replaced whole: merged, it would search what the user left out.
        nested = isinstance(value, dict) and isinstance(below.get(key), dict) and key != "space"
        merged[key] = _merge(below[key], value) if nested else value
    return merged


def _require(document: Document, at: Location, kind: str, used: Iterable[str], valid: Iterable[str]) -> None:
    known = set(valid)
    for name in used:
        if name not in known:
            raise document.error(at, unknown_name(kind, name, known))


def _check_references(document: Document, study: Study) -> None:
    types = study.data.column_types()
    orderable = ["user", "item", *types]
    _require(document, ["rows"], "column", study.rows.sources(), orderable)
    for name, feature in study.features.items():
        _require(document, ["features", name], "column", feature.sources(), types)
        accepted = ("number",) if isinstance(feature, CategoryFeature) and feature.bin_width else feature.accepts
        for column in feature.sources():
            if types[column] not in accepted:
                message = f"'{name}' needs a {' or '.join(accepted)} column, but '{column}' holds {types[column]}."
                raise document.error(["features", name], message)
    for name, feature_set in study.feature_sets.items():
        _require(document, ["feature_sets", name], "feature", feature_set.features, study.features)
        _require(document, ["feature_sets", name, "rows"], "column", feature_set.rows.sources(), orderable)
    _require(document, ["baseline_set"], "feature set", [study.baseline_set], study.feature_sets)
    if study.importance:
        _require(document, ["importance"], "feature set", [study.importance.feature_set], study.feature_sets)
    if study.data.substitute:
        _require(document, ["data", "substitute"], "data set", [study.data.substitute], catalogue.names("data set"))
    names = [algorithm.name for algorithm in study.algorithms]
    for position, name in enumerate(names):
        if name in names[:position]:
            raise document.error(["algorithms", position], f"the algorithm '{name}' is listed twice.")
    if isinstance(study.clip, list):
        _require(document, ["clip"], "algorithm", study.clip, [*names, *catalogue.names("algorithm")])
