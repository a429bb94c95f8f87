"""Find a table's header and columns, whatever holds it."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from bs4.dammit import UnicodeDammit
from pyarrow import compute
from python_calamine import CalamineError, CalamineWorkbook

from featquant.config.dataset import Table
from featquant.data import typed
from featquant.data.delimited import SAMPLE_LINES, SEPARATORS, Delimited, Line
from featquant.data.unpacking import check_size, unpacked_bytes
from featquant.errors import InputError, SettingError, unknown_name

HEADER_SEARCH_LINES = 30
RECBOLE_TYPE = r":((?:token|float)(?:_seq)?)$"
UNREADABLE = (OSError, EOFError, LookupError, ValueError, TypeError, zlib.error, zipfile.BadZipFile, CalamineError)


def without_type(name: str) -> str:
    return re.sub(RECBOLE_TYPE, "", name.strip())


def plain_name(name: str) -> str:
    """Headers match whatever their case, and without RecBole's type suffix."""
    return without_type(name.casefold())


def named(row: list[str]) -> list[str]:
    """A header's names. A column without one, such as a saved index, is called by its place."""
    width = max((at + 1 for at, name in enumerate(row) if name.strip()), default=0)
    return [name.strip() or f"column{at + 1}" for at, name in enumerate(row[:width])]


