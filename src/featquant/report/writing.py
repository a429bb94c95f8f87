"""Write a results folder's scores, tables, figures, page and manifest from its store."""

import json
from base64 import b64encode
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


def write_report(run: StoredRun, scores: pd.DataFrame, force: bool = False) -> None:
    """Does nothing if the files on disk were made from these very results."""
    folder, record = run.store.folder, run.store.root / "report.json"
    sources = digest(run.index, to_csv(scores), vars(run.importance) if run.importance else None, run.store.load_runs())
    previous = json.loads(record.read_bytes()) if record.exists() else {"sources": None, "files": {}}
    if not force and previous["sources"] == sources and previous["files"] == _sizes(folder, previous["files"]):
        return
    files = _write_files(run, scores)
    # A figure of an earlier run must not pass for one of this run.
    for stale in _OPTIONAL_FILES - set(files):
        (folder / stale).unlink(missing_ok=True)
    write_text(record, json.dumps({"sources": sources, "files": _sizes(folder, files)}))


_OPTIONAL_FILES = {
    "effects.csv",
    *(
        f"figures/{name}.{suffix}"
        for name in ("categories", "importance", "algorithms", "effects")
        for suffix in ("png", "pdf")
    ),
    *(
        f"tables/{name}.{suffix}"
        for name in (
            "rmse",
            "categories",
            "published",
            "claims",
            "effects",
            "comparisons",
            "metrics",
            "importance",
            "settings",
        )
        for suffix in ("csv", "md", "tex")
    ),
}


def _sizes(folder: Path, files: Any) -> dict[str, int]:
    return {name: (folder / name).stat().st_size for name in files if (folder / name).exists()}


def _write_files(run: StoredRun, scores: pd.DataFrame) -> list[str]:
    # Imported here because a rerun with nothing to do draws nothing.
    from jinja2 import Template

    from featquant.report.figures import draw_figures

    folder, summary = run.store.folder, Summary(run.study, scores)
    conditions = wording.conditions(run, summary)
    write_text(folder / "scores.csv", to_csv(scores))
    write_text(folder / "manifest.json", json.dumps(manifest(run), indent=1) + "\n")
    effects = effect_table(run)
    if run.study.ablation:
        write_text(folder / "effects.csv", to_csv(effects))
    tables = build_tables(run, summary, effects)
    for table in tables:
        write_table(folder / "tables", table, conditions)
    figures = draw_figures(folder / "figures", summary, importance_frame(run), effects, conditions)

    outcomes = [(cell.algorithm, cell.outcome) for cell in run.cells]
    page = Template(TEMPLATE.read_text(encoding="utf-8"), autoescape=True).render(
        study=run.study,
        provenance=run.provenance,
        conditions=conditions,
        planned=len(run.index["cells"]),
        finished=(scores.status == "ok").sum(),
        findings=wording.findings(summary, lambda: effects),
        problems=wording.problems(outcomes + ([("Gini importance", run.importance)] if run.importance else [])),
        failed={
            (c.algorithm, c.outcome.message): c for c in run.cells if c.outcome.status == "failed" and c.outcome.log
        }.values(),
        tables=tables,
        figures=[(f.caption, b64encode((folder / "figures" / f"{f.name}.png").read_bytes()).decode()) for f in figures],
    )
    write_text(folder / "report.html", page)
    names = {f"tables/{table.name}" for table in tables} | {f"figures/{figure.name}" for figure in figures}
    names |= {"effects"} if run.study.ablation else set()
    return ["scores.csv", "manifest.json", "report.html", *(f for f in _OPTIONAL_FILES if f.split(".")[0] in names)]
