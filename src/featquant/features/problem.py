"""A prediction problem: training rows with their ratings, and further rows without."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from featquant.config.feature import CategoryFeature, Feature, IdFeature, NumberFeature, StatisticFeature
from featquant.data.dataset import Dataset, owner_of
from featquant.errors import InputError
from featquant.features.encoders import encode_category, encode_labels, encode_numbers
from featquant.features.inputs import Block, Inputs
from featquant.features.statistics import group_statistics
from featquant.splits import Fold, assign_parts

OUT_OF_FOLD_PARTS = 5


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
        used = {column for feature in features.values() for column in feature.sources()}
        tables = {owner: table[[name for name in table if name in used]] for owner, table in dataset.tables.items()}
        tables["rating"] = tables["rating"].iloc[rows].reset_index(drop=True)
        scale = dataset.spec.ratings.scale
        return cls(
            dataset.users[rows], dataset.items[rows], dataset.ratings[train], scale, tables, features, out_of_fold
        )

    def within_training(self, fold: Fold) -> Self:
        """The smaller problem of predicting some training rows from the others."""
        rows = np.concatenate(fold)
        tables = self.tables | {"rating": self.tables["rating"].iloc[rows]}
        return replace(
            self, users=self.users[rows], items=self.items[rows], ratings=self.ratings[fold[0]], tables=tables
        )

    def encode(self) -> tuple[Inputs, Inputs]:
        """Fit the features on the training rows; return the inputs of those rows and of the rest."""
        n_train = len(self.ratings)
        lookups = {"user": self.users, "item": self.items, "rating": np.arange(len(self.users))}

        @cache
        def statistics(owner: str) -> tuple[str, dict[str, np.ndarray]]:
            groups, size = lookups[owner][:n_train], len(self.tables[owner])
            whole = group_statistics(groups, self.ratings, size)
            if not self.out_of_fold:
                return owner, whole
            # A training row reads the statistics of the other parts, so it never sees its own rating.
            part = assign_parts(self.users[:n_train], self.items[:n_train], OUT_OF_FOLD_PARTS, seed=0)
            others = [part != left_out for left_out in range(OUT_OF_FOLD_PARTS)]
            stack = [*(group_statistics(groups[kept], self.ratings[kept], size) for kept in others), whole]
            layer = np.append(part, np.full(len(self.users) - n_train, OUT_OF_FOLD_PARTS))
            lookups[f"{owner} out of fold"] = layer * size + lookups[owner]
            return f"{owner} out of fold", {name: np.concatenate([each[name] for each in stack]) for name in whole}

        blocks = []
        for name, feature in self.features.items():
            lookup: str
            if isinstance(feature, IdFeature):
                lookup, columns = feature.of, [name]
                values = np.arange(1.0, len(self.tables[lookup]) + 1)[:, None]
            elif isinstance(feature, StatisticFeature):
                lookup, by_name = statistics(feature.of)
                columns, values = [name], by_name[feature.statistic][:, None]
            else:
                lookup = self._owner(name, feature)
                table, training = self.tables[lookup], lookups[lookup][:n_train]
                if isinstance(feature, NumberFeature):
                    columns, values = encode_numbers(name, feature, table, training)
                elif isinstance(feature, CategoryFeature):
                    columns, values = encode_category(name, feature, table, training)
                else:
                    columns, values = encode_labels(name, feature, table, training)
            blocks.append(Block(name, feature.type, lookup, columns, values))
        inputs = Inputs(len(self.tables["user"]), len(self.tables["item"]), lookups, blocks)
        return inputs.take(slice(n_train)), inputs.take(slice(n_train, None))

    def _owner(self, name: str, feature: Feature) -> str:
        owners = {owner_of(self.tables, column) for column in feature.sources()}
        if len(owners) > 1:
            raise InputError(f"the feature '{name}' mixes {' and '.join(sorted(owners))} columns; make it two.")
        return owners.pop()
