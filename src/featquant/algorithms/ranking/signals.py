"""Signals: each gives a score to every item for every user, from the ids or from one feature."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, sparse

from featquant.features.inputs import Inputs

REAL = np.float32
# Past so many items, only the most popular compete for a list.
MAX_ITEMS, POPULAR_ITEMS = 30_000, 12_000
# The linear autoencoder inverts a matrix of the users or of the items, whichever are fewer, up to this size.
MAX_INVERSE = 10_000
# Its penalties, as multiples of the mean number of interactions on the side that it inverts.
PENALTIES = (1, 8)
COMPONENTS = 32
CACHE_BYTES = 1_200_000_000
APPEAL = "it tells which items will be popular with everyone"


@dataclass(frozen=True)
class Signal:
    # The feature that it comes from; None for the ids.
    feature: str | None
    name: str
    # From some askers to their scores of the contending items, or to one row that serves them all.
    compute: Callable[[Inputs], np.ndarray]
    # Whether it is a similarity of any scale, rather than a logarithm of odds.
    is_similarity: bool = False
    # What it says of its feature, if it has weight.
    meaning: str = ""

    @classmethod
    def fixed(cls, feature: str | None, name: str, scores: np.ndarray, meaning: str = APPEAL) -> "Signal":
        """One that is the same for everyone."""
        return cls(feature, name, lambda _: scores, meaning=meaning)


class Log:
    """The interactions that signals are computed from, and the items that compete."""

    def __init__(self, rows: Inputs) -> None:
        assert rows.origin
        self.only_unseen, self.lists_repeats = rows.origin[1].unseen == "item", rows.origin[1].lists_repeats
        # Whether those who ask have histories, and what they are offered has users.
        self.knows_both = rows.origin[1].unseen not in ("user", "item")
        self.rows, self.counts = rows, rows.counts()
        self.marks = self.counts.astype(bool).astype(REAL)
        self.of_user, self.of_item = self.marks.sum(axis=1), self.marks.sum(axis=0)
        self.items = np.arange(rows.n_items)
        if self.only_unseen:
            self.items = np.flatnonzero(self.of_item == 0)
        elif rows.n_items > MAX_ITEMS:
            self.items = np.sort(np.argsort(-self.of_item, kind="stable")[:POPULAR_ITEMS])
        self.contenders = self.marks[:, self.items]
        # Each user's items, with weights that add up to one.
        self.shares = sparse.diags_array(1 / self.of_user.clip(min=1)) @ self.marks
        self._kept: dict[Any, np.ndarray] = {}
        self._room = CACHE_BYTES

    def values(self, signal: Signal, askers: Inputs, batch: Any) -> np.ndarray:
        """One or two layers of scores. `batch` names these askers, so that other fits can use them again."""
        if (key := (signal.feature, signal.name, batch)) in self._kept:
            return self._kept[key]
        values = np.atleast_2d(signal.compute(askers)).astype(REAL, copy=False)
        layers = _standardised(values) if signal.is_similarity else values[None]
        if layers.nbytes < self._room:
            self._kept[key], self._room = layers, self._room - layers.nbytes
        return layers

    @cached_property
    def of_ids(self) -> list[Signal]:
        popularity, is_cold = np.log(self.of_item[self.items] + 0.5), self.of_item[self.items] == 0

        def for_light_users(askers: Inputs) -> np.ndarray:
            return np.outer((1 + self.of_user[askers.users]) ** -0.5, popularity)

        signals = [
            Signal.fixed(None, "popularity", popularity),
            Signal.fixed(None, "never chosen", is_cold),
            Signal(None, "popularity for light users", for_light_users),
        ]
        if self.lists_repeats:
            counts = self.counts[:, self.items].log1p()
            signals.append(Signal(None, "chosen before", lambda askers: counts[askers.users].toarray()))
        if self.knows_both:
            signals.append(
                Signal(None, "neighbours", lambda askers: self.through_neighbours(self.marks[askers.users]), True)
            )
            signals += [Signal(None, f"linear {at}", compute, True) for at, compute in enumerate(self._linear_models())]
        return signals

    @cached_property
    def _walk(self) -> tuple[Any, Any]:
        by_user, by_item = (sparse.diags_array(counts.clip(min=1) ** -0.5) for counts in (self.of_user, self.of_item))
        return (by_user @ self.marks @ by_item).tocsr(), ((self.marks @ by_item)[:, self.items]).T.tocsr()

    def through_neighbours(self, histories: Any) -> np.ndarray:
        """Each item's summed cosine with the items of each history."""
        to_users, to_items = self._walk
        return (to_items @ (to_users @ histories.T).toarray()).T

    def _linear_models(self) -> list[Callable[[Inputs], np.ndarray]]:
        """Steck's EASE, from the smaller of the two Gram matrices; on larger data, a truncated SVD."""
        marks, by_item = self.contenders, self.contenders.T.tocsr()
        if min(marks.shape) > MAX_INVERSE:
            basis = np.random.default_rng(0).normal(size=(marks.shape[1], COMPONENTS)).astype(REAL)
            for _ in range(4):
                basis = np.linalg.qr(by_item @ (marks @ basis))[0]
            return [lambda askers: marks[askers.users] @ basis @ basis.T]
        is_dual = marks.shape[0] < marks.shape[1]
        gram = (marks @ by_item if is_dual else by_item @ marks).toarray()

        def model(penalty: float) -> Callable[[Inputs], np.ndarray]:
            inverse = _inverse(gram, penalty * gram.trace() / len(gram))
            if not is_dual:
                weights = inverse / -inverse.diagonal()
                return lambda askers: marks[askers.users] @ weights + marks[askers.users].toarray()
            # By Woodbury's identity. An item's weight on itself is what it explains of its own users.
            chunks = (by_item[start : start + 2000] for start in range(0, marks.shape[1], 2000))
            unexplained = 1 - np.concatenate([chunk.multiply(chunk @ inverse).sum(axis=1) for chunk in chunks])
            shrinkage = penalty * gram.trace() / len(gram)

            def scores(askers: Inputs) -> np.ndarray:
                found = (by_item @ inverse[:, askers.users]).T * (-shrinkage / unexplained)
                return found + marks[askers.users].toarray()

            return scores

        return [model(penalty) for penalty in (PENALTIES if len(gram) < MAX_INVERSE / 2 else PENALTIES[-1:])]


def _inverse(gram: np.ndarray, penalty: float) -> np.ndarray:
    matrix = gram.copy(order="F")
    matrix[np.diag_indices_from(matrix)] += penalty
    factor, _ = linalg.lapack.spotrf(matrix, overwrite_a=True)
    upper, _ = linalg.lapack.spotri(factor, overwrite_c=True)
    return np.ascontiguousarray(upper + np.triu(upper, 1).T)


def _standardised(values: np.ndarray) -> np.ndarray:
    """Each user's scores in units of their spread, and a concave form of that. Weights then suit any user."""
    layers = np.empty((2, *values.shape), REAL)
    spread = np.sqrt(np.einsum("ij,ij->i", values, values) / values.shape[1])[:, None]
    np.divide(values, spread + 1e-12, out=layers[0])
    np.log1p(np.maximum(layers[0], 0, out=layers[1]), out=layers[1])
    return layers
