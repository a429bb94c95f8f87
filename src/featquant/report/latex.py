"""Tables that are legible in one column of a two-column article. Users' text stays text."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from featquant.report.formats import HEADINGS, Marked, Table, heading

_ESCAPES = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    # At the start of a row, these would be read as options of the line break before it.
    "[": "{[}",
    "*": "{*}",
    "±": r"$\pm$",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "°": r"$\circ$",
    "\u2212": "$-$",
    "\u200b": r"\allowbreak{}",
    "\n": " ",
}
_TRANSLATION = str.maketrans(_ESCAPES)
# In ems of 8 points: a column of LaTeX's own two-column article, which is narrower than ACM's or IEEE's.
LINE, GAP = 27.0, 0.75
# Text is wrapped to no less than this, and columns go below one another rather than get less than that.
MIN_TEXT, ROOMY_TEXT = 4.5, 9
# A float holds up to so many lines. A longer table comes in pieces, between which a column or page may end.
FLOAT_LINES, PIECE_LINES = 40, 16
OUR_WORDS = {
    *("algorithm", "algorithms", "category", "feature", "features", "feature set", "situation", "against", "when"),
    *("advice", "change", "interval", "verdict", "metric", "length", "holds", "claim", "ours", "published"),
    *("difference", "seconds", "fold", "chosen", "order", "owner", "percent", "value", "effect", "run", "data", "kind"),
    "judging",
}
NUMBER = re.compile(r"[-+<\[\d.,%± \]]*(\d to [-+\d.%]+)?")
# Roughly, in Computer Modern. All other characters are as wide as a digit.
_WIDTHS = dict.fromkeys(" .,:;'[]ijlftrs()-", 0.36) | dict.fromkeys("mw%+<±=\u2212@&", 0.83)


def escape(text: object) -> str:
    """A minus sign is set as one, so that no line ends between it and its number."""
    return re.sub(r"(?<![\w.+-])-(?=\.?\d)", "\u2212", str(text)).translate(_TRANSLATION)


def _ems(value: object) -> float:
    text = re.sub(r"(?<!\w)-(?=\d)", "\u2212", str(value))
    width = sum(_WIDTHS.get(character, 0.76 if character.isupper() else 0.54) for character in text)
    if isinstance(value, Marked):
        return width * (1.14 if value.is_best else 1)
    return width


def _breakable(text: object) -> str:
    """TeX breaks no path, number or first word by itself."""
    return re.sub(r"[_/=]|[^\s_/=-]{11}(?=[^\s_/=-]{3})", "\\g<0>\u200b", str(text))


def _longest_word(text: object) -> float:
    return max(map(_ems, re.split(r"[ \u200b]|(?<=\w-)", _breakable(text))))


@dataclass
class _Column:
    title: str
    values: list[object]
    width: float = 0

    def __post_init__(self) -> None:
        self.is_numeric = all(NUMBER.fullmatch(str(value)) for value in self.values)
        # Every row leaves room for the marks, so that digits stand below one another.
        self.for_marks = 0.45 * max(len(value.marks) if isinstance(value, Marked) else 0 for value in self.values)
        self.widest = max(_longest_word(self.title), max(map(_ems, self.values)) + self.for_marks)
        words = [_longest_word(each) for each in {self.title, *map(str, self.values)}]
        self.narrowest = self.widest if self.is_numeric else min(self.widest, max(MIN_TEXT, *words))

    def text(self, value: object, is_title: bool = False) -> str:
        fits = _ems(value) <= self.width
        text = escape(value if fits else _breakable(value))
        if isinstance(value, Marked):
            text = rf"\textbf{{{text}}}" if value.is_best else text
            marks = rf"\textsuperscript{{{escape(value.marks)}}}" if value.marks else ""
            text += rf"\makebox[{self.for_marks:g}em][l]{{{marks}}}" if self.for_marks else ""
        if fits:
            return text
        side = r"\raggedleft" if self.is_numeric else r"\raggedright"
        return rf"\parbox[{'b' if is_title else 't'}]{{{8 * self.width:.0f}pt}}{{{side}\strut {text}\strut}}"

    def lines(self, row: int) -> int:
        return math.ceil(max(1, 1.15 * _ems(self.values[row]) / self.width - 0.15))


def _blocks(name: _Column, others: list[_Column]) -> Iterator[list[_Column]]:
    """Columns that do not fit side by side go below one another, in even blocks that repeat the rows' names."""

    def least(column: _Column) -> float:
        return max(column.narrowest, min(column.widest, ROOMY_TEXT))

    for count in range(1, len(others) + 2):
        size = max(1, math.ceil(len(others) / count))
        blocks = [[name, *others[at : at + size]] for at in range(0, len(others), size)] or [[name]]
        if size == 1 or all(sum(least(each) + GAP for each in block) - GAP <= LINE for block in blocks):
            break
    for block in blocks:
        spare = max(0, LINE + GAP - sum(each.narrowest + GAP for each in block))
        wanting = sorted(block, key=lambda each: each.widest - each.narrowest)
        needs = [each.widest - each.narrowest + 1e-6 for each in wanting]
        for at, column in enumerate(wanting):
            extra = min(needs[at], spare * needs[at] ** 0.5 / sum(need**0.5 for need in needs[at:]))
            column.width, spare = column.narrowest + extra + 1e-6, spare - extra
        yield block


