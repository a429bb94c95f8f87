"""FLAML's AutoML search."""

from typing import Any

import numpy as np
from flaml import AutoML

from featquant.algorithms.base import Algorithm, no_model_built, reject_unknown
from featquant.algorithms.traits import Traits
from featquant.algorithms.views import TableView
from featquant.features.inputs import Inputs
from featquant.guest.construction import parameter_names


class Flaml(Algorithm):
    traits = Traits(needs=("seconds",), takes=("ids: categories",), libraries=("lightgbm", "xgboost", "sklearn"))

    def configure(self, params: dict[str, Any]) -> None:
        reject_unknown(params, parameter_names(AutoML.fit))
        fixed = {"task": "regression", "metric": "rmse", "n_jobs": 1, "seed": self.context.seed}
        self.options = fixed | {"time_budget": self.spec.seconds} | params

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        self.search, self.view = AutoML(), TableView(self.spec, train)
        self.search.fit(self.view(train), ratings, **self.options)
        if self.search.model is None or not np.isfinite(self.search.best_loss):
            raise no_model_built(self.spec)
        self.details = {"model": self.search.best_estimator, "settings": self.search.best_config}

    def predict(self, rows: Inputs) -> np.ndarray:
        return self.search.predict(self.view(rows))
