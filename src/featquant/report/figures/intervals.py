"""Figures of differences with their intervals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from featquant.analysis.subsets import BANDS, band_name
from featquant.config.dataset import OWNERS
from featquant.metrics.base import Metric
from featquant.report.figures.canvas import SMALL, Plot, legend, looks, panels, short, wrapped
from featquant.report.tables import SETTINGS
from featquant.study.model import Study

GREY = "#e4e4e4"
MAX_PANELS, MAX_FEATURES = 10, 30


def _forest(axes: Axes, rows: pd.DataFrame, label: str, labels: list[str], algorithms: list[str]) -> list[object]:
    """One line for each label, shared by the algorithms. Returns a handle for each of those."""
    handles: list[object] = []
    for at, (algorithm, look) in enumerate(zip(algorithms, looks(), strict=False)):
        own = rows[rows.algorithm == algorithm]
        places = own[label].map(labels.index) + 0.8 * ((at + 0.5) / len(algorithms) - 0.5)
        axes.hlines(places, own.ci_low, own.ci_high, color=look["color"], linewidth=1)
        handles.append(axes.scatter(own.delta, places, s=9, **look))
    axes.axvspan(-rows.smallest_effect.max(), rows.smallest_effect.max(), color=GREY, zorder=0)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    return handles


def _forests(
    parts: dict[str, pd.DataFrame], label: str, labels: list[str], study: Study, name: str, caption: str
) -> Plot:
    algorithms, metric = list(pd.concat(parts.values()).algorithm.unique()), study.main_metric
    figure, sides = panels(len(parts), 0.85 + len(labels) * (0.09 + 0.06 * len(algorithms)), sharey=True)
    for axes, (title, rows) in zip(sides, parts.items(), strict=True):
        handles = _forest(axes, rows, label, labels, algorithms)
        axes.set_title(wrapped(title, 36 // len(parts)))
        # Longer numbers leave room for fewer of them.
        is_cramped = len(parts) > 1 and np.ptp(axes.get_xlim()) < 0.02
        axes.xaxis.set_major_locator(MaxNLocator(2 if len(parts) > 1 else 4, steps=[1, 2, 5, 10], min_n_ticks=2))
        axes.tick_params(axis="x", rotation=30 if is_cramped else 0)
    names = map(study.display, labels)
    sides[0].set_yticks(range(len(labels)), [wrapped(n, 18) if len(algorithms) > 2 else short(n, 20) for n in names])
    better = f"{'left' if metric.lower_is_better else 'right'} is better"
    for axes in sides:
        axes.set_xlabel(f"Change in {metric.label}\n({better})", fontsize=SMALL)
    legend(figure, handles, map(study.display, algorithms))
    return Plot(name, figure, f"{caption} The grey band is negligible.")


def _best_first(table: pd.DataFrame, metric: Metric) -> list[str]:
    return list(metric.as_loss(table.delta).groupby(table.feature, sort=False).min().sort_values(kind="stable").index)


def features(effects: pd.DataFrame, study: Study) -> Iterator[Plot]:
    """A figure for each situation."""
    metric = study.main_metric
    for at, (split, own) in enumerate(effects.groupby("split", sort=False)):
        shown = _best_first(own, metric)[:MAX_FEATURES]
        situation = study.situations[split].situation
        caption = f"For {situation}: the change in {metric.label} that each feature brings, with its interval."
        if len(shown) < own.feature.nunique():
            caption += f" The best {len(shown)} are shown."
        parts = {SETTINGS[kind].capitalize(): rows for kind, rows in own[own.feature.isin(shown)].groupby("comparison")}
        name = f"effects_{split.replace('-', '_')}" if at else "effects"
        yield _forests(parts, "feature", shown, study, name, caption)


def sets(comparisons: pd.DataFrame, sizes: dict[str, int], study: Study) -> Plot | None:
    if comparisons.empty:
        return None
    metric = study.main_metric
    smallest = min(comparisons.against, key=sizes.__getitem__)
    rows = comparisons[comparisons.against == smallest]
    caption = (
        f"The change in {metric.label} from the smallest set to each other with the same test rows, with its interval."
    )
    parts = {f"Against {study.display(smallest)}": rows}
    return _forests(parts, "feature_set", list(rows.feature_set.unique()), study, "comparisons", caption)


def history(table: pd.DataFrame, study: Study) -> Plot | None:
    if table.empty:
        return None
    # The first comparison is that of the most features with the fewest.
    rows = table[table.feature_set == table.feature_set.iloc[0]]
    bands = [name for name in map(band_name, range(len(BANDS))) if name in set(rows.ratings)]
    parts = {f"By the {o}'s training ratings": rows[rows.history_of == o] for o in OWNERS if o in set(rows.history_of)}
    what = f"{rows.feature_set.iloc[0]} against {rows.against.iloc[0]}"
    caption = f"The change in {study.main_metric.label} by the length of a history: {what}."
    return _forests(parts, "ratings", bands, study, "history", caption)


def coverage(table: pd.DataFrame, study: Study) -> Plot | None:
    if table.empty:
        return None
    metric = study.main_metric
    names = _best_first(table, metric)[:MAX_PANELS]
    figure, grid = panels(len(names), 1.25, sharex=True, sharey=True)
    look_of, handles = dict(zip(table.algorithm.unique(), looks(), strict=False)), {}
    for axes, name in zip(grid, names, strict=True):
        for algorithm, rows in table[table.feature == name].groupby("algorithm", sort=False):
            look, percent = look_of[algorithm], 100 * rows.known_share
            (handles[algorithm],) = axes.plot([0, *percent], [0, *rows.delta], markersize=3, **look)
            axes.vlines(percent, rows.ci_low, rows.ci_high, color=look["color"], linewidth=0.7)
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set_title(short(study.display(name)))
        axes.xaxis.set_major_formatter("{x:g}%")
        axes.tick_params(labelbottom=True)
    figure.supylabel(f"Change in {metric.label} ({metric.direction})")
    legend(figure, handles.values(), map(study.display, handles))
    caption = "What a feature adds to the ids when only a share of the users or items has it."
    some = f" The best {len(names)} are shown." if len(names) < table.feature.nunique() else ""
    return Plot("coverage", figure, caption + some)
