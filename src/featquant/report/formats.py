"""A table, and how it is written as CSV and Markdown. Users' text stays text in each."""

import re
from dataclasses import dataclass

import pandas as pd

_OURS = (
    *("feature_set", "history_of", "test_rows", "share_of_rows", "known_share", "features_added", "fit_seconds"),
    *("predict_seconds", "rmse_rise", "gini_percent", "aggregate_diversity", "best_feature", "its_gain"),
)
HEADINGS = {name: name.replace("_", " ") for name in _OURS}


@dataclass(frozen=True)
class Marked:
    """A value in a manuscript's table that stands out."""

    text: str
    is_best: bool = False
    # Among *, °, † and ‡. The table's legend says what each means.
    marks: str = ""

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    title: str
    # Full precision, for CSV.
    data: pd.DataFrame
    # Text, for people.
    shown: pd.DataFrame
    # So many of its first columns name a row.
    n_names: int = 1
    # A narrower form for LaTeX, whose title explains its marks.
    printed: "Table | None" = None


def to_csv(frame: pd.DataFrame) -> str:
    def defuse(value: object) -> object:
        """A spreadsheet would run such text as a formula."""
        return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value

    texts = {name: pd.Series(map(defuse, frame[name]), frame.index, object) for name in frame.select_dtypes(object)}
    return frame.assign(**texts).to_csv(index=False, header=list(map(defuse, frame)), lineterminator="\n")


def heading(column: object) -> str:
    """What people see in place of one of our columns' names."""
    return HEADINGS.get(str(column), str(column))


def markdown_text(text: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", str(text)).replace("\n", " ")


def to_markdown(frame: pd.DataFrame, caption: str) -> str:
    rows = [map(heading, frame.columns), ["---"] * frame.shape[1], *frame.to_numpy()]
    return f"{markdown_text(caption)}\n\n" + "".join(f"| {' | '.join(map(markdown_text, row))} |\n" for row in rows)
