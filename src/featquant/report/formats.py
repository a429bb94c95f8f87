"""Write a table as CSV, Markdown and LaTeX. Users' text stays text in each."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from featquant.support.files import write_text

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be read as options of the line break before it.
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "\n": " ",
}


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    # Full precision, for CSV.
    data: pd.DataFrame
    # Text, for people.
    shown: pd.DataFrame


def write_table(folder: Path, table: Table, conditions: str) -> None:
    caption = f"{table.title} {conditions}"
    write_text(folder / f"{table.name}.csv", to_csv(table.data.assign(conditions=conditions)))
    write_text(folder / f"{table.name}.md", to_markdown(table.shown, caption))
    write_text(folder / f"{table.name}.tex", to_latex(table.shown, caption))


def to_csv(frame: pd.DataFrame) -> str:
    def defuse(value: object) -> object:
        """A spreadsheet would run such text as a formula."""
        return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value

    texts = {name: pd.Series(map(defuse, frame[name]), frame.index, object) for name in frame.select_dtypes(object)}
    return frame.assign(**texts).to_csv(index=False, header=list(map(defuse, frame)), lineterminator="\n")


def to_markdown(frame: pd.DataFrame, caption: str) -> str:
    def escape(text: object) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", str(text)).replace("\n", " ")

    rows = [frame.columns, ["---"] * frame.shape[1], *frame.to_numpy()]
    return f"{escape(caption)}\n\n" + "".join(f"| {' | '.join(map(escape, row))} |\n" for row in rows)


def to_latex(frame: pd.DataFrame, caption: str) -> str:
    """Needs the packages booktabs, longtable and adjustbox."""

    def escape(text: object) -> str:
        return str(text).translate(str.maketrans(_LATEX))

    header, *rows = (" & ".join(map(escape, row)) + r" \\" for row in [frame.columns, *frame.to_numpy()])
    columns, title = "l" * frame.shape[1], rf"\caption{{{escape(caption)}}}"
    if len(rows) > 40:
        # A table of several pages cannot be scaled, so its columns share the line and wrap.
        widths = [min(max(map(len, map(str, [name, *column]))), 60) + 4 for name, column in frame.items()]
        columns = "".join(rf"p{{\dimexpr {width / sum(widths):.3f}\linewidth-2\tabcolsep}}" for width in widths)
        opening = [
            r"{\footnotesize",
            rf"\begin{{longtable}}{{{columns}}}",
            title + r" \\",
            r"\toprule",
            header,
            r"\midrule",
            r"\endfirsthead",
        ]
        opening += [r"\toprule", header, r"\midrule", r"\endhead"]
        closing = [r"\end{longtable}}"]
    else:
        opening = [r"\begin{table}", r"\centering", title, r"\begin{adjustbox}{max width=\linewidth}"]
        opening += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule"]
        closing = [r"\end{tabular}", r"\end{adjustbox}", r"\end{table}"]
    return "\n".join([r"% \usepackage{booktabs,longtable,adjustbox}", *opening, *rows, r"\bottomrule", *closing, ""])
