"""Turn a study and its data into cells, each with a key that hashes what it consumes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from featquant.algorithms.registry import version
from featquant.cells import tasks
from featquant.cells.importance import forest_importance
from featquant.cells.worker import Limits, Task
from featquant.config.algorithm import AlgorithmSpec
from featquant.config.dataset import OWNERS
from featquant.config.feature import CustomFeature
from featquant.config.plugins import imported_libraries
from featquant.config.study import Study
from featquant.data.dataset import Dataset
from featquant.errors import InputError, unknown_name
from featquant.features.problem import Problem
from featquant.hashing import code_digest, digest
from featquant.splits import Fold, select_rows, split_rows

Names = Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Cell:
    """`algorithm` is None for the forest that measures Gini importance."""

    algorithm: AlgorithmSpec | None
    feature_set: str
    fold: int
    key: str

    @property
    def name(self) -> str:
        return self.algorithm.name if self.algorithm else "Gini importance"

    @property
    def family(self) -> str:
        """The entry that the cell's was derived from for a sweep, or else its own."""
        return self.algorithm.point.of if self.algorithm and self.algorithm.point else self.name

    @property
    def uses_features(self) -> bool:
        return self.algorithm is None or self.algorithm.uses_features

    def __str__(self) -> str:
        return f"{self.name} on {self.feature_set}, fold {self.fold}"


