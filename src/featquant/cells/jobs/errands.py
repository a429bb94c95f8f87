"""Jobs that make no cell. They exist because the user's code must never run in the process that plans cells."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from featquant.algorithms.base import Context
from featquant.algorithms.registry import create
from featquant.cells.jobs.base import Job
from featquant.cells.outcome import Outcome
from featquant.cells.software import import_libraries, missing_library, missing_prerequisite
from featquant.config.algorithm import AlgorithmSpec
from featquant.config.plugins import Plugin
from featquant.errors import InputError
from featquant.features.encoding import Encoding
from featquant.features.problem import Problem
from featquant.guest.construction import import_class


@dataclass(frozen=True)
class CheckJob(Job):
    """Finds a missing prerequisite or a wrong parameter before any cell runs."""

    spec: AlgorithmSpec
    of_interactions: bool = False

    def prepare(self) -> None:
        import_libraries(self.spec)

    def run(self, scratch: Path) -> list[Outcome]:
        spec = self.spec
        # An environment's Python is downloaded if need be, so its absence is no reason to skip yet.
        if cure := missing_library(spec) if spec.environment else missing_prerequisite(spec):
            return [Outcome("skipped", cure)]
        if spec.tune:
            from featquant.training.tuning import search_space, settings_of

            first = search_space(spec, spec.tune, seed=0).get_default_configuration()
            spec = spec.with_params(settings_of(spec.tune, first) | spec.tune.trial_params)
        try:
            create(spec, Context(0, (0, 1), scratch, of_interactions=self.of_interactions)).close()
        except ValidationError as invalid:
            error = invalid.errors()[0]
            return [Outcome("failed", ": ".join([*map(str, error["loc"]), error["msg"]]))]
        return [Outcome("ok")]


@dataclass(frozen=True)
class EncodeJob(Job):
    """The names of a problem's columns, and if asked for, the matrices `train` and `test`."""

    problem: Problem
    with_matrices: bool

    def run(self, scratch: Path) -> list[Outcome]:
        encoding = Encoding(self.problem)
        arrays = {"train": encoding.train.matrix(), "test": encoding.test.matrix()} if self.with_matrices else {}
        return [Outcome("ok", arrays=arrays, details={"columns": encoding.train.columns})]


@dataclass(frozen=True)
class MetricJob(Job):
    """The user's metric for each pair of true and predicted ratings."""

    name: str
    metric: Plugin
    pairs: list[tuple[np.ndarray, np.ndarray]]

    def run(self, scratch: Path) -> list[Outcome]:
        try:
            measure, params = import_class(self.metric.target), self.metric.params
            values = [float(measure(truth.copy(), predicted.copy(), **params)) for truth, predicted in self.pairs]
        except Exception as error:
            raise InputError(f"the metric '{self.name}': {type(error).__name__}: {error}") from error
        return [Outcome("ok", values=np.array(values))]
