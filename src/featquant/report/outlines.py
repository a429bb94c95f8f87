"""What the report of each design holds, the most telling first."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from featquant.analysis.summary import Summary
from featquant.analysis.whole import Analysis
from featquant.cells.cell import IMPORTANCE
from featquant.metrics.of_ratings import RMSE
from featquant.report import findings, tables, wording
from featquant.report.answer import Answer, advice_grids, advice_words, metric_words
from featquant.report.formats import Table

if TYPE_CHECKING:
    from featquant.report.figures.canvas import Plot

KEPT, LEFT_OUT = "makes its sets look better than they are", "is left out"


class Outline:
    """Figures are imported only when asked for, because a rerun with nothing to do draws none."""

    subtitle = ""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.study, self.label = analysis, analysis.study, analysis.metric.label
        self.differences = partial(tables.differences, analysis.study)

    def findings(self) -> list[str]:
        """For the terminal and Python."""
        raise NotImplementedError

    def answer(self) -> Answer:
        raise NotImplementedError

    def problems(self) -> list[str]:
        run = self.analysis.run
        outcomes = [(cell.algorithm, cell.outcome) for cell in run.cells]
        return wording.problems(outcomes + ([(IMPORTANCE, run.importance)] if run.importance else []))

    def _answer(self, headlines: list[str], leaks: str, **parts: Any) -> Answer:
        """With what every answer says of the run. `leaks` is what became of a feature that is one."""
        analysis, caveat = self.analysis, self.study.data.caveat
        warnings = [*filter(None, [caveat]), *findings.of_leaks(analysis, leaks), *parts.pop("warnings", [])]
        if unscored := len(analysis.run.cells) - len(analysis.run.finished):
            warnings.append(f"Of {len(analysis.run.cells):,} model fits, {unscored:,} failed or were skipped.")
        notes = [*wording.not_run(analysis.run), wording.conditions(analysis)]
        parts = {"words": metric_words(analysis)} | parts
        return Answer(headlines or ["No result is complete yet."], warnings, notes=notes, **parts)

    @cached_property
    def written(self) -> list[Table]:
        return [table for table in self.tables() if not table.data.empty]

    def files(self) -> dict[str, pd.DataFrame]:
        return {"scores.csv": self.analysis.scores}

    def tables(self) -> Iterator[Table]:
        what = f"{self.label} with a set minus with a smaller one, by length of history"
        yield self.differences("history", what, self.analysis.by_history)
        yield tables.times(self.analysis)
        yield tables.settings(self.analysis.run)

    def plots(self) -> Iterator["Plot | None"]:
        from featquant.report.figures import intervals

        yield intervals.history(self.analysis.by_history, self.study)


class RunOutline(Outline):
    def findings(self) -> list[str]:
        analysis = self.analysis
        return findings.of_leaks(analysis, KEPT) + findings.of_more_features(analysis) + findings.of_means(analysis)

    def answer(self) -> Answer:
        analysis = self.analysis
        more, means = findings.of_more_features(analysis), findings.of_means(analysis)
        headlines, rest = (more, means) if more else (means[:1], means[1:])
        lead = [table for name in ("sets", "claims") for table in self.written if table.name == name]
        return self._answer(headlines, KEPT, findings=rest + findings.of_tests(analysis), tables=lead)

    def tables(self) -> Iterator[Table]:
        analysis, published, differences = self.analysis, self.study.published, self.differences
        # What was published is RMSE, whatever this study's metric.
        as_published = Summary(self.study, analysis.scores, RMSE())
        if published:
            yield tables.claims(as_published, published)
        yield tables.feature_sets(analysis.summary)
        yield tables.means(analysis)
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
        yield tables.plain("sweeps", titles["sweeps"], analysis.sweeps, n_names=4)
        yield tables.plain("importance", titles["importance"], analysis.gini, 3)
        yield tables.plain("permutation", titles["permutation"], analysis.permutation)
        yield tables.reported(analysis)
        yield from super().tables()

    def plots(self) -> Iterator["Plot | None"]:
        from featquant.report.figures import curves, intervals, overview

        analysis, summary = self.analysis, self.analysis.summary
        yield overview.categories(summary)
        yield overview.algorithms(summary)
        yield intervals.sets(analysis.effects, summary.sizes, self.study)
        yield overview.accuracy_against_time(summary)
        yield curves.lists(summary)
        yield from curves.sweeps(analysis.sweeps, summary)
        yield overview.gini(summary, analysis.gini)
        yield overview.permutation(analysis.permutation, self.study)
        yield from super().plots()


class AblationOutline(Outline):
    subtitle = "ablation"

    def findings(self) -> list[str]:
        analysis = self.analysis
        about_lists = findings.of_disagreement(analysis) + findings.of_list_verdicts(analysis)
        return findings.of_leaks(analysis, LEFT_OUT) + findings.of_advice(analysis) + about_lists

    def answer(self) -> Answer:
        analysis = self.analysis
        return self._answer(
            findings.what_to_keep(analysis),
            LEFT_OUT,
            warnings=findings.of_disagreement(analysis),
            grids=advice_grids(analysis),
            words=advice_words(analysis),
            findings=findings.of_list_verdicts(analysis),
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
        yield tables.means(analysis)
        yield from super().tables()

    def plots(self) -> Iterator["Plot | None"]:
        from featquant.report.figures import intervals

        yield from intervals.features(self.analysis.effects, self.study)
        yield from super().plots()


class CurveOutline(Outline):
    subtitle = "quantity curve"

    def findings(self) -> list[str]:
        return findings.of_leaks(self.analysis, LEFT_OUT) + findings.of_quantity(self.analysis)

    def answer(self) -> Answer:
        sentences = findings.of_quantity(self.analysis)
        return self._answer(sentences[:1], LEFT_OUT, findings=sentences[1:])

    def tables(self) -> Iterator[Table]:
        analysis, label = self.analysis, self.label
        title = f"Mean {label} by the number of features added to the ids."
        yield tables.plain("quantity", title, analysis.quantity, n_names=3)
        title = "The step at which each fold's validation rows added each feature."
        yield tables.plain("order", title, analysis.order, 3, n_names=2)
        what = f"{label} with a feature that only a share has, minus with the ids"
        yield self.differences("coverage", what, analysis.effects)
        yield from super().tables()

    def plots(self) -> Iterator["Plot | None"]:
        from featquant.report.figures import curves, intervals

        yield curves.quantity(self.analysis.quantity, self.study)
        yield intervals.coverage(self.analysis.effects, self.study)
        yield from super().plots()


def outline_of(analysis: Analysis) -> Outline:
    return {"run": RunOutline, "ablation": AblationOutline, "curve": CurveOutline}[analysis.study.design.kind](analysis)
