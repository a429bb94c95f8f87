"""Sentences computed from a run, for the page and the terminal."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from featquant.analysis.curves import BEST_FIRST
from featquant.analysis.summary import Summary
from featquant.analysis.whole import Analysis
from featquant.cells.outcome import Outcome

ADVICE = ("keep", "replaceable", "leave-out", "undecided")
# The sentence on a curve compares the best and random orders at this step, or at the last before it.
COMPARED_STEP = 3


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


def of_means(analysis: Analysis) -> list[str]:
    """A run's main results. They need no interval, so that a rerun prints them at once."""
    study, summary, metric = analysis.study, analysis.summary, analysis.metric
    if not summary.means:
        return []
    best, extreme = summary.best(), "lowest" if metric.lower_is_better else "highest"
    sentences = [f"The {extreme} {metric.label} is {summary.means[best]:.4f}, by {_who(summary, *best)}."]
    if study.top_n and not metric.length:
        name = f"ndcg@{study.top_n.lengths[0]}"
        if len(ndcg := summary.mean_of([name])[name].dropna()):
            sentences.append(f"The highest {name} is {ndcg.max():.4f}, by {_who(summary, *ndcg.idxmax())}.")
    if len(summary.sets) < 2:
        return sentences
    fewest, most = summary.sets[0], summary.sets[-1]
    for name, members in summary.groups().items():
        if any(summary.specs[member].uses_features for member in members):
            before, after = summary.curve(members, [fewest, most])
            sentences.append(f"{name}: {metric.label} goes from {before:.4f} on {fewest} to {after:.4f} on {most}.")
    sets = study.feature_sets
    if other_rows := [name for name in summary.sets if sets[name].rows != sets[fewest].rows]:
        sentences.append(f"Scored on other rows than {fewest}: {', '.join(other_rows)}.")
    return sentences


def of_leaks(analysis: Analysis, consequence: str) -> list[str]:
    return [f"{name} {consequence}: {reason}." for name, reason in analysis.study.design.leaks.items()]


def of_tests(analysis: Analysis) -> list[str]:
    """What the paired tests add to a run's main results."""
    effects, sentences = analysis.effects, []
    if len(effects):
        smallest = min(effects.against, key=analysis.summary.sizes.__getitem__)
        for name, rows in effects[effects.against == smallest].groupby("feature_set", sort=False):
            sentences.append(f"Going from {smallest} to {name} {_by_verdict(rows)}.")
        if not analysis.study.placebos:
            sentences.append(
                "No placebo was run, so a gain may come from features that only tell users or items apart."
            )
    words = {
        "helps": "is better than",
        "hurts": "is worse than",
        "negligible": "differs negligibly from",
        "unclear": "cannot be told from",
    }
    for row in analysis.against_baseline.itertuples():
        who = _who(analysis.summary, row.algorithm, row.feature_set)
        change = f"{analysis.metric.label} {row.delta:+z.4f}, interval {row.ci_low:+z.4f} to {row.ci_high:+z.4f}"
        sentences.append(f"{who} {words[row.verdict]} {row.against} ({change}).")
    if len(table := analysis.permutation):
        by_gini, first = table.feature[table.gini_percent.idxmax()], table.feature.iloc[0]
        sentences.append(f"Shuffling {first} costs a random forest most; Gini importance ranks {by_gini} first.")
    return sentences


def _who(summary: Summary, algorithm: str, feature_set: str) -> str:
    return f"{algorithm} on {feature_set}" if summary.specs[algorithm].uses_features else f"{algorithm} (no features)"


def _by_verdict(rows: pd.DataFrame) -> str:
    words = {"helps": "helps", "hurts": "hurts", "negligible": "is negligible for", "unclear": "is unclear for"}
    shuffled = rows.control == "placebo"
    parts = {words[kind]: rows.algorithm[(rows.verdict == kind) & ~shuffled] for kind in words}
    parts["is not shown to differ from adding shuffled copies for"] = rows.algorithm[shuffled]
    return "; ".join(f"{verb} {', '.join(names)}" for verb, names in parts.items() if len(names))


