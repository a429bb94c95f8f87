"""Search an algorithm's settings on validation rows drawn from the training rows."""

import logging
import time
from collections.abc import Callable, Iterator
from typing import Any

from ConfigSpace import Categorical, Configuration, ConfigurationSpace, Float, Integer

from featquant.algorithms.base import Context
from featquant.config.algorithm import AlgorithmSpec, Tuning
from featquant.errors import CellError
from featquant.features.problem import Problem
from featquant.fitting import Validation

log = logging.getLogger(__name__)
Trial = dict[str, Any]


def tuned(spec: AlgorithmSpec, problem: Problem, context: Context) -> tuple[AlgorithmSpec, list[Trial]]:
    """The entry with the best settings, and every trial. The entry's own settings are tried first."""
    if (tuning := spec.tune) is None:
        return spec, []
    validation = Validation(problem, tuning.validation_share, context)
    trials: list[Trial] = []

    def evaluate(configuration: Configuration) -> float:
        params = settings_of(tuning, configuration)
        started = time.perf_counter()
        try:
            result: Trial = {"rmse": validation.rmse(spec.with_params(params | tuning.trial_params))}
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
    return spec.with_params(min(finished, key=lambda trial: trial["rmse"])["params"]), trials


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
