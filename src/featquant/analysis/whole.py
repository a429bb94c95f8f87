"""Every analysis of one stored run, each computed when it is first asked for."""

from functools import cached_property

import pandas as pd

from featquant.analysis import curves, effects, importance
from featquant.analysis.pairing import Pairing
from featquant.analysis.scores import score_table
from featquant.analysis.summary import Summary
from featquant.predictions import StoredRun


class Analysis:
    def __init__(self, run: StoredRun) -> None:
        self.run, self.study = run, run.study
        self.scores = score_table(run)
        self._pairing = Pairing(run)

    @cached_property
    def summary(self) -> Summary:
        return Summary(self.study, self.scores)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """A verdict on each feature after `ablate`, each pair of sets after `run`, and each coverage after `curve`."""
        if self.study.quantity_curve:
            return effects.of_coverage(self._pairing).in_rmse()
        table = effects.of_features(self._pairing).in_rmse()
        if ablation := self.study.ablation:
            return table.assign(
                against="placebo" if ablation.placebo else "absent", budget=self.run.provenance["budget"]
            )
        return table

    @cached_property
    def list_effects(self) -> pd.DataFrame:
        return effects.of_features(self._pairing).in_lists() if self.study.top_n else pd.DataFrame()

    @cached_property
    def against_baseline(self) -> pd.DataFrame:
        return effects.of_algorithms(self._pairing).in_rmse()

    @cached_property
    def lists_against_baseline(self) -> pd.DataFrame:
        return effects.of_algorithms(self._pairing).in_lists()

    @cached_property
    def by_history(self) -> pd.DataFrame:
        return effects.of_the_most(self._pairing).by_history()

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
