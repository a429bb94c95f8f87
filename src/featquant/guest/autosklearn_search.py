"""auto-sklearn's regressor, with starting points and an account of what it built."""

from __future__ import annotations

from typing import Any

import numpy as np
from autosklearn.automl import AutoML
from autosklearn.metrics import root_mean_squared_error
from autosklearn.regression import AutoSklearnRegressor
from autosklearn.smbo import get_smac_object
from autosklearn.util.logging_ import PickableLoggerAdapter
from ConfigSpace.util import deactivate_inactive_hyperparameters


def _log_without_a_server(automl: AutoML, name: str) -> PickableLoggerAdapter:
    automl._logger_port = None
    return PickableLoggerAdapter(name)


# Its own logger starts a server on loopback that unpickles whatever any local user sends.
AutoML._get_logger = _log_without_a_server


class Search(AutoSklearnRegressor):
    def __init__(self, starting_points: list[dict[str, Any]] | None = None, **options: Any) -> None:
        self.starting_points = starting_points
        callback = _StartingFrom(starting_points) if starting_points else None
        super().__init__(metric=root_mean_squared_error, get_smac_object_callback=callback, **options)

    def fit(self, matrix: np.ndarray, ratings: np.ndarray) -> Search:
        self.details: dict[str, Any] = {"ensemble": []}
        try:
            super().fit(matrix, ratings)
        except UnboundLocalError:  # its way of saying that time ran out before the first model
            return self
        runs = [run for run in self.automl_.runhistory_.data.values() if run.time]
        for run in runs:
            print(run.status.name, run.cost, f"{run.time:.1f} s", (run.additional_info or {}).get("error", ""))
        # With no finished model, auto-sklearn only warns and predicts the mean.
        members = [model for _, model in self.get_models_with_weights() if "Dummy" not in type(model).__name__]
        self.details = {"ensemble": [m.config["regressor:__choice__"] for m in members], "models tried": len(runs)}
        return self


class _StartingFrom:
    """Makes the search try these settings first; each is laid over auto-sklearn's default pipeline."""

    def __init__(self, points: list[dict[str, Any]]) -> None:
        self.points = points

    def __call__(self, **arguments: Any) -> Any:
        space = arguments["scenario_dict"]["cs"]
        defaults = {each.name: each.default_value for each in space.get_hyperparameters()}
        if unknown := {name for point in self.points for name in point} - set(defaults):
            raise ValueError(f"starting_points names settings outside the search space: {sorted(unknown)}")
        first = [deactivate_inactive_hyperparameters(defaults | point, space) for point in self.points]
        # auto-sklearn puts its default pipeline before these; the first point then takes its place.
        smac = get_smac_object(**arguments | {"metalearning_configurations": first[1:]})
        smac.solver.initial_design.configs = first
        return smac
