"""Figures of a run's mean results: the paper's three, and accuracy against time."""

from itertools import cycle
from typing import Any

import pandas as pd

from featquant.analysis.summary import ALL, Summary
from featquant.report.figures.canvas import (
    COLOURS,
    MARKERS,
    SMALL,
    Plot,
    canvas,
    legend,
    log_axis,
    looks,
    panels,
    short,
)
from featquant.study.model import Study


def categories(summary: Summary) -> Plot | None:
    groups = {name: members for name, members in summary.groups().items() if name != "Baseline"}
    if not groups or len(summary.sets) < 2:
        return None
    figure, axes = canvas(2.3)
    sizes = [summary.sizes[name] for name in summary.sets]
    lines = []
    for (name, members), colour, marker in zip(groups.items(), cycle(COLOURS), cycle(MARKERS)):
        curve = summary.curve(members, summary.sets)
        if not any(summary.specs[member].uses_features for member in members):
            lines.append(axes.axhline(curve.iloc[0], color=colour, linestyle="--"))
        else:
            colour, dashes = ("black", ":") if name == ALL else (colour, "-")
            lines += axes.plot(sizes, curve, color=colour, marker=marker, linestyle=dashes, markersize=3.5)
    axes.set_xticks(sorted(set(sizes)))
    axes.set(xlabel="Number of features", ylabel=f"Mean {summary.metric.label} ({summary.metric.direction})")
    axes.grid()
    labels = [f"{summary.study.display(name)} ({len(members)})" for name, members in groups.items()]
    legend(figure, lines, labels)
    caption = (
        f"Mean {summary.metric.label} of each category (its number of algorithms in brackets) by number of features."
    )
    return Plot("categories", figure, f"{caption} A dashed line marks algorithms that use no features.")


def gini(summary: Summary, importance: pd.DataFrame) -> Plot | None:
    if importance.empty or summary.study.importance is None:
        return None
    figure, axes = canvas(0.9 + 0.125 * len(importance))
    for owner, colour, hatch in zip(("user", "item", "rating"), COLOURS, ("", "////", "xxxx"), strict=False):
        places = [at for at, each in enumerate(importance.owner) if each == owner]
        if places:
            bars = importance.iloc[places]
            look: dict[str, Any] = {"color": colour, "hatch": hatch, "edgecolor": "white"}
            axes.barh(places, bars.percent, xerr=bars.sd, error_kw={"linewidth": 0.8}, label=f"{owner} feature", **look)
    for at, bar in enumerate(importance.itertuples()):
        end = (bar.percent + bar.sd, at)
        axes.annotate(f"{bar.percent:.1f}", end, xytext=(3, 0), textcoords="offset points", va="center", fontsize=SMALL)
    axes.set_yticks(range(len(importance)), importance.feature.map(summary.study.display).map(short))
    axes.set(xlabel="Gini importance in percent\n(± standard deviation over trees)", ylim=(len(importance) - 0.4, -0.6))
    axes.margins(x=0.15)
    axes.set_xlim(left=0)
    axes.grid(axis="x")
    axes.legend(loc="lower right")
    where = f"fold 1's training rows of {summary.study.importance.feature_set}"
    return Plot(
        "importance", figure, f"Gini importance in a random forest on {where}. It favours columns with many values."
    )


def permutation(table: pd.DataFrame, study: Study) -> Plot | None:
    if table.empty:
        return None
    figure, both = panels(2, 0.7 + 0.125 * len(table), sharey=True)
    titles = {"rmse_rise": "Rise in test RMSE\nwhen shuffled", "gini_percent": "Gini importance\nin percent"}
    for axes, (column, title), colour in zip(both, titles.items(), COLOURS, strict=False):
        axes.barh(range(len(table)), table[column], color=colour)
        axes.set(xlabel=title, ylim=(len(table) - 0.4, -0.6))
        axes.grid(axis="x")
    both[0].set_yticks(range(len(table)), [short(study.display(name), 20) for name in table.feature])
    caption = (
        "Permutation importance beside Gini importance, from one forest. A feature's columns are shuffled together."
    )
    return Plot("permutation", figure, caption)


def algorithms(summary: Summary) -> Plot | None:
    results = summary.complete.reset_index().sort_values("mean", key=summary.metric.as_loss, kind="stable")
    if results.empty:
        return None
    names, study = list(results.algorithm.unique()), summary.study
    figure, axes = canvas(0.7 + 0.19 * len(names))
    results["place"] = results.algorithm.map(names.index)
    spans = results.groupby("place")["mean"]
    axes.hlines(range(len(names)), spans.min(), spans.max(), color="#bbbbbb", zorder=1)
    blind = ~results.algorithm.map(lambda name: summary.specs[name].uses_features)
    handles = {}
    for name, look in zip(summary.sets, looks(), strict=False):
        own = results[~blind & (results.feature_set == name)]
        hollow = {"marker": look["marker"], "edgecolor": look["color"], "facecolor": "none"}
        handles[f"{study.display(name)} ({summary.sizes[name]})"] = axes.scatter(own["mean"], own.place, s=18, **hollow)
    if blind.any():
        own = results[blind]
        handles["uses no features"] = axes.scatter(own["mean"], own.place, s=18, color="black", marker="x")
    axes.set(xlabel=f"Mean {summary.metric.label} ({summary.metric.direction})", ylim=(len(names) - 0.4, -0.6))
    axes.set_yticks(range(len(names)), [short(study.display(name)) for name in names])
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x")
    legend(figure, handles.values(), handles)
    caption = f"Every algorithm's mean {summary.metric.label} on every set, best first. Brackets count the features."
    return Plot("algorithms", figure, caption)


def accuracy_against_time(summary: Summary) -> Plot | None:
    results = (
        summary.mean_of([summary.metric.name, "seconds"]).set_axis(["score", "seconds"], axis=1).dropna().reset_index()
    )
    results = results.sort_values("score", key=summary.metric.as_loss, kind="stable")
    results = results.drop_duplicates("algorithm").reset_index(drop=True)
    if len(results) < 2:
        return None
    figure, axes = canvas(2.8)
    seconds, handles = results.seconds.clip(lower=0.01), []
    look_of = dict(zip(dict.fromkeys(spec.category for spec in summary.specs.values()), looks(), strict=False))
    for at, row in results.iterrows():
        handles.append(axes.scatter(seconds[at], row.score, s=12, **look_of[summary.specs[row.algorithm].category]))
        axes.annotate(str(at + 1), (seconds[at], row.score), xytext=(3, -2), textcoords="offset points", fontsize=SMALL)
    front = seconds == seconds.cummin()
    axes.step(seconds[front], results.score[front], where="pre", color="#999999", linewidth=0.8, zorder=0)
    axes.set(
        xlabel="Seconds a fold, search included", ylabel=f"Mean {summary.metric.label} ({summary.metric.direction})"
    )
    log_axis(axes, seconds.max() / seconds.min())
    axes.grid()
    labels = [f"{at} {short(summary.study.display(name), 22)}" for at, name in enumerate(results.algorithm, 1)]
    legend(figure, handles, labels)
    caption = "Accuracy against time, each algorithm on its best set. The line joins those that nothing faster beats."
    return Plot("time", figure, caption)
