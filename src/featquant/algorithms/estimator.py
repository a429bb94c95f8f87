"""Any scikit-learn-style regressor, after optional transformers."""

import inspect
from typing import Any

import numpy as np

from featquant.algorithms.base import Algorithm, import_class, parameter_names, reject_unknown, require_memory
from featquant.errors import InputError
from featquant.features.inputs import Inputs


class Estimator(Algorithm):
    def configure(self, params: dict[str, Any]) -> None:
        self.transformers = []
        for name, step in self.spec.steps.items():
            own = {
                key.removeprefix(f"{name}__"): params.pop(key) for key in list(params) if key.startswith(f"{name}__")
            }
            self.transformers.append(self._construct(step.target, step.params | own))
        self.regressor = self._construct(self.spec.target, params)
        if not (hasattr(self.regressor, "fit") and hasattr(self.regressor, "predict")):
            raise InputError(f"the class '{self.spec.target}' needs the methods fit and predict.")

    def _construct(self, path: str | None, params: dict[str, Any]) -> Any:
        kind = import_class(path)
        # XGBoost and LightGBM take **kwargs, and declare some parameters only in their base classes.
        takes_any = len(parameter_names(kind)) < len(inspect.signature(kind).parameters)
        valid = parameter_names(*(base.__init__ for base in kind.__mro__)) if takes_any else parameter_names(kind)
        unchecked = params.get("kwargs", {}) if takes_any else {}
        params = {name: _resolve(value) for name, value in params.items() if not (takes_any and name == "kwargs")}
        reject_unknown(params, valid)
        defaults = {"random_state": self.context.seed, "n_jobs": 1}
        return kind(**{name: value for name, value in defaults.items() if name in valid} | params | unchecked)

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        require_memory(2 * 8 * len(train) * len(train.columns), "The feature matrix")
        matrix = self._matrix(train)
        for transformer in self.transformers:
            matrix = transformer.fit_transform(matrix, ratings)
        self.regressor.fit(matrix, ratings)

    def predict(self, rows: Inputs) -> np.ndarray:
        matrix = self._matrix(rows)
        for transformer in self.transformers:
            matrix = transformer.transform(matrix)
        return self.regressor.predict(matrix)

    def _matrix(self, rows: Inputs) -> np.ndarray:
        return rows.matrix() if self.spec.uses_features else np.zeros((len(rows), 1))


def _resolve(value: Any) -> Any:
    """`{import: a.b}` stands for that function or class."""
    return import_class(value["import"]) if isinstance(value, dict) and set(value) == {"import"} else value
