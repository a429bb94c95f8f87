"""What the report of several folders holds."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from featquant.analysis import across
from featquant.analysis.folders import Folder
from featquant.data.splits import SPLITS
from featquant.report import manuscript
from featquant.report.answer import ADVICE, Answer
from featquant.report.formats import Table
from featquant.report.tables import plain
from featquant.report.wording import and_list, counted
from featquant.report.writing import Contents

if TYPE_CHECKING:
    from featquant.report.figures.canvas import Plot

SITUATIONS = {name: split.situation for name, split in SPLITS.items()}
WORDS = {
    "gain": "How much better the metric is with features, in percent of its value with the fewest. Below 0 is worse.",
    "mean rank": "A result's place among those that all runs have, averaged over runs and situations. 1 is the best.",
}
# With fewer points than this, a correlation says nothing.
MIN_POINTS = 8


def _share(percent: float, digits: int = 1) -> str:
    return "" if pd.isna(percent) else f"{percent:+z,.{0 if abs(percent) >= 100 else digits}f}%"


def _percent(values: pd.Series) -> pd.Series:
    return values.apply(_share, digits=2)


def _wide(long: pd.DataFrame, names: list[str], column: str, values: pd.Series) -> pd.DataFrame:
    """In the order in which rows and columns first appear."""
    table = long.assign(value=values, situation=long.split.map(SITUATIONS))
    columns = table[column].unique()
    if "algorithm" in names[:1]:
        table = table.sort_values("algorithm", key=lambda each: each.factorize()[0], kind="stable")
    rows = [
        [*key, *own.set_index(column).value.reindex(columns).fillna("")]
        for key, own in table.groupby(names, sort=False)
    ]
    return pd.DataFrame(rows, columns=[*names, *columns])


class Comparison:
    def __init__(self, folders: list[Folder]) -> None:
        self.folders, self.is_same_data = folders, across.have_same_data(folders)
        self.means, self.gains = across.means(folders), across.gains(folders)
        self.ranks, self.advice = across.mean_ranks(folders), across.advice(folders)
        self.display_names = {name: shown for each in folders for name, shown in each.study.display_names.items()}

    def contents(self, name: str) -> Contents:
        tables = [table for table in self._tables() if not table.data.empty]
        caveats = [f"{each.data}: {each.study.data.caveat}" for each in self.folders if each.study.data.caveat]
        caveats = list(dict.fromkeys(caveats))
        budgets = and_list(sorted({each.provenance["budget"] for each in self.folders}))
        versions = and_list(sorted({each.provenance["featquant"] for each in self.folders}))
        conditions = " ".join(
            [f"Budget: {budgets}. Version: {versions}. {counted(len(self.folders), 'run')}.", *caveats]
        )
        words = WORDS | (ADVICE if len(self.advice) else {})
        headline, *findings = self.findings()
        answer = Answer([headline], caveats, findings=findings, tables=tables[:1], words=words, notes=[conditions])
        page = {"name": name, "subtitle": "", "description": ", ".join(each.label for each in self.folders)}
        frames = {"advice.csv": self.advice} if len(self.advice) else {}
        # One data set's caveat would only mislead under a figure of many.
        caveat = " ".join(caveats) if all(each.study.data.caveat for each in self.folders) else ""
        return Contents(frames, tables, self._plots, page | {"answer": answer}, conditions, caveat, self.display_names)

    def findings(self) -> list[str]:
        ranks = [
            f"For {judging}, {own.algorithm.iloc[0]} with {own.feature_set.iloc[0]} has the best mean rank, "
            f"{own['mean rank'].iloc[0]:.1f} of {len(own)}."
            for judging, own in (self.ranks.groupby("judging") if len(self.ranks) else ())
        ]
        return [self._headline(), *self._agreement(), *self._number_or_quality(), *ranks, *self._spreads()]

    def _spreads(self) -> Iterator[str]:
        if self.gains.empty:
            return
        for (algorithm, split, metric), own in self.gains.groupby(["algorithm", "split", "metric"], sort=False):
            # Of many situations, the table says it better.
            if len(own) > 1 and self.gains.split.nunique() == 1:
                low, middle, high = map(_share, own.gain.quantile([0, 0.5, 1]))
                span = f"features gain {low} to {high} in {metric}, with a median of {middle}"
                yield f"{algorithm}, for {SITUATIONS[split]}: in {len(own)} runs, {span}."
        if other_rows := list(self.gains.run[~self.gains.same_rows].unique()):
            yield f"In {and_list(other_rows)}, the largest set has other rows than the smallest."

    def _headline(self) -> str:
        if self.gains.empty or self.gains.gain.isna().all():
            return f"{counted(len(self.folders), 'run')} side by side. None has two feature sets to compare."
        gains = self.gains.dropna(subset="gain")
        start = f"Across {counted(len(self.folders), 'run')}, features gain"
        by_situation, parts = gains.groupby([across.judging(gains), "split"]), []
        # A situation that few of the runs have says more of their data than of itself.
        counts = by_situation.run.nunique()
        medians = by_situation.gain.median()[2 * counts > counts.groupby(level=0).transform("max")]
        if medians.groupby(level=0).size().min() == 1:
            low, high = (gains.loc[at] for at in (gains.gain.idxmin(), gains.gain.idxmax()))
            ends = [f"{_share(r.gain)} ({r.algorithm} in {r.run}, for {SITUATIONS[r.split]})" for r in (low, high)]
            return f"{start} from {ends[0]} to {ends[1]}."
        for judged in medians.index.unique(0)[::-1]:
            best = medians[judged].idxmax()
            parts.append(f"in {judged} for {SITUATIONS[best]}, by a median of {_share(medians[judged][best])}")
        return f"{start} most {'; and '.join(parts)}."

    def _agreement(self) -> list[str]:
        if self.advice.empty or not self.is_same_data:
            return []
        words = self.advice.groupby(["algorithm", "feature", "split"], sort=False).advice.agg(["size", "nunique"])
        if (shared := words[words["size"] > 1]).empty:
            return []
        differing = list(dict.fromkeys(feature for _, feature, _ in shared.index[shared["nunique"] > 1]))
        sentence = f"The runs agree on {(shared['nunique'] == 1).sum()} of {len(shared)} pieces of advice."
        return [f"{sentence} They differ on {and_list(differing)}." if differing else sentence]

    def _number_or_quality(self) -> list[str]:
        if "its_gain" not in self.gains or self.is_same_data:
            return []
        sentences = []
        for (algorithm, metric), own in self.gains.dropna().groupby(["algorithm", "metric"], sort=False):
            if len(own := own[own.features > 1]) >= MIN_POINTS and own.features.nunique() > 1:
                with_gain = own[["gain", "features", "its_gain"]].corr("spearman").gain
                sentences.append(
                    f"{algorithm}, by {metric}: over {len(own)} runs and situations, the gain from all features "
                    f"has a rank correlation of {with_gain.features:z.2f} with their number, "
                    f"and of {with_gain.its_gain:z.2f} with the gain from the best one alone."
                )
        return sentences

    def _tables(self) -> Iterator[Table]:
        if len(self.gains):
            # Many runs go down the page, and a few across it.
            is_many = len(self.folders) > self.gains.split.nunique() + 1
            names, column = (["algorithm", "run"], "situation") if is_many else (["situation", "algorithm"], "run")
            title = "The gain from the fewest features to the most, in percent of the metric."
            yield Table("gains", title, self.gains, _wide(self.gains, names, column, _percent(self.gains.gain)), 2)
        yield self._means()
        title = "Mean ranks over runs and situations, of the results that all of them have. 1 is the best."
        yield plain("ranks", title, self.ranks, 3, n_names=3)
        if len(self.advice):
            yield from self._of_advice()
        yield self._runs()

    def _means(self) -> Table:
        means, names = self.means, ["situation", "feature_set", "algorithm"]
        texts = means["mean"].map("{:.4f}".format)
        if not self.is_same_data:
            shown = means[["run", "split", "metric", "feature_set", "algorithm"]].assign(mean=texts)
            return Table(
                "means", "Each run's means over folds. Those of different data cannot be compared.", means, shown, 5
            )
        metric = self.folders[0].study.main_metric
        title = f"Mean {metric.label} over folds in each run."
        table = Table("means", title, means, _wide(means, names, "run", texts), 3)
        marked = means.groupby(["run", "split"])["mean"].transform(
            lambda values: pd.Series(manuscript.with_best(values, metric), values.index, object)
        )
        return manuscript.printed(table, f"{title} Each run's best is bold.", _wide(means, names, "run", marked), 3)

    def _of_advice(self) -> Iterator[Table]:
        advice = self.advice
        names, column = ["algorithm", "situation", "feature"], "run"
        if not self.is_same_data:
            names, column = ["algorithm", "run", "feature"], "situation"
        shown = _wide(advice, names, column, advice.advice + " " + _percent(advice.gain))
        yield Table(
            "advice",
            "The advice on each feature, and its gain in percent of the larger score, on ids or on all.",
            advice,
            shown,
            3,
        )
        if self.is_same_data:
            return
        kinds = across.kinds(advice)
        texts = kinds.useful.astype(str) + " of " + kinds.judged.astype(str)
        texts += (" (" + _percent(kinds.median_gain) + ")").where(kinds.useful > 0, "")
        title = "How many features of each kind are useful (keep or replaceable), with the median gain of those."
        yield Table("kinds", title, kinds, _wide(kinds, ["judging", "algorithm", "kind"], "situation", texts), 3)
        data = self.gains.dropna()[["algorithm", "run", "split", "features", "gain", "best_feature", "its_gain"]]
        shown = data.assign(
            split=data.split.map(SITUATIONS), gain=_percent(data.gain), its_gain=_percent(data.its_gain)
        )
        title = "The gain from all features beside that from the best one alone, which is picked by its test score."
        yield Table("quantity", title, data, shown.rename(columns={"split": "situation"}), 3)

    def _runs(self) -> Table:
        rows = [
            {
                "run": each.label,
                "data": each.data,
                "metric": each.study.metric,
                "split": split,
                "seed": each.study.situations[split].seed,
                "folds": " ".join(map(str, summary.folds)),
                "budget": each.provenance["budget"],
                "version": each.provenance["featquant"],
                "unscored": int((each.scores.status != "ok").sum()),
            }
            for each in self.folders
            for split, summary in each.summaries.items()
        ]
        return plain("runs", "How each run was made, and how many of its cells have no score.", pd.DataFrame(rows))

    def _plots(self) -> Iterator["Plot | None"]:
        from featquant.report.figures import side_by_side

        if len(self.advice) and not self.is_same_data:
            yield side_by_side.kinds(self.advice, SITUATIONS, self.display_names)
        else:
            yield side_by_side.gains(self.gains, SITUATIONS, self.display_names)
