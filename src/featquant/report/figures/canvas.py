"""What all figures share. They are sized for print, and shape or position repeats whatever colour says."""

import math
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
class Plot:
    name: str
    figure: Figure
    caption: str


def short(label: str) -> str:
    return label if len(label) <= MAX_LABEL else f"{label[: MAX_LABEL - 1]}…"


def canvas(height: float) -> tuple[Figure, Axes]:
    figure, (axes,) = panels(1, height)
    return figure, axes


def panels(count: int, row_height: float, across: int = 3, **options: Any) -> tuple[Figure, list[Axes]]:
    across = 2 if count == 4 else min(across, count)
    down = math.ceil(count / across)
    figure = Figure(figsize=(WIDTH, min(row_height * down + 0.6 * (count > 1), 100)), layout="constrained")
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
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if span >= 100 else (1, 2, 5) if span >= 5 else range(1, 10)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def legend(figure: Figure, handles: Iterable[Any], labels: Iterable[str], across: int = 4) -> None:
    figure.legend(list(handles), list(labels), loc="outside upper center", ncols=across, fontsize=8, columnspacing=1)
