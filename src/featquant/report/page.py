"""The report as one offline page, and its answer as a notebook's output."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from featquant.report.answer import Answer
from featquant.report.formats import Table, heading

# Longer tables start folded, and past the limit only their files have every row.
OPEN_ROWS, MAX_ROWS = 25, 2000
# A value of more characters wraps, and on paper counts as this many.
LONG_TEXT, WRAPPED_TEXT = 32, 18


def _laid_out(table: Table) -> dict[str, Any]:
    """A name that every row shares is said once, above the table."""
    frame = table.shown.astype(str)
    shared = [at for at in range(table.n_names) if len(frame) > 1 and frame.iloc[:, at].nunique() == 1]
    shared = shared[: table.n_names - 1]
    note = "; ".join(f"{heading(frame.columns[at])}: {frame.iat[0, at]}" for at in shared)
    frame = frame.iloc[:MAX_ROWS, [at for at in range(frame.shape[1]) if at not in shared]]
    widths = [max(8, min(values.str.len().max(), WRAPPED_TEXT)) + 2 for _, values in frame.items()]
    return {
        "note": note,
        "headings": list(map(heading, frame.columns)),
        "rows": frame.to_numpy().tolist(),
        "n_names": table.n_names - len(shared),
        "characters": sum(widths),
    }


def _render(template: str, **content: Any) -> str:
    templates = Environment(loader=FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True)
    templates.globals |= {"laid_out": _laid_out, "max_rows": MAX_ROWS, "open_rows": OPEN_ROWS, "long_text": LONG_TEXT}
    templates.filters["base64"] = lambda content: b64encode(content).decode()
    return templates.get_template(template).render(**content)


def render_page(**content: Any) -> str:
    return _render("page.html.j2", **content)


def render_answer(answer: Answer, tables: list[Table]) -> str:
    return _render("notebook.html.j2", answer=answer, tables=tables)
