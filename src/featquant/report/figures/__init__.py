"""Draw the figures that a run has the results for."""

import textwrap
from collections.abc import Iterable
from pathlib import Path

import matplotlib

from featquant.report.figures.canvas import STYLE, Plot
from featquant.support.files import replacing


def draw_figures(folder: Path, plots: Iterable[Plot | None], conditions: str) -> dict[str, str]:
    """Returns each figure's caption by its name."""
    captions = {}
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        for plot in filter(None, plots):
            plot.figure.supxlabel(textwrap.fill(conditions, 130), fontsize=7, color="#555555")
            for suffix, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
                with replacing(folder / f"{plot.name}.{suffix}") as draft:
                    plot.figure.savefig(draft, format=suffix, dpi=200, metadata=metadata)
                # The layout found for the first format serves the second.
                plot.figure.set_layout_engine("none")
            captions[plot.name] = plot.caption
    return captions
