"""Tables of verdicts. Every comparison, whatever its metric, is judged here."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from featquant.analysis.intervals import Clusters, Difference, difference
from featquant.analysis.pairing import Pair, Pairing
from featquant.analysis.stored import Place
from featquant.analysis.verdicts import FINDINGS, Judgement, after_placebo, judge
from featquant.metrics.base import Metric
from featquant.study.designs import Contrast
from featquant.support.machine import usable_cores

# A subset of a pair's test rows, after the further columns that name it. None stands for all rows.
Subset = tuple[dict[str, Any], np.ndarray | None]
MEASURES = [each.name for each in fields(Judgement)]
# With more test rows, NumPy does nearly all the work. Each thread holds some 100 bytes a row.
MANY_ROWS, MAX_THREADS = 2_000_000, 2


@dataclass(frozen=True)
class Comparison:
    """One or more rows of a table."""

    labels: dict[str, Any]
    family: tuple[str, str]
    pair: Pair
    # The same two sets with the features in question shuffled: their cells, and the pair if all have run.
    placebo_cells: list[Place]
    placebo: Pair | None
    # Whether the two sides differ only by features of the user.
    is_of_users: bool = False

    def clusters(self, metric: Metric, rows: np.ndarray | None) -> Clusters:
        clusters = self.pair.clusters
        if self.is_of_users and metric.length:
            # Such a feature's luck lies in which users have which value. The items that it swaps are its effect.
            clusters = replace(clusters, items=clusters.pairs)
        return clusters if rows is None else clusters.take(rows)


@dataclass
class _Row:
    labels: dict[str, Any]
    comparison: Comparison
    rows: np.ndarray | None
    difference: Difference


class Effects:
    """Judges comparisons in one situation."""

    def __init__(self, pairing: Pairing, cores: int | None) -> None:
        self.pairing, self.study, self.cores = pairing, pairing.run.study, cores
        # The placebo cells that the findings so far rest on.
        self.placebos_needed: set[Place] = set()

    def of_contrasts(self, contrasts: list[Contrast]) -> list[Comparison]:
        """Each contrast for each algorithm that has both its results."""
        found, pairing, sets = [], self.pairing, self.study.feature_sets
        for algorithm, entries in self.study.entries_by_algorithm().items():
            seeds = [name for name in entries if self.study.design.runs(name, pairing.situation.split.type)]
            folds = pairing.folds_of(seeds)
            for contrast in contrasts if folds else ():
                if not (pair := pairing.pair((seeds, contrast.with_set), (seeds, contrast.without_set))):
                    continue
                names = list(contrast.placebo_sets(sets))
                places = [(seed, name, fold) for seed in seeds for name in names for fold in folds]
                planned = places[0] in pairing.situation.placebos
                places = [place for place in places if planned and place in pairing.situation.placebos]
                placebo = pairing.pair((seeds, names[0]), (seeds, names[-1])) if planned else None
                labels = {"algorithm": algorithm} | contrast.labels
                having, lacking = (set(sets[name].features) for name in (contrast.with_set, contrast.without_set))
                is_of_users = having ^ lacking <= set(self.study.user_features)
                found.append(Comparison(labels, (algorithm, contrast.family), pair, places, placebo, is_of_users))
        return found

    def of_algorithms(self) -> list[Comparison]:
        """Each result against the study's baseline algorithm, on the same set if that uses features."""
        study, found = self.study, []
        specs = {spec.name: spec for spec in study.algorithms if not spec.point}
        if baseline := specs.pop(study.baseline_algorithm or "", None):
            for name, on in ((name, on) for name in specs for on in study.feature_sets):
                theirs = on if baseline.uses_features else study.baseline_set
                if pair := self.pairing.pair(([name], on), ([baseline.name], theirs)):
                    labels = {"algorithm": name, "feature_set": on, "against": baseline.name}
                    found.append(Comparison(labels, ("", ""), pair, [], None))
        return found

    def table(
        self,
        comparisons: list[Comparison],
        metric: Metric,
        subsets: Callable[[Comparison], list[Subset]] = lambda _: [({}, None)],
    ) -> list[tuple[dict[str, Any], Judgement]]:
        """The labels and the judgement of each comparison on each of its subsets."""
        is_large = comparisons and len(comparisons[0].pair.truth) > MANY_ROWS
        threads = min(self.cores or usable_cores(), MAX_THREADS) if is_large else 1
        with ThreadPoolExecutor(threads) as pool:
            measured = pool.map(lambda each: list(_measured(each, metric, subsets(each))), comparisons)
            rows = [row for own in measured for row in own]
        families = defaultdict(list)
        for row in rows:
            families[row.comparison.family].append(row)
        judged: dict[int, Judgement] = {}
        for family in families.values():
            judged |= dict(zip(map(id, family), self._judge_family(family, metric), strict=True))
        return [(row.labels, judged[id(row)]) for row in rows]

    def _judge_family(self, rows: list[_Row], metric: Metric) -> list[Judgement]:
        def together(differences: list[Difference]) -> list[Judgement]:
            smallest = [self.study.smallest_effect_on(metric, each.reference) for each in differences]
            return judge(differences, smallest, metric) if differences else []

        judged = together([row.difference for row in rows])
        doubted = [at for at, row in enumerate(rows) if judged[at].verdict in FINDINGS and row.comparison.placebo_cells]
        self.placebos_needed.update(place for at in doubted for place in rows[at].comparison.placebo_cells)
        beyond = {at: found for at in doubted if (found := _beyond_placebo(rows[at], metric))}
        controls = dict(zip(beyond, together(list(beyond.values())), strict=True))
        return [after_placebo(each, controls.get(at)) if at in doubted else each for at, each in enumerate(judged)]


def _measured(comparison: Comparison, metric: Metric, subsets: list[Subset]) -> Iterator[_Row]:
    pair = comparison.pair
    changes = pair.changes(metric, [rows for _, rows in subsets]) if subsets else []
    for (labels, rows), found in zip(subsets, changes, strict=True):
        if found:
            yield _Row(
                comparison.labels | labels, comparison, rows, difference(found, comparison.clusters(metric, rows))
            )


def _beyond_placebo(row: _Row, metric: Metric) -> Difference | None:
    """The change that the features bring, less the change that shuffled copies of them bring."""
    pair, placebo = row.comparison.pair, row.comparison.placebo
    if placebo is None:
        return None
    (real,), (by_chance,) = pair.changes(metric, [row.rows]), placebo.changes(metric, [row.rows])
    if not (real and by_chance):
        return None
    return difference(real.beyond(by_chance), row.comparison.clusters(metric, row.rows))


def as_frame(
    rows: list[tuple[dict[str, Any], Judgement]], labels: list[str], metric: Metric, split: str
) -> pd.DataFrame:
    """`delta` is in the metric's unit. `delta_rmse` repeats it where that is RMSE."""
    # Where "against" already names a set, the kind of comparison needs another column.
    kind = "control" if "against" in labels else "against"
    measures = [kind if name == "against" else name for name in MEASURES]
    frame = pd.DataFrame(
        [[*(named[name] for name in labels), *vars(judged).values()] for named, judged in rows],
        columns=labels + measures,
    )
    frame = frame.assign(delta_rmse=frame.delta if metric.name == "rmse" else np.nan, split=split, metric=metric.name)
    first = ["delta_rmse", "ci_low", "ci_high", "verdict", "smallest_effect", kind, "split", "metric", "delta"]
    return frame[[*labels, *first, "p_adjusted", "p_equivalence"]]
