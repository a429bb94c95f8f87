"""myFM's Bayesian factorisation machine. 0/1 and TF-IDF columns enter as they are, all others one-hot."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from featquant.algorithms.base import Algorithm, reject_unknown, require_memory
from featquant.features.inputs import Inputs
from featquant.guest.construction import parameter_names

with warnings.catch_warnings(action="ignore"):  # about its use of pkg_resources
    from myfm import MyFMRegressor, RelationBlock

BURN_IN = 5


class BayesianFM(Algorithm):
    def configure(self, params: dict[str, Any]) -> None:
        reject_unknown(params, {"n_iter", "bins", *parameter_names(MyFMRegressor)})
        self.n_iter = params.pop("n_iter", 200)
        self.bins = params.pop("bins", None)
        self.model = MyFMRegressor(**{"rank": 10, "random_seed": self.context.seed} | params)

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        self.tables = sparse_tables(train, self.bins)
        width = sum(table.shape[1] for table in self.tables.values())
        require_memory((self.n_iter - BURN_IN) * width * (self.model.rank + 1) * 8, "myFM's posterior samples")
        context, relations = self._view(train)
        self.model.fit(context, ratings, X_rel=relations, n_iter=self.n_iter)

    def predict(self, rows: Inputs) -> np.ndarray:
        return self.model.predict(*self._view(rows))

    def _view(self, rows: Inputs) -> tuple[sparse.csr_matrix | None, list[RelationBlock]]:
        """Relation blocks let the sampler visit a user's or item's columns once, not once a rating."""
        context = self.tables["rating"][rows.lookups["rating"]] if "rating" in self.tables else None
        shared = {name: table for name, table in self.tables.items() if name != "rating"}
        return context, [RelationBlock(rows.lookups[name].tolist(), table) for name, table in shared.items()]


def sparse_tables(train: Inputs, bins: int | None) -> dict[str, sparse.csr_matrix]:
    """One table for each lookup. Numbers fall into quantile bins, or with `bins` None each value is a level.

    A level not seen in training sets no column.
    """
    parts: dict[str, list[sparse.csr_matrix]] = {}
    for block in train.blocks:
        lines = np.unique(train.lookups[block.lookup])
        for column in block.values.T:
            levels = np.unique(column[lines])
            if block.kind == "text":
                part = sparse.csr_matrix(column[:, None], dtype=float)
            elif np.isin(levels, (0, 1)).all():
                part = sparse.csr_matrix(column[:, None] == 1, dtype=float)
            else:
                if bins and block.kind != "id" and len(levels) > bins:
                    column = np.digitize(column, np.quantile(column[lines], np.arange(1, bins) / bins), right=True)
                    levels = np.unique(column[lines])
                codes = pd.Index(levels).get_indexer(column)
                known = np.flatnonzero(codes >= 0)
                part = sparse.csr_matrix((np.ones(len(known)), (known, codes[known])), (len(column), len(levels)))
            parts.setdefault(block.lookup, []).append(part)
    return {name: sparse.hstack(columns, format="csr") for name, columns in parts.items()}
