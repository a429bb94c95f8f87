"""Features as the columns that the probe regresses on."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from featquant.algorithms.probing.variational import REAL
from featquant.features.inputs import SPARSE, Block

KNOTS = 7
# A feature with more numbers than this is a vector, whose columns enter as they are.
MAX_CURVES = 4
# One with more columns than this is cut to its main components.
MAX_WIDTH, COMPONENTS = 64, 32
MAX_DEVIATIONS = 5
SAMPLE = 200_000
# Users and items may react in their own way to each of so many levels of a context.
MAX_LEVELS, NUMBER_LEVELS = 12, 6


class Columns:
    """Fitted on the values that training rows have, and applied to any. Their variances add up to one."""

    def __init__(self, block: Block, seen: np.ndarray) -> None:
        values = block.values[seen[:: len(seen) // SAMPLE + 1]]
        self.kind, self.knots, self.components, self.scale = block.kind, None, None, 1.0
        if block.kind == "number" and values.shape[1] <= MAX_CURVES:
            self.knots = [_knots(column, KNOTS) for column in values.T]
        elif block.kind == "number":
            self.centre, self.spread = (
                values.mean(axis=0),
                np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf),
            )
        table = self(values)
        if table.shape[1] > MAX_WIDTH and block.kind not in ("category", "labels"):
            self.components = _main_components(table)
            table = self(values)
        squares = (table.multiply(table) if sparse.issparse(table) else table**2).mean(axis=0)
        total = float((squares - table.mean(axis=0) ** 2).sum())
        self.varies = total > 1e-6
        self.scale = total**-0.5 if self.varies else 0.0

    def __call__(self, values: Any) -> Any:
        """Flags and words stay sparse."""
        if self.knots is not None:
            # A ramp between each two quantiles: a random walk as the prior, which favours smooth curves.
            ramps = [(x, *ends) for x, k in zip(values.T, self.knots, strict=True) for ends in pairwise(k)]
            table = np.empty((len(values), len(ramps)), REAL, order="F")
            for column, (x, low, high) in zip(table.T, ramps, strict=True):
                np.subtract(x, low, out=column, casting="unsafe")
                column /= high - low
            table.clip(0, 1, out=table)
        elif self.kind == "number":
            table = ((values - self.centre) / self.spread).clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)
        else:
            table = sparse.csr_array(values, dtype=REAL)
        return (table if self.components is None else table @ self.components).astype(REAL, copy=False) * REAL(
            self.scale
        )


def dense(table: Any) -> np.ndarray:
    return table.toarray() if sparse.issparse(table) else table


def _knots(column: np.ndarray, count: int) -> np.ndarray:
    distinct = np.unique(column)
    return distinct if len(distinct) <= count else np.unique(np.quantile(column, np.linspace(0, 1, count)))


def _main_components(table: Any) -> np.ndarray:
    """By a few rounds of subspace iteration from a fixed start."""
    basis = np.random.default_rng(0).normal(size=(table.shape[1], COMPONENTS))
    for _ in range(4):
        basis = np.linalg.qr(table.T @ (table @ basis))[0]
    return basis


class Levels:
    """Numbers a context's values from 0: its commonest categories or labels, or its quantiles."""

    def __init__(self, block: Block, seen: np.ndarray, quantiles: int = NUMBER_LEVELS) -> None:
        values, self.edges = block.values[seen], None
        if block.kind == "number":
            distinct = np.unique(values[:, 0])
            shares = np.arange(1, quantiles) / quantiles
            self.edges = (
                distinct[1:] if len(distinct) <= quantiles else np.sort(values[:, 0])[(shares * len(seen)).astype(int)]
            )
            self.count = len(self.edges) + 1
        else:
            self.columns = np.argsort(-values.sum(axis=0, dtype=int), kind="stable")[: MAX_LEVELS - 1]
            self.count = len(self.columns) + 1

    def __call__(self, values: np.ndarray) -> np.ndarray:
        if self.edges is not None:
            return np.searchsorted(self.edges, values[:, 0], "right")
        # Of several labels, the rarest. A row with none of them gets the level 0.
        return (values[:, self.columns] * np.arange(1, self.count, dtype=np.uint8)).max(axis=1).astype(int)

    @staticmethod
    def suit(block: Block) -> bool:
        return block.kind not in SPARSE and (block.kind != "number" or len(block.columns) <= MAX_CURVES)
