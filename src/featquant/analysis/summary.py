"""Averages over folds and over algorithms. None mixes different folds or different sets of algorithms."""

import pandas as pd

from featquant.metrics.base import Metric
from featquant.study.designs import by_size
from featquant.study.model import Study

ALL = "All with features"


class Summary:
    def __init__(self, study: Study, scores: pd.DataFrame, metric: Metric | None = None) -> None:
        """`scores` are those of one situation. The metric is by default the study's."""
        self.study, self.metric = study, metric or study.main_metric
        self.specs = {spec.name: spec for spec in study.algorithms if not spec.point}
        scored = scores[scores.status == "ok"]
        self.folds: list[int] = sorted(map(int, scored.fold.unique()))
        # A sweep's values only describe. Ranking them by their test scores would be tuning on the test rows.
        scored = scored[scored.algorithm.isin(self.specs)]
        self.sizes = {name: len(each.features) for name, each in study.feature_sets.items()}
        grouped = scored.groupby(["algorithm", "feature_set"], sort=False)[self.metric.name]
        self.scored = scored
        self._has_every_fold = grouped.size() == len(self.folds)
        # A model that only ranks has no score by a metric of ratings.
        self.results = grouped.agg(mean="mean", sd="std", folds="count").query("folds > 0")
        # Only results with every fold may be compared or averaged further.
        self.complete = self.results[self.results.folds == len(self.folds)]
        self.means: dict[tuple[str, str], float] = self.complete["mean"].to_dict()
        with_features = {name for algorithm, name in self.means if self.specs[algorithm].uses_features}
        self.sets = [name for name in by_size(study.feature_sets) if name in with_features]

    def mean(self, algorithm: str, feature_set: str) -> float | None:
        """An algorithm that uses no features has the same result on every set."""
        return self.means.get(
            (algorithm, feature_set if self.specs[algorithm].uses_features else self.study.baseline_set)
        )

    def best(self) -> tuple[str, str]:
        """The algorithm and the feature set of the best complete result."""
        return min(self.means, key=lambda result: self.metric.as_loss(self.means[result]))

    def mean_of(self, metrics: list[str]) -> pd.DataFrame:
        """The metrics' means over folds, for the results that have every fold."""
        grouped = self.scored.groupby(["algorithm", "feature_set"], sort=False)[metrics]
        return grouped.agg(lambda values: values.mean(skipna=False))[self._has_every_fold]

    def curve(self, algorithms: list[str], sets: list[str]) -> pd.Series:
        """The algorithms' mean score on each set; NaN wherever one of them has none."""
        table = pd.DataFrame({name: [self.mean(each, name) for each in algorithms] for name in sets}, dtype=float)
        return table.mean(skipna=False)

    def on_other_rows(self) -> list[str]:
        """The sets whose rows differ from those of the smallest."""
        sets = self.study.feature_sets
        return [name for name in self.sets if sets[name].rows != sets[self.sets[0]].rows]

    def with_features(self) -> list[str]:
        """The algorithms that use features and have a result on every set."""
        return [name for name in self._on_every_set() if self.specs[name].uses_features]

    def groups(self) -> dict[str, list[str]]:
        """Each category's algorithms that have a result on every set, and all of those that use features."""
        groups: dict[str, list[str]] = {}
        for name in self._on_every_set():
            groups.setdefault(self.specs[name].category, []).append(name)
        if len({self.specs[name].category for name in self.with_features()}) > 1:
            groups[ALL] = self.with_features()
        return groups

    def _on_every_set(self) -> list[str]:
        return [name for name in self.specs if self.sets and all(self.mean(name, s) is not None for s in self.sets)]

    def why_not_comparable(self) -> str | None:
        """Why these results cannot be held against the published ones, if they cannot."""
        published, split = self.study.published, self.study.split
        if published is None:
            return "none are published"
        if self.study.data.name != published.data:
            return "the data differs"
        if self.study.statistics != published.statistics:
            return f"the statistics are {self.study.statistics}"
        if (split.type, split.seed) != ("k-fold", published.split_seed):
            return "the split or its seed differs"
        if len(self.folds) < split.folds:
            return f"only {len(self.folds)} of {split.folds} folds were run"
        return None
