"""The tables of a report."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from featquant.analysis.advice import USEFUL
from featquant.analysis.claims import TOLERANCE, judge_claims
from featquant.analysis.scores import metric_columns
from featquant.analysis.stored import StoredRun
from featquant.analysis.summary import Summary
from featquant.analysis.whole import Analysis
from featquant.config.published import Published
from featquant.metrics import list_metrics, metric_named
from featquant.report import manuscript, wording
from featquant.report.formats import Table
from featquant.study.designs import by_size
from featquant.study.model import Study

MAX_SET_COLUMNS = 8
NO_FEATURES = "no features"
# "drop, helps" would read as if dropping helped.
SETTINGS = {"add": "added to the ids", "drop": "beside all others"}


def plain(name: str, title: str, data: pd.DataFrame, digits: int | None = None, n_names: int = 1) -> Table:
    """Fractions get four decimals, or so many significant digits."""

    def text(value: float, large: bool) -> str:
        if pd.isna(value):
            return ""
        if digits:
            return f"{value:,.0f}" if abs(value) >= 100 else f"{value:z.{digits}g}"
        return f"{value:,.1f}" if large else f"{value:z.4f}"

    shown = data.apply(lambda c: c.apply(text, large=c.abs().max() >= 100) if c.dtype == float else c)
    return Table(name, title, data, shown, n_names)


def means(analysis: Analysis) -> Table:
    """Of the study's metric. With several situations, each has rows of its own."""
    summaries, first, data = analysis.summaries, analysis.summary, []
    cells: dict[tuple[str, str], dict[str, str]] = {}
    for split, summary in summaries.items():
        data.append(summary.results.reset_index().assign(split=split))
        for row in data[-1].itertuples():
            spread = f" ± {row.sd:.4f}" if row.folds > 1 else ""
            partial = f" ({row.folds} of {len(summary.folds)} folds)" if row.folds < len(summary.folds) else ""
            name = f"{row.algorithm}, {split}" if len(summaries) > 1 else row.algorithm
            spec = summary.specs[row.algorithm]
            column = row.feature_set if spec.uses_features else NO_FEATURES
            cells.setdefault((name, spec.category), {})[column] = f"{row.mean:.4f}{spread}{partial}"
    table = pd.concat([each for each in data if len(each)] or data, ignore_index=True)
    filled = {column for texts in cells.values() for column in texts}
    sets = [name for name in (NO_FEATURES, *by_size(first.study.feature_sets)) if name in filled]
    if len(sets) > MAX_SET_COLUMNS:
        columns = {name: texts for (name, _), texts in cells.items()}
        shown = pd.DataFrame(columns).reindex(sets).fillna("").reset_index(names="feature set", allow_duplicates=True)
    else:
        rows = [[*who, *(texts.get(name, "") for name in sets)] for who, texts in cells.items()]
        shown = pd.DataFrame(rows, columns=["algorithm", "category", *sets])
    title = f"{first.metric.label}: mean ± standard deviation over folds."
    title += f" The algorithms under '{NO_FEATURES}' know only who rated what." if NO_FEATURES in sets else ""
    table = table if len(summaries) > 1 else table.drop(columns="split")
    return manuscript.means(Table(first.metric.key, title, table, shown), analysis)


def feature_sets(summary: Summary) -> Table:
    """Each set is told as the largest smaller one that it contains, and the rest."""
    sets, rows = {name: summary.study.feature_sets[name].features for name in summary.sets}, []
    for name, features in sets.items():
        inside = [other for other in sets if set(sets[other]) < set(features)]
        holds = ", ".join(features)
        if base := max(inside, key=lambda other: len(sets[other]), default=None):
            holds = f"{base} plus {', '.join(each for each in features if each not in sets[base])}"
        rows.append((name, len(features), holds))
    shown = pd.DataFrame(rows, columns=["feature_set", "features", "holds"])
    data = shown.assign(holds=[", ".join(features) for features in sets.values()])
    return Table("sets", "What each feature set holds.", data, shown)


