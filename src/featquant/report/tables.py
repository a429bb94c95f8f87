"""The tables of a report."""

import json

import pandas as pd

from featquant.analysis.claims import TOLERANCE, judge_claims
from featquant.analysis.effects import LEVEL
from featquant.analysis.summary import Summary
from featquant.config.study import Published
from featquant.predictions import StoredRun
from featquant.report.formats import Table

MAX_SET_COLUMNS = 8


def build_tables(run: StoredRun, summary: Summary, effects: pd.DataFrame) -> list[Table]:
    if run.study.ablation:
        tables = [_effects("effects", "the feature minus without it", run, effects), _rmse(summary), _settings(run)]
        return [table for table in tables if not table.data.empty]
    comparisons = _effects("comparisons", "a set minus with a smaller one, on the same test rows", run, effects)
    tables = [
        _rmse(summary),
        _categories(summary),
        comparisons,
        _other_metrics(summary),
        _importance(run),
        _settings(run),
    ]
    if published := run.study.published:
        tables = [_claims(summary, published), *tables[:2], _against_published(summary, published), *tables[2:]]
    return [table for table in tables if not table.data.empty]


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


def _effects(name: str, what: str, run: StoredRun, effects: pd.DataFrame) -> Table:
    shown = effects.iloc[:, :3].assign(
        change=effects.delta_rmse.map("{:+z.4f}".format),
        interval=[f"{row.ci_low:+z.4f} to {row.ci_high:+z.4f}" for row in effects.itertuples()],
        verdict=effects.verdict,
    )
    title = (
        f"RMSE with {what}. The intervals hold together at {LEVEL:.0%}; "
        f"a change below {run.study.smallest_effect_size:g} is negligible."
    )
    return Table(name, title, effects, shown)


def _other_metrics(summary: Summary) -> Table:
    names = ["mae", *summary.study.metrics]
    data = summary.mean_of(names).reset_index()
    shown = data.assign(**{name: data[name].map("{:.4f}".format) for name in names})
    return Table("metrics", "Other metrics: mean over folds.", data, shown)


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


def importance_frame(run: StoredRun) -> pd.DataFrame:
    rows = run.importance.details.get("importance", []) if run.importance else []
    return pd.DataFrame(rows, columns=["feature", "owner", "percent", "sd"]).sort_values("percent", ascending=False)


def _importance(run: StoredRun) -> Table:
    data = importance_frame(run)
    shown = data.assign(percent=data.percent.map("{:.2f}".format), sd=data.sd.map("{:.2f}".format))
    return Table("importance", "Gini importance in percent, with its standard deviation over trees.", data, shown)


def _settings(run: StoredRun) -> Table:
    def rounded(value: object) -> object:
        return float(f"{value:.3g}") if isinstance(value, float) else value

    searches = {spec.name: spec for spec in run.study.algorithms if spec.tune or spec.seconds}
    rows = []
    for cell in run.cells:
        if cell.outcome.status == "ok" and (spec := searches.get(cell.algorithm)):
            details = cell.outcome.details
            chosen = {name: details["params"][name] for name in spec.tune.space} if spec.tune else details["fitted"]
            rows.append((cell.algorithm, cell.feature_set, cell.fold, chosen))
    frame = pd.DataFrame(rows, columns=["algorithm", "feature_set", "fold", "chosen"])
    brief = [", ".join(f"{name}={rounded(value)}" for name, value in chosen.items()) for chosen in frame.chosen]
    data, shown = frame.assign(chosen=frame.chosen.map(json.dumps)), frame.assign(chosen=brief)
    return Table("settings", "What each search chose on validation rows.", data, shown)
