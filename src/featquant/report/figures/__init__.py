"""Draw the figures that a run has the results for."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

import matplotlib

from featquant.analysis.whole import Analysis
from featquant.files import replacing
from featquant.report.figures import curves, intervals, overview
from featquant.report.figures.canvas import STYLE, Plot


def draw_figures(folder: Path, analysis: Analysis, conditions: str) -> dict[str, str]:
    """Returns each figure's caption by its name."""
    captions = {}
    with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
        for plot in filter(None, _plots(analysis)):
            plot.figure.supxlabel(textwrap.fill(conditions, 130), fontsize=7, color="#555555")
            for suffix, metadata in (("png", {}), ("pdf", {"CreationDate": None})):
                with replacing(folder / f"{plot.name}.{suffix}") as draft:
                    plot.figure.savefig(draft, format=suffix, dpi=200, metadata=metadata)
                # The layout found for the first format serves the second.
                plot.figure.set_layout_engine("none")
            captions[plot.name] = plot.caption
    return captions


def _plots(analysis: Analysis) -> Iterator[Plot | None]:
    summary = analysis.summary
    if analysis.study.ablation:
        yield intervals.features(analysis.effects)
    elif analysis.study.quantity_curve:
        yield curves.quantity(analysis.quantity)
        yield intervals.coverage(analysis.effects)
    else:
        yield overview.categories(summary)
        yield overview.algorithms(summary)
        yield intervals.sets(analysis.effects, summary.sizes)
        yield overview.accuracy_against_time(summary)
        yield curves.lists(summary)
        yield from curves.sweeps(analysis.sweeps, summary)
        yield overview.gini(summary, analysis.gini)
        yield overview.permutation(analysis.permutation)
    yield intervals.history(analysis.by_history)
