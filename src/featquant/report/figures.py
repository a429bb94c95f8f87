"""The paper's three figures, sized for print. Shape or position repeats whatever colour says."""

import textwrap
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from featquant.analysis.summary import ALL, Summary
from featquant.files import replacing

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#777777")
MARKERS = "os^Dv<>P"
WIDTH = 7
MAX_LABEL = 36
STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "pdf.fonttype": 42,
    # A dollar sign in a name is text.
    "text.parse_math": False,
}


@dataclass(frozen=True)
class Drawn:
    name: str
    caption: str


def draw_figures(
    folder: Path, summary: Summary, importance: pd.DataFrame, effects: pd.DataFrame, conditions: str
) -> list[Drawn]:
    drawn = []
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        if summary.study.ablation:
            figures = {"effects": _effects(effects)}
        else:
            figures = {
                "categories": _categories(summary),
                "importance": _importance(summary, importance),
                "algorithms": _algorithms(summary),
            }
        for name, result in figures.items():
            if result is None:
                continue
            figure, caption = result
            figure.supxlabel(textwrap.fill(conditions, 130), fontsize=7, color="#555555")
            for suffix, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
                with replacing(folder / f"{name}.{suffix}") as draft:
                    figure.savefig(draft, format=suffix, dpi=200, metadata=metadata)
                # The layout found for the first format serves the second.
                figure.set_layout_engine("none")
            drawn.append(Drawn(name, caption))
    return drawn


def _short(label: str) -> str:
    return label if len(label) <= MAX_LABEL else f"{label[: MAX_LABEL - 1]}…"


def _canvas(height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, figure.subplots()


def _categories(summary: Summary) -> tuple[Figure, str] | None:
    groups = {name: members for name, members in summary.groups().items() if name != "Baseline"}
    if not groups:
        return None
    figure, axes = _canvas(4.2)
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
    axes.set(xlabel="Number of features", ylabel="Mean RMSE (lower is better)")
    axes.grid()
    labels = [f"{_short(name)} ({len(members)})" for name, members in groups.items()]
    figure.legend(lines, labels, loc="outside upper center", ncols=5, fontsize=8, columnspacing=1)
    caption = "Mean RMSE of each category (its number of algorithms in brackets) against the number of features."
    return figure, f"{caption} A dashed line marks algorithms that use no features."


def _effects(effects: pd.DataFrame) -> tuple[Figure, str] | None:
    if effects.empty:
        return None
    features = list(effects.groupby("feature", sort=False).delta_rmse.min().sort_values(kind="stable").index)
    algorithms = list(effects.algorithm.unique())
    figure = Figure(
        figsize=(WIDTH, min(1.6 + len(features) * (0.1 + 0.08 * len(algorithms)), 100)), layout="constrained"
    )
    panels = figure.subplots(1, 2, sharey=True)
    handles = {}
    for axes, (comparison, title) in zip(
        panels, {"add": "Added to the ids", "drop": "Beside all others"}.items(), strict=True
    ):
        for at, (algorithm, colour, marker) in enumerate(zip(algorithms, cycle(COLOURS), cycle(MARKERS))):
            rows = effects[(effects.algorithm == algorithm) & (effects.comparison == comparison)]
            places = rows.feature.map(features.index) + 0.8 * ((at + 0.5) / len(algorithms) - 0.5)
            axes.hlines(places, rows.ci_low, rows.ci_high, color=colour, linewidth=1)
            handles[_short(algorithm)] = axes.scatter(rows.delta_rmse, places, s=12, color=colour, marker=marker)
        smallest = effects.smallest_effect.iloc[0]
        axes.axvspan(-smallest, smallest, color="#e4e4e4", zorder=0)
        axes.axvline(0, color="black", linewidth=0.6)
        axes.set(title=title, xlabel="Change in RMSE (left is better)", ylim=(len(features) - 0.4, -0.6))
        axes.locator_params(axis="x", nbins=5)
    panels[0].set_yticks(range(len(features)), map(_short, features), fontsize=8)
    figure.legend(handles.values(), handles, loc="outside upper center", ncols=4, fontsize=8)
    return figure, "The change in RMSE that each feature brings, with its interval. The grey band is negligible."


def _importance(summary: Summary, importance: pd.DataFrame) -> tuple[Figure, str] | None:
    if importance.empty or summary.study.importance is None:
        return None
    figure, axes = _canvas(1.3 + 0.17 * len(importance))
    for owner, colour, hatch in zip(("user", "item", "rating"), COLOURS, ("", "////", "xxxx"), strict=False):
        places = [at for at, each in enumerate(importance.owner) if each == owner]
        if places:
            bars = importance.iloc[places]
            look: dict[str, Any] = {"color": colour, "hatch": hatch, "edgecolor": "white"}
            axes.barh(places, bars.percent, xerr=bars.sd, error_kw={"linewidth": 0.8}, label=f"{owner} feature", **look)
    for at, bar in enumerate(importance.itertuples()):
        end = (bar.percent + bar.sd, at)
        axes.annotate(f"{bar.percent:.1f}", end, xytext=(3, 0), textcoords="offset points", va="center", fontsize=7)
    axes.set_yticks(range(len(importance)), importance.feature.map(_short), fontsize=8)
    axes.set(xlabel="Gini importance in percent (± standard deviation over trees)", ylim=(len(importance) - 0.4, -0.6))
    axes.margins(x=0.07)
    axes.set_xlim(left=0)
    axes.grid(axis="x")
    axes.legend(loc="lower right")
    where = f"fold 1's training rows of {summary.study.importance.feature_set}"
    return figure, f"Gini importance in a random forest on {where}. It favours columns with many values."


def _algorithms(summary: Summary) -> tuple[Figure, str] | None:
    results = summary.complete.reset_index().sort_values("mean", kind="stable")
    if results.empty:
        return None
    gap = 0.8
    places: dict[int, float] = {}
    ticks, place = {}, 0.0
    for algorithm, group in results.groupby("algorithm", sort=False):
        places |= {row: place + offset for offset, row in enumerate(group.index)}
        ticks[place + (len(group) - 1) / 2] = _short(f"{algorithm} ({summary.specs[algorithm].category})")
        place += len(group) + gap
    figure, axes = _canvas(min(1.5 + 0.095 * place, 100))

    blind = ~results.algorithm.map(lambda name: summary.specs[name].uses_features)
    series = [(results[~blind & (results.feature_set == s)], f"{_short(s)} ({summary.sizes[s]})") for s in summary.sets]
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
    axes.set_xlabel("RMSE (lower is better; the axis does not start at 0)")
    axes.set_yticks(list(ticks), list(ticks.values()), fontsize=8)
    axes.grid(axis="x")
    figure.legend(handles, labels, loc="outside upper center", ncols=3, fontsize=8)
    return figure, "Every algorithm's mean RMSE on every feature set, best first. Brackets give the number of features."
