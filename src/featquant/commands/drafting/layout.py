"""Guess a table's header, and which columns hold the user and the item."""

import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from featquant.config.dataset import Table, is_frame
from featquant.config.document import Document
from featquant.data.delimited import ExtraFieldsError
from featquant.data.reading import RECBOLE_TYPE, Source, named, plain_name, without_type
from featquant.data.typed import is_list, texts_of
from featquant.data.values import GAPS, AmbiguousError, parse_numbers
from featquant.data.vectors import native_vectors
from featquant.errors import InputError, SettingError, unknown_name

# A path, or a data frame of any library that speaks Arrow.
FileOrFrame: TypeAlias = Any
# Columns are guessed from so many of the ratings.
SAMPLE_ROWS = 200_000
RECBOLE_KINDS = {"token": "token", "token_seq": "words", "float": "number", "float_seq": "vector"}
# A column is a possible key if it holds this share of the ids that the best one holds.
FITS_TOO = 0.9
NAMES = {
    "user": "user customer reviewer member client person reader listener student participant visitor viewer account "
    "rater critic guest buyer shopper player learner patient diner respondent profile household u",
    "item": "item movie product book place film song track game business restaurant article recipe anime hotel beer "
    "album joke course video app isbn asin sku show series wine venue listing dish content title artist i",
    "rating": "rating ratings score stars overall grade rate",
}


@dataclass
class RawTable:
    source: Source
    # Every row as it was read, and as text: every row of a side table, or a sample of many ratings.
    whole: pd.DataFrame
    text: pd.DataFrame
    # The keys that tell a study how to read it.
    layout: dict[str, Any]
    # What the file itself says that a column holds: "vector", "list", "words", "token" or "number".
    kinds: dict[str, str]
    # The user's settings that are not about its layout.
    settings: dict[str, Any]


def read_raw(given: FileOrFrame, settings: dict[str, Any], is_side_table: bool = False) -> RawTable:
    if not (is_frame(given) or isinstance(given, str | os.PathLike)):
        raise InputError(f"expected a path or a data frame, not a {type(given).__name__}.")
    path = None if is_frame(given) else Path(given)
    of_layout = {key: value for key, value in settings.items() if key in Table.model_fields and key != "columns"}
    layout: dict[str, Any] = {"path": given if path is None else path} | of_layout
    source = Source(Document(Path(), None, {}).parse(Table, layout), path)
    rows = [_trimmed(row) for row in source.sample() if any(row)]
    if not rows or (source.other_sheets and "sheet" not in layout and max(map(len, rows)) < 2):
        raise with_sheets(source, InputError(f"{source.name} has no table."))
    header = _header(source, rows)
    if header is None:
        layout.setdefault("header", [f"column{at + 1}" for at in range(max(map(len, rows)))])
    declared = {without_type(name): re.search(RECBOLE_TYPE, name) for name in header or layout["header"]}
    whole = _read_whole(source, layout, list(declared), is_side_table)
    kinds = {name: RECBOLE_KINDS[found[1]] for name, found in declared.items() if found}
    for name, column in whole.items():
        if is_list(kind := column.dtype.pyarrow_dtype):
            is_vector = (
                pa.types.is_floating(kind.value_type)
                and native_vectors(column.array.__arrow_array__(), whole.index) is not None
            )
            kinds[name] = "vector" if is_vector else "list"
    sample = whole
    if not is_side_table and len(whole) > SAMPLE_ROWS:
        sample = whole.iloc[np.sort(np.random.default_rng(0).choice(len(whole), SAMPLE_ROWS, replace=False))]
    text = pd.DataFrame(
        {name: "" if kinds.get(name) == "vector" else texts_of(sample[name]) for name in sample}, sample.index
    )
    return RawTable(
        source, whole, text, layout, kinds, {key: settings[key] for key in settings if key not in of_layout}
    )


def with_sheets(source: Source, error: InputError) -> InputError:
    if not source.other_sheets or (isinstance(error, SettingError) and error.setting):
        return error
    message = f"{error} If the rows are on another sheet, set 'sheet' to one of: {', '.join(source.other_sheets)}."
    return SettingError(message, source.name, f"sheet={source.other_sheets[0]}")


def _header(source: Source, rows: list[list[str]]) -> list[str] | None:
    if source.has_types:
        return named(rows[0])
    width = Counter(map(len, rows)).most_common(1)[0][0]
    # A title above the header has fewer fields; a row's last fields may be blank.
    at = next((at for at, row in enumerate(rows) if len(row) >= width and 2 * sum(map(bool, row)) >= len(row)), 0)
    is_header = _is_header(rows[at], [row for row in rows[at + 1 :] if len(row) >= width])
    return named(rows[at]) if is_header and not source.table.header else None


def _read_whole(source: Source, layout: dict[str, Any], names: list[str], is_side_table: bool) -> pd.DataFrame:
    try:
        source.describe(Table.model_validate(layout))
        return source.read(names)
    except ExtraFieldsError:
        if not is_side_table:
            raise
    layout["trust_first"] = 1
    source.describe(Table.model_validate(layout))
    return source.read(names)


def _trimmed(row: list[str]) -> list[str]:
    return row[: max(at + 1 for at, field in enumerate(row) if field)]


def _is_header(first: list[str], rest: list[list[str]]) -> bool:
    """Names differ from one another, are no numbers, and are not shaped like the values below them."""

    def shape(text: str) -> str:
        return re.sub(r"\d+", "0", text)

    names = [without_type(name) for name in first if name]
    if any(_names_role(name, role) for name in names for role in ("user", "item")) or plain_name(names[0]) == "id":
        return True
    if any(re.fullmatch(r"[\d.,+-]+", name) for name in names):
        return False
    return not any(shape(name) == shape(row[at]) for row in rest for at, name in enumerate(first[: len(row)]) if name)


