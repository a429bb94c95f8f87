"""What a page opens on, and what a notebook shows."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from featquant.analysis.advice import USEFUL
from featquant.analysis.whole import Analysis
from featquant.report.findings import worse_lists
from featquant.report.formats import Table
from featquant.report.tables import interval_text
from featquant.report.wording import smallest_effect

ADVICE = {
    "keep": "The feature helps, and no other does the same.",
    "replaceable": "It helps, but the features named do the same. Keep it or them.",
    "undecided": "There is too little data to say, or the effect is about the smallest worth having.",
    "leave-out": "It is shown to bring no gain worth having, or it gives the test ratings away.",
}
METRICS = {
    "rmse": "The root mean square error of the predicted ratings.",
    "mae": "The mean absolute error of the predicted ratings.",
    "ndcg": "How near the top of a user's list the items stand that the user then chose, from 0 to 1.",
    "recall": "The share of the items a user then chose that are in that user's list.",
    "precision": "The share of a user's list that the user then chose.",
    "f1": "The harmonic mean of a list's precision and recall.",
    "diversity": "How unlike one another the items of a list are.",
}


@dataclass(frozen=True)
class Entry:
    """The advice on one feature in one situation."""

    advice: str
    change: str = ""
    interval: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Grid:
    title: str
    # Each column's name and what it means.
    columns: dict[str, str]
    # Each feature's name, its entries, and what it does.
    rows: list[tuple[str, list[Entry | None], str]]


@dataclass(frozen=True)
class Answer:
    headlines: list[str]
    warnings: list[str] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    # The words that it uses, each with its meaning.
    words: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def metric_words(analysis: Analysis) -> dict[str, str]:
    words = {}
    for metric in (each.metric for each in (analysis.summary, analysis.list_summary) if each):
        length = f" A list holds {metric.length} items." if metric.length else ""
        words[metric.label] = f"{METRICS.get(metric.key, '')}{length} {metric.direction.capitalize()}."
    return words


def advice_words(analysis: Analysis) -> dict[str, str]:
    used, label = set(analysis.advice.advice), analysis.metric.label
    words = {word: meaning for word, meaning in ADVICE.items() if word in used}
    words["change"] = f"{label} with the feature minus without it, on rows that the model was not trained on."
    words["interval"] = "The range in brackets, which very likely holds the true change. It allows for many tests."
    if len(smallest := analysis.effects.smallest_effect):
        words["worth having"] = f"A change in {label} of at least {smallest_effect(analysis.study, smallest)}."
    return words | metric_words(analysis)


def advice_grids(analysis: Analysis) -> list[Grid]:
    """For each algorithm: its features by situations, the most useful first."""
    grids, worse, metric = [], worse_lists(analysis), analysis.metric
    for algorithm, rows in analysis.advice.groupby("algorithm", sort=False):
        splits = {name: analysis.run.situations[name].split for name in rows.split.unique()}
        ranked = rows.assign(rank=rows.advice.map(list(ADVICE).index), loss=metric.as_loss(rows.delta.astype(float)))
        lines = []
        for feature, own in ranked.sort_values(["rank", "loss"], kind="stable").groupby("feature", sort=False):
            by_split = {row.split: _entry(row, (algorithm, feature, row.split) in worse) for row in own.itertuples()}
            does = next(iter(own.does.dropna()), "")
            lines.append((feature, [by_split.get(name) for name in splits], does[:1].upper() + does[1:]))
        title = f"Advice from {algorithm}, with the change in {metric.label} ({metric.direction}) and its interval."
        grids.append(Grid(title, {split.situation: f"tested on {split.tested_on}" for split in splits.values()}, lines))
    return grids


def _entry(row: Any, hurts_lists: bool) -> Entry:
    if pd.isna(row.delta):
        return Entry(row.advice, notes=(row.reason,))
    notes = [f"by {row.replaced_by}"] if pd.notna(row.replaced_by) else []
    if row.advice not in USEFUL and "shuffled" in row.reason:
        notes.append("against a shuffled copy")
    if pd.notna(row.advice_where_known) and row.advice_where_known != row.advice:
        notes.append(f"on the rows that have it: {row.advice_where_known}")
    if hurts_lists:
        notes.append("but it makes the lists worse")
    return Entry(row.advice, f"{row.delta:+z.4f}", interval_text(row), tuple(notes))
