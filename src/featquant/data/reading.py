"""Turn a delimited file or a spreadsheet into columns of text, indexed by line number."""

import csv
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook
from xopen import xopen

from featquant.config.dataset import Table
from featquant.errors import InputError, unknown_name

SEPARATORS = (",", "\t", ";", "|", "::", " ")
HEADER_SEARCH_LINES = 30
Line = tuple[int, list[str]]


def read_text_columns(path: Path, table: Table, wanted: list[str]) -> pd.DataFrame:
    try:
        separator, header_line, header = _find_header(path, table, wanted)
        positions = [header.index(name.casefold()) for name in wanted]
        numbers: list[int] = []
        fields: list[str] = []
        for number, row in _lines(path, table, separator):
            if number <= header_line:
                continue
            if len(row) != len(header):
                if len(row) < len(header) or "".join(row[len(header) :]).strip():
                    raise InputError(
                        f"{path}, line {number}: {len(row)} fields where {len(header)} were expected. "
                        "Is the file cut short, or the separator wrong?"
                    )
                del row[len(header) :]
            numbers.append(number)
            fields += row
    except UnicodeError as error:
        raise InputError(f"{path} is not {table.encoding} text. Set 'encoding', for example to cp1252.") from error
    except (OSError, EOFError, LookupError, zlib.error, csv.Error, CalamineError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error
    if not numbers:
        raise InputError(f"{path} has no rows.")
    columns = {name: fields[at :: len(header)] for name, at in zip(wanted, positions, strict=True)}
    return pd.DataFrame(columns, index=numbers, dtype=object)


def _find_header(path: Path, table: Table, wanted: list[str]) -> tuple[str, int, list[str]]:
    """The separator, the header's line and its names: the first line that names every wanted column."""
    candidates: list[tuple[str, int, list[str]]] = []
    for separator in [table.separator] if table.separator else SEPARATORS:
        for number, row in islice(_lines(path, table, separator, strict=False), HEADER_SEARCH_LINES):
            if table.header is None:
                candidates.append((separator, number, [name.strip().casefold() for name in row]))
            elif table.separator or len(row) == len(table.header):
                candidates.append((separator, 0, [name.casefold() for name in table.header]))
    if not candidates:
        raise InputError(f"{path} is empty, or no usual separator gives its columns. Set 'separator'.")
    names = {name.casefold() for name in wanted}
    separator, number, header = max(candidates, key=lambda found: (len(names & set(found[2])), -found[1]))
    while len(header) > 1 and not header[-1]:
        header.pop()
    for name in wanted:
        if name.casefold() not in header:
            cure = " Is the separator right, and is there a header?" if not names & set(header) else ""
            raise InputError(f"{path}: {unknown_name('column', name, header)}{cure}")
        if header.count(name.casefold()) > 1:
            raise InputError(f"{path}, line {number}: two columns are named '{name}'.")
    return separator, number, header


def _lines(path: Path, table: Table, separator: str, strict: bool = True) -> Iterator[Line]:
    """The numbered rows that are not empty."""
    return (line for line in _all_lines(path, table, separator, strict) if "".join(line[1]).strip())


def _all_lines(path: Path, table: Table, separator: str, strict: bool) -> Iterator[Line]:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0)
        for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1):
            yield number, [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row]
        return
    with xopen(path, "rt", encoding=table.encoding, threads=0) as file:
        if len(separator) > 1:
            yield from enumerate((line.rstrip("\n").split(separator) for line in file), 1)
        else:
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=strict)
            yield from ((reader.line_num, row) for row in reader)
