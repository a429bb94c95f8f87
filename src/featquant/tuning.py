"""Search an algorithm's settings on validation rows drawn from the training rows."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

import numpy as np
from ConfigSpace import Categorical, Configuration, ConfigurationSpace, Float, Integer

from featquant.algorithms.base import Context
from featquant.algorithms.registry import create
from featquant.config.algorithm import AlgorithmSpec, Tuning
from featquant.errors import CellError
from featquant.features.inputs import Inputs
from featquant.features.problem import Problem
from featquant.splits import holdout

log = logging.getLogger(__name__)
Trial = dict[str, Any]


def fit_and_predict(
    spec: AlgorithmSpec, context: Context, train: Inputs, ratings: np.ndarray, rows: Inputs
) -> tuple[np.ndarray, dict[str, Any]]:
    # For libraries that draw from NumPy's global generator.
    np.random.seed(context.seed)
    with closing(create(spec, context)) as algorithm:
        algorithm.fit(train, ratings.copy())
        predictions = np.asarray(algorithm.predict(rows), float).ravel()
    if len(predictions) != len(rows):
        raise CellError(f"{len(predictions):,} predictions for {len(rows):,} rows.")
    if missing := np.count_nonzero(~np.isfinite(predictions)):
        raise CellError(f"{missing:,} of {len(rows):,} predictions are missing or infinite.")
    return predictions, algorithm.details


def with_params(spec: AlgorithmSpec, params: dict[str, Any]) -> AlgorithmSpec:
    return spec.model_copy(update={"params": spec.params | params})


def search(
    spec: AlgorithmSpec, tuning: Tuning, problem: Problem, context: Context
) -> tuple[dict[str, Any], list[Trial]]:
    """The best settings and every trial. The entry's own settings are tried first."""
    n_train = len(problem.ratings)
    inner = holdout(problem.users[:n_train], problem.items[:n_train], tuning.validation_share, context.seed)
    # Features are refitted here, so that no validation rating reaches a statistic.
    smaller = problem.within_training(inner)
    train, validation = smaller.encode()
    truth = problem.ratings[inner[1]]
    trials: list[Trial] = []

    def evaluate(configuration: Configuration) -> float:
        params = settings_of(tuning, configuration)
        started = time.perf_counter()
        try:
            candidate = with_params(spec, params | tuning.trial_params)
            predictions, _ = fit_and_predict(candidate, context, train, smaller.ratings, validation)
            result: Trial = {"rmse": float(np.sqrt(np.mean((predictions - truth) ** 2)))}
        except Exception as error:
            log.exception("A trial failed")
            result = {"error": f"{type(error).__name__}: {error}"}
        trials.append({"params": params, "seconds": round(time.perf_counter() - started, 2), **result})
        # SMAC needs a finite cost for a crash.
        return result.get("rmse", problem.scale[1] - problem.scale[0])

    space = search_space(spec, tuning, context.seed)
    count = int(min(tuning.trials, space.estimate_size()))
    if tuning.method == "smac":
        _run_smac(space, count, evaluate, context)
    else:
        for configuration in _random_configurations(space, count):
            evaluate(configuration)
    finished = [trial for trial in trials if "rmse" in trial]
    if not finished:
        raise CellError(f"all {len(trials)} trials failed, the first with {trials[0]['error']}")
    return min(finished, key=lambda trial: trial["rmse"])["params"], trials


def search_space(spec: AlgorithmSpec, tuning: Tuning, seed: int) -> ConfigurationSpace:
    space = ConfigurationSpace(seed=seed)
    for name, dimension in tuning.space.items():
        own = spec.params.get(name)
        if dimension.choice:
            # By position, because ConfigSpace would turn lists, None and booleans into NumPy values.
            first = dimension.choice.index(own) if own in dimension.choice else 0
            space.add(Categorical(name, list(range(len(dimension.choice))), default=first))
        elif bounds := dimension.integers or dimension.reals:
            inside = isinstance(own, int | float) and bounds[0] <= own <= bounds[1]
            kind = Integer if dimension.integers else Float
            space.add(kind(name, bounds, log=dimension.log, default=own if inside else None))
    return space


def settings_of(tuning: Tuning, configuration: Configuration) -> dict[str, Any]:
    settings = {}
    for name, dimension in tuning.space.items():
        value = float(configuration[name]) if dimension.reals else int(configuration[name])
        settings[name] = dimension.choice[int(value)] if dimension.choice else value
    return settings


def _random_configurations(space: ConfigurationSpace, count: int) -> Iterator[Configuration]:
    seen = [space.get_default_configuration()]
    while len(seen) < count:
        if (candidate := space.sample_configuration()) not in seen:
            seen.append(candidate)
    return iter(seen)


def _run_smac(
    space: ConfigurationSpace, count: int, evaluate: Callable[[Configuration], float], context: Context
) -> None:
    # Imported here because it takes seconds, and only some cells need it.
    from smac import HyperparameterOptimizationFacade as Facade
    from smac import Scenario
    from smac.acquisition.maximizer import LocalAndSortedRandomSearch
    from smac.main.exceptions import ConfigurationSpaceExhaustedException
    from smac.runhistory import TrialValue

    folder, seed = context.scratch / "smac", context.seed
    scenario = Scenario(space, output_directory=folder, deterministic=True, n_trials=count, seed=seed)
    # SMAC would try the default last in its initial design, so a short search could miss it.
    first = list(_random_configurations(space, max(min(3, count), count // 4)))
    smac = Facade(
        scenario,
        initial_design=Facade.get_initial_design(scenario, n_configs=0, additional_configs=first),
        # With SMAC's own 10,000 candidates, choosing a trial costs more than running a cheap one.
        acquisition_maximizer=LocalAndSortedRandomSearch(space, challengers=300, local_search_iterations=2, seed=seed),
        config_selector=Facade.get_config_selector(scenario, retrain_after=2),
        overwrite=True,
        logging_level=False,
    )
    for _ in range(count):
        try:
            trial = smac.ask()
        except (StopIteration, ConfigurationSpaceExhaustedException):
            return
        smac.tell(trial, TrialValue(cost=evaluate(trial.config)), save=False)