class Plan:
    def __init__(self, study: Study, dataset: Dataset) -> None:
        self.study = study
        self.dataset = dataset
        self.folds = range(1, study.split.folds + 1)
        # In a notebook, a library may have changed since the last plan.
        version.cache_clear()
        self._software = {spec.name: tasks.software_digest(spec) for spec in study.algorithms}
        # Cached for each plan, not for the class, so that a notebook does not keep every plan's rows.
        self._split = cache(self._split_rows)
        self._problem_digest = cache(self._digest_problem)
        self._extras = cache(self._choose_extras)
        self.columns = cache(self._count_columns)
        self.truth_key = cache(self._digest_truth)

    @cached_property
    def cells(self) -> list[Cell]:
        study = self.study
        return [
            self._cell(spec, feature_set, fold)
            for spec in study.algorithms
            for feature_set in (study.feature_sets if spec.uses_features else [study.baseline_set])
            for fold in self.folds
        ]

    @cached_property
    def importance(self) -> Cell | None:
        if self.study.importance is None:
            return None
        name, trees = self.study.importance.feature_set, self.study.importance.trees
        software = code_digest("features/*.py", "splits.py", "cells/importance.py"), version("sklearn")
        return Cell(None, name, 1, digest(trees, software, self._inputs(name, 1, True)))

    def select(self, algorithms: Names, feature_sets: Names, folds: Sequence[int] | None) -> list[Cell]:
        """Algorithms that use no features belong to every set. Choosing some takes their sweeps, but no importance."""
        choices = {
            "algorithm": (algorithms, [spec.name for spec in self.study.algorithms]),
            "feature set": (feature_sets, self.study.feature_sets),
            "fold": (folds, self.folds),
        }
        for kind, (chosen, valid) in choices.items():
            if chosen is not None and not chosen:
                raise InputError(f"no {kind} is chosen.")
            for name in chosen or []:
                if name not in valid:
                    raise InputError(unknown_name(kind, str(name), map(str, valid)))
        return [
            cell
            for cell in [*self.cells, *filter(None, [self.importance])]
            if (algorithms is None or cell.name in algorithms or cell.family in algorithms)
            and (feature_sets is None or cell.feature_set in feature_sets or not cell.uses_features)
            and (folds is None or cell.fold in folds)
        ]

    def missing_data(self, feature_set: str, with_features: bool = True) -> str | None:
        chosen = self.study.feature_sets[feature_set]
        columns = [*self.study.rows.columns(), *chosen.rows.columns(), self.study.split.column]
        columns += [self.study.top_n.time] if self.study.top_n else []
        columns += [c for name in chosen.features for c in self.study.features[name].columns() if with_features]
        return next((cure for name, cure in self.dataset.unavailable.items() if name in columns), None)

    def rows(self, feature_set: str, fold: int) -> Fold:
        return self._split(feature_set)[fold - 1]

    def problem(self, feature_set: str, fold: int, with_features: bool = True) -> Problem:
        names = self.study.feature_sets[feature_set].features if with_features else []
        features = {name: self.study.features[name] for name in names}
        return Problem.of(self.dataset, self.rows(feature_set, fold), features, self.study.statistics == "out-of-fold")

    def truth(self, feature_set: str, fold: int, training: bool = False) -> pd.DataFrame:
        """The fold's test (or training) ratings, with the ids as the user typed them."""
        rows, data = self.rows(feature_set, fold)[not training], self.dataset
        ids = {owner: data.tables[owner].index[data.column(owner)[rows]] for owner in OWNERS}
        return pd.DataFrame(ids | {"rating": data.ratings[rows]})

    def histories(self, feature_set: str, fold: int) -> dict[str, np.ndarray]:
        """For each test row, how many training ratings its user and its item have."""
        train, test = self.rows(feature_set, fold)
        lines = {owner: self.dataset.lines(owner) for owner in OWNERS}
        return {f"{o}_ratings": np.bincount(of[train], minlength=of.max() + 1)[of[test]] for o, of in lines.items()}

    def call(self, cell: Cell) -> tuple[Task, tuple[Any, ...], Limits]:
        """The task that computes the cell, its arguments and its limits."""
        spec = cell.algorithm
        seed = self.study.model_seed + cell.fold + (spec.seed_offset if spec else 0)
        problem = self.problem(cell.feature_set, cell.fold, cell.uses_features)
        if spec is None:
            assert self.study.importance
            time_limit = max(each.time_limit for each in self.study.algorithms)
            return forest_importance, (problem, self.study.importance.trees, seed), Limits(time_limit)
        extras = self._extras(cell.feature_set, cell.fold, spec.point is not None)
        limits = Limits(spec.time_limit * self.fits(cell), spec.memory_limit)
        return tasks.run_cell, (spec, problem, seed, self._software[spec.name], extras), limits

    def fits(self, cell: Cell) -> int:
        """How many models the cell needs. Ordering features best first takes about four for each."""
        counts = self._extras(cell.feature_set, cell.fold, False).best_counts
        return 1 + len(counts) + 4 * len(self.study.feature_sets[cell.feature_set].features) * bool(counts)

    def _choose_extras(self, feature_set: str, fold: int, in_sweep: bool) -> tasks.Extras:
        top_n, curve = self.study.top_n, self.study.quantity_curve
        extras = tasks.Extras(
            training=in_sweep, best_counts=tuple(curve.counts) if curve and feature_set == "all" else ()
        )
        if top_n is None:
            return extras
        times = self.dataset.column(top_n.time)[self.rows(feature_set, fold)[0]] if top_n.time else None
        return replace(extras, lengths=tuple(top_n.lengths), max_users=top_n.users, times=times)

    def _cell(self, spec: AlgorithmSpec, feature_set: str, fold: int) -> Cell:
        inputs = self._inputs(feature_set, fold, spec.uses_features)
        if not self.missing_data(feature_set, spec.uses_features):
            spec = spec.for_rows(len(self.rows(feature_set, fold)[0]))
            inputs.append(self._extras(feature_set, fold, spec.point is not None).digest())
        return Cell(spec, feature_set, fold, digest(spec.settings(), self._software[spec.name], inputs))

    def _inputs(self, feature_set: str, fold: int, with_features: bool) -> list[Any]:
        if self.missing_data(feature_set, with_features):
            return ["missing data", feature_set, fold]
        return [self._problem_digest(feature_set, fold, with_features), self.study.model_seed + fold]

    def _split_rows(self, feature_set: str) -> list[Fold]:
        rules = {name: each.rows for name, each in self.study.feature_sets.items()}
        first_alike = next(name for name, rule in rules.items() if rule == rules[feature_set])
        if first_alike != feature_set:
            return self._split(first_alike)
        rows = select_rows(self.dataset, self.study.rows, rules[feature_set])
        return split_rows(self.dataset, rows, self.study.split)

    def _digest_problem(self, feature_set: str, fold: int, with_features: bool) -> str:
        problem = self.problem(feature_set, fold, with_features)
        features: list[Any] = [(name, feature.plain()) for name, feature in problem.features.items()]
        custom = [feature for feature in problem.features.values() if isinstance(feature, CustomFeature)]
        out_of_fold = problem.out_of_fold and any(f.type in ("statistic", "custom") for f in problem.features.values())
        if any(feature.type == "text" for feature in problem.features.values()):
            features.append(version("sklearn"))
        # Only a custom feature can see the ids as typed, or import a library of its own.
        for feature in custom:
            features += [(name, version(name)) for name in sorted(imported_libraries(feature.target, feature.sources))]
            features += [(owner, problem.tables[owner].index.tolist()) for owner in OWNERS]
        shape = [(owner, len(table), list(table)) for owner, table in problem.tables.items()]
        columns = [table[name] for table in problem.tables.values() for name in table]
        return digest(
            problem.users, problem.items, problem.ratings, problem.scale, features, out_of_fold, shape, *columns
        )

    def _digest_truth(self, feature_set: str, fold: int) -> str:
        rows, data = self.rows(feature_set, fold)[1], self.dataset
        ids = [data.tables[owner].index.tolist() for owner in OWNERS]
        return digest(
            data.users[rows], data.items[rows], data.ratings[rows], ids, *self.histories(feature_set, fold).values()
        )

    def _count_columns(self, feature_set: str) -> int:
        return len(self.problem(feature_set, 1).encode()[0].columns)