def of_quantity(analysis: Analysis) -> list[str]:
    sentences, metric = [], analysis.metric
    for algorithm, rows in analysis.quantity.groupby("algorithm", sort=False):
        best = rows[rows.order == BEST_FIRST].set_index("features_added")[metric.name]
        if 0 not in best:
            continue
        ends = f"{best[0]:.4f} on the ids and {best.iloc[-1]:.4f} on all features"
        sentences.append(f"{algorithm}: {metric.label} is {ends}.")
        first = ", ".join(analysis.order[analysis.order.algorithm == algorithm].feature[:COMPARED_STEP])
        sentences.append(f"{algorithm}: validation rows put these first, on average: {first}.")
        at_random = rows[rows.order != BEST_FIRST].groupby("features_added")[metric.name].mean()
        if counts := [count for count in best.index[1:-1] if count in at_random][:COMPARED_STEP]:
            count = counts[-1]
            sentences.append(
                f"{algorithm}: the best {count} reach {best[count]:.4f}, {count} at random {at_random[count]:.4f}."
            )
    return sentences


def of_advice(analysis: Analysis) -> list[str]:
    """One sentence for each algorithm and situation."""
    sentences = []
    for (algorithm, split), rows in analysis.advice.groupby(["algorithm", "split"], sort=False):
        ordered = rows.sort_values("delta", key=lambda deltas: analysis.metric.as_loss(deltas.astype(float)))
        parts = []
        for word in ADVICE:
            if len(own := ordered[ordered.advice == word]):
                parts.append(f"{word}: {_some([_with_size(row) for row in own.itertuples()])}")
        situation = analysis.run.situations[split].split.situation
        sentences.append(f"{algorithm}, for {situation} - {'; '.join(parts)}.")
    return sentences


def _with_size(row: Any) -> str:
    if row.advice == "replaceable":
        return f"{row.feature} (by {row.replaced_by})"
    return f"{row.feature} ({row.delta:+.4f})" if row.advice == "keep" else row.feature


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


def of_list_verdicts(analysis: Analysis) -> list[str]:
    """By NDCG of the shortest lists, in a study whose own metric judges ratings."""
    top_n, sentences = analysis.study.top_n, []
    if top_n is None or analysis.metric.length:
        return []
    metric = f"ndcg@{top_n.lengths[0]}"
    effects = analysis.list_effects[analysis.list_effects.metric == metric]
    for (algorithm, split, comparison), rows in effects.groupby(["algorithm", "split", "comparison"], sort=False):
        ordered, parts = rows.sort_values("delta", key=abs, ascending=False), []
        for kind in ("helps", "hurts"):
            if named := [f"{row.feature} ({row.delta:+.4f})" for row in ordered[ordered.verdict == kind].itertuples()]:
                parts.append(f"{kind}: {', '.join(named)}")
        counts = rows.verdict.value_counts()
        parts += [f"{counts[kind]} {kind}" for kind in ("negligible", "unclear") if kind in counts]
        setting = "added to the ids" if comparison == "add" else "beside all other features"
        who = f"{algorithm}, {split}" if len(analysis.run.situations) > 1 else algorithm
        sentences.append(f"By {metric}: {who}, each feature {setting} - {'; '.join(parts)}.")
    return sentences


def problems(outcomes: Iterable[tuple[str, Outcome]]) -> list[str]:
    """One sentence for each cause of a failed or skipped cell."""
    causes: dict[tuple[str, str], list[str]] = {}
    for name, outcome in outcomes:
        if outcome.status != "ok":
            causes.setdefault((outcome.status, outcome.message), []).append(name)
    return [
        f"{len(names)} cell{'s' if len(names) > 1 else ''} {status} ({_some(list(dict.fromkeys(names)))}): {message}"
        for (status, message), names in causes.items()
    ]


def _some(names: list[str], limit: int = 20) -> str:
    listed = ", ".join(names[:limit])
    return f"{listed} and {len(names) - limit} more" if len(names) > limit else listed
