"""The report as one offline page."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Template

from featquant.cells.cell import IMPORTANCE
from featquant.report import wording
from featquant.report.formats import Table
from featquant.report.outlines import Outline

TEMPLATE = Path(__file__).with_name("page.html.j2")
# Longer tables start folded, and past the limit only their files have every row.
OPEN_ROWS, MAX_ROWS = 25, 2000


def render_page(outline: Outline, tables: list[Table], images: list[tuple[str, bytes]]) -> str:
    analysis, run = outline.analysis, outline.analysis.run
    outcomes = [(cell.algorithm, cell.outcome) for cell in run.cells]
    failed = [cell for cell in run.cells if cell.outcome.status == "failed" and cell.outcome.log]
    return Template(TEMPLATE.read_text(encoding="utf-8"), autoescape=True).render(
        study=run.study,
        subtitle=outline.subtitle,
        provenance=run.provenance,
        runs=run.store.load_runs(),
        conditions=wording.conditions(analysis),
        planned=len(run.index["cells"]),
        finished=len(run.finished),
        findings=outline.findings() + outline.further_findings(),
        problems=wording.problems(outcomes + ([(IMPORTANCE, run.importance)] if run.importance else [])),
        unscored=analysis.scores[analysis.scores.status != "ok"][["algorithm", "feature_set", "fold", "status"]],
        failed={(cell.algorithm, cell.outcome.message): cell for cell in failed}.values(),
        tables=tables,
        figures=[(caption, b64encode(image).decode()) for caption, image in images],
        open_rows=OPEN_ROWS,
        max_rows=MAX_ROWS,
    )
