"""Any scikit-learn-style regressor, after optional transformers."""

from typing import Any

import numpy as np

from featquant.algorithms.base import Algorithm
from featquant.algorithms.isolation.regressor import IsolatedRegressor
from featquant.algorithms.traits import Traits
from featquant.algorithms.views import TableView
from featquant.features.inputs import Inputs
from featquant.guest.construction import construct


class Estimator(Algorithm):
    traits = Traits(needs=("class",), takes=("view", "steps", "environment", "ids", "monotone"), libraries=("sklearn",))

    def configure(self, params: dict[str, Any]) -> None:
        self.transformers = []
        for name, step in self.spec.steps.items():
            keys = [key for key in params if key.startswith(f"{name}__")]
            own = step.params | {key.removeprefix(f"{name}__"): params.pop(key) for key in keys}
            self.transformers.append(construct(step.target, own, self.context.seed, ("fit_transform", "transform")))
        self.regressor = self.build(self.spec.target, params)

    def build(self, path: str | None, params: dict[str, Any]) -> Any:
        if self.spec.environment:
            return IsolatedRegressor(self.spec.environment, path, params, self.context)
        return construct(path, params, self.context.seed)

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        self.view = TableView(self.spec, train)
        matrix = self.view(train)
        for transformer in self.transformers:
            matrix = transformer.fit_transform(matrix, ratings)
        if self.spec.monotone:
            signs = [int(block.rising) for block in train.blocks for _ in block.columns]
            if any(signs):
                self.regressor.set_params(**{self.spec.monotone: signs})
        self.regressor.fit(matrix, ratings)

    def predict(self, rows: Inputs) -> np.ndarray:
        matrix = self.view(rows)
        for transformer in self.transformers:
            matrix = transformer.transform(matrix)
        return self.regressor.predict(matrix)

    def close(self) -> None:
        if isinstance(self.regressor, IsolatedRegressor):
            self.regressor.close()
