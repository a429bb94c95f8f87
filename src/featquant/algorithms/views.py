"""The forms in which libraries take features. Each is fitted on training rows and then applied to any."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from featquant.config.algorithm import AlgorithmSpec
from featquant.features.inputs import CODED, SPARSE, Block, Inputs

# One extreme value, such as a fill for a missing date, must not swamp the other columns.
MAX_DEVIATIONS = 5


class Standardiser:
    def __init__(self, values: np.ndarray) -> None:
        self.mean, self.spread = values.mean(axis=0), np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return ((values - self.mean) / self.spread).clip(-MAX_DEVIATIONS, MAX_DEVIATIONS)


class TableView:
    """The matrix, data frame or sparse matrix that an entry's `view` and `ids` ask for."""

    def __init__(self, spec: AlgorithmSpec, train: Inputs) -> None:
        self.spec = spec
        coded = [] if spec.ids == "numbers" else [block for block in train.blocks if block.kind in CODED]
        self.levels = {block.name: np.unique(train.values(block)) for block in coded}
        if spec.ids == "one-hot":
            self.scalers = {b.name: Standardiser(train.values(b)) for b in train.blocks if b.kind == "number"}

    def __call__(self, rows: Inputs) -> Any:
        if self.spec.ids == "one-hot":
            return sparse.hstack([self._sparse(b)[rows.lookups[b.lookup]] for b in rows.blocks], format="csr")
        if self.spec.uses_features:
            matrix, columns = rows.matrix(), rows.columns
        else:
            matrix, columns = np.column_stack([rows.users, rows.items]), ["user", "item"]
        if self.spec.view == "matrix" and self.spec.ids == "numbers":
            return matrix
        # Boosted trees refuse many characters in a column's name.
        names = columns if self.spec.view == "frame" else [f"c{at}" for at in range(len(columns))]
        frame = pd.DataFrame(matrix, columns=names)
        for name, levels in self.levels.items():
            at = columns.index(name)
            frame[names[at]] = pd.Categorical.from_codes(
                pd.Index(levels).get_indexer(matrix[:, at]), range(len(levels))
            )
        return frame

    def _sparse(self, block: Block) -> sparse.csr_matrix:
        if block.kind in CODED:
            return _one_hot(block.values[:, 0], self.levels[block.name])
        return sparse.csr_matrix(
            self.scalers[block.name](block.values) if block.kind == "number" else block.values, dtype=float
        )


@dataclass(frozen=True)
class _Levels:
    """The values of one column that get a column of their own, after optional binning."""

    values: np.ndarray
    edges: np.ndarray | None = None

    def __call__(self, column: np.ndarray) -> sparse.csr_matrix:
        return _one_hot(column if self.edges is None else np.digitize(column, self.edges, right=True), self.values)


class FieldView:
    """A sparse table for each feature, with an entry for each of its owners.

    Flags and weights enter as they are. Numbers fall into quantile bins, or with `bins` None each value is a level.
    """

    def __init__(self, train: Inputs, bins: int | None) -> None:
        self.levels: dict[str, list[_Levels]] = {}
        for block in train.blocks:
            if block.kind not in SPARSE:
                seen = block.values[np.unique(train.lookups[block.lookup])]
                self.levels[block.name] = [_levels(each, None if block.kind in CODED else bins) for each in seen.T]

    def __call__(self, block: Block) -> sparse.csr_matrix:
        if block.kind in SPARSE:
            return sparse.csr_matrix(block.values, dtype=float)
        columns = zip(self.levels[block.name], block.values.T, strict=True)
        return sparse.hstack([levels(column) for levels, column in columns], format="csr")


def _levels(seen: np.ndarray, bins: int | None) -> _Levels:
    distinct = np.unique(seen)
    if np.isin(distinct, (0, 1)).all():
        return _Levels(np.ones(1))
    if not bins or len(distinct) <= bins:
        return _Levels(distinct)
    edges = np.quantile(seen, np.arange(1, bins) / bins)
    return _Levels(np.unique(np.digitize(seen, edges, right=True)), edges)


def _one_hot(column: np.ndarray, levels: np.ndarray) -> sparse.csr_matrix:
    """A level not seen in training sets no column."""
    codes = np.searchsorted(levels, column).clip(max=len(levels) - 1)
    known = np.flatnonzero(levels[codes] == column)
    return sparse.csr_matrix((np.ones(len(known)), (known, codes[known])), (len(column), len(levels)))
