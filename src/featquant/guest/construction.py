"""Build an object from a class path and parameters, refusing parameters it does not know."""

from __future__ import annotations

import inspect
from importlib import import_module
from typing import Any


class ConstructionError(Exception):
    """If `valid` is given, `text` is a parameter that is not among them."""

    def __init__(self, text: str, valid: list[str] | None = None) -> None:
        super().__init__(text)
        self.text = text
        self.valid = valid


def import_class(path: str | None) -> Any:
    module, _, name = str(path).rpartition(".")
    try:
        return getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ConstructionError(f"cannot import the class '{path}': {error}.") from error


def parameter_names(*functions: Any) -> set[str]:
    parameters = [each for function in functions for each in inspect.signature(function).parameters.values()]
    return {each.name for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)} - {"self"}


def construct(
    path: str | None, params: dict[str, Any], seed: int, methods: tuple[str, ...] = ("fit", "predict")
) -> Any:
    """Seed it and hold it to one thread, unless `params` says otherwise."""
    kind = import_class(path)
    if not all(hasattr(kind, method) for method in methods):
        raise ConstructionError(f"the class '{path}' needs the methods {' and '.join(methods)}.")
    params = {name: _resolve(value) for name, value in params.items()}
    valid, unchecked = parameter_names(kind), {}
    if len(valid) < len(inspect.signature(kind).parameters):
        # XGBoost and LightGBM take **kwargs, and declare some parameters only in their base classes.
        valid, unchecked = parameter_names(*(base.__init__ for base in kind.__mro__)), params.pop("kwargs", {})
    for name in params:
        if name not in valid:
            raise ConstructionError(name, sorted(valid))
    defaults = {name: value for name, value in (("random_state", seed), ("n_jobs", 1)) if name in valid}
    return kind(**defaults | params | unchecked)


def _resolve(value: Any) -> Any:
    """`{import: a.b}` stands for that function or class."""
    return import_class(value["import"]) if isinstance(value, dict) and set(value) == {"import"} else value
