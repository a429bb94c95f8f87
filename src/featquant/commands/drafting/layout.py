"""Guess a table's header, and which columns hold the user and the item."""

import logging
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from featquant.config.dataset import Table
from featquant.data.reading import ExtraFieldsError, Source, plain_name, without_type
from featquant.data.values import GAPS, AmbiguousError, parse_numbers
from featquant.errors import InputError, unknown_name

log = logging.getLogger(__name__)
FileOrFrame: TypeAlias = str | os.PathLike[str] | pd.DataFrame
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
    text: pd.DataFrame
    # The keys that tell a study how to read it.
    layout: dict[str, Any]


def read_raw(
    given: FileOrFrame, decimal: str | None, header: list[str] | None = None, is_side_table: bool = False
) -> RawTable:
    path = None if isinstance(given, pd.DataFrame) else Path(given)
    layout: dict[str, Any] = {"path": given if path is None else path} | ({"decimal": decimal} if decimal else {})
    source = Source(Table.model_validate(layout), path)
    rows = [_trimmed(row) for row in source.sample()]
    if not rows:
        raise InputError(f"{source.name} is empty.")
    width = Counter(map(len, rows)).most_common(1)[0][0]
    # A title above the header has fewer fields; a row's last fields may be blank.
    first = next(row for row in rows if len(row) >= width and 2 * sum(map(bool, row)) >= len(row))
    if source.is_frame or _is_header(first, [row for row in rows[rows.index(first) + 1 :] if len(row) >= width]):
        names = [without_type(name) for name in first if name]
    else:
        names = header or [f"column{at + 1}" for at in range(max(map(len, rows[rows.index(first) :])))]
        layout["header"] = names
    source.table = Table.model_validate(layout)
    try:
        text = source.read(names)
    except ExtraFieldsError as error:
        if not is_side_table:
            raise
        log.warning("%s The draft keeps only the first field of such rows.", error)
        layout["trust_first"] = 1
        source.table = Table.model_validate(layout)
        text = source.read(names)
    return RawTable(source, text.apply(lambda column: column.str.strip()), layout)


def _trimmed(row: list[str]) -> list[str]:
    return row[: max(at + 1 for at, field in enumerate(row) if field)]


def _is_header(first: list[str], rest: list[list[str]]) -> bool:
    """Names differ from one another, are no numbers, and are not shaped like the values below them."""

    def shape(text: str) -> str:
        return re.sub(r"\d+", "0", text)

    named = [name for name in first if name]
    if any(_names_role(name, role) for name in named for role in ("user", "item")) or plain_name(named[0]) == "id":
        return True
    if any(re.fullmatch(r"[\d.,+-]+", name) for name in named):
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
    roles = {role: _chosen_column(table, name) for role, name in chosen.items() if name}
    for role in ("user", "item"):
        named = [name for name in columns if _names_role(name, role) and name not in roles.values()]
        if len(named) > 1:
            named = [name for name in named if plain_name(name).endswith("id")] or named
        if role not in roles and len(named) == 1:
            roles[role] = named[0]
        elif role not in roles and named:
            raise undecided(table, role, named)
    for role in ("user", "item"):
        if role not in roles:
            free = [name for name in columns if name not in roles.values()]
            ids = [name for name in free if plain_name(name).endswith("id")]
            # With no header the order is user, item by near-universal custom; a header must say.
            if not (free and "header" in table.layout) and not (len(ids) == 1 and {"user", "item"} & set(roles)):
                raise undecided(table, role, free)
            roles[role] = free[0] if "header" in table.layout else ids[0]
    return roles


def _chosen_column(table: RawTable, name: str) -> str:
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
    """The side table's column that holds the ids: named like them, or else holding the most of them."""
    wanted = {_loosely(name) for name in ids.unique()}
    overlap = {name: len(wanted & {_loosely(value) for value in table.text[name].unique()}) for name in table.text}
    named = [
        name for name in table.text if plain_name(name) == plain_name(str(ids.name)) and "header" not in table.layout
    ]
    named += [name for name in table.text if (_names_role(name, owner) or plain_name(name) == "id") and overlap[name]]
    return max(named[:1] or table.text, key=overlap.__getitem__)


def _loosely(key: str) -> str:
    return key.removesuffix(".0").lstrip("0").casefold()
