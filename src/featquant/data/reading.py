"""Turn a delimited file, a spreadsheet, a Parquet file or a data frame into columns of text."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from ftfy import guess_bytes
from python_calamine import CalamineError, CalamineWorkbook
from xopen import xopen

from featquant.config.dataset import Table
from featquant.errors import InputError, unknown_name
from featquant.support.text import number_as_text

SEPARATORS = ("\t", "::", ";", "|", ",", " ")
HEADER_SEARCH_LINES = 30
SAMPLE_LINES = 200
Line = tuple[int, list[str]]
csv.field_size_limit(2**24)


class ExtraFieldsError(InputError):
    """A row has more fields than the header."""


def without_type(name: str) -> str:
    """RecBole's headers end in the column's type."""
    return re.sub(r":(token|float)(_seq)?$", "", name)


def plain_name(name: str) -> str:
    """Headers match whatever their case, and without RecBole's type suffix."""
    return without_type(name.strip().casefold())


def as_text(value: Any) -> str:
    if isinstance(value, list | tuple | set | np.ndarray):
        return "|".join(map(as_text, value))
    if isinstance(value, bool | np.bool_):
        return str(int(value))
    if pd.isna(value):
        return ""
    return number_as_text(value) if isinstance(value, float | np.floating) else str(value)


