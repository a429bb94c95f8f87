"""The narrow forms of the main tables, with the best in bold and marks of significance."""

from dataclasses import replace

import pandas as pd

from featquant.analysis.advice import USEFUL
from featquant.analysis.verdicts import ERROR_RATE, FINDINGS
from featquant.analysis.whole import Analysis
from featquant.metrics import list_metrics
from featquant.metrics.base import Metric
from featquant.report.formats import Marked, Table
from featquant.report.wording import and_list
from featquant.study.designs import IDS

SIGNIFICANT = f"paired test with Holm's correction, {ERROR_RATE:.1%} in each family"
VERDICT_MARKS = {"helps": "*", "hurts": "*", "negligible": "°", "unclear": ""}


def printed(table: Table, title: str, shown: pd.DataFrame, n_names: int) -> Table:
    return replace(table, printed=Table(table.name, title, table.data, shown, n_names))


def with_best(values: pd.Series, metric: Metric, digits: int = 4) -> list[Marked]:
    """Values that look the same are all the best."""
    rounded = values.astype(float).round(digits)
    is_best = (metric.as_loss(rounded) == metric.as_loss(rounded).min()) & (rounded.count() > 1)
    texts = ["" if pd.isna(value) else f"{value:,.{digits}f}" for value in values.astype(float)]
    return list(map(Marked, texts, is_best))


def means(table: Table, analysis: Analysis) -> Table:
    """A row for each algorithm; after `ablate`, for each set."""
    metric, is_run = analysis.metric, analysis.study.design.kind == "run"
    marks, smallest = _marks(analysis)
    parts = []
    for split, summary in analysis.summaries.items():
        names = [name for name in summary.specs if any(result[0] == name for result in summary.means)]
        sets = summary.sets or [analysis.study.baseline_set]
        scores = pd.DataFrame({on: [summary.mean(name, on) for name in names] for on in sets}, names, dtype=float)
        cells = {
            on: [
                Marked(each.text, each.is_best, marks.get((name, on, split), ""))
                for name, each in zip(names, with_best(scores[on], metric), strict=True)
            ]
            for on in sets
        }
        frame = pd.DataFrame(cells, names)
        parts.append(frame if is_run else frame.T)
    title = f"Mean {metric.label} over folds ({metric.direction}); the best algorithm on each feature set is bold."
    if marks:
        title += f" * differs from the same algorithm on {analysis.study.display(smallest)} ({SIGNIFICANT})."
    if others := analysis.summary.on_other_rows():
        title += f" Scored on other rows, and so not tested: {and_list(list(map(analysis.study.display, others)))}."
    if analysis.study.baseline_algorithm and len(analysis.against_baseline):
        title += f" † differs from {analysis.study.display(analysis.study.baseline_algorithm)}."
    if any(not summary.specs[name].uses_features for name in names):
        title += " An algorithm that uses no features has the same score on every set."
    situations = [split.situation for split in analysis.study.situations.values()]
    levels = ["situation", "algorithm" if is_run else "feature set"]
    shown = pd.concat(parts, keys=situations, names=levels).fillna("").reset_index(allow_duplicates=True)
    if shown.empty:
        return table
    return printed(table, title, shown, 2) if len(parts) > 1 else printed(table, title, shown.iloc[:, 1:], 1)


def _marks(analysis: Analysis) -> tuple[dict[tuple[str, str, str], str], str]:
    """By algorithm, set and split; and the set that they are held against."""
    effects, marks, smallest = analysis.effects, {}, IDS
    found = effects[effects.verdict.isin(FINDINGS)]
    if "feature_set" in effects and len(effects):
        smallest = min(effects.against, key=analysis.summary.sizes.__getitem__)
        marks = {(r.algorithm, r.feature_set, r.split): "*" for r in found.itertuples() if r.against == smallest}
    for row in analysis.against_baseline.itertuples():
        place = row.algorithm, row.feature_set, row.split
        marks[place] = marks.get(place, "") + ("†" if row.verdict in FINDINGS else "")
    return {place: mark for place, mark in marks.items() if mark}, smallest


def differences(table: Table, what: str, direction: str) -> Table:
    data, names = table.data, table.shown.iloc[:, : table.n_names]
    by_placebo = data["control" if "control" in data else "against"] == "placebo"
    changes = [
        Marked(text, marks=VERDICT_MARKS[verdict] + ("‡" if shuffled else ""))
        for text, verdict, shuffled in zip(table.shown.change, data.verdict, by_placebo, strict=True)
    ]
    intervals = _intervals(data)
    # The name with the most values stays in the rows, so that the others make few headings.
    names = names.drop(columns="test_rows", errors="ignore")
    names = names[names.nunique().sort_values(kind="stable").index]
    title = f"{what}; {direction}. * is significant and ° is shown to be negligible ({SIGNIFICANT})."
    title += " ‡ is held against a shuffled copy of the features." if by_placebo.any() else ""
    return printed(table, title, names.assign(change=changes, interval=intervals), names.shape[1])


def lists(table: Table) -> Table:
    shown = table.shown[["length", "feature_set", "algorithm"]].copy()
    for metric in list_metrics([1]):
        marked = [
            pd.Series(with_best(values, metric, 0 if values.max() >= 100 else 4), values.index, object)
            for _, values in table.data.groupby("length")[metric.key]
        ]
        shown[metric.title] = pd.concat(marked) if marked else ""
    return printed(table, f"{table.title} The best at each length is bold.", shown, 3)


def advice(table: Table, analysis: Analysis) -> Table:
    data = table.data
    shown = table.shown[["algorithm", "situation", "advice", "feature"]].assign(
        change=[
            Marked(text, word == "keep", "*" if word in USEFUL else "")
            for text, word in zip(table.shown.change, data.advice, strict=True)
        ],
        interval=_intervals(data),
    )
    metric = analysis.metric
    ranks = {"situation": data.split.factorize()[0], "advice": ~data.advice.isin(USEFUL), "word": data.advice}
    shown = shown.loc[pd.DataFrame({"algorithm": data.algorithm} | ranks).sort_values(["algorithm", *ranks]).index]
    title = f"Advice on each feature, and the change in {metric.label} that it brings ({metric.direction})."
    return printed(table, f"{title} Features to keep are bold; * is significant ({SIGNIFICANT}).", shown, 4)


def _intervals(data: pd.DataFrame) -> list[str]:
    return ["" if pd.isna(row.ci_low) else f"[{row.ci_low:+z.4f}, {row.ci_high:+z.4f}]" for row in data.itertuples()]
