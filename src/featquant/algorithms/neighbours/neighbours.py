"""Plain user or item kNN, which the companion recommenders are held against."""

from typing import Literal

import numpy as np

from featquant.algorithms.base import OwnAlgorithm
from featquant.algorithms.neighbours.neighbourhood import Baseline, Neighbourhood, NeighbourSettings
from featquant.algorithms.traits import Traits
from featquant.features.inputs import Inputs


class Neighbours(OwnAlgorithm):
    traits = Traits(uses_features=False)

    class Settings(NeighbourSettings):
        of: Literal["user", "item"] = "user"

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        self.baseline = Baseline(train.rating_matrix(ratings))
        residuals = self.baseline.residuals
        self.neighbourhood = Neighbourhood(residuals if self.settings.of == "user" else residuals.T, self.settings)

    def predict(self, rows: Inputs) -> np.ndarray:
        places = (rows.users, rows.items) if self.settings.of == "user" else (rows.items, rows.users)
        return self.baseline(rows.users, rows.items) + self.neighbourhood.at(*places)
