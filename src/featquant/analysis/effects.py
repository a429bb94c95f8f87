"""Which results are held against which: features of an ablation, feature sets, or algorithms and their baseline."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from featquant.analysis.intervals import Difference
from featquant.analysis.lists import OF_A_LIST
from featquant.analysis.pairing import Pair, Pairing, judge
from featquant.config.dataset import OWNERS
from featquant.config.study import Study

# A band of history lengths starts at each of these counts of training ratings.
BANDS = (0, 1, 5, 20, 80, 320)
MIN_ROWS_A_BAND = 100


@dataclass(frozen=True)
class Comparisons:
    study: Study
    labels: list[str]
    pairs: dict[Any, Pair]

    def in_rmse(self) -> pd.DataFrame:
        smallest = self.study.smallest_effect_size
        return judge({key: (pair.in_rmse()[0], smallest) for key, pair in self.pairs.items()}, self.labels)

    def in_lists(self) -> pd.DataFrame:
        """Each metric at each length is a family of its own, whose intervals hold together."""
        if self.study.top_n is None:
            return pd.DataFrame()
        tables, share = [], self.study.top_n.smallest_share
        for length in self.study.top_n.lengths:
            found = {key: pair.in_lists(length) for key, pair in self.pairs.items()}
            for name in OF_A_LIST:
                family = {
                    (*key, f"{name}@{length}"): (each[name][0], share * each[name][1])
                    for key, each in found.items()
                    if name in each
                }
                tables.append(judge(family, [*self.labels, "metric"], of_rmse=False))
        return pd.concat([table for table in tables if not table.empty] or tables[:1], ignore_index=True)

    def by_history(self) -> pd.DataFrame:
        """The change in RMSE among the test rows whose user, or item, has so many training ratings."""
        differences: dict[Any, tuple[Difference, float]] = {}
        smallest = self.study.smallest_effect_size
        for key, pair in self.pairs.items():
            subsets = {}
            for owner in (each for each in OWNERS if f"{each}_ratings" in pair.rows):
                bands = np.digitize(pair.rows[f"{owner}_ratings"], BANDS) - 1
                for band, size in enumerate(np.bincount(bands).tolist()):
                    if size >= MIN_ROWS_A_BAND:
                        subsets[*key, owner, band_name(band), size] = np.flatnonzero(bands == band)
            found = zip(subsets, pair.in_rmse(subsets.values()), strict=True)
            differences |= {label: (difference, smallest) for label, difference in found}
        return judge(differences, [*self.labels, "history_of", "ratings", "test_rows"])


def band_name(band: int) -> str:
    if band == len(BANDS) - 1:
        return f"{BANDS[band]} or more"
    return f"{BANDS[band]} to {BANDS[band + 1] - 1}" if band else "0"


def _comparisons(
    pairing: Pairing, labels: list[str], pairs: dict[Any, Pair | None], replicated: bool = True
) -> Comparisons:
    """With `replicated`, only the pairs that have two folds or two seeds, and so an interval."""
    found = {key: p for key, p in pairs.items() if p and (not replicated or sum(map(len, p.sides[0])) > 1)}
    return Comparisons(pairing.run.study, labels, found)


def _seeds(study: Study) -> dict[str, list[str]]:
    if study.ablation:
        return study.ablation.repeats
    return {spec.name: [spec.name] for spec in study.algorithms if spec.uses_features and not spec.point}


def of_features(pairing: Pairing) -> Comparisons:
    """An ablation's contrasts; in any other run, each pair of feature sets."""
    study = pairing.run.study
    if study.ablation:
        labels = ["algorithm", "feature", "comparison"]
        contrasts = [((c.feature, str(c.comparison)), c.with_set, c.without_set) for c in study.ablation.contrasts]
    else:
        labels, sets = ["algorithm", "feature_set", "against"], _by_size(study)
        contrasts = [((larger, smaller), larger, smaller) for smaller, larger in combinations(sets, 2)]
    pairs = {
        (algorithm, *key): pairing.pair((seeds, first), (seeds, second))
        for algorithm, seeds in _seeds(study).items()
        for key, first, second in contrasts
    }
    return _comparisons(pairing, labels, pairs)


def of_the_most(pairing: Pairing) -> Comparisons:
    """The smallest set against the largest with the same rows; in an ablation, also each feature added to the ids."""
    study = pairing.run.study
    pairs: dict[Any, Pair | None] = {}
    smallest, *larger = _by_size(study)
    candidates = ["all"] if study.ablation or study.quantity_curve else larger[::-1]
    for algorithm, seeds in _seeds(study).items():
        for name in candidates:
            if pair := pairing.pair((seeds, name), (seeds, smallest)):
                pairs[algorithm, name, smallest] = pair
                break
        for each in study.ablation.contrasts if study.ablation else ():
            if each.comparison == "add":
                pairs[algorithm, each.with_set, each.without_set] = pairing.pair(
                    (seeds, each.with_set), (seeds, each.without_set)
                )
    return _comparisons(pairing, ["algorithm", "feature_set", "against"], pairs)


def of_algorithms(pairing: Pairing) -> Comparisons:
    """Each result against the study's baseline algorithm, on the same set if that uses features."""
    study = pairing.run.study
    specs = {spec.name: spec for spec in study.algorithms if not spec.point}
    baseline = specs.pop(study.baseline_algorithm or "", None)
    pairs = {
        (name, on, baseline.name): pairing.pair(
            ([name], on), ([baseline.name], on if baseline.uses_features else study.baseline_set)
        )
        for name in specs
        for on in study.feature_sets
        if baseline
    }
    return _comparisons(pairing, ["algorithm", "feature_set", "against"], pairs)


def of_coverage(pairing: Pairing) -> Comparisons:
    """Each side feature, known for a share of its owners, against the ids."""
    study = pairing.run.study
    pairs = {
        (algorithm, feature, share): pairing.pair((seeds, name), (seeds, "ids"))
        for algorithm, seeds in _seeds(study).items()
        for feature, points in (study.quantity_curve.coverage if study.quantity_curve else {}).items()
        for share, name in points
    }
    return _comparisons(pairing, ["algorithm", "feature", "known_share"], pairs, replicated=False)


def _by_size(study: Study) -> list[str]:
    return sorted(study.feature_sets, key=lambda name: len(study.feature_sets[name].features))
