"""Any LensKit scorer, with the bias model as its fallback."""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd
from lenskit import predict
from lenskit.data import ItemList, from_interactions_df
from lenskit.pipeline import predict_pipeline
from lenskit.training import TrainingOptions

from featquant.algorithms.base import Algorithm, reject_unknown
from featquant.algorithms.traits import Traits
from featquant.features.inputs import Inputs
from featquant.guest.construction import import_class


class LensKit(Algorithm):
    traits = Traits(uses_features=False, needs=("class",), libraries=("torch",))

    def configure(self, params: dict[str, Any]) -> None:
        kind = import_class(self.spec.target)
        config = kind.config_class()
        if config is None:
            reject_unknown(params, [])
        else:
            reject_unknown(
                params, [each.name for each in fields(config)] if is_dataclass(config) else config.model_fields
            )
        self.pipeline = predict_pipeline(kind(**params), fallback=True)

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        frame = pd.DataFrame({"user_id": train.users, "item_id": train.items, "rating": ratings})
        # LensKit takes one rating a pair.
        frame = frame.groupby(["user_id", "item_id"], as_index=False, sort=False).mean()
        self.pipeline.train(from_interactions_df(frame), TrainingOptions(rng=self.context.seed))

    def predict(self, rows: Inputs) -> np.ndarray:
        predictions = np.full(len(rows), np.nan)
        for user, positions in pd.Series(rows.users).groupby(rows.users).indices.items():
            items, repeats = np.unique(rows.items[positions], return_inverse=True)
            predictions[positions] = predict(self.pipeline, int(user), ItemList(item_ids=items)).scores()[repeats]
        return predictions