def _pieces(block: list[_Column], groups: list[str], most: int) -> Iterator[tuple[str, int]]:
    """Tabulars of up to so many lines, each with its own number of lines."""

    def tabular(rows: list[str]) -> str:
        columns = "".join("r" if each.is_numeric and at else "l" for at, each in enumerate(block))
        titles = " & ".join(each.text(each.title, is_title=True) for each in block)
        opening = rf"\begin{{tabular*}}{{\fqwidth}}{{@{{\extracolsep{{\fill}}}}{columns}@{{}}}}"
        return "\n".join([opening, r"\toprule", titles + r" \\", r"\midrule", *rows, r"\bottomrule", r"\end{tabular*}"])

    rows: list[str] = []
    lines = 0
    filled = [at for at in range(len(groups)) if any(str(each.values[at]) for each in block[1:] or block)]
    for before, at in zip([0, *filled], filled, strict=False):
        if (group := groups[at]) and (not rows or group != groups[before]):
            title = rf"\raggedright\strut\itshape {escape(_breakable(group))}\strut"
            rows.append(rf"\multicolumn{{{len(block)}}}{{@{{}}p{{\fqwidth}}@{{}}}}{{{title}}} \\")
            lines += math.ceil(_ems(group) / LINE)
        rows.append(" & ".join(each.text(each.values[at]) for each in block) + r" \\")
        lines += max(each.lines(at) for each in block)
        if lines >= most or at == filled[-1]:
            yield tabular(rows), lines + 4
            rows, lines = [], 0


def to_latex(table: Table, label: str, display_names: dict[str, str], caveat: str, conditions: str) -> str:
    """Needs the package booktabs. All but the last of a row's names become headings between the rows."""
    table = table.printed or table

    def shown(value: object) -> object:
        return display_names.get(value, value) if isinstance(value, str) else value

    def title(column: object) -> str:
        is_ours = column in HEADINGS or column in OUR_WORDS
        return heading(column).capitalize() if is_ours else str(shown(column))

    columns = [_Column(title(name), list(map(shown, values))) for name, values in table.shown.items()]
    outer, (name, *others) = columns[: table.n_names - 1], columns[table.n_names - 1 :]
    shared = [each for each in outer if len(set(each.values)) == 1]
    outer = [each for each in outer if len(set(each.values)) > 1]
    title_text = " ".join([table.title, *(f"{each.title}: {each.values[0]}." for each in shared), caveat]).strip()
    groups = ["; ".join(f"{each.title}: {each.values[at]}" for each in outer) for at in range(len(name.values))]
    firsts = {group: at for at, group in enumerate(dict.fromkeys(groups))}
    order = sorted(range(len(groups)), key=lambda at: firsts[groups[at]])
    for column in (name, *others):
        column.values = [column.values[at] for at in order]

    def pieces(most: int) -> list[tuple[str, int]]:
        return [each for block in _blocks(name, others) for each in _pieces(block, [groups[at] for at in order], most)]

    title_text = re.sub(r"\S{25,}", lambda word: _breakable(word[0]), title_text)
    caption = rf"\caption{{{escape(title_text)}}}\label{{tab:{label}}}"
    style = r"\fontsize{8}{9.5}\selectfont\setlength{\tabcolsep}{3pt}"
    # No wider than a column in a one-column article either, where it would be hard to follow a row.
    style += r"\edef\fqwidth{\the\dimexpr\ifdim\linewidth>260pt 260pt\else\linewidth\fi\relax}"
    as_float = pieces(FLOAT_LINES)
    is_float = sum(lines for _, lines in as_float) <= FLOAT_LINES + 4
    first, *rest = [text for text, _ in (as_float if is_float else pieces(PIECE_LINES))] or [""]
    # Floats may come between the pieces of a long table.
    continued = "" if is_float else rf"\tablename~\ref{{tab:{label}}}, continued\\*[2pt]"
    further = [rf"\par\medskip{{}}{continued}{text}" for text in rest]
    if is_float:
        lines = [r"\begin{table}", r"\centering", caption, rf"\smallskip{style}", first, *further, r"\end{table}"]
    else:
        opening = r"\par\bigskip\begingroup\centering\expandafter\def\csname @captype\endcsname{table}"
        lines = [opening, r"\begin{minipage}{\linewidth}\centering", caption, rf"\smallskip{style}", first]
        lines += [rf"\end{{minipage}}\par{style}", *further, r"\par\endgroup\bigskip"]
    return "\n".join([r"% \usepackage{booktabs}", _comment(conditions), *lines, ""])


def paragraph(text: str, conditions: str) -> str:
    return f"{_comment(conditions)}\n{escape(text)}\n"


def _comment(text: str) -> str:
    return f"% {' '.join(text.split())}"
