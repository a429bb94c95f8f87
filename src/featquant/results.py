"""What `run`, `ablate`, `curve` and `load_results` return."""

from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from featquant.analysis.lists import recommendation_table
from featquant.analysis.scores import finished_cells, metric_columns, prediction_table
from featquant.analysis.whole import Analysis
from featquant.errors import InputError, unknown_name
from featquant.predictions import StoredRun
from featquant.report import wording
from featquant.report.writing import write_report


class Results:
    """A results folder. `scores` has one row a cell."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stored = StoredRun(folder)
        self.analysis = Analysis(self.stored)
        self.scores: pd.DataFrame = self.analysis.scores.copy()
        # False if the run that returned these results had a failed cell, or a skipped one with `require_all`.
        self.ok = True

    def predictions(self, algorithm: str, feature_set: str) -> pd.DataFrame:
        """Columns user, item, fold, rating and prediction; clipped if the study clips."""
        return prediction_table(self.stored, finished_cells(self.stored, algorithm, feature_set))

    def recommendations(self, algorithm: str, feature_set: str, length: int | None = None) -> pd.DataFrame:
        """Columns user, fold, rank and item: the top-N lists, by default the longest."""
        return recommendation_table(self.stored, finished_cells(self.stored, algorithm, feature_set), length)

    @property
    def effects(self) -> pd.DataFrame:
        """A verdict on each feature after `ablate`, each pair of sets after `run`, and each coverage after `curve`."""
        return self.analysis.effects

    @property
    def list_effects(self) -> pd.DataFrame:
        """The verdicts of `ablate` or `run` by the metrics of top-N lists."""
        return self.analysis.list_effects

    @property
    def quantity(self) -> pd.DataFrame:
        """After `curve`: the mean RMSE by order and number of features."""
        return self.analysis.quantity

    @property
    def sweeps(self) -> pd.DataFrame:
        """Each metric's mean for each swept value."""
        return self.analysis.sweeps

    def details(self, algorithm: str, feature_set: str, fold: int) -> dict[str, Any]:
        """A cell's chosen settings, its trials and its log."""
        for cell in self.stored.cells:
            if (cell.algorithm, cell.feature_set, cell.fold) == (algorithm, feature_set, fold):
                return cell.outcome.details | {"log": cell.outcome.log}
        raise InputError(f"there is no cell for {algorithm} on {feature_set}, fold {fold}.")

    def findings(self) -> list[str]:
        """The main results in sentences, after the conditions they hold under."""
        return [wording.conditions(self.analysis), *wording.findings(self.analysis)]

    def table(self, metric: str = "rmse") -> pd.DataFrame:
        """The metric's mean by algorithm and feature set, for the results that have every fold."""
        if metric not in (valid := metric_columns(self.scores)):
            raise InputError(unknown_name("metric", metric, valid))
        means = self.analysis.summary.mean_of([metric])[metric]
        return means.unstack().reindex(index=means.index.unique(0), columns=means.index.unique(1))

    def write_report(self) -> None:
        """Write the tables, figures and page again from the stored predictions."""
        with self.stored.store.writing():
            write_report(self.analysis, force=True)

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(line)}</p>" for line in self.findings()) + self.table().round(4).to_html(na_rep="")

    def __repr__(self) -> str:
        return f"<Results in {self.folder}: {self.scores.status.value_counts().to_dict()}>"
