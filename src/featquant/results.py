"""What `run`, `ablate` and `load_results` return."""

from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from featquant.analysis.effects import effect_table
from featquant.analysis.scores import METRICS, prediction_table, score_table
from featquant.analysis.summary import Summary
from featquant.errors import InputError, unknown_name
from featquant.predictions import StoredRun
from featquant.report import wording


class Results:
    """A results folder. `scores` has one row a cell."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stored = StoredRun(folder)
        self.scores: pd.DataFrame = score_table(self.stored)
        # False if the run that returned these results had a failed cell, or a skipped one with `require_all`.
        self.ok = True

    def predictions(self, algorithm: str, feature_set: str) -> pd.DataFrame:
        """Columns user, item, fold, rating and prediction; clipped if the study clips."""
        return prediction_table(self.stored, algorithm, feature_set)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """After `ablate`, each feature's verdict; after `run`, that of each pair of sets with the same test rows."""
        return effect_table(self.stored)

    def details(self, algorithm: str, feature_set: str, fold: int) -> dict[str, Any]:
        """A cell's chosen settings, its trials and its log."""
        for cell in self.stored.cells:
            if (cell.algorithm, cell.feature_set, cell.fold) == (algorithm, feature_set, fold):
                return cell.outcome.details | {"log": cell.outcome.log}
        raise InputError(f"there is no cell for {algorithm} on {feature_set}, fold {fold}.")

    def findings(self) -> list[str]:
        """The main results in sentences, after the conditions they hold under."""
        summary = Summary(self.stored.study, self.scores)
        return [wording.conditions(self.stored, summary), *wording.findings(summary, lambda: self.effects)]

    def table(self, metric: str = "rmse") -> pd.DataFrame:
        """The metric's mean by algorithm and feature set, for the results that have every fold."""
        summary = Summary(self.stored.study, self.scores)
        if metric not in (valid := [*METRICS, *summary.study.metrics]):
            raise InputError(unknown_name("metric", metric, valid))
        means = summary.mean_of([metric])[metric]
        return means.unstack().reindex(index=means.index.unique(0), columns=means.index.unique(1))

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(line)}</p>" for line in self.findings()) + self.table().round(4).to_html(na_rep="")

    def __repr__(self) -> str:
        return f"<Results in {self.folder}: {self.scores.status.value_counts().to_dict()}>"
