"""The signals of texts and vectors."""

from typing import Any

import numpy as np
from scipy import sparse

from featquant.algorithms.probing.tables import dense
from featquant.algorithms.ranking.feature_signals import appeal_of
from featquant.algorithms.ranking.signals import REAL, Log, Signal
from featquant.features.inputs import SPARSE, Block, Inputs

# A vector's so many nearest are its neighbours, with their cosine to this power.
NEAREST, SHARPNESS = 100, 2
SIMILARITIES_AT_ONCE = 10_000_000


def is_content(block: Block) -> bool:
    return block.kind in SPARSE or block.is_vector


def unit_vectors(block: Block) -> Any:
    if block.kind in SPARSE:
        # A word that stands many times in one text says little more than one that stands once.
        return _unit(sparse.csr_array(block.values, dtype=REAL).sqrt())
    return _unit((block.values - block.values.mean(axis=0)).astype(REAL))


def _unit(vectors: Any) -> Any:
    return sparse.diags_array(1 / np.sqrt((vectors * vectors).sum(axis=1)).clip(min=1e-9)) @ vectors


def as_columns(vectors: Any) -> Any:
    return vectors.T.tocsr() if sparse.issparse(vectors) else vectors.T


def nearest(vectors: Any, columns: Any) -> Any:
    """For every vector, its sharpened cosines with the nearest of the others, which are given as columns."""
    n_others, parts = columns.shape[1], []
    step = max(1, SIMILARITIES_AT_ONCE // n_others)
    for start in range(0, vectors.shape[0], step):
        cosines = dense(vectors[start : start + step] @ columns)
        # A tie for the last place is left out whole. Thousands of items may have the same single tag.
        too_far = np.partition(cosines, -NEAREST - 1, axis=1)[:, -NEAREST - 1, None] if n_others > NEAREST else 0
        whose, near = np.divmod(np.flatnonzero(cosines > np.maximum(too_far, 1e-6)), n_others)
        parts.append(sparse.csr_array((cosines[whose, near] ** SHARPNESS, (whose, near)), cosines.shape))
    return sparse.vstack(parts, format="csr")


def of_item_content(log: Log, name: str, vectors: Any, neighbours: Any) -> list[Signal]:
    """`neighbours` has each item's nearest among the contenders."""
    of_contenders, among_contenders, first_step = vectors[log.items], neighbours[log.items], _unit(neighbours)
    # These are the same for everyone.
    nearby = among_contenders @ log.of_item[log.items] / among_contenders.sum(axis=1).clip(min=1e-6)
    fixed = {
        "appeal": appeal_of(log, vectors),
        "popularity of the like": np.log(nearby + 0.1),
        "how typical": np.log(neighbours.sum(axis=0) + 0.01),
        "length": np.log1p((of_contenders != 0).sum(axis=1)),
    }
    similarities = {
        "like all": lambda askers: (of_contenders @ dense(log.shares[askers.users] @ vectors).T).T,
        "like any": lambda askers: (log.marks[askers.users] @ neighbours).toarray(),
        "like the like": lambda askers: (log.marks[askers.users] @ first_step @ among_contenders).toarray(),
    }
    if log.knows_both:
        shape = (vectors.shape[0],) * 2
        reach = sparse.csr_array((neighbours.data, log.items[neighbours.indices], neighbours.indptr), shape)
        profiles = _unit(log.marks @ vectors)
        everyone = as_columns(profiles)
        similarities |= {
            "chosen with the like": lambda askers: log.through_neighbours(log.marks[askers.users] @ reach),
            "chosen by like users": lambda askers: (
                nearest(profiles[askers.users], everyone) @ log.contenders
            ).toarray(),
        }
    signals = [Signal.fixed(name, label, scores) for label, scores in fixed.items()]
    meaning = "users choose items that resemble their earlier ones"
    return signals + [Signal(name, label, compute, True, meaning) for label, compute in similarities.items()]


def of_user_content(log: Log, name: str, vectors: Any) -> list[Signal]:
    """How like the item's users the user is."""
    of_items = sparse.diags_array(log.of_item[log.items].clip(min=1) ** -0.5) @ log.contenders.T @ vectors

    def like_its_users(askers: Inputs) -> np.ndarray:
        return (of_items @ dense(vectors[askers.users]).T).T

    return [
        Signal(
            name,
            "like its users",
            like_its_users,
            is_similarity=True,
            meaning="users who are alike in it choose the same items",
        )
    ]
