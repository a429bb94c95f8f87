"""Give columns their declared types. A value that does not fit is an error that names its line."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from featquant.config.dataset import Column
from featquant.data import values as parsers
from featquant.data.packing import packed
from featquant.data.reading import Source
from featquant.data.spellings import respellings
from featquant.data.typed import coded, is_list, texts_of
from featquant.data.vectors import matching, native_vectors, parse_vectors, read_vectors


def read_columns(source: Source, keys: list[str], columns: dict[str, Column]) -> pd.DataFrame:
    """The keys, and the file's columns that `columns` are made from."""
    names = list(keys)
    for name, column in columns.items():
        if column.pattern:
            names += matching(source, source.header(keys), column.pattern)
        elif not column.file:
            names += column.flags or [column.source or name]
    return source.read(list(dict.fromkeys(names)))


def type_columns(source: Source, text: pd.DataFrame, columns: dict[str, Column]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: _typed(source, text, name, column) for name, column in columns.items()}, index=text.index
    )


def _typed(source: Source, text: pd.DataFrame, name: str, column: Column) -> pd.Series:
    if column.flags:
        return _from_flags(source, text[column.flags])
    if column.file:
        return pd.Series(packed(read_vectors(source, column.file, len(text))), text.index)
    if column.pattern:
        parts = [convert(source, text[each], Column(type="number")) for each in matching(source, text, column.pattern)]
        return pd.Series(packed(np.column_stack(parts)), text.index)
    return convert(source, text[column.source or name], column, name)


def reject(source: Source, values: pd.Series, wrong: pd.Series, complaint: str, setting: str = "") -> None:
    """In `setting`, {} stands for the first wrong value."""
    if wrong.any():
        line = wrong.idxmax()
        value = texts_of(values.loc[[line]])[line] if isinstance(values.dtype, pd.ArrowDtype) else str(values[line])
        others = f" ({wrong.sum() - 1:,} more like it)" if wrong.sum() > 1 else ""
        raise source.error(line, f"{values.name} '{value[:80]}' {complaint}{others}.", setting.replace("{}", value))


def convert(source: Source, raw: pd.Series, column: Column, name: str | None = None) -> pd.Series:
    missing = [*source.table.missing, *column.missing]
    parsed = None if column.extract else _by_arrow(raw, column, missing, source.table.decimal)
    if parsed is None:
        parsed = _by_distinct_values(source, raw, column, missing, f"columns.{name or raw.name}")
    if column.merge_spellings and column.type in ("text", "labels"):
        return _respelt(parsed, column)
    return parsed.where(parsed.between(*column.range)) if column.range else parsed


def _respelt(parsed: pd.Series, column: Column) -> pd.Series:
    usual = respellings(parsed.explode().dropna())
    if column.type == "text":
        return parsed.mask(parsed.isin(usual), parsed.map(usual))
    return parsed.map(lambda labels: label_set([usual.get(each, each) for each in labels]), na_action="ignore")


def _by_arrow(raw: pd.Series, column: Column, missing: list[str], decimal: str | None) -> pd.Series | None:
    """Nearly always numbers and times are plain, and then no value becomes a Python string."""
    values = raw.array.__arrow_array__()
    if column.type == "vector" and is_list(values.type):
        return native_vectors(values, raw.index)
    if column.type not in ("number", "date") or column.format not in (None, "unix") or decimal == ",":
        return None
    if values.type in (pa.string(), pa.large_string(), pa.float32()):
        values = values.cast(pa.large_string()) if values.type == pa.float32() else values
        is_gap = compute.is_in(values, pa.array(["", "NA", "N/A", "NULL", *parsers.GAPS, *missing]))
        values = compute.if_else(is_gap, None, values) if compute.any(is_gap).as_py() else values
    elif missing:
        return None
    with suppress(pa.ArrowException):
        numbers = pd.Series(parsers.plain_numbers(values), raw.index)
        return numbers if column.type == "number" else parsers.numbers_as_seconds(numbers, column.format)
    for zone in (None, "UTC") if column.type == "date" else ():
        with suppress(pa.ArrowException):
            times = values.cast(pa.timestamp("us", zone)).to_numpy()
            return pd.Series((times - np.datetime64(0, "s")) / np.timedelta64(1, "s"), raw.index)
    return None


def _by_distinct_values(source: Source, raw: pd.Series, column: Column, missing: list[str], key: str) -> pd.Series:
    codes, values = coded(raw)
    gaps = values.isin(["", *missing])
    if column.extract:
        values = values.str.extract(column.extract)[0].str.strip()
        gaps |= values.isna()
    if column.type in ("number", "date"):
        gaps |= values.str.lower().isin(parsers.GAPS)
    values = values.where(~gaps, None)

    def rows_with(marks: pd.Series) -> pd.Series:
        return pd.Series(marks.to_numpy()[codes], raw.index)

    try:
        parsed = _parse(values, column, source.table.decimal)
    except parsers.AmbiguousError as error:
        setting = error.setting if error.setting.startswith("decimal") else f"{key}.{error.setting}"
        reject(source, raw, rows_with(values == error.value), str(error), setting)
        raise
    except ValueError as error:
        raise source.error(0, f"the format of {raw.name} is not valid: {error}") from error
    cure = "correct it, or list it under 'missing'" + (", or set 'format'" if column.type == "date" else "")
    reject(source, raw, rows_with(parsed.isna() & ~gaps), f"is not a {column.type}; {cure}", f"{key}.missing={{}}")
    return rows_with(parsed)


def _parse(values: pd.Series, column: Column, decimal: str | None) -> pd.Series:
    if column.type == "number":
        return parsers.parse_numbers(values, decimal)
    if column.type == "date":
        return parsers.parse_dates(values, column.format, column.day_first, column.first_year)
    if column.type == "vector":
        return parse_vectors(values)
    if column.type == "labels":
        return values.map(lambda value: label_set(parsers.parse_labels(value, column.separator)), na_action="ignore")
    return values


def label_set(labels: list[str]) -> tuple[str, ...]:
    return tuple(sorted({label.strip() for label in labels} - {""}))


def _from_flags(source: Source, text: pd.DataFrame) -> pd.Series:
    flags = pd.DataFrame({name: convert(source, text[name], Column(type="number")) for name in text})
    for name in text:
        reject(source, text[name], ~flags[name].isin([0, 1]), "is neither 0 nor 1")
    names = np.array(text.columns)
    return pd.Series([label_set(list(names[row])) for row in flags.to_numpy(bool)], text.index)
