"""What the commands return in Python."""

from pathlib import Path
from typing import Any

import pandas as pd

from featquant.analysis.outputs import finished_cells, prediction_table, recommendation_table
from featquant.analysis.scores import metric_columns
from featquant.analysis.whole import Analysis
from featquant.errors import InputError, unknown_name
from featquant.report import wording
from featquant.report.comparison import Comparison
from featquant.report.outlines import outline_of
from featquant.report.writing import write_report


class Results:
    """A results folder.

    Attributes:
        folder: Its path.
        scores: One row a cell, as in scores.csv.
        ok: False if the run that returned these results had a failed cell, or a skipped one with `require_all`.
    """

    def __init__(self, analysis: Analysis, ok: bool = True) -> None:
        self.analysis, self.stored, self.ok = analysis, analysis.run, ok
        self.folder = analysis.run.store.folder
        self.scores: pd.DataFrame = analysis.scores.copy()

    def predictions(self, algorithm: str, feature_set: str, split: str | None = None) -> pd.DataFrame:
        """Columns user, item, fold, rating and prediction; clipped if the study clips.

        Args:
            algorithm: Its name in `scores`.
            feature_set: Its name in `scores`.
            split: The situation, after an `ablate` with several. By default, the first.
        """
        return prediction_table(self.stored, finished_cells(self.stored, algorithm, feature_set, split))

    def recommendations(
        self, algorithm: str, feature_set: str, length: int | None = None, split: str | None = None
    ) -> pd.DataFrame:
        """Columns user, fold, rank and item: the top-N lists.

        Args:
            algorithm: Its name in `scores`.
            feature_set: Its name in `scores`.
            length: One of the study's lengths. By default, the longest.
            split: As for `predictions`.
        """
        return recommendation_table(self.stored, finished_cells(self.stored, algorithm, feature_set, split), length)

    @property
    def advice(self) -> pd.DataFrame:
        """After `ablate`: what to do with each feature in each situation, as in advice.csv."""
        return self.analysis.advice

    @property
    def effects(self) -> pd.DataFrame:
        """A verdict on each feature after `ablate`, each pair of sets after `run`, and each coverage after `curve`."""
        return self.analysis.effects

    @property
    def list_effects(self) -> pd.DataFrame:
        """The verdicts of `ablate` or `run` by the metrics of top-N lists."""
        return self.analysis.list_effects

    @property
    def profiles(self) -> pd.DataFrame:
        """After `ablate`: how each value of each feature moves the prediction."""
        return self.analysis.profiles

    @property
    def quantity(self) -> pd.DataFrame:
        """After `curve`: the metric's mean by order and number of features."""
        return self.analysis.quantity

    @property
    def sweeps(self) -> pd.DataFrame:
        """Each metric's mean for each swept value."""
        return self.analysis.sweeps

    def details(self, algorithm: str, feature_set: str, fold: int, split: str | None = None) -> dict[str, Any]:
        """A cell's chosen settings, its trials and its log.

        Args:
            algorithm: Its name in `scores`.
            feature_set: Its name in `scores`.
            fold: Counted from 1.
            split: As for `predictions`.
        """
        place = algorithm, feature_set, fold, self.stored.situation(split).split.type
        for cell in self.stored.cells:
            if (cell.algorithm, cell.feature_set, cell.fold, cell.split) == place:
                return cell.outcome.details | {"log": cell.outcome.log}
        raise InputError(f"there is no cell for {algorithm} on {feature_set}, fold {fold}.")

    def findings(self) -> list[str]:
        """The main results in sentences, after the conditions they hold under."""
        return [wording.conditions(self.analysis), *outline_of(self.analysis).findings()]

    def table(self, metric: str | None = None, split: str | None = None) -> pd.DataFrame:
        """A metric's mean by algorithm and feature set, for the results that have every fold.

        Args:
            metric: A metric's column in `scores`. By default, the study's metric.
            split: As for `predictions`.
        """
        if (metric := metric or self.analysis.metric.name) not in (valid := metric_columns(self.scores)):
            raise InputError(unknown_name("metric", metric, valid))
        means = self.analysis.summaries[self.stored.situation(split).split.type].mean_of([metric])[metric]
        means = means.dropna()
        return means.unstack().reindex(index=means.index.unique(0), columns=means.index.unique(1))

    def write_report(self) -> None:
        """Write the tables, figures and page again from the stored predictions."""
        with self.stored.store.writing():
            write_report(self.analysis, force=True)

    def _repr_html_(self) -> str:
        from featquant.report.page import render_answer

        outline = outline_of(self.analysis)
        answer = outline.answer()
        main = [] if answer.grids else [each for each in outline.written if each not in answer.tables][:1]
        return render_answer(answer, main)

    def __repr__(self) -> str:
        return f"<Results in {self.folder}: {self.scores.status.value_counts().to_dict()}>"


class Compared:
    """Several results folders side by side.

    Attributes:
        folder: Where the tables, the figure and the page are.
        means: Each run's mean over folds, for each algorithm and feature set.
        gains: What each algorithm gains from the fewest features to the most, in percent.
        ranks: Mean ranks of the results that all runs have.
        advice: The advice of the runs that are ablations, with a `data` column.
        ok: False if a cell of the survey failed.
    """

    def __init__(self, comparison: Comparison, folder: Path, ok: bool = True) -> None:
        self._comparison, self.folder, self.ok = comparison, folder, ok
        self.means, self.gains = comparison.means, comparison.gains
        self.ranks, self.advice = comparison.ranks, comparison.advice

    def findings(self) -> list[str]:
        """The main results in sentences."""
        return self._comparison.findings()

    def _repr_html_(self) -> str:
        from featquant.report.page import render_answer

        return render_answer(self._comparison.contents("").page["answer"], [])
