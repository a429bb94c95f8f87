"""Any Surprise algorithm."""

from typing import Any

import numpy as np
import pandas as pd
from surprise import SVD, Dataset, Reader, SVDpp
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
        (low, high), self.stretch, self.shift = self.context.scale, 1.0, 0.0
        if isinstance(self.model, SVD | SVDpp):
            # Their learning rate assumes ratings from 1 to 5. On 0 to 100 they diverge, or learn nothing.
            self.stretch = 4 / (high - low)
            self.shift = 1 - low * self.stretch
        frame = pd.DataFrame({"user": train.users, "item": train.items, "rating": ratings * self.stretch + self.shift})
        reader = Reader(rating_scale=(low * self.stretch + self.shift, high * self.stretch + self.shift))
        self.model.fit(Dataset.load_from_df(frame, reader).build_full_trainset())

    def predict(self, rows: Inputs) -> np.ndarray:
        # Surprise's own clipping would turn a NaN into the top rating.
        pairs = zip(rows.users.tolist(), rows.items.tolist(), strict=True)
        estimates = np.array([self.model.predict(user, item, clip=False).est for user, item in pairs])
        return (estimates - self.shift) / self.stretch
