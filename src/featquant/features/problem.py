"""A prediction problem: training rows with their ratings, and further rows without."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from featquant.config.dataset import OWNERS
from featquant.config.feature import CustomFeature, Feature, IdFeature, StatisticFeature
from featquant.data.dataset import Dataset, owner_of
from featquant.errors import InputError
from featquant.features import encoders
from featquant.features.custom import encode_custom
from featquant.features.inputs import Block, Inputs
from featquant.features.statistics import group_statistics
from featquant.splits import Fold, assign_parts

OUT_OF_FOLD_PARTS = 5
ENCODERS: dict[str, Callable[[str, Any, pd.DataFrame, np.ndarray], encoders.Encoded]] = {
    "number": encoders.encode_numbers,
    "date": encoders.encode_date,
    "category": encoders.encode_category,
    "labels": encoders.encode_labels,
    "text": encoders.encode_text,
}


@dataclass(frozen=True)
class Problem:
    """The first `len(ratings)` rows are for training. The ratings of the rest are not in here."""

    users: np.ndarray
    items: np.ndarray
    ratings: np.ndarray
    scale: tuple[float, float]
    tables: dict[str, pd.DataFrame]
    features: dict[str, Feature]
    out_of_fold: bool

    @classmethod
    def of(cls, dataset: Dataset, fold: Fold, features: dict[str, Feature], out_of_fold: bool) -> Self:
        train, rows = fold[0], np.concatenate(fold)
        used = {column for feature in features.values() for column in feature.columns()}
        tables = {owner: table[[name for name in table if name in used]] for owner, table in dataset.tables.items()}
        tables["rating"] = tables["rating"].iloc[rows].reset_index(drop=True)
        users, items, scale = dataset.users[rows], dataset.items[rows], dataset.spec.ratings.scale
        return cls(users, items, dataset.ratings[train], scale, tables, features, out_of_fold)

    def within_training(self, fold: Fold) -> Self:
        """The smaller problem of predicting some training rows from the others."""
        rows = np.concatenate(fold)
        tables = self.tables | {"rating": self.tables["rating"].iloc[rows]}
        ratings = self.ratings[fold[0]]
        return replace(self, users=self.users[rows], items=self.items[rows], ratings=ratings, tables=tables)

    def encode(self) -> tuple[Inputs, Inputs]:
        """Fit the features on the training rows; return the inputs of those rows and of the rest."""
        encoding = _Encoding(self)
        blocks = [encoding.block(name, feature) for name, feature in self.features.items()]
        inputs = Inputs(len(self.tables["user"]), len(self.tables["item"]), encoding.lookups, blocks)
        return inputs.take(slice(len(self.ratings))), inputs.take(slice(len(self.ratings), None))


class _Encoding:
    """What one problem's features share while they are fitted."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.n_train = len(problem.ratings)
        self.lookups = {"user": problem.users, "item": problem.items, "rating": np.arange(len(problem.users))}
        self._statistics: dict[str, tuple[str, dict[str, np.ndarray]]] = {}

    def block(self, name: str, feature: Feature) -> Block:
        block = self._encode(name, feature)
        if feature.shuffle is None:
            return block
        # Owners without rows here stay out of the draw, so that the placebo has the feature's distribution.
        owner = block.lookup.split()[0]
        order, present = np.arange(len(self.problem.tables[owner])), np.unique(self.lookups[owner])
        order[present] = np.random.default_rng(feature.shuffle).permutation(present)
        layers = block.values.reshape(-1, len(order), len(block.columns))
        return replace(block, values=layers[:, order].reshape(block.values.shape))

    def _encode(self, name: str, feature: Feature) -> Block:
        tables = self.problem.tables
        if isinstance(feature, IdFeature):
            return Block(name, "id", feature.of, [name], np.arange(1.0, len(tables[feature.of]) + 1)[:, None])
        if isinstance(feature, StatisticFeature):
            if feature.of not in self._statistics:
                self._statistics[feature.of] = self._describe(feature.of)
            lookup, by_name = self._statistics[feature.of]
            return Block(name, "number", lookup, [name], by_name[feature.statistic][:, None])
        if isinstance(feature, CustomFeature):
            rows = pd.DataFrame({column: self._by_row(column) for column in feature.columns()})
            return Block(
                name, "number", "rating", *encode_custom(name, feature, rows, self.problem.ratings, self.parts)
            )
        owner, *others = sorted({owner_of(tables, column) for column in feature.columns()})
        if others:
            raise InputError(f"the feature '{name}' mixes {owner} and {others[0]} columns; make it two.")
        kind, columns, values = ENCODERS[feature.type](
            name, feature, tables[owner], self.lookups[owner][: self.n_train]
        )
        return Block(name, kind, owner, columns, values)

    @cached_property
    def parts(self) -> np.ndarray | None:
        """A training row reads what was fitted on the other parts, so it never sees its own rating."""
        if not self.problem.out_of_fold:
            return None
        users, items = (self.lookups[owner][: self.n_train] for owner in OWNERS)
        return assign_parts(users, items, OUT_OF_FOLD_PARTS, seed=0)

    def _describe(self, owner: str) -> tuple[str, dict[str, np.ndarray]]:
        groups, ratings = self.lookups[owner][: self.n_train], self.problem.ratings
        size = len(self.problem.tables[owner])
        whole = group_statistics(groups, ratings, size)
        if self.parts is None:
            return owner, whole
        others = [self.parts != left_out for left_out in range(OUT_OF_FOLD_PARTS)]
        stack = [group_statistics(groups[kept], ratings[kept], size) for kept in others]
        for statistics, kept in zip(stack, others, strict=True):
            # Otherwise test rows would have larger counts than any model has been trained on.
            statistics["count"] /= kept.mean()
        layer = np.append(self.parts, np.full(len(self.problem.users) - self.n_train, OUT_OF_FOLD_PARTS))
        self.lookups[f"{owner} out of fold"] = layer * size + self.lookups[owner]
        return f"{owner} out of fold", {name: np.concatenate([s[name] for s in (*stack, whole)]) for name in whole}

    def _by_row(self, column: str) -> np.ndarray:
        owner = owner_of(self.problem.tables, column)
        table = self.problem.tables[owner]
        return (table.index if column in OWNERS else table[column]).to_numpy()[self.lookups[owner]]
