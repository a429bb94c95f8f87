"""auto-sklearn, which needs Python 3.9 and so runs in an environment of its own."""

import math
from typing import Any

import numpy as np

from featquant.algorithms.base import no_model_built
from featquant.algorithms.libraries.estimator import Estimator
from featquant.algorithms.traits import Traits
from featquant.errors import InputError
from featquant.features.inputs import Inputs
from featquant.support.code import source_file

MIN_SECONDS = 30
SEARCH = source_file("featquant.guest.autosklearn_search")


class AutoSklearn(Estimator):
    traits = Traits(needs=("seconds", "environment"))

    def build(self, path: str | None, params: dict[str, Any]) -> Any:
        seconds = math.ceil(self.spec.seconds or 0)
        if seconds < MIN_SECONDS:
            raise InputError(f"auto-sklearn needs at least {MIN_SECONDS} 'seconds'.")
        if "n_jobs" in params:
            raise InputError("with 'n_jobs', auto-sklearn opens a dashboard on every interface. Use --jobs instead.")
        fixed = {"time_left_for_this_task": seconds, "seed": self.context.seed}
        return super().build(f"{SEARCH.stem}.Search", fixed | params)

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        super().fit(train, ratings)
        self.details = self.regressor.details
        if not self.details["ensemble"]:
            raise no_model_built(self.spec)
