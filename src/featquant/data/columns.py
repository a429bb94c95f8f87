"""Give text columns their declared types. A value that does not fit is an error that names its line."""

import numpy as np
import pandas as pd

from featquant.config.dataset import Column
from featquant.data.packing import packed
from featquant.data.reading import Source
from featquant.data.values import GAPS, AmbiguousError, parse_dates, parse_numbers
from featquant.data.vectors import matching, parse_vectors, read_vectors
from featquant.errors import InputError


def read_columns(source: Source, keys: list[str], columns: dict[str, Column]) -> pd.DataFrame:
    """The text of the keys, and of the file's columns that `columns` are made from."""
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
    return convert(source, text[column.source or name], column)


def reject(source: Source, values: pd.Series, wrong: pd.Series, complaint: str) -> None:
    if wrong.any():
        line = wrong.idxmax()
        others = f" ({wrong.sum() - 1:,} more like it)" if wrong.sum() > 1 else ""
        place = f"{source.name}, {'row' if source.is_frame else 'line'} {line}"
        raise InputError(f"{place}: {values.name} '{str(values[line])[:80]}' {complaint}{others}.")


def convert(source: Source, text: pd.Series, column: Column) -> pd.Series:
    # Columns repeat few values many times, so only the distinct ones are parsed.
    codes, distinct = pd.factorize(text)
    values = pd.Series([value.strip() for value in distinct], dtype=object)
    gaps = values.isin(["", *source.table.missing, *column.missing])
    if column.type in ("number", "date"):
        gaps |= values.str.lower().isin(GAPS)
    values = values.where(~gaps, None)
    try:
        parsed = _parse(values, column, source.table.decimal)
    except AmbiguousError as error:
        reject(source, text, text.str.strip() == error.value, str(error))
        raise InputError(f"{source.name}: {text.name} '{error.value}' {error}.") from error
    except ValueError as error:
        raise InputError(f"{source.name}: the format of {text.name} is not valid: {error}") from error
    unreadable = (parsed.isna() & ~gaps).to_numpy()
    if unreadable.any():
        cure = "correct it, or list it under 'missing'" + (", or set 'format'" if column.type == "date" else "")
        reject(source, text, pd.Series(unreadable[codes], text.index), f"is not a {column.type}; {cure}")
    if column.range:
        parsed = parsed.where(parsed.between(*column.range))
    return pd.Series(parsed.to_numpy()[codes], text.index)


def _parse(values: pd.Series, column: Column, decimal: str | None) -> pd.Series:
    if column.type == "number":
        return parse_numbers(values, decimal)
    if column.type == "date":
        return parse_dates(values, column.format, column.day_first)
    if column.type == "vector":
        return parse_vectors(values)
    if column.type == "labels":
        return values.map(lambda value: label_set(value.split(column.separator)), na_action="ignore")
    return values


def label_set(labels: list[str]) -> tuple[str, ...]:
    return tuple(sorted({label.strip() for label in labels} - {""}))


def _from_flags(source: Source, text: pd.DataFrame) -> pd.Series:
    flags = pd.DataFrame({name: convert(source, text[name], Column(type="number")) for name in text})
    for name in text:
        reject(source, text[name], ~flags[name].isin([0, 1]), "is neither 0 nor 1")
    names = np.array(text.columns)
    return pd.Series([label_set(list(names[row])) for row in flags.to_numpy(bool)], text.index)
