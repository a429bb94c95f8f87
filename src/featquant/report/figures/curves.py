"""Figures along an axis: the number of features, a swept parameter, or the length of a list."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from featquant.analysis.curves import BEST_FIRST
from featquant.analysis.summary import Summary
from featquant.metrics import list_metrics, rating_metrics
from featquant.report.figures.canvas import COLOURS, Plot, legend, log_axis, looks, panels, short, wrapped
from featquant.study.model import Study

MAX_LINES = 12
# Values that span this factor get a logarithmic axis.
LOG_SPAN = 100


def _title(summary: Summary, column: str) -> str:
    labels = {metric.name: metric.label for metric in summary.study.built_in_metrics}
    return wrapped(labels.get(column, column.replace("_", " ")), 20)


def _label(summary: Summary, algorithm: str, feature_set: str) -> str:
    names_set = len(summary.sizes) > 1 and summary.specs[algorithm].uses_features
    display = summary.study.display
    return f"{display(algorithm)} on {display(feature_set)}" if names_set else display(algorithm)


def quantity(table: pd.DataFrame, study: Study) -> Plot | None:
    if table.empty:
        return None
    count, metric = table.algorithm.nunique(), study.main_metric
    figure, grid = panels(count, 2.2, across=1 if count < 4 else 2)
    handles = {}
    for axes, (algorithm, rows) in zip(grid, table.groupby("algorithm", sort=False), strict=True):
        for order, line in rows.groupby("order", sort=False):
            best = order == BEST_FIRST
            look: dict[str, Any] = (
                {"color": COLOURS[0], "marker": "o", "zorder": 3} if best else {"color": "#999999", "marker": "."}
            )
            (handles[BEST_FIRST if best else "random orders"],) = axes.plot(
                line.features_added, line[metric.name], markersize=4, **look
            )
        axes.set(xlabel="Features added to the ids", ylabel=f"Mean {metric.label}")
        axes.set_title(short(study.display(algorithm)))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid()
    legend(figure, handles.values(), handles)
    caption = f"{metric.label} against the number of features; {metric.direction}. Validation rows choose the order."
    return Plot("quantity", figure, caption)


def _places(axes: Axes, values: list[Any]) -> dict[str, float]:
    """Where each value lies on the x axis, by its text."""
    if not all(isinstance(value, int | float) and not isinstance(value, bool) for value in values):
        texts = list(dict.fromkeys(map(str, values)))
        axes.set_xticks(range(len(texts)), [short(text, 12) for text in texts], rotation=45 if len(texts) > 2 else 0)
        return {text: at for at, text in enumerate(texts)}
    if 0 < LOG_SPAN * min(values) <= max(values):
        log_axis(axes, max(values) / min(values))
    elif all(isinstance(value, int) for value in values):
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    return {str(value): value for value in values}


def sweeps(table: pd.DataFrame, summary: Summary) -> Iterator[Plot]:
    """A figure for each parameter. The metrics of lists are shown at one length; the table has all."""
    if table.empty:
        return
    lengths = summary.study.top_n.lengths if summary.study.top_n else []
    shown_length = max((length for length in lengths if length <= 100), default=min(lengths, default=0))
    table, names = table.assign(seconds=table.fit_seconds + table.predict_seconds), set()
    metrics = [
        *(metric.name for metric in rating_metrics()),
        *summary.study.metrics,
        "reduced_rmse",
        *(metric.name for metric in list_metrics([shown_length])),
        "seconds",
    ]
    for number, (parameter, rows) in enumerate(table.groupby("parameter", sort=False), 1):
        shown = [metric for metric in metrics if metric in rows and rows[metric].notna().any()]
        figure, grid = panels(len(shown), 1.45)
        handles = {}
        for axes, metric in zip(grid, shown, strict=True):
            places = _places(axes, list(rows.value))
            for (who, line), look in zip(rows.groupby(["algorithm", "feature_set"], sort=False), looks(), strict=False):
                line = line.assign(place=line.value.map(str).map(places)).sort_values("place")
                (handles[_label(summary, *who)],) = axes.plot(
                    line.place, line[metric], markersize=3, linewidth=1, **look
                )
                if f"train_{metric}" in line:
                    axes.plot(line.place, line[f"train_{metric}"], color=look["color"], linestyle="--", linewidth=1)
            axes.set_title("seconds to fit\nand predict" if metric == "seconds" else _title(summary, metric))
            axes.set_xlabel(short(parameter))
            axes.grid()
            if metric == "seconds":
                axes.set_ylim(0, 1.1 * rows.seconds.max())
        handles["on training rows"] = Line2D([], [], color="black", linestyle="--", linewidth=1)
        legend(figure, handles.values(), handles)
        name = "sweep_" + re.sub(r"\W", "_", parameter, flags=re.ASCII)[:40].lower()
        names.add(name := f"{name}_{number}" if name in names else name)
        yield Plot(
            name, figure, f"Each metric against {parameter}. The curves describe; they are no way to choose a value."
        )


def lists(summary: Summary) -> Plot | None:
    if summary.study.top_n is None or not summary.means:
        return None
    lengths = summary.study.top_n.lengths
    means = summary.mean_of([metric.name for metric in list_metrics(lengths)])
    best = means.nlargest(MAX_LINES, f"ndcg@{lengths[0]}")
    # Coverage is aggregate diversity over a constant.
    shown = [metric for metric in list_metrics(lengths[:1]) if metric.key != "coverage"]
    figure, grid = panels(len(shown), 1.45)
    handles = {}
    for axes, metric in zip(grid, shown, strict=True):
        for (who, row), look in zip(best.iterrows(), looks(), strict=False):
            values = [row[f"{metric.key}@{length}"] for length in lengths]
            (handles[_label(summary, *who)],) = axes.plot(lengths, values, markersize=4, linewidth=1, **look)
        axes.set_title(metric.title)
        axes.set_xlabel("List length")
        axes.grid()
    legend(figure, handles.values(), handles)
    some = f" The {MAX_LINES} results with the highest NDCG are shown." if len(best) < len(means) else ""
    return Plot("lists", figure, f"The top-N lists' metrics against their length; higher is better.{some}")
