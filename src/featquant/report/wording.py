"""Sentences computed from a run, for the page and the terminal."""

from collections.abc import Callable, Iterable

import pandas as pd

from featquant.analysis.summary import Summary
from featquant.cells.outcome import Outcome
from featquant.predictions import StoredRun


def conditions(run: StoredRun, summary: Summary) -> str:
    """What every table and figure says of how it was made."""
    study, folds = run.study, ", ".join(map(str, summary.folds)) or "none"
    every = f"All {study.split.folds} folds" if study.split.folds > 1 else "One fold"
    scope = every if len(summary.folds) == study.split.folds else f"Folds: {folds}"
    words = f"Budget: {run.provenance['budget']}. Data: {study.data.name}. {scope}, {study.split}."
    return f"{words} {study.data.caveat}".strip()


def findings(summary: Summary, effects: Callable[[], pd.DataFrame]) -> list[str]:
    if summary.study.ablation:
        return _verdicts(effects(), summary.study.ablation.placebo)
    if not summary.means:
        return []
    (algorithm, feature_set), rmse = min(summary.means.items(), key=lambda result: result[1])
    sentences = [f"The lowest RMSE is {rmse:.4f}, by {algorithm} on {feature_set}."]
    if len(summary.sets) < 2:
        return sentences
    fewest, most = summary.sets[0], summary.sets[-1]
    for name, members in summary.groups().items():
        if any(summary.specs[member].uses_features for member in members):
            before, after = summary.curve(members, [fewest, most])
            sentences.append(f"{name}: RMSE goes from {before:.4f} on {fewest} to {after:.4f} on {most}.")
    sets = summary.study.feature_sets
    if other_rows := [name for name in summary.sets if sets[name].rows != sets[fewest].rows]:
        sentences.append(f"Scored on other rows than {fewest}: {', '.join(other_rows)}.")
    return sentences


def _verdicts(effects: pd.DataFrame, placebo: bool) -> list[str]:
    sentences = []
    for (algorithm, comparison), rows in effects.groupby(["algorithm", "comparison"], sort=False):
        ordered, parts = rows.sort_values("delta_rmse"), []
        for kind in ("helps", "hurts"):
            if named := [f"{r.feature} ({r.delta_rmse:+.4f})" for r in ordered[ordered.verdict == kind].itertuples()]:
                parts.append(f"{kind}: {', '.join(named)}")
        parts += [
            f"{(rows.verdict == kind).sum()} {kind}" for kind in ("negligible", "unclear") if kind in set(rows.verdict)
        ]
        setting = "added to the ids" if comparison == "add" else "beside all other features"
        sentences.append(f"{algorithm}, each feature {setting}{' against its placebo' * placebo} - {'; '.join(parts)}.")
    return sentences


def problems(outcomes: Iterable[tuple[str, Outcome]]) -> list[str]:
    """One sentence for each cause of a failed or skipped cell."""
    causes: dict[tuple[str, str], list[str]] = {}
    for name, outcome in outcomes:
        if outcome.status != "ok":
            causes.setdefault((outcome.status, outcome.message), []).append(name)
    return [
        f"{len(names)} cell{'s' * (len(names) > 1)} {status} ({', '.join(dict.fromkeys(names))}): {message}"
        for (status, message), names in causes.items()
    ]