class Source:
    """A table's columns, backed by Arrow. Its rows are indexed by their line, for error messages."""

    def __init__(self, table: Table, path: Path | None) -> None:
        self.table, self.name = table, str(path or table.path)
        # What a reader of its results should know, and the sheets that are not read.
        self.doubts: list[str] = []
        self.other_sheets: list[str] = []
        self._content: pa.Table | Delimited | list[Line]
        self._parsed: tuple[pa.Table, pd.Index] | None = None
        try:
            self._content = typed.of_frame(table.frame) if path is None else self._load(path)
        except (*UNREADABLE, RecursionError, pa.ArrowException) as error:
            raise InputError(f"{self.name} cannot be read: {error}") from error

    @property
    def has_types(self) -> bool:
        return isinstance(self._content, pa.Table)

    def error(self, line: int, message: str, setting: str = "") -> SettingError:
        place = f"{self.name}, {'row' if self.has_types else 'line'} {line}" if line else self.name
        return SettingError(f"{place}: {message}", self.name, setting)

    def describe(self, table: Table) -> None:
        """Go by another description from now on. Rows that are already parsed stay as they are."""
        self.table = table
        if isinstance(self._content, Delimited):
            self._content.table, self._content.broken = table, []

    def header(self, wanted: list[str]) -> list[str]:
        """The names of all columns, found by some of them."""
        return self._find_header(wanted)[2]

    def sample(self) -> list[list[str]]:
        """The first rows, the header included."""
        return [[field.strip() for field in row] for _, row in self._first_lines(self._separator())]

    def read(self, wanted: list[str]) -> pd.DataFrame:
        separator, header_line, header = self._find_header(wanted)
        for name in wanted:
            if plain_name(name) not in header:
                raise self.error(0, unknown_name("column", name, header) + self._hint(separator))
            if header.count(plain_name(name)) > 1:
                raise self.error(0, f"two columns are named '{name}'.")
        self._parsed = self._parsed or self._parse(separator, header_line, len(header))
        table, lines = self._parsed
        columns = {name: pd.arrays.ArrowExtensionArray(table[header.index(plain_name(name))]) for name in wanted}
        return pd.DataFrame(columns, lines, copy=False)

    def _load(self, path: Path) -> pa.Table | Delimited | list[Line]:
        if path.suffix.lower() in (".parquet", ".pq"):
            return typed.of_parquet(path)
        if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
            return self._sheet(path)
        text, encoding = self._decode(unpacked_bytes(path))
        if not (self.table.encoding or encoding.startswith("utf")):
            cure = "If its letters look wrong, set 'encoding', such as cp1251."
            self.doubts.append(f"{self.name} is not UTF-8, and was read as {encoding}. {cure}")
        content = text.removeprefix("\ufeff").encode(errors="replace").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if typed.OPENS_AS_JSON.match(content) or {".json", ".jsonl", ".ndjson"} & set(path.suffixes):
            return typed.of_json(content)
        return Delimited(content, self.table, self.error)

    def _decode(self, content: bytes) -> tuple[str, str]:
        if self.table.encoding:
            return content.decode(self.table.encoding), self.table.encoding
        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"])
        return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"

    def _sheet(self, path: Path) -> list[Line]:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_size(path, path.stat().st_size, sum(member.file_size for member in archive.infolist()))
        book = CalamineWorkbook.from_path(path)
        name = self.table.sheet or book.sheet_names[0]
        if name not in book.sheet_names:
            raise self.error(0, unknown_name("sheet", name, book.sheet_names))
        self.other_sheets = [other for other in book.sheet_names if other != name]
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        lines = ((number, list(map(typed.as_text, row))) for number, row in enumerate(rows, 1))
        return [line for line in lines if any(line[1])]

    def _separator(self) -> str:
        return self.table.separator or self._content.likely_separator() if isinstance(self._content, Delimited) else ""

    def _first_lines(self, separator: str) -> list[Line]:
        if isinstance(self._content, Delimited):
            return self._content.first_lines(separator)
        return self._content[:SAMPLE_LINES] if isinstance(self._content, list) else [(0, self._content.column_names)]

    def _hint(self, separator: str) -> str:
        if self.other_sheets:
            return f" If the rows are on another sheet, set 'sheet' to one of: {', '.join(self.other_sheets)}."
        if isinstance(self._content, Delimited) and (likely := self._content.likely_separator()) != separator:
            return f" The separator is given as {separator!r}, but seems to be {likely!r}."
        return "" if self.has_types else " If the file has no header, name its columns under 'header'."

    def _find_header(self, wanted: list[str]) -> tuple[str, int, list[str]]:
        """The separator, the header's line and its names. The header is the first line that names what is wanted."""
        separator = self._separator()
        if not (lines := self._first_lines(separator)):
            raise InputError(f"{self.name} is empty.{self._hint(separator) if self.other_sheets else ''}")
        if self.table.header and not self.has_types:
            (number, first), header = lines[0], list(map(plain_name, self.table.header))
            if len(first) == 1 < len(header) and (hint := self._hint(separator)).startswith(" The separator"):
                raise self.error(number, f"one field where {len(header)} were expected.{hint}")
            return separator, number if list(map(plain_name, first)) == header else 0, header
        names, others = set(map(plain_name, wanted)), SEPARATORS if separator and not self.table.separator else ()
        candidates: list[Any] = [
            (each, number, list(map(plain_name, named(row))))
            for each in (separator, *others)
            for number, row in self._first_lines(each)[:HEADER_SEARCH_LINES]
        ]
        return max(candidates, key=lambda found: (len(names & set(found[2])), -found[1]))

    def _parse(self, separator: str, after: int, width: int) -> tuple[pa.Table, pd.Index]:
        content = self._content
        if isinstance(content, Delimited):
            table, lines = content.rows(separator, after, width)
            if broken := content.broken:
                fate = "keep only their first fields" if self.table.trust_first else "are dropped"
                some = f"{len(broken):,} rows with the wrong number of fields {fate}"
                self.doubts.append(f"{self.name}: {some}, the first on line {broken[0]}.")
            content.forget()
        elif isinstance(content, list):
            rows = {number: row for number, row in content if number > after}
            table, lines = typed.of_rows(rows.values(), width), np.array(list(rows), int)
        else:
            table, lines = content, np.arange(1, len(content) + 1)
        empty = np.arange(len(table))
        for at, column in enumerate(table.columns):
            empty = empty[_is_blank(column.take(empty) if at else column)]
        if len(empty) == len(table):
            raise InputError(f"{self.name} has no rows.")
        if len(empty):
            kept = np.delete(np.arange(len(table)), empty)
            table, lines = table.take(kept), lines[kept]
        return table, pd.Index(lines)


def _is_blank(column: pa.ChunkedArray) -> np.ndarray:
    if column.type in (pa.string(), pa.large_string()):
        return compute.equal(compute.utf8_trim_whitespace(column), "").fill_null(True).to_numpy()
    return column.is_null(nan_is_null=True).to_numpy()
