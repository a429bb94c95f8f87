"""Every analysis of one stored run, each computed when it is first asked for."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from featquant.analysis import curves, importance, profiles, subsets
from featquant.analysis.advice import COLUMNS, USEFUL, advice_table
from featquant.analysis.effects import Comparison, Effects, as_frame
from featquant.analysis.pairing import Pairing
from featquant.analysis.scores import score_table
from featquant.analysis.stored import Place, StoredRun
from featquant.analysis.summary import Summary
from featquant.metrics.base import Metric
from featquant.metrics.of_lists import NDCG
from featquant.study.designs import WHOLE

OF_SETS = ["algorithm", "feature_set", "against"]


class Analysis:
    def __init__(self, run: StoredRun, cores: int | None = None) -> None:
        self.run, self.study, self.metric = run, run.study, run.study.main_metric
        self._effects = {name: Effects(Pairing(run, each), cores) for name, each in run.situations.items()}

    @cached_property
    def scores(self) -> pd.DataFrame:
        return score_table(self.run)

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        """By situation."""
        splits = np.array([cell.split for cell in self.run.cells], str)
        return {name: Summary(self.study, self.scores[splits == name]) for name in self.run.situations}

    @property
    def summary(self) -> Summary:
        """That of the first situation."""
        return self.summaries[self.study.split.type]

    @cached_property
    def list_summary(self) -> Summary | None:
        """The same by NDCG of the shortest lists, where a study that goes by ratings also makes lists."""
        if self.study.top_n is None or self.metric.length:
            return None
        return Summary(self.study, self.summary.scored, NDCG(self.study.top_n.lengths[0]))

    @cached_property
    def effects(self) -> pd.DataFrame:
        """A verdict on each of the design's contrasts, by the study's metric."""
        table = self._judged(self._contrasts, self._labels, [self.metric])
        return self.study.design.completed(table, self.run.provenance["budget"])

    @cached_property
    def list_effects(self) -> pd.DataFrame:
        """The same by each metric of lists."""
        return self._judged(self._contrasts, self._labels, self._list_metrics).drop(columns="delta_rmse")

    @cached_property
    def against_baseline(self) -> pd.DataFrame:
        return self._judged(self._algorithms, OF_SETS, [self.metric])

    @cached_property
    def lists_against_baseline(self) -> pd.DataFrame:
        return self._judged(self._algorithms, OF_SETS, self._list_metrics).drop(columns="delta_rmse")

    @cached_property
    def by_history(self) -> pd.DataFrame:
        """In the first situation."""
        split = self.study.split.type
        comparisons = {split: _with_intervals(self._effects[split].of_contrasts(self.study.breakdowns()))}
        labels = [*OF_SETS, "history_of", "ratings", "test_rows"]
        return self._judged(comparisons, labels, [self.metric], lambda _split, each: subsets.by_history(each))

    @cached_property
    def where_known(self) -> pd.DataFrame:
        """The verdicts on each mostly missing feature among the test rows that have it."""

        def rows_with_feature(split: str, comparison: Comparison) -> Any:
            entry, name = comparison.pair.first[0][0].algorithm, comparison.labels.get("feature")
            wholes = [self.run.situations[split].finished.get((entry, WHOLE, c.fold)) for c in comparison.pair.first[0]]
            marks = [cell.outcome.arrays.get(f"has {name}") if cell else None for cell in wholes]
            return subsets.where_known(marks)

        return self._judged(self._contrasts, [*self._labels, "share_of_rows"], [self.metric], rows_with_feature)

    @cached_property
    def advice(self) -> pd.DataFrame:
        """After `ablate`: one row for each algorithm, feature and situation."""
        if "comparison" not in self._labels:
            return pd.DataFrame(columns=COLUMNS)
        place = ["algorithm", "feature", "split"]
        table = self._advice_from(self.effects)
        among = self._advice_from(self.where_known)[[*place, "advice"]].rename(columns={"advice": "advice_where_known"})
        smallest = (self.study.data.scale[1] - self.study.data.scale[0]) / 400
        useful = self.profiles.merge(table[table.advice.isin(USEFUL)][place])
        does = profiles.ways_of(self.run)
        does |= {key: profiles.in_words(rows, smallest) for key, rows in useful.groupby(place)}
        table["does"] = [
            does.get(key) if advice in USEFUL else None
            for key, advice in zip(map(tuple, table[place].to_numpy()), table.advice, strict=True)
        ]
        leaks = [
            {"algorithm": algorithm, "feature": feature, "split": split, "advice": "leave-out", "reason": reason}
            for algorithm, split in table[["algorithm", "split"]].drop_duplicates().to_numpy()
            for feature, reason in self.study.design.leaks.items()
        ]
        table = table.merge(among, how="left")
        return pd.DataFrame([*table.to_dict("records"), *leaks], columns=table.columns)

    @cached_property
    def profiles(self) -> pd.DataFrame:
        return profiles.profile_table(self.run)

    def placebos_needed(self) -> set[tuple[str, Place]]:
        """With its situation, each placebo cell that a finding on features rests on."""
        _ = self.effects, self.list_effects, self.where_known
        return {(split, place) for split, each in self._effects.items() for place in each.placebos_needed}

    @cached_property
    def quantity(self) -> pd.DataFrame:
        return curves.quantity_table(self.run, self.summary)

    @cached_property
    def order(self) -> pd.DataFrame:
        return curves.order_table(self.run)

    @cached_property
    def sweeps(self) -> pd.DataFrame:
        return curves.sweep_table(self.run, self.scores, self.summary.folds)

    @cached_property
    def gini(self) -> pd.DataFrame:
        return importance.gini_table(self.run)

    @cached_property
    def permutation(self) -> pd.DataFrame:
        return importance.permutation_table(self.run)

    @property
    def _labels(self) -> list[str]:
        return ["algorithm", *self.study.design.labels]

    @property
    def _list_metrics(self) -> list[Metric]:
        return [metric for metric in self.study.list_metrics if metric.has_shares]

    @cached_property
    def _contrasts(self) -> dict[str, list[Comparison]]:
        contrasts = self.study.contrasts()
        found = {split: each.of_contrasts(contrasts) for split, each in self._effects.items()}
        return found if self.study.design.shows_estimates else {split: _with_intervals(c) for split, c in found.items()}

    @cached_property
    def _algorithms(self) -> dict[str, list[Comparison]]:
        return {split: _with_intervals(each.of_algorithms()) for split, each in self._effects.items()}

    def _judged(
        self,
        comparisons: dict[str, list[Comparison]],
        labels: list[str],
        metrics: list[Metric],
        subsets_of: Callable[[str, Comparison], Any] = lambda *_: [({}, None)],
    ) -> pd.DataFrame:
        frames = [
            as_frame(self._effects[split].table(own, metric, partial(subsets_of, split)), labels, metric, split)
            for split, own in comparisons.items()
            for metric in metrics
        ]
        return _stacked([*frames, as_frame([], labels, self.metric, "")])

    def _advice_from(self, effects: pd.DataFrame) -> pd.DataFrame:
        tables = []
        for split, comparisons in self._contrasts.items():
            added = [each for each in comparisons if each.labels["comparison"] == "add"]
            tables.append(advice_table(effects[effects.split == split], self.metric, added, self.study.groups))
        return _stacked(tables)


def _with_intervals(comparisons: list[Comparison]) -> list[Comparison]:
    return [each for each in comparisons if each.pair.has_interval]


def _stacked(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """They have the same columns."""
    frames = list(frames)
    return pd.DataFrame([row for frame in frames for row in frame.to_numpy(object).tolist()], columns=frames[0].columns)