class Source:
    """A table's rows as text. They are indexed by line number, for error messages."""

    def __init__(self, table: Table, path: Path | None) -> None:
        self.table = table
        self.name = str(path or table.path)
        # Exactly one of these three holds the content.
        self._frame: pd.DataFrame | None = table.frame
        self._sheet: list[list[str]] | None = None
        self._text = ""
        try:
            if path is not None:
                self._load(path)
        except (OSError, EOFError, LookupError, ValueError, zlib.error, zipfile.BadZipFile, CalamineError) as error:
            raise InputError(f"{path} cannot be read: {error}") from error
        except pa.ArrowException as error:
            raise InputError(f"{path} is not a Parquet file: {error}") from error
        if self._frame is not None and any(self._frame.index.names):
            self._frame = self._frame.reset_index(drop=set(self._frame.index.names) <= set(self._frame.columns))

    @property
    def is_frame(self) -> bool:
        return self._frame is not None

    def _load(self, path: Path) -> None:
        suffix = path.suffix.lower()
        if suffix in (".parquet", ".pq"):
            self._frame = pd.read_parquet(path)
        elif suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
            book = CalamineWorkbook.from_path(path)
            name = self.table.sheet or book.sheet_names[0]
            if name not in book.sheet_names:
                raise InputError(f"{path}: {unknown_name('sheet', name, book.sheet_names)}")
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            self._sheet = [[number_as_text(c) if isinstance(c, float) else str(c) for c in row] for row in rows]
        else:
            self._text = self._decode(_unpacked(path)).removeprefix("\ufeff")

    def _decode(self, content: bytes) -> str:
        return content.decode(self.table.encoding) if self.table.encoding else guess_bytes(content)[0]

    def header(self, wanted: list[str]) -> list[str]:
        """The names of all columns, found by some of them."""
        if self._frame is not None:
            return [plain_name(str(name)) for name in self._frame.columns]
        return self._find_header(wanted)[2]

    def read(self, wanted: list[str]) -> pd.DataFrame:
        if self._frame is not None:
            header = self.header(wanted)
            columns = [self._frame.iloc[:, at] for at in self._positions(header, wanted)]
            texts = {name: _column_as_text(column) for name, column in zip(wanted, columns, strict=True)}
            text = pd.DataFrame(texts, index=range(1, len(self._frame) + 1), dtype=object)
            text = text[self._frame.notna().any(axis=1).to_numpy()]
        else:
            text = self._read_lines(wanted)
        if text.empty:
            raise InputError(f"{self.name} has no rows.")
        return text

    def _read_lines(self, wanted: list[str]) -> pd.DataFrame:
        separator, header_line, header = self._find_header(wanted)
        positions, width = self._positions(header, wanted, separator), len(header)
        numbers: list[int] = []
        fields: list[str] = []
        for number, row in self.lines(separator, after=header_line):
            numbers.append(number)
            fields += row if len(row) == width else self._fit(row, width, number)
        table = np.fromiter(fields, object, len(fields)).reshape(-1, width)
        return pd.DataFrame(table[:, positions], np.array(numbers), wanted, dtype=object)

    def _fit(self, row: list[str], width: int, number: int) -> list[str]:
        if len(row) > width and not "".join(row[width:]).strip():
            return row[:width]
        if trusted := self.table.trust_first:
            return (row[:trusted] + [""] * width)[:width]
        fault = f"{self.name}, line {number}: {len(row)} fields where {width} were expected."
        if len(row) > width:
            cure = "Quote the values that hold the separator, or set 'trust_first' to keep such a row's first fields."
            raise ExtraFieldsError(f"{fault} {cure}")
        raise InputError(f"{fault} Is the file cut short, or the separator wrong?")

    def _positions(self, header: list[str], wanted: list[str], separator: str | None = None) -> list[int]:
        for name in wanted:
            if plain_name(name) not in header:
                raise InputError(f"{self.name}: {unknown_name('column', name, header)}{self._hint(separator)}")
            if header.count(plain_name(name)) > 1:
                raise InputError(f"{self.name}: two columns are named '{name}'.")
        return [header.index(plain_name(name)) for name in wanted]

    def _hint(self, separator: str | None) -> str:
        if separator and self.table.separator and (likely := self.likely_separator()) != separator:
            return f" The separator is given as {separator!r}, but seems to be {likely!r}."
        return " If the file has no header, name its columns under 'header'." if separator else ""

    def _find_header(self, wanted: list[str]) -> tuple[str, int, list[str]]:
        """The separator, the header's line and its names. The header is the first line that names what is wanted."""
        if self.table.header:
            separator, header = (
                self.table.separator or self.likely_separator(),
                list(map(plain_name, self.table.header)),
            )
            first = next(self.lines(separator, strict=False), (0, []))
            if len(first[1]) == 1 < len(header) and (hint := self._hint(separator)).startswith(" The separator"):
                raise InputError(f"{self.name}, line {first[0]}: one field where {len(header)} were expected.{hint}")
            return separator, first[0] if list(map(plain_name, first[1])) == header else 0, header
        candidates = [
            (separator, number, list(map(plain_name, row)))
            for separator in ([self.table.separator] if self.table.separator else SEPARATORS)
            for number, row in islice(self.lines(separator, strict=False), HEADER_SEARCH_LINES)
        ]
        if not candidates:
            raise InputError(f"{self.name} is empty.")
        names = set(map(plain_name, wanted))
        separator, number, header = max(candidates, key=lambda found: (len(names & set(found[2])), -found[1]))
        if not names & set(header):
            separator = self.table.separator or self.likely_separator()
            number, row = next(self.lines(separator, strict=False))
            header = list(map(plain_name, row))
        while len(header) > 1 and not header[-1]:
            header.pop()
        return separator, number, header

    def likely_separator(self) -> str:
        """The one that cuts the most lines into the same number of fields."""

        def agreement(separator: str) -> tuple[float, int]:
            widths = [len(row) for _, row in islice(self.lines(separator, strict=False), SAMPLE_LINES)]
            (width, count), *_ = Counter(w for w in widths if w > 1).most_common(1) or [(0, 0)]
            # Spaces and commas also occur inside values, so the others win when they do nearly as well.
            return count / max(len(widths), 1) * {" ": 0.5, ",": 0.8}.get(separator, 1), width

        return max(SEPARATORS, key=agreement)

    def sample(self) -> list[list[str]]:
        """The first rows, the header included."""
        if self._frame is not None:
            return [list(map(str, self._frame.columns))]
        lines = self.lines(self.table.separator or self.likely_separator(), strict=False)
        return [[field.strip() for field in row] for _, row in islice(lines, SAMPLE_LINES)]

    def lines(self, separator: str, strict: bool = True, after: int = 0) -> Iterator[Line]:
        """The numbered rows that are not empty."""
        rows: Iterator[Line]
        if self._sheet is not None:
            rows = islice(enumerate(self._sheet, 1), after, None)
        else:
            # Looking for the layout needs only the start of a large file.
            text = io.StringIO(self._text if strict else self._text[:500_000], newline=None)
            if len(separator) > 1:
                rows = islice(enumerate((line.rstrip("\n").split(separator) for line in text), 1), after, None)
            else:
                rows = self._csv_rows(islice(text, after, None), separator, strict, after)
        return (line for line in rows if "".join(line[1]).strip())

    @cached_property
    def _has_stray_quotes(self) -> bool:
        """Files cut by tabs or bars seldom escape quotes, so a title may open with one that ends no field."""
        return '"' in self._text and bool(re.search(r'(?m)(^|[\t|])"[^"\t|\n]*"[^"\t|\r\n]', self._text))

    def _csv_rows(self, text: Iterator[str], separator: str, strict: bool, skipped: int) -> Iterator[Line]:
        quoting = csv.QUOTE_NONE if separator in "\t|" and self._has_stray_quotes else csv.QUOTE_MINIMAL
        options: dict[str, Any] = {"quoting": quoting, "escapechar": self.table.escape, "skipinitialspace": True}
        reader = csv.reader(text, delimiter=separator, strict=strict, **options)
        try:
            yield from ((reader.line_num + skipped, row) for row in reader)
        except csv.Error as error:
            if strict:
                cure = "Check its quotes; if a backslash escapes them, set 'escape'."
                raise InputError(f"{self.name}, line {reader.line_num + skipped}: {error}. {cure}") from error


def _unpacked(path: Path) -> bytes:
    if path.suffix.lower() != ".zip":
        with xopen(path, "rb", threads=0) as file:
            return file.read()
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files. Unpack it and name one of them.")
        return archive.read(names[0])


def _column_as_text(column: pd.Series) -> np.ndarray:
    if column.dtype == object:
        return np.array([as_text(value) for value in column], object)
    codes, distinct = pd.factorize(column)
    return np.array([*map(as_text, distinct), ""], object)[codes]
