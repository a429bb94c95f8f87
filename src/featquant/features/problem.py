"""A prediction problem: training rows with their ratings, and further rows without."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from featquant.config.dataset import OWNERS
from featquant.config.feature import (
    CustomFeature,
    Feature,
    HistoryFeature,
    IdFeature,
    SideFeature,
    StatisticFeature,
    WindowFeature,
)
from featquant.data.dataset import Dataset, owner_of
from featquant.errors import InputError
from featquant.features import activity, encoders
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

    def with_features(self, names: Collection[str]) -> Self:
        return replace(self, features={name: each for name, each in self.features.items() if name in names})

    def encode(self) -> tuple[Inputs, Inputs]:
        """Fit the features on the training rows; return the inputs of those rows and of the rest."""
        encoding = Encoding(self)
        return encoding.train, encoding.test


class Encoding:
    """A problem's features, fitted on its training rows."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.n_train = len(problem.ratings)
        self.sizes = {owner: len(table) for owner, table in problem.tables.items()}
        self.lookups = {"user": problem.users, "item": problem.items, "rating": np.arange(len(problem.users))}
        self._statistics: dict[str, tuple[str, dict[str, np.ndarray]]] = {}
        blocks = [self._shuffled(self._encode(name, each), each.shuffle) for name, each in problem.features.items()]
        inputs = Inputs(self.sizes["user"], self.sizes["item"], self.lookups, blocks)
        self.train, self.test = inputs.take(slice(self.n_train)), inputs.take(slice(self.n_train, None))

    def pairs(self, users: np.ndarray, items: np.ndarray, context: np.ndarray) -> Inputs:
        """The inputs of any pairs. Each takes its per-rating context from the training row given for it."""
        lookups = {"user": users, "item": items, "rating": np.arange(len(users))}
        for owner in OWNERS:
            if f"{owner} out of fold" in self.lookups:
                lookups[f"{owner} out of fold"] = OUT_OF_FOLD_PARTS * self.sizes[owner] + lookups[owner]
        blocks = []
        for block, feature in zip(self.train.blocks, self.problem.features.values(), strict=True):
            if isinstance(feature, CustomFeature) and feature.shuffle is None:
                lines = {o: np.append(self.train.lookups[o], new) for o, new in (lookups | {"rating": context}).items()}
                _, values = encode_custom(block.name, feature, self._rows(feature, lines), self.problem.ratings, None)
                block = replace(block, values=values[self.n_train :])
            elif block.lookup == "rating":
                block = replace(block, values=block.values[context])
            blocks.append(block)
        return replace(self.train, lookups=lookups, blocks=blocks)

    def _shuffled(self, block: Block, seed: int | None) -> Block:
        if seed is None:
            return block
        # Owners without rows here stay out of the draw, so that the placebo has the feature's distribution.
        order, present = np.arange(self.sizes[block.owner]), np.unique(self.lookups[block.owner])
        order[present] = np.random.default_rng(seed).permutation(present)
        layers = np.arange(block.values.shape[0]).reshape(-1, len(order))
        return replace(block, values=block.values[layers[:, order].ravel()])

    def _encode(self, name: str, feature: Feature) -> Block:
        if isinstance(feature, IdFeature):
            return Block(name, "id", feature.of, [name], np.arange(1.0, self.sizes[feature.of] + 1)[:, None])
        if isinstance(feature, StatisticFeature):
            if feature.of not in self._statistics:
                self._statistics[feature.of] = self._describe(feature.of)
            lookup, by_name = self._statistics[feature.of]
            return Block(name, "number", lookup, [name], by_name[feature.statistic][:, None])
        if isinstance(feature, HistoryFeature):
            own, other = OWNERS if feature.of == "user" else OWNERS[::-1]
            owners, others = (self.lookups[owner][: self.n_train] for owner in (own, other))
            marks = activity.history(owners, others, (self.sizes[own], self.sizes[other]))
            return Block(name, "history", own, [f"{name}={at + 1}" for at in range(self.sizes[other])], marks)
        if isinstance(feature, WindowFeature):
            groups = self.problem.users if feature.type == "sitting" else np.zeros(len(self.problem.users))
            times = self._rows(feature, self.lookups)[feature.column].to_numpy(float)
            numbers = activity.window_numbers(groups, times, feature.seconds, self.n_train)
            return Block(name, "window", "rating", [name], numbers[:, None])
        if isinstance(feature, CustomFeature):
            rows = self._rows(feature, self.lookups)
            return Block(
                name, "number", "rating", *encode_custom(name, feature, rows, self.problem.ratings, self.parts)
            )
        owner, *further = sorted({owner_of(self.problem.tables, column) for column in feature.columns()})
        if further:
            raise InputError(f"the feature '{name}' mixes {owner} and {further[0]} columns; make it two.")
        table, training = self._known(feature, owner), self.lookups[owner][: self.n_train]
        kind, columns, values = ENCODERS[feature.type](name, feature, table, training)
        return Block(name, kind, owner, columns, values)

    def _known(self, feature: SideFeature, owner: str) -> pd.DataFrame:
        """The owner's table, with gaps for those who do not give the field. A larger share includes a smaller."""
        table = self.problem.tables[owner]
        if feature.known_share == 1:
            return table
        size = self.sizes["user" if owner == "rating" else owner]
        gives = np.random.default_rng(0).permutation(size) < feature.known_share * size
        gives = gives[self.problem.users] if owner == "rating" else gives
        return table.where(np.broadcast_to(gives[:, None], table.shape))

    @cached_property
    def parts(self) -> np.ndarray | None:
        """A training row reads what was fitted on the other parts, so it never sees its own rating."""
        if not self.problem.out_of_fold:
            return None
        users, items = (self.lookups[owner][: self.n_train] for owner in OWNERS)
        return assign_parts(users, items, OUT_OF_FOLD_PARTS, seed=0)

    def _describe(self, owner: str) -> tuple[str, dict[str, np.ndarray]]:
        groups, ratings = self.lookups[owner][: self.n_train], self.problem.ratings
        size = self.sizes[owner]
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

    def _rows(self, feature: Feature, lookups: dict[str, np.ndarray]) -> pd.DataFrame:
        """The feature's columns, one line a row."""
        columns = {}
        for column in feature.columns():
            owner = owner_of(self.problem.tables, column)
            table = self.problem.tables[owner]
            columns[column] = (table.index if column in OWNERS else table[column]).to_numpy()[lookups[owner]]
        return pd.DataFrame(columns)
