"""What every adapter implements, and the checks they share."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from featquant.config.algorithm import AlgorithmSpec
from featquant.errors import CellError, InputError, unknown_name
from featquant.features.inputs import Inputs


@dataclass(frozen=True)
class Context:
    seed: int
    scale: tuple[float, float]
    # A private folder, removed when the cell ends.
    scratch: Path


class Algorithm(ABC):
    """Constructing one is cheap and checks its parameters. It is fitted once."""

    def __init__(self, spec: AlgorithmSpec, context: Context) -> None:
        self.spec = spec
        self.context = context
        # What the fit chose, for the record.
        self.details: dict[str, Any] = {}
        self.configure(dict(spec.params))

    @abstractmethod
    def configure(self, params: dict[str, Any]) -> None: ...

    @abstractmethod
    def fit(self, train: Inputs, ratings: np.ndarray) -> None: ...

    @abstractmethod
    def predict(self, rows: Inputs) -> np.ndarray: ...

    def close(self) -> None:  # noqa: B027 (most adapters hold nothing)
        """Stop any process the fit started."""


def import_class(path: str | None) -> Any:
    module, _, name = str(path).rpartition(".")
    try:
        return getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot import the class '{path}': {error}.") from error


def parameter_names(*functions: Any) -> set[str]:
    parameters = [each for function in functions for each in inspect.signature(function).parameters.values()]
    return {each.name for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)} - {"self"}


def reject_unknown(params: Iterable[str], valid: Collection[str]) -> None:
    """Several libraries ignore a misspelt parameter and train with the default."""
    for name in params:
        if name not in valid:
            raise InputError(unknown_name("parameter", name, valid))


def require_memory(needed_bytes: float, purpose: str) -> None:
    """Refuse before the kernel does."""
    available = psutil.virtual_memory().available
    if needed_bytes > available:
        raise CellError(f"{purpose} would take {needed_bytes / 1e9:,.1f} GB, and {available / 1e9:.1f} GB are free.")


def no_model_built(spec: AlgorithmSpec) -> CellError:
    return CellError(f"{spec.name} built no model in {spec.seconds:g} s. Give it more 'seconds'.")
