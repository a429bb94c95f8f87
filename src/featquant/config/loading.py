"""Load a study: expand its shorthands and resolve its names against the catalogue."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from featquant.config import catalogue
from featquant.config.algorithm import AlgorithmSpec, Budget
from featquant.config.consistency import check_consistency
from featquant.config.document import Document, Location
from featquant.config.plugins import with_sources
from featquant.config.split import MAX_SEED
from featquant.config.study import Published, Study
from featquant.errors import InputError, unknown_name

Config = str | os.PathLike[str] | Mapping[str, Any]
MAX_SWEEP_POINTS = 10_000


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
    check_consistency(document, study)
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
        document.require(["extends"], "study", [name], catalogue.names("study"))
        parent = catalogue.entry("study", name)
    if parent.path.resolve() in children:
        raise document.error(["extends"], "the studies extend each other in a circle.")
    inherited = _inherited(parent, [*children, parent.path.resolve()])
    return {key: value for key, value in inherited.items() if key != "name"} | content


def _expand(document: Document, budget: Budget) -> dict[str, Any]:
    """Replace each shorthand by what it stands for. What is malformed is left for validation to name."""
    content, folder = {"name": document.path.stem} | document.content, document.path.parent
    if isinstance(content.get("data"), str):
        document.require(["data"], "data set", [content["data"]], catalogue.names("data set"))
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
        document.require(at, "algorithm", [parent], catalogue.names("algorithm"))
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
