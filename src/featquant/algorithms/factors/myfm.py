"""myFM's Bayesian factorisation machine."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse

from featquant.algorithms.base import Algorithm, reject_unknown
from featquant.algorithms.traits import Traits
from featquant.algorithms.views import FieldView
from featquant.features.inputs import Inputs
from featquant.guest.construction import parameter_names
from featquant.support.machine import require_memory

with warnings.catch_warnings(action="ignore"):  # about its use of pkg_resources
    from myfm import MyFMRegressor, RelationBlock

BURN_IN = 5
Tables = dict[str, list[sparse.csr_matrix]]


class BayesianFM(Algorithm):
    traits = Traits()

    def configure(self, params: dict[str, Any]) -> None:
        reject_unknown(params, {"n_iter", "bins", "prior_per_feature", *parameter_names(MyFMRegressor)})
        self.n_iter = params.pop("n_iter", 200)
        self.bins = params.pop("bins", None)
        self.prior_per_feature = params.pop("prior_per_feature", False)
        self.model = MyFMRegressor(**{"rank": 10, "random_seed": self.context.seed} | params)

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        self.fields = FieldView(train, self.bins)
        tables = self._tables(train)
        widths = [table.shape[1] for each in tables.values() for table in each]
        require_memory((self.n_iter - BURN_IN) * sum(widths) * (self.model.rank + 1) * 8, "myFM's posterior samples")
        context, relations = _relations(train, tables)
        groups = widths if self.prior_per_feature else None
        self.model.fit(context, ratings, X_rel=relations, n_iter=self.n_iter, group_shapes=groups)

    def predict(self, rows: Inputs) -> np.ndarray:
        return self.model.predict(*_relations(rows, self._tables(rows)))

    def _tables(self, rows: Inputs) -> Tables:
        """The features' tables by lookup, in myFM's order: the rating's own come first."""
        tables: Tables = {"rating": []}
        for block in rows.blocks:
            tables.setdefault(block.lookup, []).append(self.fields(block))
        return tables


def _relations(rows: Inputs, tables: Tables) -> tuple[sparse.csr_matrix | None, list[RelationBlock]]:
    """Relation blocks let the sampler visit a user's or item's columns once, not once a rating."""
    joined = {lookup: sparse.hstack(each, format="csr") for lookup, each in tables.items() if each}
    context = joined.pop("rating")[rows.lookups["rating"]] if "rating" in joined else None
    return context, [RelationBlock(rows.lookups[lookup].tolist(), table) for lookup, table in joined.items()]
