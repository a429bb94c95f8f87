"""Figures of differences with their intervals."""

import pandas as pd
from matplotlib.axes import Axes

from featquant.analysis.subsets import BANDS, band_name
from featquant.config.dataset import OWNERS
from featquant.metrics.base import Metric
from featquant.report.figures.canvas import Plot, legend, looks, panels, short

GREY = "#e4e4e4"
MAX_PANELS, MAX_FEATURES = 24, 40


def _forest(axes: Axes, rows: pd.DataFrame, label: str, labels: list[str], algorithms: list[str]) -> list[object]:
    """One line for each label, shared by the algorithms. Returns a handle for each of those."""
    handles: list[object] = []
    for at, (algorithm, look) in enumerate(zip(algorithms, looks(), strict=False)):
        own = rows[rows.algorithm == algorithm]
        places = own[label].map(labels.index) + 0.8 * ((at + 0.5) / len(algorithms) - 0.5)
        axes.hlines(places, own.ci_low, own.ci_high, color=look["color"], linewidth=1)
        handles.append(axes.scatter(own.delta, places, s=12, **look))
    axes.axvspan(-rows.smallest_effect.max(), rows.smallest_effect.max(), color=GREY, zorder=0)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.set_yticks(range(len(labels)), map(short, labels), fontsize=8)
    axes.locator_params(axis="x", nbins=5)
    return handles


def _forests(
    parts: dict[str, pd.DataFrame], label: str, labels: list[str], metric: Metric, name: str, caption: str
) -> Plot:
    algorithms = list(pd.concat(parts.values()).algorithm.unique())
    height = 1.1 + len(labels) * (0.1 + 0.07 * len(algorithms))
    figure, sides = panels(len(parts), height, across=2, sharey=True)
    for axes, (title, rows) in zip(sides, parts.items(), strict=True):
        handles = _forest(axes, rows, label, labels, algorithms)
        axes.set_title(title, fontsize=9)
        axes.set_xlabel(f"Change in {metric.label} ({'left' if metric.lower_is_better else 'right'} is better)")
    legend(figure, handles, map(short, algorithms))
    return Plot(name, figure, f"{caption} The grey band is negligible.")


def _best_first(table: pd.DataFrame, metric: Metric) -> list[str]:
    return list(metric.as_loss(table.delta).groupby(table.feature, sort=False).min().sort_values(kind="stable").index)


def features(effects: pd.DataFrame, situations: dict[str, str], metric: Metric) -> Plot | None:
    if effects.empty:
        return None
    titles = {"add": "added to the ids", "drop": "beside all others"}
    parts = {
        f"{situations[split].capitalize()}: {titles[comparison]}": rows
        for (split, comparison), rows in effects.groupby(["split", "comparison"], sort=False)
    }
    shown = _best_first(effects, metric)[:MAX_FEATURES]
    caption = f"The change in {metric.label} that each feature brings, with its interval."
    if len(shown) < effects.feature.nunique():
        caption += f" The best {len(shown)} are shown."
    parts = {title: rows[rows.feature.isin(shown)] for title, rows in parts.items()}
    return _forests(parts, "feature", shown, metric, "effects", caption)


def sets(comparisons: pd.DataFrame, sizes: dict[str, int], metric: Metric) -> Plot | None:
    if comparisons.empty:
        return None
    smallest = min(comparisons.against, key=sizes.__getitem__)
    rows = comparisons[comparisons.against == smallest]
    caption = (
        f"The change in {metric.label} from the smallest set to each other with the same test rows, with its interval."
    )
    parts = {f"Against {short(smallest)}": rows}
    return _forests(parts, "feature_set", list(rows.feature_set.unique()), metric, "comparisons", caption)


def history(table: pd.DataFrame, metric: Metric) -> Plot | None:
    if table.empty:
        return None
    # The first comparison is that of the most features with the fewest.
    rows = table[table.feature_set == table.feature_set.iloc[0]]
    bands = [name for name in map(band_name, range(len(BANDS))) if name in set(rows.ratings)]
    parts = {f"By the {o}'s training ratings": rows[rows.history_of == o] for o in OWNERS if o in set(rows.history_of)}
    what = f"{rows.feature_set.iloc[0]} against {rows.against.iloc[0]}"
    return _forests(
        parts, "ratings", bands, metric, "history", f"The change in {metric.label} by the length of a history: {what}."
    )


def coverage(table: pd.DataFrame, metric: Metric) -> Plot | None:
    if table.empty:
        return None
    names = _best_first(table, metric)[:MAX_PANELS]
    figure, grid = panels(len(names), 1.7, sharex=True, sharey=True)
    look_of, handles = dict(zip(table.algorithm.unique(), looks(), strict=False)), {}
    for axes, name in zip(grid, names, strict=True):
        for algorithm, rows in table[table.feature == name].groupby("algorithm", sort=False):
            look, percent = look_of[algorithm], 100 * rows.known_share
            (handles[algorithm],) = axes.plot([0, *percent], [0, *rows.delta], markersize=3, **look)
            axes.vlines(percent, rows.ci_low, rows.ci_high, color=look["color"], linewidth=0.7)
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set_title(short(name), fontsize=9)
        axes.xaxis.set_major_formatter("{x:g}%")
        axes.tick_params(labelbottom=True)
    figure.supylabel(f"Change in {metric.label} ({metric.direction})", fontsize=9)
    legend(figure, handles.values(), map(short, handles))
    return Plot("coverage", figure, "What a feature adds to the ids when only a share of the users or items has it.")
