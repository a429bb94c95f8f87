"""A user's own class with fit(interactions, users, items) and score(users)."""

from typing import Any

import numpy as np
from scipy import sparse

from featquant.algorithms.base import Algorithm
from featquant.algorithms.side_tables import side_blocks
from featquant.algorithms.traits import Traits
from featquant.errors import CellError
from featquant.features.inputs import Inputs
from featquant.guest.construction import construct


class Ranker(Algorithm):
    traits = Traits(feedback=("ratings", "interactions"), needs=("class",))
    predicts_ratings = False

    def configure(self, params: dict[str, Any]) -> None:
        self.ranker = construct(self.spec.target, params, self.context.seed, ("fit", "score"))

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        if unusable := [block.name for block in train.blocks if block.owner == "rating"]:
            raise CellError(f"a ranker is given features of users and items alone, which '{unusable[0]}' is not.")
        counts = train.rating_matrix(ratings)
        if self.context.of_interactions:
            counts = counts * train.counts()
        self.ranker.fit(counts, self._table(train, "user"), self._table(train, "item"))

    def score_items(self, askers: Inputs) -> np.ndarray:
        scores = self.ranker.score(askers.users)
        return np.asarray(scores.toarray() if sparse.issparse(scores) else scores, float)

    def _table(self, train: Inputs, owner: str) -> sparse.csr_array:
        blocks = side_blocks(train, owner, ["number", "category", "labels", "text", "history"])
        empty = sparse.csr_array((train.n_users if owner == "user" else train.n_items, 0))
        return sparse.hstack([empty, *(sparse.csr_array(block.values, dtype=float) for block in blocks)], format="csr")
