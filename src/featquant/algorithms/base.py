"""What every adapter implements, and the checks they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np

from featquant.algorithms.traits import Traits
from featquant.config.algorithm import AlgorithmSpec
from featquant.config.document import Strict
from featquant.errors import CellError, InputError, unknown_name
from featquant.features.inputs import Inputs
from featquant.guest.construction import ConstructionError
from featquant.metrics.of_lists import ListMetric

Made = TypeVar("Made")


@dataclass(frozen=True)
class Context:
    seed: int
    scale: tuple[float, float]
    # A private folder, removed when the cell ends.
    scratch: Path
    # Fits on the same training rows may leave work here for one another.
    shared: dict[Any, Any] = field(default_factory=dict)
    of_interactions: bool = False
    # What the study's lists are judged by, if it makes any.
    list_metric: ListMetric | None = None


class Algorithm(ABC):
    """Constructing one is cheap and checks its parameters. It is fitted once."""

    traits: ClassVar[Traits]
    # If false, its scores only order items: it gets no RMSE, and `predict` is never called.
    predicts_ratings = True

    def __init__(self, spec: AlgorithmSpec, context: Context) -> None:
        self.spec = spec
        self.context = context
        # What the fit chose, for the record.
        self.details: dict[str, Any] = {}
        try:
            self.configure(dict(spec.params))
        except ConstructionError as error:
            message = error.text if error.valid is None else unknown_name("parameter", error.text, error.valid)
            raise InputError(message) from error

    @abstractmethod
    def configure(self, params: dict[str, Any]) -> None: ...

    @abstractmethod
    def fit(self, train: Inputs, ratings: np.ndarray) -> None: ...

    def predict(self, rows: Inputs) -> np.ndarray:
        raise NotImplementedError

    def contenders(self) -> np.ndarray | None:
        """The items that it can list, in ascending order. None stands for all."""
        return None

    def score_items(self, askers: Inputs) -> np.ndarray | None:
        """A score of every contender for each of some users in their context; NaN where it has none.

        None means that lists are made from `predict`, pair by pair.
        """
        return None

    def ways(self) -> dict[str, str]:
        """For a model that predicts no rating: in a few words, how each feature mainly works."""
        return {}

    def pooled(self, rows: Inputs) -> np.ndarray | None:
        """For a model of a reduced matrix: a number for the entry that each row falls in, or -1 for none."""
        return None

    def close(self) -> None:  # noqa: B027 (most adapters hold nothing)
        """Stop any process the fit started."""


class OwnAlgorithm(Algorithm):
    """An algorithm written here, whose parameters are a typed model."""

    Settings: ClassVar[type[Strict]]

    def configure(self, params: dict[str, Any]) -> None:
        reject_unknown(params, self.Settings.model_fields)
        self.settings: Any = self.Settings.model_validate(params)

    def once(self, name: Any, make: Callable[[], Made]) -> Made:
        """For work that fits with these settings on the same training rows share."""
        key = name, self.settings.model_dump_json()
        if key not in self.context.shared:
            self.context.shared[key] = make()
        return self.context.shared[key]


def reject_unknown(params: Iterable[str], valid: Collection[str]) -> None:
    """Several libraries ignore a misspelt parameter and train with the default."""
    for name in params:
        if name not in valid:
            raise ConstructionError(name, sorted(valid))


def no_model_built(spec: AlgorithmSpec) -> CellError:
    return CellError(f"{spec.name} built no model in {spec.seconds:g} s. Give it more 'seconds'.")
