"""Search an algorithm's settings on validation rows drawn from the training rows."""

import logging
import time
from typing import Any

from ConfigSpace import Categorical, Configuration, ConfigurationSpace, Float, Integer

from featquant.config.algorithm import AlgorithmSpec, Tuning
from featquant.errors import CellError
from featquant.training.validation import Validation

log = logging.getLogger(__name__)
Trial = dict[str, Any]


def tuned(spec: AlgorithmSpec, validation: Validation, features: list[str]) -> tuple[AlgorithmSpec, list[Trial]]:
    """The entry with the best settings, and every trial. The entry's own settings are tried first."""
    assert spec.tune
    tuning, metric, context = spec.tune, validation.goal.metric, validation.context
    trials: list[Trial] = []

    def evaluate(configuration: Configuration) -> float:
        params = settings_of(tuning, configuration)
        started = time.perf_counter()
        try:
            result: Trial = {metric.name: validation.score(spec.with_params(params | tuning.trial_params), features)}
        except Exception as error:
            log.exception("A trial failed")
            result = {"error": f"{type(error).__name__}: {error}"}
        trials.append({"params": params, "seconds": round(time.perf_counter() - started, 2), **result})
        # SMAC needs a finite cost for a crash.
        return context.scale[1] - context.scale[0] if "error" in result else metric.as_loss(result[metric.name])

    space = search_space(spec, tuning, context.seed)
    count = int(min(tuning.trials, space.estimate_size()))
    if tuning.method == "smac":
        # Imported here because it is an extra, and takes seconds.
        from featquant.training.smac_search import run_smac

        # SMAC would try the default last in its initial design, so a short search could miss it.
        first = _random_configurations(space, max(min(3, count), count // 4))
        run_smac(space, first, count, evaluate, context)
    else:
        for configuration in _random_configurations(space, count):
            evaluate(configuration)

    finished = [trial for trial in trials if "error" not in trial]
    if not finished:
        raise CellError(f"all {len(trials)} trials failed, the first with {trials[0]['error']}")
    best = min(finished, key=lambda trial: metric.as_loss(trial[metric.name]))
    return spec.with_params(best["params"]), trials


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


def _random_configurations(space: ConfigurationSpace, count: int) -> list[Configuration]:
    seen = [space.get_default_configuration()]
    while len(seen) < count:
        if (candidate := space.sample_configuration()) not in seen:
            seen.append(candidate)
    return seen
