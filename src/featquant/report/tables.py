"""The tables of a report."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from featquant.analysis.claims import TOLERANCE, judge_claims
from featquant.analysis.lists import LIST_METRICS, list_columns
from featquant.analysis.pairing import LEVEL
from featquant.analysis.scores import metric_columns
from featquant.analysis.summary import Summary
from featquant.analysis.whole import Analysis
from featquant.config.study import Published, Study
from featquant.predictions import StoredRun
from featquant.report.formats import Table

MAX_SET_COLUMNS = 8


def build_tables(analysis: Analysis) -> list[Table]:
    """Those that the run has results for, the most telling first."""
    return [table for table in _tables(analysis) if not table.data.empty]


def _tables(analysis: Analysis) -> Iterator[Table]:
    study, summary, differences = analysis.study, analysis.summary, partial(_differences, analysis.study)
    if study.ablation:
        yield differences("effects", "RMSE with the feature minus without it", analysis.effects)
        yield differences("list_effects", "A list's metric with the feature minus without it", analysis.list_effects)
        yield _rmse(summary)
    elif study.quantity_curve:
        yield _plain("quantity", "Mean RMSE by the number of features added to the ids.", analysis.quantity)
        yield _plain("order", "The step at which each fold's validation rows added each feature.", analysis.order, 3)
        yield differences("coverage", "RMSE with a feature that only a share has, minus with the ids", analysis.effects)
    else:
        yield from _of_a_run(analysis)
    yield differences("history", "RMSE with a set minus with a smaller one, by length of history", analysis.by_history)
    yield _times(analysis)
    yield _settings(analysis.run)


def _of_a_run(analysis: Analysis) -> Iterator[Table]:
    summary, published, differences = analysis.summary, analysis.study.published, partial(_differences, analysis.study)
    if published:
        yield _claims(summary, published)
    yield _rmse(summary)
    yield _categories(summary)
    if published:
        yield _against_published(summary, published)
    yield differences(
        "comparisons", "RMSE with a set minus with a smaller one, on the same test rows", analysis.effects
    )
    yield differences("baseline", "An algorithm's RMSE minus the baseline's", analysis.against_baseline)
    yield _lists(summary)
    yield differences("list_effects", "A list's metric with a set minus with a smaller one", analysis.list_effects)
    yield differences("list_baseline", "A list's metric minus the baseline's", analysis.lists_against_baseline)
    yield _other_metrics(analysis)
    yield _plain("sweeps", "Means over folds for each swept value. They are no way to choose one.", analysis.sweeps)
    yield _plain("importance", "Gini importance in percent, with its standard deviation over trees.", analysis.gini, 3)
    yield _plain("permutation", "The rise in test RMSE when a feature is shuffled, beside Gini.", analysis.permutation)
    yield _reported(analysis)


def _plain(name: str, title: str, data: pd.DataFrame, digits: int | None = None) -> Table:
    """Fractions get four decimals, or so many significant digits."""

    def text(value: float, large: bool) -> str:
        if pd.isna(value):
            return ""
        if digits:
            return f"{value:,.0f}" if abs(value) >= 100 else f"{value:z.{digits}g}"
        return f"{value:,.1f}" if large else f"{value:z.4f}"

    shown = data.apply(lambda c: c.apply(text, large=c.abs().max() >= 100) if c.dtype == float else c)
    return Table(name, title, data, shown)


def _rmse(summary: Summary) -> Table:
    data = summary.results.reset_index()
    cells: dict[str, dict[str, str]] = {}
    for row in data.itertuples():
        spread = f" ± {row.sd:.4f}" if row.folds > 1 else ""
        partial = f" ({row.folds} of {len(summary.folds)} folds)" if row.folds < len(summary.folds) else ""
        cells.setdefault(row.algorithm, {})[row.feature_set] = f"{row.mean:.4f}{spread}{partial}"
    sets = sorted(dict.fromkeys(data.feature_set), key=summary.sizes.__getitem__)
    rows = [[name, summary.specs[name].category, *(texts.get(s, "") for s in sets)] for name, texts in cells.items()]
    shown = pd.DataFrame(rows, columns=["algorithm", "category", *sets])
    if len(sets) > MAX_SET_COLUMNS:
        shown = pd.DataFrame(cells).reindex(sets).fillna("").reset_index(names="feature set", allow_duplicates=True)
    return Table("rmse", "RMSE: mean ± standard deviation over folds.", data, shown)


def _differences(study: Study, name: str, what: str, data: pd.DataFrame) -> Table:
    if data.empty:
        return Table(name, what, data, data)
    at = list(data).index("ci_low") - 1
    shown = data.iloc[:, :at].assign(
        change=data.iloc[:, at].map("{:+z.4f}".format),
        interval=["" if pd.isna(r.ci_low) else f"{r.ci_low:+z.4f} to {r.ci_high:+z.4f}" for r in data.itertuples()],
        verdict=data.verdict,
    )
    family, smallest = "The intervals", f"{study.smallest_effect_size:g}"
    if study.top_n and "metric" in data:
        family, smallest = "Each metric's intervals", f"{100 * study.top_n.smallest_share:g}% of the metric"
    title = f"{what}. {family} hold together at {LEVEL:.0%}; a change below {smallest} is negligible."
    return Table(name, title, data, shown)


def _other_metrics(analysis: Analysis) -> Table:
    names = [name for name in metric_columns(analysis.scores) if name not in ("rmse", *list_columns(analysis.run))]
    means = analysis.summary.mean_of(names).dropna(axis=1, how="all")
    return _plain("metrics", "Other metrics: mean over folds.", means.reset_index())


def _lists(summary: Summary) -> Table:
    study, parts = summary.study, []
    for length in study.top_n.lengths if study.top_n else ():
        means = summary.mean_of([f"{name}@{length}" for name in LIST_METRICS]).set_axis(LIST_METRICS, axis=1)
        parts.append(means.assign(length=length).set_index("length", append=True).reset_index())
    title = f"Top-N lists: mean over users and folds. A test rating of {study.relevant_from:g} or more is relevant."
    return _plain("lists", title, pd.concat(parts, ignore_index=True) if parts else pd.DataFrame())


def _mean_details(analysis: Analysis, chosen: Callable[[dict[str, Any]], dict[str, Any]]) -> pd.DataFrame:
    """The mean over folds of the numbers chosen from each complete result's details."""
    run, summary = analysis.run, analysis.summary
    rows = [
        (*result, name, value)
        for result in summary.means
        for fold in summary.folds
        for name, value in chosen(run.finished[*result, fold].outcome.details).items()
        if isinstance(value, int | float)
    ]
    table = pd.DataFrame(rows, columns=["algorithm", "feature_set", "what", "mean"]).astype({"mean": float})
    return table.groupby(["algorithm", "feature_set", "what"], sort=False).mean()