def words(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _names_role(name: str, role: str) -> bool:
    if re.search(r"\d", name):
        return False
    stem = re.sub(r"(?<=.)(uuid|id|no|number|key|idx|name|title|hash|code|ref)$", "", "".join(words(name)))
    return stem in NAMES[role].split() and (len(stem) > 1 or stem != name.lower())


def numbers_of(text: pd.Series, decimal: str | None = None) -> pd.Series | None:
    """The column as numbers, if every value is one or a gap."""
    distinct = pd.Series(text.unique(), dtype=object)
    known = distinct[~distinct.str.lower().isin(["", *GAPS])]
    try:
        parsed = parse_numbers(known, decimal)
    except AmbiguousError as error:
        message = "may have a decimal comma or a thousands separator. Pass --decimal , or --decimal ."
        raise InputError(f"{text.name} '{error.value}' {message}") from None
    return text.map(dict(zip(known, parsed, strict=True))) if len(known) and parsed.notna().all() else None


def find_roles(table: RawTable, chosen: dict[str, str | None]) -> dict[str, str]:
    """The user's and the item's columns, and any other that was chosen."""
    columns = list(table.text)
    roles = {role: chosen_column(table, name) for role, name in chosen.items() if name}
    for role in ("user", "item"):
        fitting = [name for name in columns if _names_role(name, role) and name not in roles.values()]
        if len(fitting) > 1:
            fitting = [name for name in fitting if plain_name(name).endswith(("id", "asin", "isbn"))] or fitting
        if role not in roles and len(fitting) == 1:
            roles[role] = fitting[0]
        elif role not in roles and fitting:
            raise undecided(table, role, fitting)
    if len({"user", "item"} - set(roles)) and _is_matrix(table):
        raise InputError(
            f"{table.source.name} looks like a matrix, with a row for each user and a column for each item. "
            "featquant needs one rating a row: convert it, as with pandas' melt, and drop the empty cells."
        )
    for role in ("user", "item"):
        if role not in roles:
            free = [name for name in columns if name not in roles.values()]
            ids = [name for name in free if plain_name(name).endswith("id")]
            # With no header the order is user, item by near-universal custom; a header must say.
            if not (free and "header" in table.layout) and not (len(ids) == 1 and {"user", "item"} & set(roles)):
                raise undecided(table, role, free)
            roles[role] = free[0] if "header" in table.layout else ids[0]
    return roles


def _is_matrix(table: RawTable) -> bool:
    cells = table.text.iloc[:1000, 1:]
    is_number = cells.apply(lambda column: column.str.fullmatch(r"-?[\d.,]*|NA|NaN|nan")).all(axis=None)
    values = pd.Series(cells.to_numpy().ravel())
    return cells.shape[1] >= 8 and is_number and (values.nunique() <= 25 or (values == "").mean() > 0.3)


def chosen_column(table: RawTable, name: str) -> str:
    columns = list(table.text)
    by_name = {plain_name(column): column for column in columns}
    if plain_name(name) in by_name:
        return by_name[plain_name(name)]
    if name.isdecimal() and 1 <= int(name) <= len(columns):
        return columns[int(name) - 1]
    raise InputError(f"{table.source.name}: {unknown_name('column', name, columns)}")


def undecided(table: RawTable, role: str, candidates: list[str]) -> InputError:
    among = ", ".join(candidates) or "none is left; is the separator a usual one?"
    return InputError(
        f"{table.source.name}: cannot tell which column is the {role}. Pass --{role} with one of: {among}."
    )


def find_key(table: RawTable, ids: pd.Series, owner: str) -> str:
    """The side table's column that holds the ids: named like them, or else the only one that holds them."""
    if "key" in table.settings:
        return chosen_column(table, str(table.settings["key"]))
    has_header = "header" not in table.layout
    if has_header and (same := [name for name in table.text if plain_name(name) == plain_name(str(ids.name))]):
        return same[0]
    wanted = set(map(_loosely, ids))
    overlap = {name: len(wanted & set(map(_loosely, table.text[name].unique()))) for name in table.text}
    by_name = [name for name in overlap if (_names_role(name, owner) or plain_name(name) == "id") and overlap[name]]
    candidates = by_name or list(overlap)
    best = max(overlap[name] for name in candidates)
    fitting = [name for name in candidates if overlap[name] >= FITS_TOO * best]
    first = table.text.columns[0]
    # By custom the key comes first in a file without a header, or is saved as an index without a name.
    if first in fitting and (not has_header or (is_unnamed(first) and not is_row_number(table.text[first]))):
        return first
    if len(fitting) == 1 and (by_name or 2 * best >= min(len(wanted), table.text[fitting[0]].nunique())):
        return fitting[0]
    among = f"It could be: {', '.join(fitting)}" if best else f"None holds an id such as '{ids.iloc[0]}'"
    raise table.source.error(
        0, f"cannot tell which column holds the {owner}'s id. {among}. Set 'key'.", f"key={fitting[0]}"
    )


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column1|Unnamed: 0|__index_level_0__|index|\.\.\.1", name))


def is_row_number(text: pd.Series) -> bool:
    return text.head(100).tolist() == list(map(str, range(min(len(text), 100))))


def _loosely(key: str) -> str:
    return key.removesuffix(".0").lstrip("0").casefold()
