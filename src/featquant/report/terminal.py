"""The advice as a table for the terminal."""

from typing import Any

import pandas as pd
from rich.console import Console
from rich.table import Table
from rich.text import Text

from featquant.analysis.whole import Analysis
from featquant.report import findings, wording
from featquant.report.outlines import LEFT_OUT, outline_of

STYLES = {"keep": "bold green", "replaceable": "yellow", "leave-out": "dim", "undecided": ""}
# The width when the output goes to a file or a pipe.
PLAIN_WIDTH = 200


def print_results(analysis: Analysis) -> None:
    """The findings in sentences; after an ablation, the advice as a table."""
    print(wording.conditions(analysis))
    if analysis.advice.empty:
        for sentence in outline_of(analysis).findings():
            print(sentence)
        return
    console = Console()
    console.width = console.width if console.is_terminal else PLAIN_WIDTH
    for algorithm, rows in analysis.advice.groupby("algorithm", sort=False):
        console.print(Text(f"\nAdvice from {algorithm}, with the change in {analysis.metric.label}:"))
        console.print(_grid(analysis, rows))
        for row in rows[rows.advice == "keep"].dropna(subset="does").drop_duplicates("feature").itertuples():
            print(f"{row.feature} - {row.does}")
    leaks, of_lists = findings.of_leaks(analysis, LEFT_OUT), findings.of_list_verdicts(analysis)
    print("", *leaks, *of_lists, *findings.what_to_keep(analysis), *findings.of_disagreement(analysis), sep="\n")


def _grid(analysis: Analysis, rows: pd.DataFrame) -> Table:
    splits = list(rows.split.unique())
    grid = Table(
        "feature", *(analysis.run.situations[name].split.situation for name in splits), box=None, pad_edge=False
    )
    for column in grid.columns:
        column.overflow = "fold"
    for feature, own in rows.groupby("feature", sort=False):
        by_split = {row.split: row for row in own.itertuples()}
        grid.add_row(Text(feature), *(_entry(by_split[name]) if name in by_split else "" for name in splits))
    return grid


def _entry(row: Any) -> Text:
    text = row.advice
    if row.advice == "keep":
        text += f" {row.delta:+.4f}"
    elif row.advice == "replaceable":
        text += f" by {row.replaced_by}"
    elif row.advice == "undecided":
        text += f" {row.delta:+z.4f} ± {(row.ci_high - row.ci_low) / 2:.4f}"
    if pd.notna(row.advice_where_known) and row.advice_where_known != row.advice:
        text += f"; where known, {row.advice_where_known}"
    return Text(text, STYLES[row.advice])
