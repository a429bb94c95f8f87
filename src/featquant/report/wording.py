"""Sentences on how a run was made and how far it got, for the page and the terminal."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from featquant.analysis.stored import StoredRun
from featquant.analysis.whole import Analysis
from featquant.cells.outcome import Outcome
from featquant.study.model import Study


def conditions(analysis: Analysis) -> str:
    """What every table and figure says of how it was made."""
    run, scopes = analysis.run, []
    for name, summary in analysis.summaries.items():
        split = run.situations[name].split
        scope = f"All {split.n_folds} folds" if split.n_folds > 1 else "One fold"
        if len(summary.folds) < split.n_folds:
            scope = f"Folds: {', '.join(map(str, summary.folds)) or 'none'}"
        scopes.append(f"{scope}, {split}.")
    data = run.study.data
    return f"Budget: {run.provenance['budget']}. Data: {data.name}. {' '.join(scopes)} {data.caveat}".strip()


def not_run(run: StoredRun) -> list[str]:
    """What the study has and the store lacks. A failed or skipped cell has run."""
    ended, keys = [(cell.algorithm, cell.feature_set, cell.fold) for cell in run.cells], {c.key for c in run.cells}
    left, parts = [entry for entry in run.index["cells"] if entry[3] not in keys], []
    for at, kind in enumerate(("algorithms", "feature sets", "folds")):
        if absent := sorted({place[at] for place in left} - {place[at] for place in ended}):
            left = [place for place in left if place[at] not in absent]
            parts.append(f"the {kind} {some(list(map(str, absent)))}")
    sentences = [f"Not run, and so not shown: {'; '.join(parts)}."] if parts else []
    if left:
        sentences.append(f"{len(left):,} further results of single folds are not computed yet. Run again for them.")
    return sentences


def why(row: Any) -> str:
    """The reason for one row of the advice, with all that qualifies it."""
    parts = [row.reason[0].upper() + row.reason[1:]]
    if pd.notna(row.replaced_by):
        parts.append(f"Keep it or {row.replaced_by}")
    if pd.notna(row.detectable):
        parts.append(f"A change of {row.detectable:.2g} would have shown")
    if pd.notna(row.advice_where_known):
        parts.append(f"On the rows that have it: {row.advice_where_known}")
    if pd.notna(row.does):
        parts.append(row.does[0].upper() + row.does[1:])
    return ". ".join(parts) + "."


def problems(outcomes: Iterable[tuple[str, Outcome]]) -> list[str]:
    """One sentence for each cause of a failed or skipped cell."""
    causes: dict[tuple[str, str], list[str]] = {}
    for name, outcome in outcomes:
        if outcome.status != "ok":
            causes.setdefault((outcome.status, outcome.message), []).append(name)
    return [
        f"{len(names)} cell{'s' if len(names) > 1 else ''} {status} ({some(list(dict.fromkeys(names)))}): {message}"
        for (status, message), names in causes.items()
    ]


def some(names: list[str], limit: int = 20) -> str:
    listed = ", ".join(names[:limit])
    return f"{listed} and {len(names) - limit} more" if len(names) > limit else listed


def and_list(names: list[str], limit: int = 20) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if 1 < len(names) <= limit else some(names, limit)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def smallest_effect(study: Study, of_rows: pd.Series) -> str:
    """Given that of each comparison in a table. For lists it is a share of each one's own score."""
    if study.top_n and of_rows.nunique() > 1:
        return f"{100 * study.top_n.smallest_share:g}% of the metric"
    return f"{of_rows.iloc[0]:.4g}"
