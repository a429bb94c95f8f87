"""Any Surprise algorithm."""

from typing import Any

import numpy as np
import pandas as pd
from surprise import Dataset, Reader
from surprise.prediction_algorithms.knns import SymmetricAlgo

from featquant.algorithms.base import Algorithm, reject_unknown
from featquant.algorithms.traits import Traits
from featquant.features.inputs import Inputs
from featquant.guest.construction import import_class, parameter_names
from featquant.support.machine import require_memory

# Surprise reads these with dict.get, so it would not notice a misspelt one.
NESTED_OPTIONS = {
    "sim_options": ["name", "user_based", "min_support", "shrinkage"],
    "bsl_options": ["method", "n_epochs", "reg", "reg_u", "reg_i", "learning_rate"],
}


class Surprise(Algorithm):
    traits = Traits(uses_features=False, needs=("class",))

    def configure(self, params: dict[str, Any]) -> None:
        kind = import_class(self.spec.target)
        valid = parameter_names(kind)
        reject_unknown(params, valid)
        for name, options in NESTED_OPTIONS.items():
            reject_unknown(params.get(name, {}), options)
        self.model = kind(**({"random_state": self.context.seed} if "random_state" in valid else {}) | params)

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        if isinstance(self.model, SymmetricAlgo):
            owner = "user" if self.model.sim_options["user_based"] else "item"
            size = len(np.unique(train.lookups[owner]))
            require_memory(3 * 8 * size**2, f"Surprise's similarities between {size:,} {owner}s")
        frame = pd.DataFrame({"user": train.users, "item": train.items, "rating": ratings})
        self.model.fit(Dataset.load_from_df(frame, Reader(rating_scale=self.context.scale)).build_full_trainset())

    def predict(self, rows: Inputs) -> np.ndarray:
        # Surprise's own clipping would turn a NaN into the top rating.
        pairs = zip(rows.users.tolist(), rows.items.tolist(), strict=True)
        return np.array([self.model.predict(user, item, clip=False).est for user, item in pairs])
