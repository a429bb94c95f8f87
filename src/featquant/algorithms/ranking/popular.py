"""The same list for everyone."""

import numpy as np

from featquant.algorithms.base import OwnAlgorithm
from featquant.algorithms.traits import Traits
from featquant.config.document import Strict
from featquant.features.inputs import Inputs


class Popular(OwnAlgorithm):
    """Items by their number of users. Every study with lists has it, so it must need no extra."""

    traits = Traits(uses_features=False, feedback=("ratings", "interactions"))
    predicts_ratings = False

    class Settings(Strict):
        pass

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        self.counts = np.bincount(train.counts().indices, minlength=train.n_items).astype(np.float32)

    def score_items(self, askers: Inputs) -> np.ndarray:
        return np.broadcast_to(self.counts, (len(askers), askers.n_items))