def _times(analysis: Analysis) -> Table:
    parts = _mean_details(analysis, lambda details: details)["mean"].unstack()
    data = analysis.summary.mean_of(["rmse", "seconds"]).join(parts).reset_index()
    title = "Accuracy and time: means over folds. The first time is the whole cell, with any search and lists."
    table = _plain("time", title, data, 3)
    return replace(table, shown=table.shown.assign(rmse=data.rmse.map("{:.4f}".format)))


def _reported(analysis: Analysis) -> Table:
    data = _mean_details(analysis, lambda details: details["fitted"]).reset_index()
    return _plain("fits", "What the fits report of themselves: mean over folds.", data, 3)


def _categories(summary: Summary) -> Table:
    curves = {name: (members, summary.curve(members, summary.sets)) for name, members in summary.groups().items()}
    data = pd.DataFrame(
        {
            "category": name,
            "algorithms": " ".join(members),
            "feature_set": s,
            "features": summary.sizes[s],
            "rmse": rmse,
        }
        for name, (members, curve) in curves.items()
        for s, rmse in curve.items()
    )
    rows = [[name, len(members), *curve.map("{:.4f}".format)] for name, (members, curve) in curves.items()]
    shown = pd.DataFrame(rows, columns=["category", "algorithms", *summary.sets])
    return Table("categories", "Mean RMSE of each category, over the same algorithms on every set.", data, shown)


def _comparability(summary: Summary) -> str:
    reason = summary.why_not_comparable()
    return f" Not comparable with the published run: {reason}." if reason else ""


def _against_published(summary: Summary, published: Published) -> Table:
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
    return Table("published", title, data.assign(comparable=not summary.why_not_comparable()), shown)


def _claims(summary: Summary, published: Published) -> Table:
    claims = judge_claims(summary, published)
    title = f"The paper's claims, computed from our scores. A percentage must agree within {TOLERANCE} point."
    return Table("claims", title + _comparability(summary), claims, claims)


def _settings(run: StoredRun) -> Table:
    def rounded(value: object) -> object:
        return float(f"{value:.3g}") if isinstance(value, float) else value

    searches = {spec.name: spec for spec in run.study.algorithms if spec.tune or spec.seconds}
    rows = []
    for cell in run.finished.values():
        if spec := searches.get(cell.algorithm):
            details = cell.outcome.details
            chosen = {name: details["params"][name] for name in spec.tune.space} if spec.tune else details["fitted"]
            rows.append((cell.algorithm, cell.feature_set, cell.fold, chosen))
    frame = pd.DataFrame(rows, columns=["algorithm", "feature_set", "fold", "chosen"])
    brief = [", ".join(f"{name}={rounded(value)}" for name, value in chosen.items()) for chosen in frame.chosen]
    data, shown = frame.assign(chosen=frame.chosen.map(json.dumps)), frame.assign(chosen=brief)
    return Table("settings", "What each search chose on validation rows.", data, shown)
