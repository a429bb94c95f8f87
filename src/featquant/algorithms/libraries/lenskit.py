"""Any LensKit scorer. One that predicts ratings has the bias model as its fallback; any other only ranks."""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd
from lenskit import predict
from lenskit.data import ItemList, RecQuery, from_interactions_df
from lenskit.pipeline import predict_pipeline
from lenskit.training import TrainingOptions

from featquant.algorithms.base import Algorithm, reject_unknown
from featquant.algorithms.traits import Traits
from featquant.errors import InputError
from featquant.features.inputs import Inputs
from featquant.guest.construction import import_class, parameter_names
from featquant.support.machine import require_memory

# With 'feedback: implicit', the neighbours among them only rank too.
RATING_SCORERS = {
    *("BiasScorer", "BiasedMFScorer", "BiasedSVDScorer", "FunkSVDScorer", "FlexMFExplicitScorer"),
    *("ItemKNNScorer", "UserKNNScorer"),
}


class LensKit(Algorithm):
    traits = Traits(uses_features=False, feedback=("ratings", "interactions"), needs=("class",), libraries=("torch",))

    def configure(self, params: dict[str, Any]) -> None:
        kind = import_class(self.spec.target)
        config = kind.config_class()
        if config is None:
            reject_unknown(params, [])
        else:
            reject_unknown(
                params, [each.name for each in fields(config)] if is_dataclass(config) else config.model_fields
            )
        self.scorer = kind(**params)
        self.predicts_ratings = kind.__name__ in RATING_SCORERS and params.get("feedback") != "implicit"
        if self.predicts_ratings and self.context.of_interactions:
            raise InputError("it predicts ratings, and this study has interactions.")

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        frame = pd.DataFrame({"user_id": train.users, "item_id": train.items, "rating": ratings})
        # LensKit takes one rating a pair.
        frame = frame.groupby(["user_id", "item_id"], as_index=False, sort=False).mean()
        data, options = from_interactions_df(frame), TrainingOptions(rng=self.context.seed)
        if self.predicts_ratings:
            self.pipeline = predict_pipeline(self.scorer, fallback=True)
            self.pipeline.train(data, options)
            return
        if type(self.scorer).__name__ == "EASEScorer":
            require_memory(3 * 4 * data.item_count**2, f"EASE's weights between {data.item_count:,} items")
        self.scorer.train(data, options)
        self.items, self.histories = ItemList.from_vocabulary(data.items), data.interactions().matrix()

    def predict(self, rows: Inputs) -> np.ndarray:
        predictions = np.full(len(rows), np.nan)
        for user, positions in pd.Series(rows.users).groupby(rows.users).indices.items():
            items, repeats = np.unique(rows.items[positions], return_inverse=True)
            predictions[positions] = predict(self.pipeline, int(user), ItemList(item_ids=items)).scores()[repeats]
        return predictions

    def score_items(self, askers: Inputs) -> np.ndarray | None:
        if self.predicts_ratings:
            return None
        scores, known = np.full((len(askers), askers.n_items), np.nan, np.float32), self.items.ids()
        if (at_once := self._all_at_once(askers.users)) is not None:
            scores[:, known] = at_once
            return scores
        takes_query = "query" in parameter_names(self.scorer.__call__)
        for at, user in enumerate(askers.users.tolist()):
            history = self.histories.row_items(user)
            query = {"query": RecQuery(user_id=user, history_items=history)} if takes_query else {}
            if history is not None or not takes_query:
                scores[at, known] = self.scorer(items=self.items, **query).scores()
        return scores

    def _all_at_once(self, users: np.ndarray) -> np.ndarray | None:
        """Where a scorer's own way, user by user, is a product of two matrices."""
        scorer, numbers = self.scorer, self.histories.row_vocabulary.numbers(users, missing="negative")
        if type(scorer).__name__ == "EASEScorer":
            scores = self.histories.scipy()[numbers].astype(bool) @ scorer.weights
        elif type(scorer).__name__ == "ImplicitMFScorer" and scorer.config.user_embeddings == "prefer":
            scores = np.asarray(scorer.user_embeddings)[numbers] @ np.asarray(scorer.item_embeddings).T
        else:
            return None
        return np.where(numbers[:, None] >= 0, scores, np.nan)
