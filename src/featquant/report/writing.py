"""Write a results folder's scores, tables, figures, page and manifest from its store."""

import json
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from featquant.analysis.whole import Analysis
from featquant.report import latex, wording
from featquant.report.formats import Table, markdown_text, to_csv, to_markdown
from featquant.report.manifest import manifest, read_manifest
from featquant.report.methods import methods
from featquant.report.outlines import outline_of
from featquant.support.files import write_text
from featquant.support.hashing import digest

if TYPE_CHECKING:
    from featquant.report.figures.canvas import Plot

# A manifest may come from elsewhere, so only names like these are ever deleted on its word.
REMOVABLE = re.compile(r"(effects|advice)\.csv|(figures|tables)/\w+\.\w+")


@dataclass(frozen=True)
class Contents:
    """All that a folder shows."""

    frames: dict[str, pd.DataFrame]
    tables: list[Table]
    plots: Callable[[], Iterable["Plot | None"]]
    # What page.html.j2 is given besides these.
    page: dict[str, Any]
    conditions: str
    caveat: str = ""
    display_names: dict[str, str] = field(default_factory=dict)


def write_report(analysis: Analysis, force: bool = False, folder: Path | None = None) -> None:
    """By default beside the store. Does nothing if the files on disk were made from these very results."""
    run, folder = analysis.run, folder or analysis.run.store.folder
    forest = run.importance and (run.importance.status, run.importance.seconds)
    placebos = [[cell is not None for cell in each.placebos.values()] for each in run.situations.values()]
    sources = digest(run.index, to_csv(analysis.scores), forest, placebos, run.store.load_runs(), _wants_figures())
    previous = read_manifest(folder).get("report", {"files": {}})
    if force or previous != {"sources": sources, "files": _sizes(folder, previous["files"])}:
        write_folder(folder, _contents(analysis), manifest(run), sources)


def write_folder(folder: Path, contents: Contents, described: dict[str, Any], sources: str = "") -> None:
    """`described` is the manifest, less the list of files."""
    previous = read_manifest(folder).get("report", {"files": {}})
    files = _sizes(folder, _write_files(folder, contents))
    # A figure of an earlier run must not pass for one of this run.
    for stale in filter(REMOVABLE.fullmatch, previous["files"].keys() - files):
        (folder / stale).unlink(missing_ok=True)
    described = described | {"report": {"sources": sources, "files": files}}
    write_text(folder / "manifest.json", json.dumps(described, indent=1) + "\n")


def _wants_figures() -> bool:
    """On small data they take most of a run's time, which a script that makes many runs can save."""
    return os.environ.get("FEATQUANT_FIGURES") != "0"


def _sizes(folder: Path, files: Iterable[str]) -> dict[str, int]:
    return {name: (folder / name).stat().st_size for name in files if (folder / name).exists()}


def _contents(analysis: Analysis) -> Contents:
    outline, run, study = outline_of(analysis), analysis.run, analysis.study
    unscored = analysis.scores[analysis.scores.status != "ok"][["algorithm", "feature_set", "fold", "status"]]
    failed = [cell for cell in run.cells if cell.outcome.status == "failed" and cell.outcome.log]
    page = {
        "name": study.name,
        "subtitle": outline.subtitle,
        "description": study.description,
        "answer": outline.answer(),
        "methods": methods(analysis),
        "problems": outline.problems(),
        "unscored": Table("unscored", "", unscored, unscored),
        "failed": {(cell.algorithm, cell.outcome.message): cell for cell in failed}.values(),
        "provenance": run.provenance,
        "runs": run.store.load_runs(),
    }
    conditions = wording.conditions(analysis)
    return Contents(
        outline.files(), outline.written, outline.plots, page, conditions, study.data.caveat, study.display_names
    )


def _write_files(folder: Path, contents: Contents) -> list[str]:
    # Imported here because a rerun with nothing to do writes no page.
    from featquant.report.page import render_page

    conditions, caveat = contents.conditions, contents.caveat
    texts = {name: to_csv(frame) for name, frame in contents.frames.items()}
    for table in contents.tables:
        label = re.sub(r"[^A-Za-z0-9]+", "-", f"{contents.page['name']} {contents.page['subtitle']} {table.name}")
        texts |= {
            f"tables/{table.name}.csv": to_csv(table.data.assign(conditions=conditions)),
            f"tables/{table.name}.md": to_markdown(table.shown, f"{table.title} {conditions}"),
            f"tables/{table.name}.tex": latex.to_latex(table, label, contents.display_names, caveat, conditions),
        }
    if paragraph := contents.page.get("methods"):
        texts["tables/methods.md"] = f"{markdown_text(paragraph)}\n\n{markdown_text(conditions)}\n"
        texts["tables/methods.tex"] = latex.paragraph(paragraph, conditions)
    for name, text in texts.items():
        write_text(folder / name, text)
    captions = {}
    if _wants_figures():
        from featquant.report.figures import draw_figures

        captions = draw_figures(folder / "figures", contents.plots(), conditions, caveat)
    figures = [(name, caption, (folder / "figures" / f"{name}.png").read_bytes()) for name, caption in captions.items()]
    page = render_page(**contents.page, tables=contents.tables, figures=figures, files=list(contents.frames))
    write_text(folder / "report.html", page)
    return [*texts, "report.html", *(f"figures/{name}.{suffix}" for name in captions for suffix in ("png", "pdf"))]
