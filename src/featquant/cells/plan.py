"""Turn a study and its data into cells."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from featquant.algorithms.registry import adapter_of
from featquant.cells.cell import IMPORTANCE, Cell, ForestCell, ModelCell
from featquant.cells.folds import Folds
from featquant.cells.jobs.fit import Request
from featquant.cells.keys import Keys
from featquant.cells.software import version
from featquant.config.algorithm import AlgorithmSpec
from featquant.data.dataset import Dataset
from featquant.data.owners import owner_of
from featquant.errors import InputError, unknown_name
from featquant.features.base import Feature
from featquant.study.designs import Contrast
from featquant.study.model import POPULAR, Study
from featquant.support.hashing import digest
from featquant.training.goal import Goal, ListRequest

Names = Sequence[str] | None
# Each fold shuffles a placebo differently, so that the luck of one draw shows between the folds.
PLACEBO_SEEDS_A_FOLD = 100_000


class Plan:
    def __init__(self, study: Study, dataset: Dataset, folder: Path = Path()) -> None:
        """`folder` holds the study's file, and so its plug-ins' files."""
        self.study, self.dataset = study, dataset
        self.situations = {name: Folds(study, dataset, split) for name, split in study.situations.items()}
        # Those of the first situation, which is the only one outside `ablate`.
        self.folds = self.situations[study.split.type]
        metric, top_n = study.main_metric, study.top_n
        self.goal = Goal(metric)
        if top_n and metric.length:
            self.goal = Goal(metric, study.relevant_from, top_n.discount, top_n.users)
        # In a notebook, a library may have changed since the last plan.
        version.cache_clear()
        self.keys = Keys(dataset, folder, self.goal)
        self._specs = {spec.name: spec for spec in study.algorithms}
        self._sized = cache(lambda name, n_train: self._specs[name].for_rows(n_train))
        self._shuffled = cache(self._shuffled_copy)

    @cached_property
    def cells(self) -> list[ModelCell]:
        study = self.study
        return [
            self._cell(spec, folds, feature_set, fold)
            for folds in self.situations.values()
            for spec in study.algorithms
            if study.design.runs(spec.name, folds.split.type)
            for feature_set in (study.feature_sets if spec.uses_features else [study.baseline_set])
            for fold in folds.numbers
        ]

    @cached_property
    def placebo_cells(self) -> list[ModelCell]:
        """All that a verdict could need. One is computed only when a feature seems to help or hurt."""
        study, cells = self.study, []
        contrasts = [*study.contrasts(), *study.breakdowns()] if study.placebos else []
        for name in (entry for entries in study.entries_by_algorithm().values() for entry in entries):
            spec = self._specs[name]
            placebos: dict[str, tuple[str, list[str]]] = {}
            for contrast in contrasts:
                if self._needs_placebo(spec, contrast):
                    placebos |= contrast.placebo_sets(study.feature_sets)
            cells += [
                self._cell(spec, folds, feature_set, fold, placebo, shuffled)
                for folds in self.situations.values()
                for placebo, (feature_set, shuffled) in placebos.items()
                for fold in folds.numbers
                if shuffled and study.design.runs(name, folds.split.type)
            ]
        return cells

    @cached_property
    def forest(self) -> ForestCell | None:
        if self.study.importance is None:
            return None
        name, trees = self.study.importance.feature_set, self.study.importance.trees
        features = self.features_of(name)
        key = self.keys.of_forest(trees, self.seed(1), self._inputs(self.folds, name, 1, features))
        place: dict[str, Any] = {"feature_set": name, "split": self.study.split.type, "fold": 1}
        return ForestCell(name=IMPORTANCE, key=key, features=features, trees=trees, **place)

    def select(self, algorithms: Names, feature_sets: Names, folds: Sequence[int] | None) -> list[Cell]:
        """Algorithms that use no features belong to every set. Choosing some takes their sweeps, but no importance."""
        _check_choice("algorithm", algorithms, self._specs)
        _check_choice("feature set", feature_sets, self.study.feature_sets)
        _check_choice("fold", folds, sorted({n for each in self.situations.values() for n in each.numbers}))
        algorithms = algorithms and [*algorithms, POPULAR] if self.study.top_n else algorithms
        return [
            cell
            for cell in [*self.cells, *filter(None, [self.forest])]
            if (algorithms is None or cell.name in algorithms or cell.family in algorithms)
            and (feature_sets is None or cell.feature_set in feature_sets or not cell.features)
            and (folds is None or cell.fold in folds)
        ]

    def features_of(self, feature_set: str) -> dict[str, Feature]:
        return {name: self.study.features[name] for name in self.study.feature_sets[feature_set].features}

    def seed(self, fold: int) -> int:
        return self.study.model_seed + fold

    def missing_data(self, feature_set: str, features: dict[str, Feature]) -> str | None:
        """The cure, if a table that the set's rows or these features need is not here."""
        if not self.dataset.unavailable:
            return None
        study = self.study
        columns = [*study.rows.columns(), *study.feature_sets[feature_set].rows.columns()]
        columns += [split.column for split in study.situations.values() if split.column]
        columns += [column for feature in features.values() for column in feature.columns()]
        return next((cure for name, cure in self.dataset.unavailable.items() if name in columns), None)

    def _cell(
        self,
        spec: AlgorithmSpec,
        folds: Folds,
        feature_set: str,
        fold: int,
        placebo: str | None = None,
        shuffled: Sequence[str] = (),
    ) -> ModelCell:
        features = self.features_of(feature_set) if spec.uses_features else {}
        if placebo:
            features = dict(
                self._shuffled(name, fold) if name in shuffled else (name, f) for name, f in features.items()
            )
        top_n = self.study.top_n
        request = Request(
            tuple(features),
            lists=ListRequest(tuple(top_n.lengths), top_n.users) if top_n else None,
            training=spec.point is not None,
            **({} if placebo else self.study.design.requests(feature_set)),
        )
        if not self.missing_data(feature_set, features):
            spec = self._sized(spec.name, len(folds.rows(feature_set, fold)[0]))
        inputs = self._inputs(folds, feature_set, fold, features)
        key = self.keys.of_model(spec, request, self.seed(fold), inputs, top_n)
        place: dict[str, Any] = {"feature_set": feature_set, "split": folds.split.type, "fold": fold}
        return ModelCell(
            name=spec.name, key=key, features=features, algorithm=spec, request=request, placebo=placebo, **place
        )

    def _inputs(self, folds: Folds, feature_set: str, fold: int, features: dict[str, Feature]) -> list[Any]:
        if self.missing_data(feature_set, features):
            return ["missing data", feature_set, folds.split.type, fold, list(features)]
        return self.keys.of_inputs(folds, feature_set, fold, features)

    def _shuffled_copy(self, name: str, fold: int) -> tuple[str, Feature]:
        seed = fold * PLACEBO_SEEDS_A_FOLD + int(digest(name), 16) % PLACEBO_SEEDS_A_FOLD
        return f"{name} (shuffled)", self.study.features[name].model_copy(update={"shuffle": seed})

    def _needs_placebo(self, spec: AlgorithmSpec, contrast: Contrast) -> bool:
        """A model that tells users and items apart may still use a rating's column as an id of its day."""
        if not adapter_of(spec).traits.tells_ids_apart:
            return bool(contrast.shuffled)
        return any(owners not in ({"user"}, {"item"}, set()) for owners in self._owners(contrast.shuffled))

    def _owners(self, features: list[str]) -> Iterator[set[str]]:
        for name in features:
            columns = set(self.study.features[name].columns()) - set(self.dataset.unavailable)
            yield {owner_of(self.dataset.tables, column) for column in columns}


def _check_choice(kind: str, chosen: Sequence[Any] | None, valid: Iterable[Any]) -> None:
    if chosen is not None and not chosen:
        raise InputError(f"no {kind} is chosen.")
    for name in chosen or []:
        if name not in valid:
            raise InputError(unknown_name(kind, str(name), map(str, valid)))
