"""Features with too many values to regress on in every sweep, such as a brand, tags or the words of a text."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from featquant.algorithms.probing.tables import KNOTS, MAX_CURVES, MAX_WIDTH, Columns
from featquant.algorithms.probing.terms import MIN_EVIDENCE
from featquant.algorithms.probing.variational import REAL, Side
from featquant.features.inputs import Block

PARTS = 5
# A value's effect starts from so many owners that show none.
PENALTY = 2
Encoder = Callable[[Any], Any]


def is_wide(block: Block) -> bool:
    return block.kind != "history" and len(block.columns) > MAX_WIDTH


class Commonest:
    """The columns of the commonest categories or labels."""

    def __init__(self, block: Block, seen: np.ndarray) -> None:
        self.kept = np.argsort(-block.values[seen].sum(axis=0, dtype=int), kind="stable")[:MAX_WIDTH]
        self.columns = Columns(replace(block, values=block.values[:, self.kept]), seen)
        self.varies = self.columns.varies

    def __call__(self, values: np.ndarray) -> Any:
        return self.columns(values[:, self.kept])


def codes_of(block: Block, seen: np.ndarray) -> tuple[Encoder, int] | None:
    """For a wide category, or whole numbers that may be codes: each value's number, 0 if unseen, and their count."""
    if block.kind == "category" and is_wide(block):
        return lambda flags: (flags.argmax(axis=1) + 1) * flags.max(axis=1), len(block.columns) + 1
    if block.kind != "number" or len(block.columns) > MAX_CURVES or block.is_time:
        return None
    distinct = pd.Index(pd.unique(block.values[seen, 0]))
    if (distinct % 1).any() or not KNOTS < len(distinct) <= len(seen) / 2:
        return None
    return lambda numbers: distinct.get_indexer(numbers[:, 0]) + 1, len(distinct) + 1


def all_columns_of(block: Block, seen: np.ndarray) -> Encoder | None:
    """For a feature of which `Columns` shows only a part: a column for each of its values."""
    if found := codes_of(block, seen):
        codes, count = found
        return lambda values: sparse.eye_array(count, format="csr")[codes(values)]
    if not is_wide(block):
        return None
    if block.kind == "number":
        centre = block.values[seen].mean(axis=0)
        return lambda values: values - centre
    return lambda values: sparse.csr_array(values, dtype=float)


class Summary:
    """What all of a feature's columns predict of each owner's bias and factors, by ridge regression.

    An owner's summary comes from the other parts' owners, so it can weigh no more than it would for a new one.
    """

    def __init__(self, encode: Encoder, values: Any, side: Side) -> None:
        self.encode, table = encode, encode(values)
        deviations, trust = side.means - side.expected, _determined(side)
        parts = np.arange(len(trust)) % PARTS
        fits = [_ridge(table, deviations, trust, parts != part) for part in range(PARTS)]
        predicted = np.empty(trust.shape)
        for part, weights in enumerate(fits):
            predicted[parts == part] = table[parts == part] @ weights
        agreement = predicted * deviations
        kept = agreement.sum(axis=0) > MIN_EVIDENCE * np.linalg.norm(agreement, axis=0)
        self.varies = bool(kept.any())
        spread = np.sqrt(predicted[side.counts > 0][:, kept].var(axis=0).sum()) or 1
        self.weights = np.mean(fits, axis=0)[:, kept] / spread
        self.table = np.where(side.counts[:, None] > 0, predicted[:, kept] / spread, table @ self.weights).astype(REAL)

    def __call__(self, values: Any) -> np.ndarray:
        return self.encode(values) @ self.weights


def _determined(side: Side) -> np.ndarray:
    """The share of each unknown that the ratings, rather than the prior, determine."""
    variances = side.covariances[:, np.equal(*side.upper)]
    return (1 - variances / side.variances).clip(min=0) * (side.counts[:, None] > 0)


def _ridge(table: Any, deviations: np.ndarray, trust: np.ndarray, used: np.ndarray) -> np.ndarray:
    """A column of weights for each unknown. Its deviations are already shrunk by its trust."""
    transposed, squares = table.T, table.T**2
    penalty = PENALTY * (squares @ (trust[:, 0] > 0)).sum() / np.count_nonzero(trust[:, 0]) or 1
    shape, weights = (table.shape[1], trust.shape[1]), trust * used[:, None]
    diagonal = (squares @ weights + penalty).ravel()

    def times_gram(flat: np.ndarray) -> np.ndarray:
        return (transposed @ (weights * (table @ flat.reshape(shape)))).ravel() + penalty * flat

    gram = LinearOperator((diagonal.size, diagonal.size), times_gram, dtype=float)
    moments = (transposed @ (deviations * used[:, None])).ravel()
    return cg(gram, moments, rtol=0.01, M=sparse.diags_array(1 / diagonal))[0].reshape(shape)
