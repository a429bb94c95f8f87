"""What the report of each design holds, the most telling first."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from featquant.analysis.summary import Summary
from featquant.analysis.whole import Analysis
from featquant.metrics.of_ratings import RMSE
from featquant.report import tables, wording
from featquant.report.formats import Table

if TYPE_CHECKING:
    from featquant.report.figures.canvas import Plot


class Outline:
    """Figures are imported only when asked for, because a rerun with nothing to do draws none."""

    subtitle = ""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.study, self.label = analysis, analysis.study, analysis.metric.label
        self.differences = partial(tables.differences, analysis.study)

    def findings(self) -> list[str]:
        raise NotImplementedError

    def further_findings(self) -> list[str]:
        """For the page alone."""
        return []

    def files(self) -> dict[str, pd.DataFrame]:
        return {"scores.csv": self.analysis.scores}

    def tables(self) -> Iterator[Table]:
        what = f"{self.label} with a set minus with a smaller one, by length of history"
        yield self.differences("history", what, self.analysis.by_history)
        yield tables.times(self.analysis)
        yield tables.settings(self.analysis.run)

    def plots(self) -> Iterator["Plot | None"]:
        from featquant.report.figures import intervals

        yield intervals.history(self.analysis.by_history, self.analysis.metric)


class RunOutline(Outline):
    def findings(self) -> list[str]:
        warnings = wording.of_leaks(self.analysis, "makes its sets look better than they are")
        return warnings + wording.of_means(self.analysis)

    def further_findings(self) -> list[str]:
        return wording.of_tests(self.analysis)

    def tables(self) -> Iterator[Table]:
        analysis, published, differences = self.analysis, self.study.published, self.differences
        # What was published is RMSE, whatever this study's metric.
        as_published = Summary(self.study, analysis.scores, RMSE())
        if published:
            yield tables.claims(as_published, published)
        yield tables.means(analysis.summaries)
        yield tables.categories(analysis.summary)
        if published:
            yield tables.against_published(as_published, published)
        what = "with a set minus with a smaller one"
        yield differences("comparisons", f"{self.label} {what}, on the same test rows", analysis.effects)
        yield differences("baseline", f"An algorithm's {self.label} minus the baseline's", analysis.against_baseline)
        yield tables.lists(analysis.summary)
        yield differences("list_effects", f"A list's metric {what}", analysis.list_effects)
        yield differences("list_baseline", "A list's metric minus the baseline's", analysis.lists_against_baseline)
        yield tables.other_metrics(analysis)
        titles = {
            "sweeps": "Means over folds for each swept value. They are no way to choose one.",
            "importance": "Gini importance in percent, with its standard deviation over trees.",
            "permutation": "The rise in test RMSE when a feature is shuffled, beside Gini.",
        }
        yield tables.plain("sweeps", titles["sweeps"], analysis.sweeps)
        yield tables.plain("importance", titles["importance"], analysis.gini, 3)
        yield tables.plain("permutation", titles["permutation"], analysis.permutation)
        yield tables.reported(analysis)
        yield from super().tables()

    def plots(self) -> Iterator["Plot | None"]:
        from featquant.report.figures import curves, intervals, overview

        analysis, summary = self.analysis, self.analysis.summary
        yield overview.categories(summary)
        yield overview.algorithms(summary)
        yield intervals.sets(analysis.effects, summary.sizes, analysis.metric)
        yield overview.accuracy_against_time(summary)
        yield curves.lists(summary)
        yield from curves.sweeps(analysis.sweeps, summary)
        yield overview.gini(summary, analysis.gini)
        yield overview.permutation(analysis.permutation)
        yield from super().plots()


class AblationOutline(Outline):
    subtitle = "ablation"

    def findings(self) -> list[str]:
        analysis = self.analysis
        return (
            wording.of_leaks(analysis, "is left out") + wording.of_advice(analysis) + wording.of_list_verdicts(analysis)
        )

    def files(self) -> dict[str, pd.DataFrame]:
        return super().files() | {"effects.csv": self.analysis.effects, "advice.csv": self.analysis.advice}

    def tables(self) -> Iterator[Table]:
        analysis, what = self.analysis, "with the feature minus without it"
        yield tables.advice(analysis)
        yield self.differences("effects", f"{self.label} {what}", analysis.effects)
        yield self.differences("where_known", f"{self.label} {what}, on the rows that have it", analysis.where_known)
        yield tables.profiles(analysis)
        yield self.differences("list_effects", f"A list's metric {what}", analysis.list_effects)
        yield tables.means(analysis.summaries)
        yield from super().tables()

    def plots(self) -> Iterator["Plot | None"]:
        from featquant.report.figures import intervals

        situations = {name: split.situation for name, split in self.study.situations.items()}
        yield intervals.features(self.analysis.effects, situations, self.analysis.metric)
        yield from super().plots()


class CurveOutline(Outline):
    subtitle = "quantity curve"

    def findings(self) -> list[str]:
        return wording.of_leaks(self.analysis, "is left out") + wording.of_quantity(self.analysis)

    def tables(self) -> Iterator[Table]:
        analysis, label = self.analysis, self.label
        yield tables.plain("quantity", f"Mean {label} by the number of features added to the ids.", analysis.quantity)
        yield tables.plain(
            "order", "The step at which each fold's validation rows added each feature.", analysis.order, 3
        )
        what = f"{label} with a feature that only a share has, minus with the ids"
        yield self.differences("coverage", what, analysis.effects)
        yield from super().tables()

    def plots(self) -> Iterator["Plot | None"]:
        from featquant.report.figures import curves, intervals

        yield curves.quantity(self.analysis.quantity, self.analysis.metric)
        yield intervals.coverage(self.analysis.effects, self.analysis.metric)
        yield from super().plots()


def outline_of(analysis: Analysis) -> Outline:
    return {"run": RunOutline, "ablation": AblationOutline, "curve": CurveOutline}[analysis.study.design.kind](analysis)
