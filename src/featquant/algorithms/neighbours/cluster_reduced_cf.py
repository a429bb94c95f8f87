"""Merge similar items and sample the users, then run user kNN on the smaller and denser matrix."""

import math
from dataclasses import replace

import networkx
import numpy as np
from pydantic import Field
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from featquant.algorithms.base import OwnAlgorithm
from featquant.algorithms.neighbours.neighbourhood import Baseline, Neighbourhood, NeighbourSettings
from featquant.algorithms.side_tables import item_table, side_blocks
from featquant.algorithms.traits import Traits
from featquant.features.inputs import Inputs

ALONE = -1


class ClusterReducedCF(OwnAlgorithm):
    traits = Traits()

    class Settings(NeighbourSettings):
        graph_neighbours: int = Field(5, ge=1)
        # Louvain's resolution for the items. A higher one gives more and smaller clusters.
        resolution: float = Field(50, gt=0)
        user_bins: int = Field(4, ge=1)
        sample_rate: float = Field(0.5, gt=0, le=1)

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        settings, seed = self.settings, self.context.seed
        texts = item_table(train, ["text"])
        descriptions = texts if texts.shape[1] else item_table(train, ["labels", "category"])
        found = communities(descriptions, settings.graph_neighbours, settings.resolution, seed)
        _, self.clusters = np.unique(np.where(found == ALONE, -1 - np.arange(len(found)), found), return_inverse=True)

        original, merged = train.rating_matrix(ratings), self._merged(train).rating_matrix(ratings)
        label_counts = train.rating_matrix(np.ones(len(train))) @ item_table(train, ["labels"])
        users, strata = np.unique(train.users), []
        bins = user_bins(train, settings.user_bins)[users]
        for members in (users[bins == each] for each in np.unique(bins)):
            found = communities(label_counts[members], settings.graph_neighbours, 1, seed)
            strata += [members[found == each] for each in np.unique(found)]
        self.sample = sample_strata(strata, settings.sample_rate, seed)

        # Users outside the sample are nobody's neighbour, but their own ratings still say who theirs are.
        self.baseline = Baseline(merged)
        self.neighbourhood = Neighbourhood(self.baseline.residuals, settings, among=self.sample)
        before, after = _describe(original), _describe(merged[self.sample])
        self.details = {
            f"{name} {when}": each[name] for name in before for when, each in (("before", before), ("after", after))
        }

    def predict(self, rows: Inputs) -> np.ndarray:
        rows = self._merged(rows)
        return self.baseline(rows.users, rows.items) + self.neighbourhood.at(rows.users, rows.items)

    def pooled(self, rows: Inputs) -> np.ndarray:
        rows = self._merged(rows)
        return np.where(np.isin(rows.users, self.sample), rows.users.astype(np.int64) * rows.n_items + rows.items, -1)

    def _merged(self, rows: Inputs) -> Inputs:
        lookups = {"user": rows.users, "item": self.clusters[rows.items]}
        return replace(rows, n_items=self.clusters.max() + 1, lookups=lookups, blocks=[])


def communities(vectors: sparse.csr_array, neighbours: int, resolution: float, seed: int) -> np.ndarray:
    """Louvain communities in the graph that links each line to its nearest by cosine. An empty line is ALONE."""
    found, described = np.full(vectors.shape[0], ALONE), np.flatnonzero(np.diff(vectors.indptr))
    if len(described) < 2:
        return found
    nearest = NearestNeighbors(n_neighbors=min(neighbours, len(described) - 1), metric="cosine").fit(vectors[described])
    links = nearest.kneighbors_graph(mode="distance")
    links.data = 1 - links.data
    links.eliminate_zeros()
    graph = networkx.from_scipy_sparse_array(links)
    for number, members in enumerate(networkx.community.louvain_communities(graph, resolution=resolution, seed=seed)):
        found[described[list(members)]] = number
    return found


def user_bins(train: Inputs, count: int) -> np.ndarray:
    """By the set's first number or category of the users. A number is cut at quantiles, and its gaps get a bin."""
    for block in side_blocks(train, "user", ["number", "category"]):
        if block.kind == "category":
            return block.values.argmax(axis=1)
        gaps = (
            block.values[:, 1] > 0
            if block.columns[1:2] == [f"{block.columns[0]}:missing"]
            else np.zeros(train.n_users, bool)
        )
        known = block.values[np.intersect1d(train.users, np.flatnonzero(~gaps)), 0]
        edges = np.quantile(known, np.arange(1, count) / count) if len(known) else []
        return np.where(gaps, count, np.digitize(block.values[:, 0], edges))
    return np.zeros(train.n_users, int)


def sample_strata(strata: list[np.ndarray], rate: float, seed: int) -> np.ndarray:
    """That share of each stratum, rounded up."""
    random = np.random.default_rng(seed)
    return np.sort(np.concatenate([random.permutation(each)[: math.ceil(rate * len(each))] for each in strata]))


def _describe(ratings: sparse.csr_array) -> dict[str, float]:
    users, items = int(np.count_nonzero(np.diff(ratings.indptr))), len(np.unique(ratings.indices))
    return {
        "users": users,
        "items": items,
        "ratings": ratings.nnz,
        "density": ratings.nnz / (users * items),
        "MB as a dense matrix": 8 * users * items / 1e6,
        "MB as a sparse matrix": (ratings.data.nbytes + ratings.indices.nbytes + ratings.indptr.nbytes) / 1e6,
    }
