"""What all figures share. They fill an article's column, and shape or position repeats whatever colour says."""

import math
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#777777")
MARKERS = "os^Dv<>P"
# In inches; and the smallest letters, in points.
WIDTH, MAX_HEIGHT, SMALL = 3.3, 7.4, 7
MAX_LABEL = 24
# The height of a line of the legend, and the characters that fit across the figure.
LEGEND_LINE, LEGEND_CHARACTERS = 0.135, 62
STYLE = {
    "font.size": 7.5,
    "axes.titlesize": 7.5,
    "xtick.labelsize": SMALL,
    "ytick.labelsize": SMALL,
    "legend.fontsize": SMALL,
    "figure.labelsize": 7.5,
    "lines.linewidth": 1.1,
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
class Plot:
    name: str
    figure: Figure
    caption: str


def short(label: str, most: int = MAX_LABEL) -> str:
    """Its end stays, since that is where alike names differ."""
    return label if len(label) <= most else f"{label[: most // 2]}…{label[len(label) + 1 - (most + 1) // 2 :]}"


def wrapped(text: str, most: int = MAX_LABEL) -> str:
    return textwrap.fill(short(text, 2 * most), most)


def canvas(height: float) -> tuple[Figure, Axes]:
    figure, (axes,) = panels(1, height)
    return figure, axes


def panels(count: int, row_height: float, across: int = 2, **options: Any) -> tuple[Figure, list[Axes]]:
    across = min(across, count)
    down = math.ceil(count / across)
    figure = Figure(figsize=(WIDTH, min(row_height * down, MAX_HEIGHT)), layout="constrained")
    grid = list(figure.subplots(down, across, squeeze=False, **options).flat)
    for unused in grid[count:]:
        unused.remove()
    return figure, grid[:count]


def looks() -> Iterator[dict[str, Any]]:
    """Colours and markers that pair up differently each time round. Yellow is too pale for a line."""
    return ({"color": colour, "marker": marker} for colour, marker in zip(cycle(COLOURS[:6]), cycle(MARKERS[:7])))


def log_axis(axes: Axes, span: float) -> None:
    """A logarithmic x axis in plain numbers, for values that differ by this factor."""
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(
        LogLocator(subs=(1,) if span >= 100 else (1, 3) if span >= 10 else (1, 2, 5), numticks=6)
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def legend(figure: Figure, handles: Iterable[Any], labels: Iterable[str]) -> None:
    """Above the figure, which grows to make room."""
    labels = [short(label, LEGEND_CHARACTERS - 8) for label in labels]
    across = max(1, min(4, LEGEND_CHARACTERS // (max(map(len, labels)) + 6)))
    figure.set_figheight(min(figure.get_figheight() + LEGEND_LINE * math.ceil(len(labels) / across), MAX_HEIGHT))
    spacing: dict[str, Any] = {"columnspacing": 1, "handlelength": 1.6, "handletextpad": 0.4, "labelspacing": 0.3}
    figure.legend(list(handles), labels, loc="outside upper center", ncols=across, **spacing)
