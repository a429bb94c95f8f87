"""Resolve a study's algorithms against the catalogue, the budget and their adapters."""

from typing import Any

from featquant.algorithms.registry import adapter_named, adapter_names
from featquant.config import catalogue
from featquant.config.algorithm import AlgorithmSpec, Budget
from featquant.config.document import Document, Location
from featquant.config.plugins import with_sources
from featquant.errors import InputError, unknown_name

MAX_SWEEP_POINTS = 10_000


def resolve_algorithms(document: Document, entries: list[Any], budget: Budget, feedback: str) -> list[AlgorithmSpec]:
    """The entries, and after them one for each value of their sweeps."""
    specs: list[AlgorithmSpec] = []
    n_points = 0
    for at, entry in enumerate(entries):
        specs.append(_algorithm(document, ["algorithms", at], entry, budget, feedback))
        n_points += sum(map(len, specs[-1].sweep.values()))
        if n_points > MAX_SWEEP_POINTS:
            raise document.error(["algorithms", at], f"a study's sweeps may have up to {MAX_SWEEP_POINTS:,} values.")
    return specs + [
        document.parse(AlgorithmSpec, point, ["algorithms", at, "sweep"])
        for at, spec in enumerate(specs)
        for point in spec.sweep_points()
    ]


def catalogue_display_names(entries: list[Any]) -> dict[str, str]:
    """Of the entries that are the catalogue's own, with whatever settings."""
    blocks = [each if isinstance(each, dict) else {"name": each} for each in entries]
    names = [str(each.get("name")) for each in blocks if not each.keys() & {"class", "adapter", "extends"}]
    known = catalogue.names("algorithm")
    return {name: catalogue.entry("algorithm", name).content["display_name"] for name in names if name in known}


def catalogue_algorithm(name: str, budget: str = "standard", feedback: str | None = None) -> AlgorithmSpec:
    """Without `feedback`, as it is for ratings if it takes those."""
    return _algorithm(catalogue.entry("algorithm", name), [], name, catalogue.budget(budget), feedback)


def _algorithm(document: Document, at: Location, entry: Any, budget: Budget, feedback: str | None) -> AlgorithmSpec:
    """Lay the study's entry over the budget's, and that over the catalogue's."""
    folder = document.path.parent
    if not isinstance(entry, dict | str | int):
        raise document.error(at, "an algorithm is a name from the catalogue, or a mapping with 'name' and 'class'.")
    own: dict[str, Any] = dict(with_sources(entry, folder)) if isinstance(entry, dict) else {"name": entry}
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
        content.pop("display_name", None)
        # A catalogue entry's class is what it is, whatever this study has.
        if "class" not in own:
            content.setdefault("adapter", _adapter_for(content, "ratings"))
    for_interactions = content.pop("for_interactions", {})
    if feedback == "interactions":
        if for_interactions is None:
            raise _wrong_feedback(document, at, str(own.get("name")), feedback)
        content = _merge(content, for_interactions)
    if large := content.get("large"):
        # What the study says holds at every size.
        fixed = own["params"] if isinstance(own.get("params"), dict) else {}
        params = _merge(large["params"], {name: value for name, value in fixed.items() if name in large["params"]})
        content["large"] = large | {"params": params} | ({"seconds_for_rows": None} if "seconds" in own else {})
    return _with_adapter(document, at, _merge(content, own), feedback)


def _wrong_feedback(document: Document, at: Location, name: str, feedback: str) -> InputError:
    return document.error(at, f"'{name}' cannot learn from {feedback}. `featquant list` shows which algorithms can.")


def _adapter_for(content: dict[str, Any], feedback: str | None) -> str:
    """A class of a library that has an adapter of its own gets that one; any other is a plain regressor or ranker."""
    library = str(content.get("class")).partition(".")[0]
    if (adapter := adapter_named(library)) and "class" in adapter.traits.needs:
        return library
    return "ranker" if feedback == "interactions" else "estimator"


def _with_adapter(document: Document, at: Location, content: dict[str, Any], feedback: str | None) -> AlgorithmSpec:
    name = str(content.get("adapter") or _adapter_for(content, feedback))
    if (adapter := adapter_named(name)) is None:
        raise document.error([*at, "adapter"], unknown_name("adapter", name, adapter_names()))
    traits = adapter.traits
    if feedback and feedback not in traits.feedback:
        raise _wrong_feedback(document, at, str(content.get("name")), feedback)
    spec = document.parse(AlgorithmSpec, {"adapter": name, "uses_features": traits.uses_features} | content, at)
    given = {key: spec.differs(key) for key in ("view", "steps", "monotone", "seconds", "environment")}
    given |= {"class": bool(spec.target), f"ids: {spec.ids}": spec.differs("ids")}
    for key, is_given in given.items():
        if is_given and not {key, key.partition(":")[0]} & {*traits.needs, *traits.takes}:
            raise document.error(at, f"'{key}' has no effect with the {name} adapter.")
        if key in traits.needs and not is_given:
            raise document.error(at, f"'{spec.name}' needs the key '{key}'.")
    if spec.uses_features and not traits.uses_features:
        raise document.error(at, f"the {name} adapter cannot use features.")
    return spec


def _merge(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    merged = dict(below)
    for key, value in above.items():
        # Merged, a space would search what the user left out, and a step would get the parameters of another class.
        nested = isinstance(value, dict) and isinstance(below.get(key), dict) and key != "space"
        nested = nested and value.get("class", below[key].get("class")) == below[key].get("class")
        merged[key] = _merge(below[key], value) if nested else value
    return merged
