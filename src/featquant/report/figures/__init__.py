"""Draw the figures that a run has the results for."""

import textwrap
from collections.abc import Iterable
from pathlib import Path

import matplotlib

from featquant.report.figures.canvas import SMALL, STYLE, Plot
from featquant.support.files import replacing


def draw_figures(folder: Path, plots: Iterable[Plot | None], conditions: str, caveat: str) -> dict[str, str]:
    """Returns each figure's caption by its name."""
    captions = {}
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        for plot in filter(None, plots):
            # A figure of synthetic or substituted data must not pass for the real thing.
            if caveat:
                plot.figure.supxlabel(textwrap.fill(caveat, 64), fontsize=SMALL, color="#555555")
            described = {"png": {"Description": conditions}, "pdf": {"Subject": conditions, "CreationDate": None}}
            for suffix, metadata in described.items():
                with replacing(folder / f"{plot.name}.{suffix}") as draft:
                    plot.figure.savefig(draft, format=suffix, dpi=300, metadata=metadata)
                # The layout found for the first format serves the second.
                plot.figure.set_layout_engine("none")
            captions[plot.name] = plot.caption
    return captions
