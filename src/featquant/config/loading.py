"""Load a study: resolve its names against the catalogue, and check that its parts fit together."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from featquant.config import catalogue
from featquant.config.algorithm import AlgorithmSpec, Budget
from featquant.config.dataset import OWNERS
from featquant.config.document import Document, Location
from featquant.config.feature import CategoryFeature
from featquant.config.plugins import with_sources
from featquant.config.split import MAX_SEED
from featquant.config.study import Published, Study
from featquant.errors import InputError, unknown_name

Config = str | os.PathLike[str] | Mapping[str, Any]
MAX_SWEEP_POINTS = 10_000
SCORE_COLUMNS = ("algorithm", "category", "feature_set", "fold", "status", "n_test", "seconds", "budget", "message")
# Columns of scores.csv that only some studies have. The metrics of lists have an @ in their names.
SWEEP_COLUMNS = ("train_rmse", "train_mae")


def find_study(config: Config) -> Path:
    """A study given as a mapping counts as a file in the working directory."""
    if isinstance(config, Mapping):
        return Path("study.yaml")
    if Path(config).is_file():
        return Path(config)
    if str(config) in catalogue.names("study"):
        return catalogue.CONFIGS / f"{config}.yaml"
    raise InputError(f"there is no file '{config}', and {unknown_name('study', str(config), catalogue.names('study'))}")


def load_study(
    config: Config, budget: str = "standard", seed: int | None = None, top_n: list[int] | None = None
) -> Study:
    path = find_study(config)
    document = Document(path, None, dict(config)) if isinstance(config, Mapping) else Document.read(path)
    document.content = _inherited(document, [path.resolve()])
    if top_n is not None:
        own = document.content.get("top_n")
        document.content["top_n"] = (own if isinstance(own, dict) else {}) | {"lengths": top_n}
    study = document.parse(Study, _expand(document, catalogue.budget(budget)))
    _check_features(document, study)
    _check_split(document, study)
    _check_names(document, study)
    _check_lists(document, study)
    if seed is None:
        return study
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed must lie between 0 and {MAX_SEED}.")
    return study.model_copy(update={"split": study.split.model_copy(update={"seed": seed})})


def _inherited(document: Document, children: list[Path]) -> dict[str, Any]:
    """The content, with the top-level keys it lacks taken from the study that it extends."""
    content = dict(document.content)
    if "extends" not in content:
        return content
    name = str(content.pop("extends"))
    # Only from the same folder, so that the paths in it keep their meaning.
    if Path(name).name == name and (document.path.parent / name).is_file():
        parent = Document.read(document.path.parent / name)
    else:
        _require(document, ["extends"], "study", [name], catalogue.names("study"))
        parent = catalogue.entry("study", name)
    if parent.path.resolve() in children:
        raise document.error(["extends"], "the studies extend each other in a circle.")
    inherited = _inherited(parent, [*children, parent.path.resolve()])
    return {key: value for key, value in inherited.items() if key != "name"} | content


def _expand(document: Document, budget: Budget) -> dict[str, Any]:
    """Replace each shorthand by what it stands for. What is malformed is left for validation to name."""
    content, folder = {"name": document.path.stem} | document.content, document.path.parent
    if isinstance(content.get("data"), str):
        _require(document, ["data"], "data set", [content["data"]], catalogue.names("data set"))
        content["data"] = catalogue.dataset(content["data"])
    elif isinstance(content.get("data"), dict):
        content["data"] = {"name": content["name"]} | content["data"]
        if content["data"].get("test") is not None and isinstance(split := content.get("split", {}), dict):
            content["split"] = {"type": "given"} | split
    if isinstance(content.get("published"), str):
        name = content["published"]
        published = Document.read(catalogue.CONFIGS / name if not (folder / name).exists() else folder / name)
        content["published"] = published.parse(Published, published.content)
    if isinstance(content.get("feature_sets"), dict):
        content.setdefault("baseline_set", next(iter(content["feature_sets"]), ""))
    if isinstance(content.get("metrics"), dict):
        content["metrics"] = {n: {"class": m} if isinstance(m, str) else m for n, m in content["metrics"].items()}
    for key in ("features", "metrics"):
        if isinstance(content.get(key), dict):
            content[key] = {name: with_sources(entry, folder) for name, entry in content[key].items()}
    if isinstance(content.get("algorithms"), list):
        content["algorithms"] = _algorithms(document, content["algorithms"], budget)
    return content


def _algorithms(document: Document, entries: list[Any], budget: Budget) -> list[AlgorithmSpec]:
    """The entries, and after them one for each value of their sweeps."""
    specs: list[AlgorithmSpec] = []
    n_points = 0
    for at, entry in enumerate(entries):
        specs.append(_algorithm(document, ["algorithms", at], entry, budget))
        n_points += sum(map(len, specs[-1].sweep.values()))
        if n_points > MAX_SWEEP_POINTS:
            raise document.error(["algorithms", at], f"a study's sweeps may have up to {MAX_SWEEP_POINTS:,} values.")
    return specs + [
        document.parse(AlgorithmSpec, point, ["algorithms", at, "sweep"])
        for at, spec in enumerate(specs)
        for point in spec.sweep_points()
    ]


def catalogue_algorithm(name: str, budget: str = "standard") -> AlgorithmSpec:
    return _algorithm(catalogue.entry("algorithm", name), [], name, catalogue.budget(budget))


def _algorithm(document: Document, at: Location, entry: Any, budget: Budget) -> AlgorithmSpec:
    """Lay the study's entry over the budget's, and that over the catalogue's."""
    folder = document.path.parent
    own = dict(with_sources(entry, folder)) if isinstance(entry, dict) else {"name": entry}
    if isinstance(own.get("steps"), dict):
        own["steps"] = {name: with_sources(step, folder) for name, step in own["steps"].items()}
    content: dict[str, Any] = {"time_limit": budget.time_limit}
    parent = own.pop("extends", None)
    # With further keys, a name outside the catalogue more likely means a misspelt 'class'.
    names_entry = set(own) == {"name"} or own.get("name") in catalogue.names("algorithm")
    if parent is None and names_entry and not {"class", "adapter"} & set(own):
        parent = own["name"]
    if parent is not None:
        parent = str(parent)
        _require(document, at, "algorithm", [parent], catalogue.names("algorithm"))
        content |= _merge(catalogue.entry("algorithm", parent).content, budget.algorithms.get(parent, {}))
    if large := content.get("large"):
        # What the study says holds at every size.
        fixed = own["params"] if isinstance(own.get("params"), dict) else {}
        params = _merge(large["params"], {name: value for name, value in fixed.items() if name in large["params"]})
        content["large"] = large | {"params": params} | ({"seconds_for_rows": None} if "seconds" in own else {})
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


