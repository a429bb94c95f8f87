"""Sentences computed from a run, for the page and the terminal."""

from collections.abc import Iterable

import pandas as pd

from featquant.analysis.curves import BEST_FIRST
from featquant.analysis.summary import Summary
from featquant.analysis.whole import Analysis
from featquant.cells.outcome import Outcome


def conditions(analysis: Analysis) -> str:
    """What every table and figure says of how it was made."""
    run, summary = analysis.run, analysis.summary
    study, folds = run.study, ", ".join(map(str, summary.folds)) or "none"
    every = f"All {study.split.folds} folds" if study.split.folds > 1 else "One fold"
    scope = every if len(summary.folds) == study.split.folds else f"Folds: {folds}"
    words = f"Budget: {run.provenance['budget']}. Data: {study.data.name}. {scope}, {study.split}."
    return f"{words} {study.data.caveat}".strip()


def findings(analysis: Analysis) -> list[str]:
    """The main results. In an ordinary run they need no interval, so that a rerun prints them at once."""
    study, summary = analysis.study, analysis.summary
    if study.ablation:
        sentences = _verdicts(analysis.effects, study.ablation.placebo)
        if study.top_n and len(rows := analysis.list_effects):
            metric = f"ndcg@{study.top_n.lengths[0]}"
            by_lists = _verdicts(rows[rows.metric == metric], study.ablation.placebo, "delta")
            sentences += [f"By {metric}: {each}" for each in by_lists]
        return sentences
    if study.quantity_curve:
        return _quantity(analysis)
    if not summary.means:
        return []
    (algorithm, feature_set), rmse = min(summary.means.items(), key=lambda result: result[1])
    sentences = [f"The lowest RMSE is {rmse:.4f}, by {_who(summary, algorithm, feature_set)}."]
    if study.top_n and len(ndcg := summary.mean_of([name := f"ndcg@{study.top_n.lengths[0]}"])[name].dropna()):
        sentences.append(f"The highest {name} is {ndcg.max():.4f}, by {_who(summary, *ndcg.idxmax())}.")
    if len(summary.sets) < 2:
        return sentences
    fewest, most = summary.sets[0], summary.sets[-1]
    for name, members in summary.groups().items():
        if any(summary.specs[member].uses_features for member in members):
            before, after = summary.curve(members, [fewest, most])
            sentences.append(f"{name}: RMSE goes from {before:.4f} on {fewest} to {after:.4f} on {most}.")
    sets = study.feature_sets
    if other_rows := [name for name in summary.sets if sets[name].rows != sets[fewest].rows]:
        sentences.append(f"Scored on other rows than {fewest}: {', '.join(other_rows)}.")
    return sentences


def tested_findings(analysis: Analysis) -> list[str]:
    """What the paired tests add to the main results."""
    study, sentences = analysis.study, []
    if not (study.ablation or study.quantity_curve or analysis.effects.empty):
        smallest = min(analysis.effects.against, key=analysis.summary.sizes.__getitem__)
        for name, rows in analysis.effects[analysis.effects.against == smallest].groupby("feature_set", sort=False):
            sentences.append(f"Going from {smallest} to {name} {_by_verdict(rows)}.")
    words = {
        "helps": "is better than",
        "hurts": "is worse than",
        "negligible": "differs negligibly from",
        "unclear": "cannot be told from",
    }
    for row in analysis.against_baseline.itertuples():
        who = _who(analysis.summary, row.algorithm, row.feature_set)
        change = f"RMSE {row.delta_rmse:+z.4f}, interval {row.ci_low:+z.4f} to {row.ci_high:+z.4f}"
        sentences.append(f"{who} {words[row.verdict]} {row.against} ({change}).")
    if len(table := analysis.permutation):
        by_gini, first = table.feature[table.gini_percent.idxmax()], table.feature.iloc[0]
        sentences.append(f"Shuffling {first} costs a random forest most; Gini importance ranks {by_gini} first.")
    return sentences


def _who(summary: Summary, algorithm: str, feature_set: str) -> str:
    return f"{algorithm} on {feature_set}" if summary.specs[algorithm].uses_features else f"{algorithm} (no features)"


def _by_verdict(rows: pd.DataFrame) -> str:
    words = {"helps": "helps", "hurts": "hurts", "negligible": "is negligible for", "unclear": "is unclear for"}
    named = {kind: ", ".join(rows.algorithm[rows.verdict == kind]) for kind in words}
    return "; ".join(f"{words[kind]} {names}" for kind, names in named.items() if names)


def _quantity(analysis: Analysis) -> list[str]:
    sentences = []
    for algorithm, rows in analysis.quantity.groupby("algorithm", sort=False):
        best = rows[rows.order == BEST_FIRST].set_index("features_added").rmse
        if 0 not in best:
            continue
        sentences.append(f"{algorithm}: RMSE is {best[0]:.4f} on the ids and {best.iloc[-1]:.4f} on all features.")
        first = ", ".join(analysis.order[analysis.order.algorithm == algorithm].feature[:3])
        sentences.append(f"{algorithm}: validation rows put these first, on average: {first}.")
        at_random = rows[rows.order != BEST_FIRST].groupby("features_added").rmse.mean()
        for count in [count for count in best.index[1:-1] if count in at_random][:3][-1:]:
            sentences.append(
                f"{algorithm}: the best {count} reach {best[count]:.4f}, {count} at random {at_random[count]:.4f}."
            )
    return sentences


def _verdicts(effects: pd.DataFrame, placebo: bool, delta: str = "delta_rmse") -> list[str]:
    sentences = []
    for (algorithm, comparison), rows in effects.groupby(["algorithm", "comparison"], sort=False):
        ordered, parts = rows.sort_values(delta, key=abs, ascending=False), []
        for kind in ("helps", "hurts"):
            if named := [
                f"{row.feature} ({row[delta]:+.4f})" for _, row in ordered[ordered.verdict == kind].iterrows()
            ]:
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
        f"{len(names)} cell{'s' * (len(names) > 1)} {status} ({_some(list(dict.fromkeys(names)))}): {message}"
        for (status, message), names in causes.items()
    ]


def _some(names: list[str], limit: int = 20) -> str:
    return ", ".join(names[:limit]) + f" and {len(names) - limit} more" * (len(names) > limit)