def differences(study: Study, name: str, what: str, data: pd.DataFrame) -> Table:
    if data.empty:
        return Table(name, what, data, data)
    labels = [each for each in data.columns[: list(data).index("ci_low")] if each != "delta_rmse"]
    labels += [each for each in ("split", "metric") if data[each].nunique() > 1]
    control = data["control" if "control" in data else "against"]
    shown = _in_words(study, data[labels]).assign(
        change=data.delta.map("{:+z.4f}".format),
        interval=[interval_text(row) for row in data.itertuples()],
        verdict=data.verdict,
        p=["" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}" for p in data.p_adjusted],
    )
    if (control != "absent").any():
        shown["held against"] = control.replace({"absent": ""})
    smallest = wording.smallest_effect(study, data.smallest_effect)
    title = f"{what}. Intervals and p-values follow Holm's rule; a change below {smallest} is negligible."
    direction = metric_named(data.metric.iloc[0]).direction
    return manuscript.differences(Table(name, title, data, shown, len(labels)), what, direction)


def _in_words(study: Study, labels: pd.DataFrame) -> pd.DataFrame:
    words = {"comparison": SETTINGS, "split": {name: split.situation for name, split in study.situations.items()}}
    labels = labels.assign(**{name: labels[name].map(each) for name, each in words.items() if name in labels})
    shares = {name: labels[name].map("{:.0%}".format) for name in ("known_share", "share_of_rows") if name in labels}
    return labels.assign(**shares).rename(columns={"comparison": "when", "split": "situation"})


def interval_text(row: Any) -> str:
    return "" if pd.isna(row.ci_low) else f"{row.ci_low:+z.4f} to {row.ci_high:+z.4f}"


def advice(analysis: Analysis) -> Table:
    data = analysis.advice
    shown = _in_words(analysis.study, data[["algorithm", "feature", "split", "advice"]]).assign(
        change=["" if pd.isna(delta) else f"{delta:+z.4f}" for delta in data.delta],
        interval=[interval_text(row) for row in data.itertuples()],
        why=[wording.why(row) for row in data.itertuples()],
    )
    title = f"What to do with each feature, and the change in {analysis.metric.label} that it brings."
    return manuscript.advice(Table("advice", title, data, shown, 3), analysis)


def profiles(analysis: Analysis) -> Table:
    kept = analysis.advice[analysis.advice.advice.isin(USEFUL)][["algorithm", "feature", "split"]]
    title = "How each value of a useful feature moves the prediction, all else staying equal."
    return plain("profiles", title, analysis.profiles.merge(kept), n_names=4)


def other_metrics(analysis: Analysis) -> Table:
    elsewhere = [metric.name for metric in (analysis.metric, *analysis.study.list_metrics)]
    data = analysis.summary.mean_of([name for name in metric_columns(analysis.scores) if name not in elsewhere])
    data = data.dropna(axis=1, how="all").dropna(how="all").reset_index()
    return plain("metrics", "Other metrics: mean over folds.", data, n_names=2)


def lists(summary: Summary) -> Table:
    study, parts = summary.study, []
    for length in study.top_n.lengths if study.top_n else ():
        keys = {metric.name: metric.key for metric in list_metrics([length])}
        data = summary.mean_of(list(keys)).rename(columns=keys)
        parts.append(data.assign(length=length).set_index("length", append=True).reset_index())
    hits = f"A test rating of {study.relevant_from:g} or more is relevant."
    if study.data.interactions:
        hits = f"Repeats of a user's training items {'count' if study.split.lists_repeats else 'do not count'} as hits."
    title = f"Top-N lists: mean over users and folds. {hits}"
    table = plain("lists", title, pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(), n_names=3)
    return manuscript.lists(table) if parts else table


def _mean_details(analysis: Analysis, chosen: Callable[[dict[str, Any]], dict[str, Any]]) -> pd.DataFrame:
    """The mean over folds of the numbers chosen from each complete result's details."""
    run, summary = analysis.run, analysis.summary
    rows = [
        (*result, name, value)
        for result in summary.means
        for fold in summary.folds
        for name, value in chosen(run.situation().finished[*result, fold].outcome.details).items()
        if isinstance(value, int | float)
    ]
    table = pd.DataFrame(rows, columns=["algorithm", "feature_set", "what", "mean"]).astype({"mean": float})
    return table.groupby(["algorithm", "feature_set", "what"], sort=False).mean()


