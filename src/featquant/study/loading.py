"""Load a study: expand its shorthands and resolve its names against the catalogue."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from featquant.config import catalogue
from featquant.config.algorithm import Budget
from featquant.config.document import Document
from featquant.config.plugins import with_sources
from featquant.config.published import Published
from featquant.data.splits import MAX_SEED, Split
from featquant.errors import InputError, unknown_name
from featquant.study.consistency import check_consistency
from featquant.study.entries import catalogue_display_names, resolve_algorithms
from featquant.study.model import POPULAR, Study
from featquant.study.situations import split_named

Config = str | os.PathLike[str] | Mapping[str, Any]
INTERACTIONS_METRIC = "ndcg@10"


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
    config: Config,
    budget: str = "standard",
    seed: int | None = None,
    top_n: list[int] | None = None,
    algorithms: Sequence[str] = (),
) -> Study:
    """`seed` and `top_n` replace the study's own. Those of `algorithms` that only the catalogue has are added."""
    path = find_study(config)
    document = Document(path, None, dict(config)) if isinstance(config, Mapping) else Document.read(path)
    document.content = _inherited(document, [] if isinstance(config, Mapping) else [path.resolve()])
    document.content["data"] = _data(document)
    if _feedback(document.content) == "interactions":
        document.content.setdefault("metric", INTERACTIONS_METRIC)
    _ask_for_lists(document.content, top_n)
    content = _expand(document, catalogue.budget(budget), algorithms)
    named_splits = _take_named_splits(content)
    study = document.parse(Study, content)
    check_consistency(document, study)
    study = _with_splits(study, [study.split, *study.splits], of_interactions=bool(study.data.interactions))
    try:
        splits = [split_named(name, study) for name in named_splits]
    except InputError as error:
        raise document.error(["splits"], str(error)) from None
    study = study.model_copy(update={"splits": splits})
    if seed is None:
        return study
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed must lie between 0 and {MAX_SEED}.")
    return _with_splits(study, [study.split, *splits], seed=seed)


def _with_splits(study: Study, every_split: list[Split], **changes: Any) -> Study:
    split, *splits = (each.model_copy(update=changes) for each in every_split)
    return study.model_copy(update={"split": split, "splits": splits})


def _data(document: Document) -> Any:
    """With a catalogue name, alone or under `extends`, replaced by what it stands for."""
    data = document.content.get("data")
    own = {"extends": data} if isinstance(data, str) else data
    if not (isinstance(own, dict) and "extends" in own):
        return data
    own = dict(own)
    name = str(own.pop("extends"))
    document.require(["data"], "data set", [name], catalogue.names("data set"))
    return {"name": name} | catalogue.entry("data set", name).content | own


def _feedback(content: dict[str, Any]) -> str:
    data = content.get("data")
    return "interactions" if isinstance(data, dict) and data.get("interactions") is not None else "ratings"


def _ask_for_lists(content: dict[str, Any], lengths: list[int] | None) -> None:
    """Of these lengths in place of the study's, and of the length that its metric needs."""
    own = content["top_n"] if isinstance(content.get("top_n"), dict) else {}
    of_metric = str(content.get("metric")).partition("@")[2]
    if lengths is not None or of_metric.isdecimal():
        lengths = own.get("lengths", []) if lengths is None else lengths
        if of_metric.isdecimal() and isinstance(lengths, list):
            lengths = [*lengths, int(of_metric)]
        content["top_n"] = own | {"lengths": lengths}


def _take_named_splits(content: dict[str, Any]) -> list[str]:
    """The types of all the `splits`. Those given by name alone are taken out, since they depend on the rest."""
    if not isinstance(entries := content.get("splits"), list):
        return []
    content["splits"] = [entry for entry in entries if not isinstance(entry, str)]
    return [str(entry.get("type", "k-fold") if isinstance(entry, dict) else entry) for entry in entries]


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


def _expand(document: Document, budget: Budget, chosen: Sequence[str]) -> dict[str, Any]:
    """Replace each shorthand by what it stands for. What is malformed is left for validation to name."""
    content, folder = {"name": document.path.stem} | document.content, document.path.parent
    if isinstance(content.get("data"), dict):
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
        listed = [each.get("name") if isinstance(each, dict) else each for each in content["algorithms"]]
        # Every table of lists shows what recommending the most popular items gives.
        chosen = [*chosen, POPULAR] if content.get("top_n") is not None else chosen
        further = [name for name in catalogue.names("algorithm") if name in chosen and name not in listed]
        entries = [*content["algorithms"], *further]
        content["algorithms"] = resolve_algorithms(document, entries, budget, _feedback(content))
        if isinstance(own := content.get("display_names", {}), dict):
            content["display_names"] = catalogue_display_names(entries) | own
    return content
