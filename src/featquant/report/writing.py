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
from featquant.support.code import package_digest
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


def write_report(analysis: Analysis, force: bool = False) -> None:
    """Beside the store. Does nothing if this very code made the files there from these very results."""
    run, store = analysis.run, analysis.run.store
    forest = run.importance and (run.importance.status, run.importance.seconds)
    placebos = [[cell is not None for cell in each.placebos.values()] for each in run.situations.values()]
    results = run.index, to_csv(analysis.scores), forest, placebos, store.load_runs()
    sources = digest(results, package_digest(), _wants_figures())
    if force or store.load_reported() != digest(sources, _sizes(store.folder)):
        write_report_to(store.folder, analysis)
        store.save_reported(digest(sources, _sizes(store.folder)))


def write_report_to(folder: Path, analysis: Analysis) -> None:
    write_folder(folder, _contents(analysis), manifest(analysis.run))


def write_folder(folder: Path, contents: Contents, described: dict[str, Any]) -> None:
    """`described` is the manifest, less the list of files."""
    previous, files = _listed(folder), _write_files(folder, contents)
    # A figure of an earlier run must not pass for one of this run.
    for stale in filter(REMOVABLE.fullmatch, set(previous) - set(files)):
        (folder / stale).unlink(missing_ok=True)
    write_text(folder / "manifest.json", json.dumps(described | {"report": {"files": files}}, indent=1) + "\n")


def _wants_figures() -> bool:
    """On small data they take most of a run's time, which a script that makes many runs can save."""
    return os.environ.get("FEATQUANT_FIGURES") != "0"


def _listed(folder: Path) -> list[str]:
    return list(read_manifest(folder).get("report", {}).get("files", []))


def _sizes(folder: Path) -> dict[str, int]:
    names = [*_listed(folder), "manifest.json"]
    return {name: (folder / name).stat().st_size for name in names if (folder / name).exists()}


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
