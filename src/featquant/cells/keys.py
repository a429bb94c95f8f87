"""A cell's key: a hash of the rows, features, settings, seed, code and libraries that it really consumes."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from featquant.algorithms.registry import adapter_of
from featquant.cells import software
from featquant.cells.folds import Folds
from featquant.cells.jobs.fit import Request
from featquant.config.algorithm import AlgorithmSpec
from featquant.config.dataset import OWNERS
from featquant.config.document import Strict
from featquant.config.plugins import Files, Plugin, plugin_files
from featquant.config.ranking import TopN
from featquant.data.dataset import Dataset
from featquant.data.owners import owner_of
from featquant.features.base import Feature
from featquant.support.hashing import digest
from featquant.training.goal import Goal

# An entry's settings that cannot change a prediction.
LABELS = ("name", "description", "category", "time_limit", "memory_limit", "cost", "sweep", "point")


def consumed(settings: Any, read: Collection[str], labels: Collection[str] = ()) -> Any:
    """Those that are set, or that the code reads. So a changed default changes a key, and an unused one does not."""
    if isinstance(settings, Strict):
        fields = [name for name in type(settings).model_fields if name not in labels]
        return {
            name: consumed(getattr(settings, name), read) for name in fields if name in read or settings.differs(name)
        }
    if isinstance(settings, dict) and any(isinstance(each, Strict) for each in settings.values()):
        # Steps run in the order given, which a hash of sorted keys would not see.
        return [(name, consumed(each, read)) for name, each in settings.items()]
    return settings


class Keys:
    """Hashes each part once, since the cells of a study share nearly all."""

    def __init__(self, dataset: Dataset, folder: Path, goal: Goal) -> None:
        self.dataset, self.folder, self.goal = dataset, folder, goal
        self._files: dict[str, Files] = {}
        self._features: dict[str, tuple[Feature, str]] = {}
        self._algorithms: dict[int, tuple[AlgorithmSpec, str]] = {}
        self._sets: dict[Any, tuple[dict[str, Feature], str]] = {}
        self._rows = cache(self._digest_rows)
        self._column = cache(self._digest_column)
        self._software = cache(lambda *modules: software.software(modules).digest)

    def files(self, plugins: Collection[Plugin]) -> Files:
        """Read once, so that what a job is sent is what its key covers."""
        found: Files = {}
        for plugin in plugins:
            if (name := digest(plugin.target, plugin.params, plugin.files, plugin.sources)) not in self._files:
                self._files[name] = plugin_files(plugin, self.folder)
            found |= self._files[name]
        return found

    def of_inputs(self, folds: Folds, feature_set: str, fold: int, features: dict[str, Feature]) -> list[Any]:
        identity = folds.time_column, tuple(features), tuple(map(id, features.values()))
        if identity not in self._sets:
            # The features are kept, so that no other object takes one's id.
            self._sets[identity] = features, digest(self._of_features(folds, features))
        return [self._rows(folds, folds.alike[feature_set], fold), self._sets[identity][1]]

    def _of_features(self, folds: Folds, features: dict[str, Feature]) -> list[Any]:
        parts: list[Any] = [(name, self._feature(name, feature)) for name, feature in features.items()]
        if any(feature.type in ("statistic", "custom") for feature in features.values()):
            parts.append(folds.study.statistics)
        time = folds.time_column
        if any(feature.shuffle is not None or time in feature.columns() for feature in features.values()):
            parts.append(self._column(time))
        return parts

    def of_model(self, spec: AlgorithmSpec, request: Request, seed: int, inputs: list[Any], top_n: TopN | None) -> str:
        modules = [software.PROFILES] if request.describe else []
        parts = [self._algorithm(spec), seed, inputs, request.training, request.best_counts]
        if request.lists and top_n:
            modules.append(software.LISTS)
            parts += [vars(request.lists), *map(self._column, [top_n.time, *top_n.context])]
            if adapter_of(spec).traits.reads_list_metric:
                parts.append(self.goal.metric.name)
        if request.best_counts:
            modules += [software.SELECTION, software.VALIDATION]
        if spec.tune or request.best_counts:
            modules.append(type(self.goal.metric).__module__)
            parts += [self.goal.metric.name, self.goal.relevant_from, self.goal.discount]
        return digest(parts, self._software(*modules))

    def of_forest(self, trees: int, seed: int, inputs: list[Any]) -> str:
        return digest(trees, seed, inputs, self._software("featquant.cells.jobs.importance"))

    def _algorithm(self, spec: AlgorithmSpec) -> str:
        if id(spec) not in self._algorithms:
            code = software.software_of(spec)
            read = code.attributes | software.software([software.LISTS]).attributes if spec.rerank else code.attributes
            parts = consumed(spec, read, LABELS), code.digest, spec.uses_gpu
            # The entry is kept, so that no other object takes its id.
            self._algorithms[id(spec)] = spec, digest(parts, self._digest_files(spec.plugins()))
        return self._algorithms[id(spec)][1]

    def _feature(self, name: str, feature: Feature) -> str:
        if name not in self._features or self._features[name][0] is not feature:
            code = software.software_of_feature(feature)
            parts = [consumed(feature, code.attributes), feature.type, code.digest]
            parts += [self._column(column) for column in feature.columns()]
            if isinstance(feature, Plugin):
                parts.append(self._digest_files([feature]))
            self._features[name] = feature, digest(parts)
        return self._features[name][1]

    def _digest_files(self, plugins: Collection[Plugin]) -> list[tuple[str, str]]:
        return [(name, digest(content)) for name, content in sorted(self.files(plugins).items())]

    def _digest_column(self, name: str | None) -> str | None:
        if name is None or name in self.dataset.unavailable:
            return None
        owner = owner_of(self.dataset.tables, name)
        table = self.dataset.tables[owner]
        return digest(name, owner, table.index.tolist() if name in OWNERS else table[name])

    def _digest_rows(self, folds: Folds, feature_set: str, fold: int) -> str:
        data, (train, test), split = self.dataset, folds.rows(feature_set, fold), folds.trained_as(feature_set, fold)
        sizes = [len(data.tables[owner]) for owner in OWNERS]
        how = (
            split.type,
            split.of_interactions,
            split.test_share,
            split.keep_repeats,
            (split.folds, split.seed) if split.column else None,
        )
        parts = [data.users, data.items, train, test, data.ratings[train], folds.all_rows.contexts]
        return digest(*parts, data.spec.scale, sizes, how, self._column(split.column))
