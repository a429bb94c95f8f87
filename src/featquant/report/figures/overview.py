"""Figures of a run's mean results: the paper's three, and accuracy against time."""

from itertools import cycle
from typing import Any

import pandas as pd

from featquant.analysis.summary import ALL, Summary
from featquant.report.figures.canvas import COLOURS, MARKERS, Plot, canvas, legend, log_axis, looks, panels, short


def categories(summary: Summary) -> Plot | None:
    groups = {name: members for name, members in summary.groups().items() if name != "Baseline"}
    if not groups or len(summary.sets) < 2:
        return None
    figure, axes = canvas(4.2)
    sizes = [summary.sizes[name] for name in summary.sets]
    lines = []
    for (name, members), colour, marker in zip(groups.items(), cycle(COLOURS), cycle(MARKERS)):
        curve = summary.curve(members, summary.sets)
        if not any(summary.specs[member].uses_features for member in members):
            lines.append(axes.axhline(curve.iloc[0], color=colour, linestyle="--"))
        else:
            colour, dashes = ("black", ":") if name == ALL else (colour, "-")
            lines += axes.plot(sizes, curve, color=colour, marker=marker, linestyle=dashes, markersize=5)
    axes.set_xticks(sorted(set(sizes)))
    axes.set(xlabel="Number of features", ylabel=f"Mean {summary.metric.label} ({summary.metric.direction})")
    axes.grid()
    labels = [f"{short(name)} ({len(members)})" for name, members in groups.items()]
    legend(figure, lines, labels, 5)
    caption = (
        f"Mean {summary.metric.label} of each category (its number of algorithms in brackets) by number of features."
    )
    return Plot("categories", figure, f"{caption} A dashed line marks algorithms that use no features.")


def gini(summary: Summary, importance: pd.DataFrame) -> Plot | None:
    if importance.empty or summary.study.importance is None:
        return None
    figure, axes = canvas(1.3 + 0.17 * len(importance))
    for owner, colour, hatch in zip(("user", "item", "rating"), COLOURS, ("", "////", "xxxx"), strict=False):
        places = [at for at, each in enumerate(importance.owner) if each == owner]
        if places:
            bars = importance.iloc[places]
            look: dict[str, Any] = {"color": colour, "hatch": hatch, "edgecolor": "white"}
            axes.barh(places, bars.percent, xerr=bars.sd, error_kw={"linewidth": 0.8}, label=f"{owner} feature", **look)
    for at, bar in enumerate(importance.itertuples()):
        end = (bar.percent + bar.sd, at)
        axes.annotate(f"{bar.percent:.1f}", end, xytext=(3, 0), textcoords="offset points", va="center", fontsize=7)
    axes.set_yticks(range(len(importance)), importance.feature.map(short), fontsize=8)
    axes.set(xlabel="Gini importance in percent (± standard deviation over trees)", ylim=(len(importance) - 0.4, -0.6))
    axes.margins(x=0.07)
    axes.set_xlim(left=0)
    axes.grid(axis="x")
    axes.legend(loc="lower right")
    where = f"fold 1's training rows of {summary.study.importance.feature_set}"
    return Plot(
        "importance", figure, f"Gini importance in a random forest on {where}. It favours columns with many values."
    )


def permutation(table: pd.DataFrame) -> Plot | None:
    if table.empty:
        return None
    figure, both = panels(2, 0.7 + 0.17 * len(table), sharey=True)
    titles = {"rmse_rise": "Rise in test RMSE when shuffled", "gini_percent": "Gini importance in percent"}
    for axes, (column, title), colour in zip(both, titles.items(), COLOURS, strict=False):
        axes.barh(range(len(table)), table[column], color=colour)
        axes.set(xlabel=title, ylim=(len(table) - 0.4, -0.6))
        axes.grid(axis="x")
    both[0].set_yticks(range(len(table)), table.feature.map(short), fontsize=8)
    caption = (
        "Permutation importance beside Gini importance, from one forest. A feature's columns are shuffled together."
    )
    return Plot("permutation", figure, caption)


