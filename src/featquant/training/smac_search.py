"""Bayesian optimisation by SMAC."""

from collections.abc import Callable

from ConfigSpace import Configuration, ConfigurationSpace
from smac import HyperparameterOptimizationFacade as Facade
from smac import Scenario
from smac.acquisition.maximizer import LocalAndSortedRandomSearch
from smac.main.exceptions import ConfigurationSpaceExhaustedException
from smac.model.random_forest import RandomForest
from smac.runhistory import TrialValue

from featquant.algorithms.base import Context


def run_smac(
    space: ConfigurationSpace,
    first: list[Configuration],
    count: int,
    evaluate: Callable[[Configuration], float],
    context: Context,
) -> None:
    """Evaluate `count` configurations, beginning with the `first`."""
    folder, seed = context.scratch / "smac", context.seed
    scenario = Scenario(space, output_directory=folder, deterministic=True, n_trials=count, seed=seed)
    # The facade's own forest, but for its room for a million leaves a tree, which takes seconds to clear.
    forest = RandomForest(
        space,
        log_y=True,
        ratio_features=1,
        min_samples_split=2,
        min_samples_leaf=1,
        max_leaf_nodes=count + 1,
        seed=seed,
    )
    smac = Facade(
        scenario,
        model=forest,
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
