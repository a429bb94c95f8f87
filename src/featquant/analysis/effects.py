"""A verdict for each feature of an ablation, or for each pair of feature sets with the same test rows."""

from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from featquant.analysis.intervals import Difference, paired_difference, verdict
from featquant.analysis.scores import final_predictions
from featquant.config.study import Ablation
from featquant.predictions import StoredRun

LEVEL = 0.95
MEASURES = ["delta_rmse", "ci_low", "ci_high", "verdict"]


class _Pairing:
    def __init__(self, run: StoredRun) -> None:
        self.run = run
        self.cells = {(c.algorithm, c.feature_set, c.fold): c for c in run.cells if c.outcome.status == "ok"}
        self._clusters = cache(self._load_clusters)

    def compare(self, algorithms: list[str], with_set: str, without_set: str) -> Difference | None:
        """`algorithms` are one algorithm under its seeds. None unless both sides have the same rows of every fold."""
        folds = sorted({fold for algorithm, _, fold in self.cells if algorithm in algorithms})
        wanted = [[(name, each, fold) for name in algorithms for fold in folds] for each in (with_set, without_set)]
        if len(folds) * len(algorithms) < 2 or not all(key in self.cells for side in wanted for key in side):
            return None
        sides = [[self.cells[key] for key in side] for side in wanted]
        truths, other_truths = (tuple(cell.truth_key for cell in side[: len(folds)]) for side in sides)
        if truths != other_truths:
            return None
        errors_with, errors_without = (
            np.concatenate([final_predictions(self.run, c) - self.run.ratings(c) for c in side]).reshape(
                len(algorithms), -1
            )
            for side in sides
        )
        return paired_difference(errors_with, errors_without, *self._clusters(truths))

    def _load_clusters(self, truths: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        folds = [self.run.store.load_truth(key, ["user", "item"]) for key in truths]
        users, items = (np.concatenate([fold[owner] for fold in folds]) for owner in ("user", "item"))
        return pd.factorize(users)[0], pd.factorize(items)[0], np.repeat(range(len(folds)), list(map(len, folds)))


def effect_table(run: StoredRun) -> pd.DataFrame:
    return _feature_effects(run, run.study.ablation) if run.study.ablation else _set_comparisons(run)


def _feature_effects(run: StoredRun, ablation: Ablation) -> pd.DataFrame:
    pairing = _Pairing(run)
    differences = {
        (algorithm, each.feature, each.comparison): pairing.compare(seeds, each.with_set, each.without_set)
        for algorithm, seeds in ablation.repeats.items()
        for each in ablation.contrasts
    }
    effects = _judge(differences, ["algorithm", "feature", "comparison"], run.study.smallest_effect_size)
    return effects.assign(against="placebo" if ablation.placebo else "absent", budget=run.provenance["budget"])


def _set_comparisons(run: StoredRun) -> pd.DataFrame:
    pairing, sets = _Pairing(run), run.study.feature_sets
    differences = {
        (spec.name, larger, smaller): pairing.compare([spec.name], larger, smaller)
        for spec in run.study.algorithms
        for smaller, larger in combinations(sorted(sets, key=lambda name: len(sets[name].features)), 2)
    }
    return _judge(differences, ["algorithm", "feature_set", "against"], run.study.smallest_effect_size)


def _judge(differences: dict[Any, Difference | None], labels: list[str], smallest: float) -> pd.DataFrame:
    found = {key: difference for key, difference in differences.items() if difference}
    rows = []
    for key, difference in found.items():
        # Bonferroni: all the table's intervals hold together at the stated level.
        low, high = difference.interval(1 - (1 - LEVEL) / len(found))
        rows.append((*key, difference.delta, low, high, verdict(difference.delta, low, high, smallest), smallest))
    return pd.DataFrame(rows, columns=[*labels, *MEASURES, "smallest_effect"])
