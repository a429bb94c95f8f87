"""A run's findings in sentences, for the page, the terminal and notebooks."""

from typing import Any

import pandas as pd

from featquant.analysis.advice import USEFUL
from featquant.analysis.curves import BEST_FIRST
from featquant.analysis.summary import Summary
from featquant.analysis.whole import Analysis
from featquant.report.wording import and_list, counted, some


def _from_fewest_to_most(summary: Summary, members: list[str]) -> tuple[str, float]:
    """Such as "falls by 6.0%, from 1.01 to 0.95", and the gain."""
    before, after = summary.curve(members, [summary.sets[0], summary.sets[-1]])
    if f"{before:.4f}" == f"{after:.4f}":
        return f"stays at {after:.4f}", 0
    share = abs(after / before - 1) if before else 0
    size = f" by {share:.1%}" if share >= 0.0005 else " by under 0.1%" if before else ""
    text = f"{'falls' if after < before else 'rises'}{size}, from {before:.4f} to {after:.4f}"
    return text, summary.metric.as_loss(before - after)


def of_more_features(analysis: Analysis) -> list[str]:
    """The answer to a run's question. It needs no interval, so that a rerun prints it at once."""
    summary, metric = analysis.summary, analysis.metric
    if len(summary.sets) < 2 or not (members := summary.with_features()):
        return []
    fewest, most = (summary.sizes[summary.sets[at]] for at in (0, -1))
    step = f"With more features, from {fewest} to {most},"
    if fewest == most:
        step = f"From the features of {summary.sets[0]} to those of {summary.sets[-1]},"
    who = f"the {metric.label} of {members[0]}"
    if len(members) > 1:
        who = f"the mean {metric.label} of the {len(members)} algorithms that use them"
    change, gain = _from_fewest_to_most(summary, members)
    sentences = [f"{step} {who} {change} ({metric.direction})."]
    if of_lists := analysis.list_summary:
        change, list_gain = _from_fewest_to_most(of_lists, members)
        contrast = "But predicting ratings and making lists disagree here: " if gain * list_gain < 0 else ""
        sentences.append(f"{contrast}{of_lists.metric.label} of the lists {change} ({of_lists.metric.direction}).")
    return sentences


def of_means(analysis: Analysis) -> list[str]:
    summary, sentences = analysis.summary, []
    for each in (summary, analysis.list_summary):
        if each and each.means:
            best, extreme = each.best(), "lowest" if each.metric.lower_is_better else "highest"
            sentences.append(f"The {extreme} {each.metric.label} is {each.means[best]:.4f}, by {_who(each, *best)}.")
    if len(summary.sets) < 2:
        return sentences
    fewest, everyone = summary.sets[0], summary.with_features()
    for name, members in summary.groups().items():
        if any(summary.specs[member].uses_features for member in members) and members != everyone:
            change, _ = _from_fewest_to_most(summary, members)
            sentences.append(f"{name} ({and_list(members)}): {summary.metric.label} {change}.")
    if other_rows := summary.on_other_rows():
        sentences.append(f"Scored on other rows than {fewest}: {and_list(other_rows)}.")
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
            if of_lists := analysis.list_summary:
                rows = analysis.list_effects.query("feature_set == @name and against == @smallest")
                if len(rows := rows[rows.metric == of_lists.metric.name]):
                    sentences[-1] += f" Judged by the lists' {of_lists.metric.label}, it {_by_verdict(rows)}."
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
    """For each algorithm, first how many features it needs."""
    sentences, metric = [], analysis.metric
    for algorithm, rows in analysis.quantity.groupby("algorithm", sort=False):
        best = rows[rows.order == BEST_FIRST].set_index("features_added")[metric.name]
        if 0 not in best:
            continue
        total, whole = best.index[-1], best.iloc[-1]
        margin = analysis.study.smallest_effect_on(metric, best[0])
        needed = next((count for count, score in best.items() if metric.as_loss(score - whole) < margin), total)
        ends = f"{metric.label} is {best[0]:.4f} on the ids and {whole:.4f} with all {counted(total, 'feature')}"
        if not needed:
            sentences.append(f"{algorithm} gains nothing worth having from the features: {ends}.")
            continue
        names = and_list(list(analysis.order[analysis.order.algorithm == algorithm].feature[:needed]))
        if needed == total:
            sentences.append(f"{algorithm} needs more than {best.index[-2]} of the features: {ends}.")
            sentences.append(f"{algorithm}: validation rows put them in this order, on average: {names}.")
            continue
        sentences.append(f"{algorithm} needs {needed} of the {total} features: {names}.")
        at_random = rows[(rows.order != BEST_FIRST) & (rows.features_added == needed)][metric.name]
        chance = f", and {at_random.mean():.4f} with {needed} at random" if len(at_random) else ""
        sentences.append(f"{algorithm}: {ends}. It is {best[needed]:.4f} with each fold's best {needed}{chance}.")
    return sentences


