"""The work that runs inside a worker process. Nothing here is given a test rating."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from featquant.algorithms import registry
from featquant.algorithms.base import Context
from featquant.cells.outcome import Outcome
from featquant.config.algorithm import AlgorithmSpec
from featquant.errors import CellError
from featquant.features.problem import Encoding, Problem
from featquant.fitting import fitted
from featquant.hashing import code_digest, digest

TRAINING_SAMPLE = 10_000


@dataclass(frozen=True)
class Extras:
    """What a cell is asked for besides its test rows' predictions."""

    # Top-N lists of these lengths, for so many users. `times` orders the training rows.
    lengths: tuple[int, ...] = ()
    max_users: int | None = None
    times: np.ndarray | None = None
    # Predictions for a sample of the training rows.
    training: bool = False
    # The test rows again, with the ids and only so many of the best features.
    best_counts: tuple[int, ...] = ()

    def digest(self) -> str:
        code = code_digest(*["ranking.py"] * bool(self.lengths), *["selection.py"] * bool(self.best_counts))
        return digest(code, *vars(self).values())


NO_EXTRAS = Extras()


def software_digest(spec: AlgorithmSpec) -> str:
    """The code and libraries that can change this algorithm's predictions."""
    shared = code_digest("features/*.py", "splits.py", "fitting.py", "tuning.py", "cells/tasks.py")
    return digest(shared, registry.adapter_digest(spec), registry.library_versions(spec))


def check_algorithm(scratch: Path, spec: AlgorithmSpec) -> Outcome:
    """Find a missing prerequisite or a wrong parameter before any cell runs."""
    from featquant import tuning

    if cure := registry.missing_library(spec) if spec.environment else registry.missing_prerequisite(spec):
        return Outcome("skipped", cure)
    if spec.tune:
        first = tuning.search_space(spec, spec.tune, seed=0).get_default_configuration()
        spec = spec.with_params(tuning.settings_of(spec.tune, first) | spec.tune.trial_params)
    try:
        registry.create(spec, Context(0, (0, 1), scratch)).close()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        return Outcome("failed", ": ".join([*map(str, error["loc"]), error["msg"]]))
    return Outcome("ok")


def run_cell(
    scratch: Path, spec: AlgorithmSpec, problem: Problem, seed: int, software: str, extras: Extras = NO_EXTRAS
) -> Outcome:
    if software != software_digest(spec):
        raise CellError("this worker's featquant or libraries differ from those the run was planned with.")
    context = Context(seed, problem.scale, scratch)
    outcome = _predict(spec, problem, context, extras)
    if extras.best_counts:
        from featquant.selection import best_first

        ids, order = best_first(spec, problem, context)
        outcome.details["order"] = order
        for count in extras.best_counts:
            fewer = problem.with_features([*ids, *order[:count]])
            outcome.arrays[f"best {count}"] = _predict(spec, fewer, context, NO_EXTRAS).values
    return outcome


def _predict(spec: AlgorithmSpec, problem: Problem, context: Context, extras: Extras) -> Outcome:
    from featquant.tuning import tuned

    spec, trials = tuned(spec, problem, context)
    encoding, arrays = Encoding(problem), {}
    with fitted(spec, context, encoding.train, problem.ratings) as model:
        started = time.perf_counter()
        predictions = model.predict(encoding.test)
        seconds = {"fit_seconds": model.fit_seconds, "predict_seconds": time.perf_counter() - started}
        if (pooled := model.algorithm.pooled(encoding.test)) is not None:
            arrays["pooled"] = pooled
        if extras.training:
            sample = np.random.default_rng(0).permutation(len(problem.ratings))[:TRAINING_SAMPLE]
            arrays["training predictions"] = model.predict(encoding.train.take(sample))
            arrays["training ratings"] = problem.ratings[sample]
        if extras.lengths:
            from featquant.ranking import recommend

            arrays |= recommend(model.predict, encoding, extras.lengths, extras.max_users, extras.times, spec.rerank)
    details = {"params": spec.params, "trials": trials, "fitted": model.algorithm.details} | seconds
    return Outcome("ok", values=predictions, arrays=arrays, details=details)