def times(analysis: Analysis) -> Table:
    parts = _mean_details(analysis, lambda details: details)["mean"].unstack()
    data = analysis.summary.mean_of([name := analysis.metric.name, "seconds"]).join(parts).reset_index()
    title = "Accuracy and time: means over folds. The first time is the whole cell, with any search and lists."
    table = plain("time", title, data, 3, n_names=2)
    return replace(
        table, shown=table.shown.assign(**{name: data[name].map("{:.4f}".format, na_action="ignore").fillna("")})
    )


def reported(analysis: Analysis) -> Table:
    data = _mean_details(analysis, lambda details: details["fitted"]).reset_index()
    return plain("fits", "What the fits report of themselves: mean over folds.", data, 3, n_names=3)


def categories(summary: Summary) -> Table:
    curves = {name: (members, summary.curve(members, summary.sets)) for name, members in summary.groups().items()}
    data = pd.DataFrame(
        {
            "category": name,
            "algorithms": " ".join(members),
            "feature_set": s,
            "features": summary.sizes[s],
            summary.metric.name: score,
        }
        for name, (members, curve) in curves.items()
        for s, score in curve.items()
    )
    rows = [[name, len(members), *curve.map("{:.4f}".format)] for name, (members, curve) in curves.items()]
    shown = pd.DataFrame(rows, columns=["category", "algorithms", *summary.sets])
    title = f"Mean {summary.metric.label} of each category, over the same algorithms on every set."
    best = {name: manuscript.with_best(shown[name], summary.metric) for name in summary.sets}
    table = Table("categories", title, data, shown)
    return manuscript.printed(table, f"{title} The best is bold.", shown.assign(**best), 1)


def _comparability(summary: Summary) -> str:
    reason = summary.why_not_comparable()
    return f" Not comparable with the published run: {reason}." if reason else ""


def against_published(summary: Summary, published: Published) -> Table:
    rows = [
        (algorithm, feature_set, ours, theirs, ours - theirs)
        for (algorithm, feature_set), ours in summary.means.items()
        if (theirs := published.rmse.get(algorithm, {}).get(feature_set))
    ]
    data = pd.DataFrame(rows, columns=["algorithm", "feature_set", "ours", "published", "difference"])
    shown = data.assign(
        ours=data.ours.map("{:.4f}".format),
        published=data.published.map("{:.4f}".format),
        difference=data.difference.map("{:+z.4f}".format),
    ).rename(columns={"feature_set": "feature set"})
    title = f"Our mean RMSE against the published one. Source: {published.source}.{_comparability(summary)}"
    return Table("published", title, data.assign(comparable=not summary.why_not_comparable()), shown, 2)


def claims(summary: Summary, published: Published) -> Table:
    judged = judge_claims(summary, published)
    title = f"The paper's claims, computed from our scores. A percentage must agree within {TOLERANCE} point."
    return Table("claims", title + _comparability(summary), judged, judged)


def settings(run: StoredRun) -> Table:
    def rounded(value: object) -> object:
        return float(f"{value:.3g}") if isinstance(value, float) else value

    searches = {spec.name: spec for spec in run.study.algorithms if spec.tune or spec.seconds}
    rows = []
    for cell in run.finished:
        if spec := searches.get(cell.algorithm):
            details = cell.outcome.details
            chosen = {name: details["params"][name] for name in spec.tune.space} if spec.tune else details["fitted"]
            rows.append((cell.algorithm, cell.feature_set, cell.split, cell.fold, chosen))
    frame = pd.DataFrame(rows, columns=["algorithm", "feature_set", "split", "fold", "chosen"])
    frame = frame if len(run.situations) > 1 else frame.drop(columns="split")
    brief = [", ".join(f"{name}={rounded(value)}" for name, value in chosen.items()) for chosen in frame.chosen]
    data, shown = frame.assign(chosen=frame.chosen.map(json.dumps)), frame.assign(chosen=brief)
    return Table("settings", "What each search chose on validation rows.", data, shown, frame.shape[1] - 1)