def algorithms(summary: Summary) -> Plot | None:
    results = summary.complete.reset_index().sort_values("mean", key=summary.metric.as_loss, kind="stable")
    if results.empty:
        return None
    gap = 0.8
    places: dict[int, float] = {}
    ticks, place = {}, 0.0
    for algorithm, group in results.groupby("algorithm", sort=False):
        places |= {row: place + offset for offset, row in enumerate(group.index)}
        ticks[place + (len(group) - 1) / 2] = f"{short(algorithm)} ({short(summary.specs[algorithm].category)})"
        place += len(group) + gap
    figure, axes = canvas(1.5 + 0.095 * place + (0.1 * len(ticks) if len(ticks) < 10 else 0))

    blind = ~results.algorithm.map(lambda name: summary.specs[name].uses_features)
    series = [(results[~blind & (results.feature_set == s)], f"{short(s)} ({summary.sizes[s]})") for s in summary.sets]
    colours = [*(COLOURS[at % 7] for at in range(len(series))), COLOURS[-1]]
    handles, labels = [], []
    for (bars, label), colour in zip([*series, (results[blind], "uses no features")], colours, strict=True):
        if not bars.empty:
            handles.append(axes.barh([places[row] for row in bars.index], bars["mean"], height=0.9, color=colour)[0])
            labels.append(label)
    for row, bar in results.iterrows():
        text = f"{bar['mean']:.3f}" + ("" if blind[row] else f" ({summary.sizes[bar.feature_set]})")
        end = (bar["mean"], places[row])
        axes.annotate(text, end, xytext=(3, 0), textcoords="offset points", va="center_baseline", fontsize=6)
    low, high = results["mean"].min(), results["mean"].max()
    margin = max(0.12 * (high - low), 0.005)
    axes.set(xlim=(max(0, low - margin), high + margin), ylim=(place - gap, -1))
    axes.set_xlabel(f"{summary.metric.label} ({summary.metric.direction}; the axis does not start at 0)")
    axes.set_yticks(list(ticks), list(ticks.values()), fontsize=8)
    axes.grid(axis="x")
    legend(figure, handles, labels, 3)
    return Plot(
        "algorithms",
        figure,
        f"Every algorithm's mean {summary.metric.label} on every set, best first. Brackets count the features.",
    )


def accuracy_against_time(summary: Summary) -> Plot | None:
    results = (
        summary.mean_of([summary.metric.name, "seconds"]).set_axis(["score", "seconds"], axis=1).dropna().reset_index()
    )
    results = results.sort_values("score", key=summary.metric.as_loss, kind="stable")
    results = results.drop_duplicates("algorithm").reset_index(drop=True)
    if len(results) < 2:
        return None
    figure, axes = canvas(max(3.6, 1 + 0.17 * len(results)))
    seconds, handles = results.seconds.clip(lower=0.01), []
    look_of = dict(zip(dict.fromkeys(spec.category for spec in summary.specs.values()), looks(), strict=False))
    for at, row in results.iterrows():
        handles.append(axes.scatter(seconds[at], row.score, s=22, **look_of[summary.specs[row.algorithm].category]))
        axes.annotate(str(at + 1), (seconds[at], row.score), xytext=(4, -2), textcoords="offset points", fontsize=7)
    front = seconds == seconds.cummin()
    axes.step(seconds[front], results.score[front], where="pre", color="#999999", linewidth=0.8, zorder=0)
    axes.set(
        xlabel="Seconds a cell, search included", ylabel=f"Mean {summary.metric.label} ({summary.metric.direction})"
    )
    log_axis(axes, seconds.max() / seconds.min())
    axes.grid()
    labels = [f"{at} {short(name)}" for at, name in enumerate(results.algorithm, 1)]
    figure.legend(handles, labels, loc="outside right upper", fontsize=8, handletextpad=0.2)
    caption = "Accuracy against time, each algorithm on its best set. The line joins those that nothing faster beats."
    return Plot("time", figure, caption)
