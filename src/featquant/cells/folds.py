"""A study's data under one split: each fold's rows, its problem, and its test ratings."""

from functools import cache, cached_property

import numpy as np
import pandas as pd

from featquant.config.dataset import OWNERS
from featquant.data.dataset import Dataset
from featquant.data.rows import Fold, Rows, day_numbers
from featquant.data.selection import select_rows
from featquant.data.splits import Split
from featquant.errors import InputError
from featquant.features.base import Feature
from featquant.features.problem import Problem
from featquant.study.model import Study
from featquant.support.hashing import digest


class Folds:
    def __init__(self, study: Study, dataset: Dataset, split: Split) -> None:
        self.study, self.dataset, self.split = study, dataset, split
        self.numbers = range(1, split.n_folds + 1)
        self.time_column = split.column or study.time_column
        first_with_rule: dict[str, str] = {}
        # For each feature set, the first that has the same rows.
        self.alike = {
            name: first_with_rule.setdefault(each.rows.model_dump_json(), name)
            for name, each in study.feature_sets.items()
        }
        # Cached for each object, not for the class, so that a notebook does not keep every plan's rows.
        self._cut = cache(self._cut_rows)
        self._truth_key = cache(self._digest_truth)
        self._trained_as = cache(lambda *fold: split.trained_as(self.all_rows, self.rows(*fold)))

    @cached_property
    def all_rows(self) -> Rows:
        data, top_n = self.dataset, self.study.top_n

        def column(name: str | None) -> np.ndarray | None:
            return data.column(name) if name and name not in data.unavailable else None

        contexts = None
        if self.split.reads_contexts:
            table = data.tables["rating"]
            if table.columns.empty:
                raise InputError(f"a {self.split.type} split needs a column of context in the ratings.")
            contexts = table.groupby(list(table), sort=False, dropna=False).ngroup().to_numpy()
        times = column(self.time_column)
        if top_n is None:
            return Rows(data.users, data.items, times, contexts)
        requests = None
        if top_n.context:
            askers = pd.DataFrame({name: data.column(name) for name in ("user", *top_n.context)})
            requests = askers.groupby(list(askers), dropna=False).ngroup().to_numpy()
        return Rows(data.users, data.items, times, contexts, column(top_n.time), requests)

    def rows(self, feature_set: str, fold: int) -> Fold:
        """The ids of the training rows and of the test rows."""
        return self._cut(self.alike[feature_set])[fold - 1]

    def trained_as(self, feature_set: str, fold: int) -> Split:
        return self._trained_as(self.alike[feature_set], fold)

    def problem(
        self, feature_set: str, fold: int, features: dict[str, Feature] | None = None, out_of_fold: bool = False
    ) -> Problem:
        """With the set's rows, and its features or those given. `out_of_fold` overrules in-sample statistics."""
        if features is None:
            features = {name: self.study.features[name] for name in self.study.feature_sets[feature_set].features}
        data, (train, test) = self.dataset, self.rows(feature_set, fold)
        both = np.concatenate([train, test])
        used = {column for feature in features.values() for column in feature.columns()}
        tables = {owner: table[[name for name in table if name in used]] for owner, table in data.tables.items()}
        tables["rating"] = tables["rating"].iloc[both].reset_index(drop=True)
        out_of_fold |= self.study.statistics == "out-of-fold"
        rows, split = self.all_rows.take(both), self.trained_as(feature_set, fold)
        return Problem(rows, data.ratings[train], data.spec.scale, tables, features, out_of_fold, split)

    def ratings_table(self, rows: np.ndarray) -> pd.DataFrame:
        """Columns user, item and rating, with the ids as the user typed them."""
        data = self.dataset
        ids = {owner: data.tables[owner].index[data.positions(owner)[rows]] for owner in OWNERS}
        return pd.DataFrame(ids | {"rating": data.ratings[rows]})

    def truth(self, feature_set: str, fold: int) -> pd.DataFrame:
        """The test ratings, with how many training ratings each one's user and item have; by time, its day too."""
        train, test = self.rows(feature_set, fold)
        table = self.ratings_table(test)
        for owner in OWNERS:
            positions = self.dataset.positions(owner)
            table[f"{owner}_ratings"] = np.bincount(positions[train], minlength=positions.max() + 1)[positions[test]]
        if self.all_rows.requests is not None:
            table["request"] = self.all_rows.requests[test]
        if self.split.unseen == "time":
            table["day"] = self._days(self.alike[feature_set])[test]
        return table

    def truth_key(self, feature_set: str, fold: int) -> str:
        return self._truth_key(self.alike[feature_set], fold)

    def _days(self, feature_set: str) -> np.ndarray:
        """Numbered alike in all folds, since a day can straddle two."""
        assert self.all_rows.times is not None
        tested = np.concatenate([test for _, test in self._cut(feature_set)])
        days = np.zeros(len(self.all_rows), int)
        days[tested] = day_numbers(self.all_rows.times[tested])
        return days

    def _cut_rows(self, feature_set: str) -> list[Fold]:
        rows = select_rows(self.dataset, self.study.rows, self.study.feature_sets[feature_set].rows)
        folds = self.split.cut(self.all_rows.take(rows), rows >= self.dataset.first_test_row)
        for number, (train, test) in enumerate(folds, 1):
            if not (len(train) and len(test)):
                sizes = f"{len(train):,} training and {len(test):,} test rows"
                raise InputError(f"the {self.split.type} split leaves fold {number} with {sizes}.")
        return [(rows[train], rows[test]) for train, test in folds]

    @cached_property
    def _data_digest(self) -> str:
        data = self.dataset
        ids = [data.tables[owner].index.tolist() for owner in OWNERS]
        times = self.all_rows.times if self.split.unseen == "time" else None
        return digest(data.users, data.items, data.ratings, ids, times, self.all_rows.requests)

    def _digest_truth(self, feature_set: str, fold: int) -> str:
        return digest(self._data_digest, *self.rows(feature_set, fold))
