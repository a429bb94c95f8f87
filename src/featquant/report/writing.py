"""Write a results folder's scores, tables, figures, page and manifest from its store."""

import json
import re
import shutil
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

from featquant.analysis.whole import Analysis
from featquant.cells.store import OUTPUTS
from featquant.files import write_text
from featquant.hashing import digest
from featquant.report import wording
from featquant.report.formats import to_csv, write_table
from featquant.report.manifest import manifest
from featquant.report.tables import build_tables

# A manifest may come from elsewhere, so only names like these are ever deleted on its word.
REMOVABLE = re.compile(r"effects\.csv|(figures|tables)/\w+\.\w+")


def write_report(analysis: Analysis, force: bool = False) -> None:
    """Does nothing if the files on disk were made from these very results."""
    run, folder = analysis.run, analysis.run.store.folder
    forest = run.importance and (run.importance.status, run.importance.seconds)
    sources = digest(run.index, to_csv(analysis.scores), forest, run.store.load_runs())
    previous = _previous_manifest(folder).get("report", {"files": {}})
    if not force and previous == {"sources": sources, "files": _sizes(folder, previous["files"])}:
        return
    files = _sizes(folder, _write_files(analysis))
    # A figure of an earlier run must not pass for one of this run.
    for stale in filter(REMOVABLE.fullmatch, previous["files"].keys() - files):
        (folder / stale).unlink(missing_ok=True)
    content = manifest(run) | {"report": {"sources": sources, "files": files}}
    write_text(folder / "manifest.json", json.dumps(content, indent=1) + "\n")


def set_aside_earlier_results(folder: Path, cells: Iterable[str]) -> Path | None:
    """Results that came without their store exist only as files. Keep those, unless these cells renew them all."""
    if (folder / "store" / "index.json").exists():
        return None
    if _previous_manifest(folder).get("cell_keys", {}).keys() <= set(cells):
        return None
    aside = next(path for number in count(1) if not (path := folder / f"earlier-{number}").exists())
    aside.mkdir()
    for name in OUTPUTS:
        if name != "store" and (source := folder / name).exists():
            (shutil.copytree if source.is_dir() else shutil.copy)(source, aside / name)
    return aside


def _previous_manifest(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / "manifest.json").read_bytes())
    except (OSError, ValueError):
        return {}


def _sizes(folder: Path, files: Iterable[str]) -> dict[str, int]:
    return {name: (folder / name).stat().st_size for name in files if (folder / name).exists()}


def _write_files(analysis: Analysis) -> list[str]:
    # Imported here because a rerun with nothing to do draws nothing.
    from featquant.report.figures import draw_figures
    from featquant.report.page import render_page

    folder, conditions = analysis.run.store.folder, wording.conditions(analysis)
    frames = {"scores.csv": analysis.scores} | ({"effects.csv": analysis.effects} if analysis.study.ablation else {})
    for name, frame in frames.items():
        write_text(folder / name, to_csv(frame))
    tables = build_tables(analysis)
    for table in tables:
        write_table(folder / "tables", table, conditions)
    captions = draw_figures(folder / "figures", analysis, conditions)
    images = [(caption, (folder / "figures" / f"{name}.png").read_bytes()) for name, caption in captions.items()]
    write_text(folder / "report.html", render_page(analysis, tables, images))
    return [
        *frames,
        "report.html",
        *(f"tables/{table.name}.{suffix}" for table in tables for suffix in ("csv", "md", "tex")),
        *(f"figures/{name}.{suffix}" for name in captions for suffix in ("png", "pdf")),
    ]
