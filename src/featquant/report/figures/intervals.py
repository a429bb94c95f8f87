"""Figures of differences with their intervals."""

import pandas as pd
from matplotlib.axes import Axes

from featquant.analysis.effects import BANDS, band_name
from featquant.config.dataset import OWNERS
from featquant.report.figures.canvas import Plot, legend, looks, panels, short

GREY = "#e4e4e4"
MAX_PANELS = 24


def _forest(axes: Axes, rows: pd.DataFrame, label: str, labels: list[str], algorithms: list[str]) -> list[object]:
    """One line for each label, shared by the algorithms. Returns a handle for each of those."""
    handles: list[object] = []
    for at, (algorithm, look) in enumerate(zip(algorithms, looks(), strict=False)):
        own = rows[rows.algorithm == algorithm]
        places = own[label].map(labels.index) + 0.8 * ((at + 0.5) / len(algorithms) - 0.5)
        axes.hlines(places, own.ci_low, own.ci_high, color=look["color"], linewidth=1)
        handles.append(axes.scatter(own.delta_rmse, places, s=12, **look))
    axes.axvspan(-rows.smallest_effect.max(), rows.smallest_effect.max(), color=GREY, zorder=0)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set(xlabel="Change in RMSE (left is better)", ylim=(len(labels) - 0.4, -0.6))
    axes.set_yticks(range(len(labels)), map(short, labels), fontsize=8)
    axes.locator_params(axis="x", nbins=5)
    return handles


def _forests(parts: dict[str, pd.DataFrame], label: str, labels: list[str], name: str, caption: str) -> Plot:
    algorithms = list(pd.concat(parts.values()).algorithm.unique())
    figure, sides = panels(len(parts), 1.2 + len(labels) * (0.1 + 0.07 * len(algorithms)), sharey=True)
    for axes, (title, rows) in zip(sides, parts.items(), strict=True):
        handles = _forest(axes, rows, label, labels, algorithms)
        axes.set_title(title, fontsize=9)
    legend(figure, handles, map(short, algorithms))
    return Plot(name, figure, f"{caption} The grey band is negligible.")


def features(effects: pd.DataFrame) -> Plot | None:
    if effects.empty:
        return None
    ordered = list(effects.groupby("feature", sort=False).delta_rmse.min().sort_values(kind="stable").index)
    titles = {"add": "Added to the ids", "drop": "Beside all others"}
    parts = {titles[comparison]: rows for comparison, rows in effects.groupby("comparison")}
    return _forests(
        parts, "feature", ordered, "effects", "The change in RMSE that each feature brings, with its interval."
    )


def sets(comparisons: pd.DataFrame, sizes: dict[str, int]) -> Plot | None:
    if comparisons.empty:
        return None
    smallest = min(comparisons.against, key=sizes.__getitem__)
    rows = comparisons[comparisons.against == smallest]
    caption = "The change in RMSE from the smallest set to each other with the same test rows, with its interval."
    return _forests(
        {f"Against {short(smallest)}": rows}, "feature_set", list(rows.feature_set.unique()), "comparisons", caption
    )


def history(table: pd.DataFrame) -> Plot | None:
    if table.empty:
        return None
    # The first comparison is that of the most features with the fewest.
    rows = table[table.feature_set == table.feature_set.iloc[0]]
    bands = [name for name in map(band_name, range(len(BANDS))) if name in set(rows.ratings)]
    parts = {f"By the {o}'s training ratings": rows[rows.history_of == o] for o in OWNERS if o in set(rows.history_of)}
    what = f"{rows.feature_set.iloc[0]} against {rows.against.iloc[0]}"
    return _forests(parts, "ratings", bands, "history", f"The change in RMSE by the length of a history: {what}.")


def coverage(table: pd.DataFrame) -> Plot | None:
    if table.empty:
        return None
    names = list(table.groupby("feature").delta_rmse.min().sort_values(kind="stable").index)[:MAX_PANELS]
    figure, grid = panels(len(names), 1.7, sharex=True, sharey=True)
    look_of, handles = dict(zip(table.algorithm.unique(), looks(), strict=False)), {}
    for axes, name in zip(grid, names, strict=True):
        for algorithm, rows in table[table.feature == name].groupby("algorithm", sort=False):
            look, percent = look_of[algorithm], 100 * rows.known_share
            (handles[algorithm],) = axes.plot([0, *percent], [0, *rows.delta_rmse], markersize=3, **look)
            axes.vlines(percent, rows.ci_low, rows.ci_high, color=look["color"], linewidth=0.7)
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set_title(short(name), fontsize=9)
        axes.xaxis.set_major_formatter("{x:g}%")
        axes.tick_params(labelbottom=True)
    figure.supylabel("Change in RMSE (lower is better)", fontsize=9)
    legend(figure, handles.values(), map(short, handles))
    return Plot("coverage", figure, "What a feature adds to the ids when only a share of the users or items has it.")
