"""Write a results folder's scores, tables, figures, page and manifest from its store."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from featquant.analysis.effects import effect_table
from featquant.analysis.summary import Summary
from featquant.files import write_text
from featquant.hashing import digest
from featquant.predictions import StoredRun
from featquant.report import wording
from featquant.report.formats import to_csv, write_table
from featquant.report.manifest import manifest
from featquant.report.tables import build_tables, importance_frame

TEMPLATE = Path(__file__).with_name("page.html.j2")
# A manifest may come from elsewhere, so only names like these are ever deleted on its word.
REMOVABLE = re.compile(r"effects\.csv|(figures|tables)/\w+\.\w+")


def write_report(run: StoredRun, scores: pd.DataFrame, force: bool = False) -> None:
    """Does nothing if the files on disk were made from these very results."""
    folder = run.store.folder
    sources = digest(run.index, to_csv(scores), vars(run.importance) if run.importance else None, run.store.load_runs())
    previous = _previous_report(folder)
    if not force and previous == {"sources": sources, "files": _sizes(folder, previous["files"])}:
        return
    files = _sizes(folder, _write_files(run, scores))
    # A figure of an earlier run must not pass for one of this run.
    for stale in filter(REMOVABLE.fullmatch, previous["files"].keys() - files):
        (folder / stale).unlink(missing_ok=True)
    content = manifest(run) | {"report": {"sources": sources, "files": files}}
    write_text(folder / "manifest.json", json.dumps(content, indent=1) + "\n")


def _previous_report(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / "manifest.json").read_bytes())["report"]
    except (OSError, ValueError, KeyError):
        return {"files": {}}


def _sizes(folder: Path, files: Iterable[str]) -> dict[str, int]:
    return {name: (folder / name).stat().st_size for name in files if (folder / name).exists()}


def _write_files(run: StoredRun, scores: pd.DataFrame) -> list[str]:
    # Imported here because a rerun with nothing to do draws nothing.
    from jinja2 import Template

    from featquant.report.figures import draw_figures

    folder, summary, effects = run.store.folder, Summary(run.study, scores), effect_table(run)
    conditions = wording.conditions(run, summary)
    frames = {"scores.csv": scores} | ({"effects.csv": effects} if run.study.ablation else {})
    for name, frame in frames.items():
        write_text(folder / name, to_csv(frame))
    tables = build_tables(run, summary, effects)
    for table in tables:
        write_table(folder / "tables", table, conditions)
    figures = draw_figures(folder / "figures", summary, importance_frame(run), effects, conditions)

    outcomes = [(cell.algorithm, cell.outcome) for cell in run.cells]
    failed = [cell for cell in run.cells if cell.outcome.status == "failed" and cell.outcome.log]
    page = Template(TEMPLATE.read_text(encoding="utf-8"), autoescape=True).render(
        study=run.study,
        provenance=run.provenance,
        conditions=conditions,
        planned=len(run.index["cells"]),
        finished=(scores.status == "ok").sum(),
        findings=wording.findings(summary, lambda: effects),
        problems=wording.problems(outcomes + ([("Gini importance", run.importance)] if run.importance else [])),
        failed={(cell.algorithm, cell.outcome.message): cell for cell in failed}.values(),
        tables=tables,
        figures=[(f.caption, b64encode((folder / "figures" / f"{f.name}.png").read_bytes()).decode()) for f in figures],
    )
    write_text(folder / "report.html", page)
    return [
        *frames,
        "report.html",
        *(f"tables/{table.name}.{suffix}" for table in tables for suffix in ("csv", "md", "tex")),
        *(f"figures/{figure.name}.{suffix}" for figure in figures for suffix in ("png", "pdf")),
    ]
