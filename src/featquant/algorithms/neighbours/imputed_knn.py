"""Cluster the items, fill in a share of the missing ratings, and predict by item kNN inside each cluster."""

import numpy as np
from pydantic import Field
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from featquant.algorithms.base import OwnAlgorithm
from featquant.algorithms.neighbours.neighbourhood import Baseline, Neighbourhood, NeighbourSettings
from featquant.algorithms.traits import Traits
from featquant.features.inputs import Inputs
from featquant.support.machine import require_memory

COMPONENTS = 20


class ImputedKNN(OwnAlgorithm):
    traits = Traits(uses_features=False)

    class Settings(NeighbourSettings):
        clusters: int = Field(2, ge=1)
        share: float = Field(0.05, ge=0, le=1)

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        require_memory(10 * 8 * train.n_users * train.n_items, "The filled matrix")
        matrix = train.rating_matrix(ratings)
        self.baseline = Baseline(matrix)
        by_item = self.baseline.residuals.T.tocsr()
        clusters = cluster_items(matrix.T.tocsr(), self.settings.clusters, self.context.seed)
        self.estimates, n_filled = np.zeros(by_item.shape), 0
        for members in (np.flatnonzero(clusters == each) for each in np.unique(clusters)):
            known = by_item[members]
            filled = impute(known, self.settings, self.settings.share)
            self.estimates[members], _ = _everywhere(Neighbourhood(known, self.settings, votes=filled))
            n_filled += filled.nnz - known.nnz
        self.details = {"ratings filled in": n_filled, "largest cluster": int(np.bincount(clusters).max())}

    def predict(self, rows: Inputs) -> np.ndarray:
        return self.baseline(rows.users, rows.items) + self.estimates[rows.items, rows.users]


def cluster_items(by_item: sparse.csr_array, count: int, seed: int) -> np.ndarray:
    """k-means on the directions of the items' ratings in their main components.

    On the sparse vectors themselves, it splits off a handful of items and leaves the rest together.
    """
    if count == 1:
        return np.zeros(by_item.shape[0], int)
    components = TruncatedSVD(min(COMPONENTS, *by_item.shape), random_state=seed).fit_transform(by_item)
    return KMeans(min(count, by_item.shape[0]), n_init=3, random_state=seed).fit_predict(normalize(components))


def impute(by_item: sparse.csr_array, settings: NeighbourSettings, share: float) -> sparse.csr_array:
    """Fill that share of the gaps whose neighbours are most similar, each from the side where they are more so."""
    if not share:
        return by_item
    from_items, item_weights = _everywhere(Neighbourhood(by_item, settings))
    from_users, user_weights = (each.T for each in _everywhere(Neighbourhood(by_item.T, settings)))
    values, weights = (
        np.where(user_weights > item_weights, from_users, from_items),
        np.maximum(user_weights, item_weights),
    )
    known = by_item.tocoo().coords
    values[known], weights[known] = by_item.data, np.inf
    count = by_item.nnz + round(share * (weights.size - by_item.nnz))
    # A gap with no similar neighbour on either side stays a gap.
    kept = np.nonzero((weights >= np.partition(weights, -count, axis=None)[-count]) & (weights > 0))
    return sparse.csr_array((values[kept], kept), shape=by_item.shape)


def _everywhere(neighbourhood: Neighbourhood) -> tuple[np.ndarray, np.ndarray]:
    batches = neighbourhood.batches(np.arange(neighbourhood.residuals.shape[0]))
    estimates, weights = zip(*map(neighbourhood.estimate, batches), strict=True)
    return np.vstack(estimates), np.vstack(weights)
