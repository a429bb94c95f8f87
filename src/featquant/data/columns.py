"""Give text columns their declared types. A value that does not fit is an error that names its line."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from featquant.config.dataset import Column, Table
from featquant.data.reading import read_text_columns
from featquant.errors import InputError


def read_table(path: Path, table: Table, required: dict[str, Column]) -> pd.DataFrame:
    """Read the table's declared columns, and the `required` ones, which may have no gaps."""
    columns = required | table.columns
    sources = {name: column.flags or [column.source or name] for name, column in columns.items()}
    text = read_text_columns(path, table, list(dict.fromkeys(name for group in sources.values() for name in group)))
    typed = pd.DataFrame(index=text.index)
    for name, column in columns.items():
        if column.flags:
            typed[name] = _labels_from_flags(path, table, text[column.flags])
        else:
            typed[name] = _convert(path, table, text[sources[name][0]], column)
        if name in required:
            reject(path, text[sources[name][0]], typed[name].isna(), "is missing, but every row needs one")
    return typed


def reject(path: Path, values: pd.Series, wrong: pd.Series, complaint: str) -> None:
    if wrong.any():
        line = wrong.idxmax()
        others = f" ({wrong.sum() - 1:,} more like it)" if wrong.sum() > 1 else ""
        raise InputError(f"{path}, line {line}: {values.name} '{values[line]}' {complaint}{others}.")


def _convert(path: Path, table: Table, text: pd.Series, column: Column) -> pd.Series:
    # Columns repeat few values many times, so only the distinct ones are parsed.
    codes, distinct = pd.factorize(text)
    values = pd.Series([value.strip() for value in distinct], dtype=object)
    values = values.where(~values.isin(["", *table.missing]), None)
    parsed = _PARSERS[column.type](values, table, column)
    unreadable = (parsed.isna() & values.notna()).to_numpy()
    if unreadable.any():
        cure = "set 'format'" if column.type == "date" else "set 'decimal'"
        complaint = f"is not a {column.type}; correct it, list it under 'missing' or {cure}"
        reject(path, text, pd.Series(unreadable[codes], text.index), complaint)
    return pd.Series(parsed.to_numpy()[codes], text.index)


def _numbers(values: pd.Series, table: Table, _column: Column) -> pd.Series:
    if table.decimal == ",":
        values = values.str.translate(str.maketrans(",.", ".,"))
    numbers = pd.to_numeric(values, errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


def _unix_seconds(values: pd.Series, _table: Table, column: Column) -> pd.Series:
    try:
        dates = pd.to_datetime(values, format=column.format, errors="coerce", utc=True)
    except ValueError as error:
        raise InputError(f"the date format '{column.format}' is not valid: {error}") from error
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()


def _labels(values: pd.Series, _table: Table, column: Column) -> pd.Series:
    def split(value: str) -> tuple[str, ...]:
        return tuple(sorted({label.strip() for label in value.split(column.separator)} - {""}))

    return values.map(split, na_action="ignore")


def _labels_from_flags(path: Path, table: Table, text: pd.DataFrame) -> pd.Series:
    flags = pd.DataFrame({name: _convert(path, table, text[name], Column(type="number")) for name in text})
    for name in text:
        reject(path, text[name], ~flags[name].isin([0, 1]), "is neither 0 nor 1")
    names = np.array(text.columns)
    return pd.Series([tuple(sorted(names[row])) for row in flags.to_numpy(bool)], text.index)


_PARSERS: dict[str, Callable[[pd.Series, Table, Column], pd.Series]] = {
    "text": lambda values, _table, _column: values,
    "number": _numbers,
    "date": _unix_seconds,
    "labels": _labels,
}
