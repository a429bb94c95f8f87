"""Write a results folder's scores, tables, figures, page and manifest from its store."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from featquant.analysis.whole import Analysis
from featquant.report import wording
from featquant.report.formats import to_csv, write_table
from featquant.report.manifest import manifest, read_manifest
from featquant.report.outlines import outline_of
from featquant.support.files import write_text
from featquant.support.hashing import digest

# A manifest may come from elsewhere, so only names like these are ever deleted on its word.
REMOVABLE = re.compile(r"(effects|advice)\.csv|(figures|tables)/\w+\.\w+")


def write_report(analysis: Analysis, force: bool = False) -> None:
    """Does nothing if the files on disk were made from these very results."""
    run, folder = analysis.run, analysis.run.store.folder
    forest = run.importance and (run.importance.status, run.importance.seconds)
    placebos = [[cell is not None for cell in each.placebos.values()] for each in run.situations.values()]
    sources = digest(run.index, to_csv(analysis.scores), forest, placebos, run.store.load_runs(), _wants_figures())
    previous = read_manifest(folder).get("report", {"files": {}})
    if not force and previous == {"sources": sources, "files": _sizes(folder, previous["files"])}:
        return
    files = _sizes(folder, _write_files(analysis))
    # A figure of an earlier run must not pass for one of this run.
    for stale in filter(REMOVABLE.fullmatch, previous["files"].keys() - files):
        (folder / stale).unlink(missing_ok=True)
    content = manifest(run) | {"report": {"sources": sources, "files": files}}
    write_text(folder / "manifest.json", json.dumps(content, indent=1) + "\n")


def _wants_figures() -> bool:
    """On small data they take most of a run's time, which a script that makes many runs can save."""
    return os.environ.get("FEATQUANT_FIGURES") != "0"


def _sizes(folder: Path, files: Iterable[str]) -> dict[str, int]:
    return {name: (folder / name).stat().st_size for name in files if (folder / name).exists()}


def _write_files(analysis: Analysis) -> list[str]:
    # Imported here because a rerun with nothing to do writes no page.
    from featquant.report.page import render_page

    folder, conditions = analysis.run.store.folder, wording.conditions(analysis)
    outline = outline_of(analysis)
    frames = outline.files()
    for name, frame in frames.items():
        write_text(folder / name, to_csv(frame))
    tables = [table for table in outline.tables() if not table.data.empty]
    for table in tables:
        write_table(folder / "tables", table, conditions)
    captions = {}
    if _wants_figures():
        from featquant.report.figures import draw_figures

        captions = draw_figures(folder / "figures", outline.plots(), conditions)
    images = [(caption, (folder / "figures" / f"{name}.png").read_bytes()) for name, caption in captions.items()]
    write_text(folder / "report.html", render_page(outline, tables, images))
    return [
        *frames,
        "report.html",
        *(f"tables/{table.name}.{suffix}" for table in tables for suffix in ("csv", "md", "tex")),
        *(f"figures/{name}.{suffix}" for name in captions for suffix in ("png", "pdf")),
    ]
