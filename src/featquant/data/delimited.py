"""Delimited text. Arrow parses it; this finds the separator, and the line of each row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from featquant.config.dataset import Table
from featquant.data.typed import of_rows
from featquant.errors import SettingError

SEPARATORS = ("\t", "::", ";", "|", ",", " ")
SAMPLE_LINES, SAMPLE_BYTES = 200, 500_000
# Stands in for a separator of several characters.
UNIT_SEPARATOR = "\x1f"
QUOTE_CURE = "Check its quotes. If they are plain text, set 'quotes: false'; if a backslash escapes them, 'escape'."

Line = tuple[int, list[str]]
# From a line's number, what is wrong with it, and a setting that would cure it.
Fault = Callable[[int, str, str], SettingError]


class ExtraFieldsError(SettingError):
    """A row has more fields than the header."""


class Delimited:
    def __init__(self, content: bytes, table: Table, fault: Fault) -> None:
        """`content` is UTF-8, and its lines end in a line feed."""
        self.content, self.table, self.fault = content, table, fault
        # The lines of the rows that had the wrong number of fields.
        self.broken: list[int] = []
        self._first_lines: dict[str, list[Line]] = {}

    def first_lines(self, separator: str) -> list[Line]:
        """The numbered rows that are not empty."""
        if separator not in self._first_lines:
            start = b"\n".join(self.content[:SAMPLE_BYTES].split(b"\n")[: 10 * SAMPLE_LINES]).decode(errors="ignore")
            rows = [line for line in self._split(start, separator) if "".join(line[1]).strip()]
            self._first_lines[separator] = rows[:SAMPLE_LINES]
        return self._first_lines[separator]

    def likely_separator(self) -> str:
        """The one that cuts the most lines into the same number of fields."""

        def agreement(separator: str) -> tuple[float, int]:
            widths = [len(row) for _, row in self.first_lines(separator)]
            (width, count), *_ = Counter(w for w in widths if w > 1).most_common(1) or [(0, 0)]
            # Spaces also occur inside values, so any other wins when it does nearly as well.
            return count / max(len(widths), 1) * (0.5 if separator == " " else 1), width

        return max(SEPARATORS, key=agreement)

    def rows(self, separator: str, after: int, width: int) -> tuple[pa.Table, np.ndarray]:
        """The rows below that line, and the line of each."""
        # Rows may all end in a separator that the header lacks.
        widths = Counter(len(row) for number, row in self.first_lines(separator) if number > after)
        parsed_width = max([width, *(each for each, _ in widths.most_common(1))])
        table, odd = self._parse(separator, after, parsed_width)
        # How many lines each row takes.
        steps = np.ones(len(table) + len(odd), np.int32)
        places = np.delete(np.arange(len(steps)), list(odd))
        breaks = [compute.count_substring(c, "\n").to_numpy() for c in table.columns] if b'"' in self.content else []
        steps[places], steps[list(odd)] = 1 + sum(breaks), [1 + text.count("\n") for text in odd.values()]
        lines = after + 1 + np.cumsum(steps, dtype=np.int32) - steps
        filled = {int(lines[at]): text for at, text in odd.items() if text.strip()}
        ragged = [(line, text, self._split(text, separator)[0][1]) for line, text in filled.items()]
        lines = lines[places]
        for at, spanning in enumerate(np.flatnonzero(each)[:SAMPLE_LINES] for each in breaks):
            before, behind = separator * at, separator * (parsed_width - 1 - at)
            texts = [before + text + behind for text in table[at].take(spanning).to_pylist()]
            self._reject_swallowed_rows(texts, lines[spanning], separator, parsed_width)
        for at in range(width, parsed_width):
            is_long = compute.not_equal(compute.utf8_trim_whitespace(table[at]), "").to_numpy()
            if is_long.any():
                long_rows = zip(lines[is_long].tolist(), table.filter(is_long).to_pylist(), strict=True)
                ragged += [(line, "", list(row.values())) for line, row in long_rows]
                table, lines = table.filter(~is_long), lines[~is_long]
        if not ragged:
            return table.select(range(width)), lines
        fitted = {line: self._fit(line, text, fields, width) for line, text, fields in sorted(ragged)}
        table = pa.concat_tables([table.select(range(width)), of_rows(fitted.values(), width)])
        lines = np.append(lines, list(fitted))
        return table.take(np.argsort(lines)), np.sort(lines)

    def forget(self) -> None:
        """All but the first lines."""
        self.content = self.content[:SAMPLE_BYTES]

    def _split(self, text: str, separator: str) -> list[Line]:
        quoting: Any = csv.QUOTE_MINIMAL if self.table.quotes and len(separator) == 1 else csv.QUOTE_NONE
        mark = separator if len(separator) == 1 else UNIT_SEPARATOR
        lines = io.StringIO(text.replace(separator, mark))
        reader = csv.reader(lines, delimiter=mark, quoting=quoting, escapechar=self.table.escape, skipinitialspace=True)
        rows: list[Line] = []
        with suppress(csv.Error):
            rows.extend((reader.line_num, row) for row in reader)
        return rows or [(0, [text])]

    def _parse(self, separator: str, after: int, width: int) -> tuple[pa.Table, dict[int, str]]:
        """The rows of that width, and the text of each other by its place."""
        content, mark = self.content, separator if len(separator) == 1 and separator.isascii() else UNIT_SEPARATOR
        if mark != separator:
            content = content.replace(separator.encode(), mark.encode())
        elif separator == " ":
            content = re.sub(rb"(?m)^ +| +(?= |$)", b"", content)
        elif f'{mark} "'.encode() in content:
            # Arrow takes a quote for one only at the very start of a field.
            content = re.sub(rf'({re.escape(mark)}) +(?="(?!"[^\n{re.escape(mark)}]))'.encode(), rb"\1", content)
        odd: dict[int, str] = {}

        def set_aside(row: Any) -> str:
            odd[row.number - after - 1] = row.text.replace(mark, separator)
            return "skip"

        names, quote = list(map(str, range(width))), '"' if self.table.quotes and len(separator) == 1 else False
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(content if content.endswith(b"\n") else content + b"\n"),
                # With threads, a row's number is not known.
                arrow_csv.ReadOptions(use_threads=False, block_size=2**24, skip_rows=after, column_names=names),
                arrow_csv.ParseOptions(
                    delimiter=mark,
                    quote_char=quote,
                    escape_char=self.table.escape or False,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid as error:
            raise self.fault(0, f"{error}. {QUOTE_CURE}", "quotes=false") from error
        return table, odd

    def _reject_swallowed_rows(self, texts: list[str], lines: np.ndarray, separator: str, width: int) -> None:
        """A stray quote turns whole rows into one value. Prose with line breaks seldom has their shape."""
        counts = [[line.count(separator) for line in text.split("\n") if line] for text in texts]
        is_rows = [len(each) > 1 and set(each) == {width - 1} for each in counts]
        if 2 * sum(is_rows) > len(texts):
            message = f"a quote opens here and takes in the rows below. {QUOTE_CURE}"
            raise self.fault(int(lines[is_rows.index(True)]), message, "quotes=false")

    def _fit(self, line: int, text: str, row: list[str], width: int) -> list[str]:
        """The fields to keep of a row with another number of them. With none, it counts as an empty row."""
        is_empty = not "".join(row).strip()
        ends_in_empty_fields = len(row) >= width and not "".join(row[width:]).strip()
        if is_empty or ends_in_empty_fields:
            return row
        fault = f"{len(row)} fields where {width} were expected."
        if '\\"' in text and not self.table.escape:
            raise self.fault(line, f"{fault} If a backslash escapes its quotes, set 'escape'.", "escape=\\")
        if text.count("\n") and not self.table.skip_broken:
            raise self.fault(line, f"{fault} {QUOTE_CURE}", "quotes=false")
        self.broken.append(line)
        if self.table.trust_first or self.table.skip_broken:
            return row[: self.table.trust_first or 0]
        cause = "Does a value hold the separator?" if len(row) > width else "Is the row cut short, or split in two?"
        cure = "Mend it, or set 'skip_broken: true' to drop such rows, or 'trust_first' to keep their first fields."
        error = self.fault(line, f"{fault} {cause} {cure}", "skip_broken=true")
        raise ExtraFieldsError(str(error), error.file, error.setting) if len(row) > width else error
