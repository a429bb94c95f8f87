"""User kNN by ratings and by demographics, and its two-classifier form (Lavanya and Bharathi)."""

from collections.abc import Callable

import numpy as np
from pydantic import Field
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.tree import DecisionTreeClassifier

from featquant.algorithms.base import OwnAlgorithm
from featquant.algorithms.neighbours.neighbourhood import Baseline, Neighbourhood, NeighbourSettings
from featquant.algorithms.side_tables import side_blocks
from featquant.algorithms.traits import Traits
from featquant.algorithms.views import Standardiser
from featquant.data.rows import assign_parts
from featquant.features.inputs import Inputs

PARTS, MAX_CLASSES, LEAF_SHARE = 5, 10, 0.01


def user_space(train: Inputs, components: int) -> np.ndarray:
    """Every user's attributes in the principal components of the training users'. It has no column if none varies."""
    seen = np.unique(train.users)
    blocks = side_blocks(train, "user", ["number", "category", "labels", "text"])
    parts = [Standardiser(b.values[seen])(b.values) if b.kind == "number" else b.dense() for b in blocks]
    table = np.hstack([np.empty((train.n_users, 0)), *parts])
    table = table[:, np.ptp(table[seen], axis=0) > 0]
    if not table.size:
        return table
    return PCA(min(components, table.shape[1], len(seen)), svd_solver="full").fit(table[seen]).transform(table)


class DemographicHybrid(OwnAlgorithm):
    traits = Traits()

    class Settings(NeighbourSettings):
        # The ratings' share of the similarity; the attributes have the rest.
        ratings_weight: float = Field(0.95, ge=0, le=1)
        components: int = Field(10, ge=1)
        classifiers: bool = False

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        self.space = user_space(train, self.settings.components)
        self.collaborative = self._collaborative(train, ratings)
        if self.settings.classifiers:
            self._fit_classifiers(train, ratings)

    def predict(self, rows: Inputs) -> np.ndarray:
        estimates = self.collaborative(rows)
        if not self.settings.classifiers:
            return estimates
        joined = self._joined(rows, estimates)
        return np.mean([each.predict_proba(joined) for each in self.classifiers], axis=0) @ self.class_means

    def _collaborative(self, train: Inputs, ratings: np.ndarray) -> Callable[[Inputs], np.ndarray]:
        baseline, weight = Baseline(train.rating_matrix(ratings)), self.settings.ratings_weight
        directions = normalize(self.space) if self.space.size else None

        def fuse(users: np.ndarray, by_ratings: np.ndarray) -> np.ndarray:
            if directions is None:
                return by_ratings
            return weight * by_ratings + (1 - weight) * directions[users] @ directions.T

        neighbourhood = Neighbourhood(baseline.residuals, self.settings, blend=fuse)
        return lambda rows: baseline(rows.users, rows.items) + neighbourhood.at(rows.users, rows.items)

    def _fit_classifiers(self, train: Inputs, ratings: np.ndarray) -> None:
        """A training row's estimate comes from the other parts, or the classifiers would trust it too much."""
        parts, estimates = assign_parts(train.users, train.items, PARTS, self.context.seed), np.empty(len(train))
        for own in (parts == part for part in range(PARTS)):
            estimates[own] = self._collaborative(train.take(~own), ratings[~own])(train.take(own))
        levels, classes = np.unique(ratings, return_inverse=True)
        if len(levels) > MAX_CLASSES:
            _, classes = np.unique(
                np.digitize(ratings, np.linspace(levels[0], levels[-1], MAX_CLASSES + 1)[1:-1]), return_inverse=True
            )
        self.class_means = np.bincount(classes, ratings) / np.bincount(classes)
        self.scale = Standardiser(estimates)
        tree = DecisionTreeClassifier(criterion="log_loss", min_samples_leaf=LEAF_SHARE, random_state=self.context.seed)
        self.classifiers = [each.fit(self._joined(train, estimates), classes) for each in (LogisticRegression(), tree)]

    def _joined(self, rows: Inputs, estimates: np.ndarray) -> np.ndarray:
        return np.column_stack([self.scale(estimates), self.space[rows.users]])