def what_to_keep(analysis: Analysis) -> list[str]:
    """One sentence for each algorithm, over all situations."""
    sentences, advice = [], analysis.advice
    for algorithm, rows in advice.groupby("algorithm", sort=False):
        words = _best_first(analysis, rows).groupby("feature", sort=False).advice.agg(set)
        kept = [name for name, own in words.items() if "keep" in own]
        twins = [name for name, own in words.items() if "replaceable" in own and name not in kept]
        useless = [name for name, own in words.items() if own == {"leave-out"}]
        undecided = [name for name in words.index if name not in (*kept, *twins, *useless)]
        parts = [f"Keep {and_list(kept)}." if kept else "" if twins else "No feature is shown to help."]
        parts.append(f"Useful, but others can stand in: {and_list(twins)}." if twins else "")
        parts.append(f"Leave out {and_list(useless)}." if useless else "")
        parts.append(f"The data does not decide on {and_list(undecided)}." if undecided else "")
        whose = f"For {algorithm}: " if advice.algorithm.nunique() > 1 else ""
        sentences.append(whose + " ".join(filter(None, parts)))
    return sentences


def _best_first(analysis: Analysis, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("delta", key=lambda deltas: analysis.metric.as_loss(deltas.astype(float)), kind="stable")


def of_advice(analysis: Analysis) -> list[str]:
    """One sentence for each algorithm and situation."""
    sentences = []
    for (algorithm, split), rows in analysis.advice.groupby(["algorithm", "split"], sort=False):
        ordered, parts = _best_first(analysis, rows), []
        for word in (*USEFUL, "undecided", "leave-out"):
            if len(own := ordered[ordered.advice == word]):
                parts.append(f"{word}: {some([_with_size(row) for row in own.itertuples()])}")
        situation = analysis.run.situations[split].split.situation
        sentences.append(f"{algorithm}, for {situation} - {'; '.join(parts)}.")
    return sentences


def _with_size(row: Any) -> str:
    if row.advice == "replaceable":
        return f"{row.feature} (by {row.replaced_by})"
    return f"{row.feature} ({row.delta:+.4f})" if row.advice == "keep" else row.feature


def worse_lists(analysis: Analysis) -> set[tuple[str, str, str]]:
    """The algorithm, feature and split wherever a feature is useful for ratings and hurts the lists."""
    if not analysis.list_summary:
        return set()
    place, effects, advice = ["algorithm", "feature", "split"], analysis.list_effects, analysis.advice
    hurting = effects[(effects.metric == analysis.list_summary.metric.name) & (effects.verdict == "hurts")]
    return set(map(tuple, hurting[place].merge(advice[advice.advice.isin(USEFUL)][place]).to_numpy()))


def of_disagreement(analysis: Analysis) -> list[str]:
    if not (analysis.list_summary and (places := worse_lists(analysis))):
        return []
    names, lists = sorted({feature for _, feature, _ in places}), analysis.list_summary.metric
    return [
        f"This advice goes by {analysis.metric.label}, and the lists disagree: {lists.label} falls with "
        f"{and_list(names)}. If lists are what you serve, give the study 'metric: {lists.name}'."
    ]


def of_list_verdicts(analysis: Analysis) -> list[str]:
    """By NDCG of the shortest lists, in a study whose own metric judges ratings."""
    if not analysis.list_summary:
        return []
    metric, sentences = analysis.list_summary.metric.name, []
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