def _check_features(document: Document, study: Study) -> None:
    types = dict.fromkeys(OWNERS, "id") | study.data.column_types()
    _require(document, ["rows"], "column", study.rows.columns(), types)
    for name, feature in study.features.items():
        _require(document, ["features", name], "column", feature.columns(), types)
        binned = isinstance(feature, CategoryFeature) and (feature.bin_width or feature.bins)
        accepted = ("number", "date") if binned else feature.accepts
        for column in feature.columns():
            if types[column] not in accepted:
                message = f"'{name}' needs a {' or '.join(accepted)} column, but '{column}' holds {types[column]}."
                raise document.error(["features", name], message)
    for name, feature_set in study.feature_sets.items():
        _require(document, ["feature_sets", name], "feature", feature_set.features, study.features)
        _require(document, ["feature_sets", name, "rows"], "column", feature_set.rows.columns(), types)


def _check_split(document: Document, study: Study) -> None:
    if (study.split.type == "given") != (study.data.test is not None):
        raise document.error(["split"], "a given split and a 'test' file under 'data' go together.")
    if study.split.column:
        times = [name for name, kind in study.data.column_types().items() if kind in ("date", "number")]
        _require(document, ["split", "column"], "date or number column", [study.split.column], times)
    if problem := study.size_problem():
        raise document.error(["algorithms"], problem)


def _check_lists(document: Document, study: Study) -> None:
    if study.top_n is None:
        if name := next((spec.name for spec in study.algorithms if spec.rerank), None):
            raise document.error(["algorithms"], f"'{name}' re-ranks lists, so the study needs a 'top_n' block.")
        return
    if study.top_n.time:
        times = [name for name, each in study.data.ratings.columns.items() if each.type in ("date", "number")]
        _require(document, ["top_n", "time"], "date or number column of the ratings", [study.top_n.time], times)
    if study.relevant_from > study.data.ratings.scale[1]:
        raise document.error(["top_n", "relevant_from"], "'relevant_from' is above the scale, so nothing is relevant.")


def _check_names(document: Document, study: Study) -> None:
    taken = [*SCORE_COLUMNS, "rmse", "mae", "caveat", *SWEEP_COLUMNS * any(spec.point for spec in study.algorithms)]
    for name in study.metrics:
        if name in taken or (study.top_n and "@" in name):
            raise document.error(["metrics", name], f"scores.csv already has a column '{name}'.")
    _require(document, ["baseline_set"], "feature set", [study.baseline_set], study.feature_sets)
    if study.importance:
        _require(document, ["importance"], "feature set", [study.importance.feature_set], study.feature_sets)
    if study.data.substitute:
        _require(document, ["data", "substitute"], "data set", [study.data.substitute], catalogue.names("data set"))
    names = [algorithm.name for algorithm in study.algorithms]
    first = {name: position for position, name in reversed(list(enumerate(names)))}
    for position, name in enumerate(names):
        if first[name] < position:
            raise document.error(["algorithms", position], f"the algorithm '{name}' is listed twice.")
    if study.baseline_algorithm:
        entries = [spec.name for spec in study.algorithms if not spec.point]
        _require(document, ["baseline_algorithm"], "algorithm", [study.baseline_algorithm], entries)
    if isinstance(study.clip, list):
        _require(document, ["clip"], "algorithm", study.clip, [*names, *catalogue.names("algorithm")])
