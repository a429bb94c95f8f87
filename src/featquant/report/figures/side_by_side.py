"""Figures of several runs."""

import numpy as np
import pandas as pd

from featquant.analysis.across import judging
from featquant.analysis.advice import USEFUL
from featquant.report.figures.canvas import Plot, canvas, legend, looks, panels, short


def gains(table: pd.DataFrame, situations: dict[str, str], display_names: dict[str, str]) -> Plot | None:
    if table.empty:
        return None
    algorithms, handles = list(table.algorithm.unique()), {}
    series = table.groupby(["run", "split"], sort=False)
    figure, axes = canvas(0.9 + len(algorithms) * (0.14 + 0.04 * len(series)))
    for at, (((run, split), rows), look) in enumerate(zip(series, looks(), strict=False)):
        places = rows.algorithm.map(algorithms.index) + 0.7 * ((at + 0.5) / len(series) - 0.5)
        label = f"{run}, {situations[split]}" if table.split.nunique() > 1 else run
        handles[label] = axes.scatter(rows.gain, places, s=12, **look)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_yticks(range(len(algorithms)), [short(display_names.get(name, name)) for name in algorithms])
    axes.set(xlabel="Gain in percent (right is better)", ylim=(len(algorithms) - 0.5, -0.5))
    axes.set_yticks(np.arange(len(algorithms)) + 0.5, minor=True)
    axes.tick_params(axis="y", which="both", length=0)
    axes.grid(axis="y", which="minor")
    legend(figure, handles.values(), handles)
    return Plot("gains", figure, "What each algorithm gains from the fewest features to the most, in each run.")


def kinds(advice: pd.DataFrame, situations: dict[str, str], display_names: dict[str, str]) -> Plot:
    """Of the algorithm that the most runs have."""
    algorithm = advice.groupby("algorithm", sort=False).run.nunique().idxmax()
    rows = advice[advice.algorithm == algorithm].dropna(subset="gain").sort_values("kind", kind="stable")
    rows = rows.assign(judging=judging(rows))
    splits = [split for split in situations if split in set(rows.split)]
    heights = [rows.kind[rows.split == split].nunique() + 0.4 for split in splits]
    figure, grid = panels(
        len(splits), 0.3 + 0.125 * np.mean(heights) + 0.4 / len(splits), 1, sharex=True, height_ratios=heights
    )
    handles = {}
    for axes, split in zip(grid, splits, strict=True):
        own = rows[rows.split == split]
        names = list(own.kind.unique())
        for (judged, offset), look in zip({"ratings": -0.17, "lists": 0.17}.items(), looks(), strict=False):
            for is_useful, points in own[own.judging == judged].groupby(own.advice.isin(USEFUL)):
                style = {"marker": look["marker"], "edgecolor": look["color"], "linewidth": 0.6}
                style["facecolor"] = look["color"] if is_useful else "none"
                label = f"{judged}: {'useful' if is_useful else 'all others'}"
                handles[label] = axes.scatter(points.gain, points.kind.map(names.index) + offset, s=11, **style)
        axes.axvline(0, color="black", linewidth=0.6)
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.3, -0.7)
        axes.set_title(situations[split].capitalize(), loc="left", pad=3)
        axes.grid(axis="x")
    grid[-1].set_xscale("symlog", linthresh=1, linscale=1)
    grid[-1].set_xlim(min(2 * rows.gain.min(), -0.5), max(2 * rows.gain.max(), 1))
    grid[-1].xaxis.set_major_formatter("{x:g}")
    grid[-1].set_xlabel("Gain in percent (logarithmic beyond 1)")
    legend(figure, [handles[label] for label in sorted(handles)], sorted(handles))
    caption = f"What each feature gains {display_names.get(algorithm, algorithm)}, by kind and situation."
    return Plot("kinds", figure, f"{caption} A point is one feature of one data set; useful means keep or replaceable.")
