"""Parse numbers, dates and lists as people write them. Each parser gives NaN for a value it cannot read."""

import ast
import json
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

# No number or date is spelt like this, so in such a column they can only mean a gap.
GAPS = (
    *("na", "n/a", "nan", "nat", "null", "none", "\\n", "?", ".", "-", "--", "\u2013", "\u2014"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
)
CURRENCIES = "$\u00a2-\u00a5\u20a0-\u20c0"
# In groups of three digits, in Indian groups of two, or in none.
_WHOLE = r"[1-9]\d{{0,2}}([{group} ']\d{{3}})+|[1-9]\d?([{group}]\d\d)+[{group}]\d{{3}}|\d*"
_NUMBER = r"[+-]?(?=\D?\d)(" + _WHOLE + r")([{mark}]\d*)?([eE][+-]?\d+)?"
_NUMBERS = {".": _NUMBER.format(mark=".", group=","), ",": _NUMBER.format(mark=",", group=".")}
_DAY_AND_MONTH = r"^(\d{1,2})[./ -](\d{1,2}),?[./ -]\d{2}"
_HAS_YEAR = r"\d{4}|\w{1,9}[./ -]\w{1,9},?[./ -]\d{2}"
# As Unix seconds this is the year 5138, so larger numbers are milliseconds or finer.
_MAX_SECONDS = 1e11
# 1 January 1970, as spreadsheets count days; and where they start the years of two digits.
_SPREADSHEET_EPOCH, _FIRST_YEAR = 25_569, 1930


class AmbiguousError(Exception):
    """`value` can be read in two ways; the text says which. `setting` is one way to settle it."""

    def __init__(self, value: str, text: str, setting: str) -> None:
        super().__init__(text)
        self.value, self.setting = value, setting


def plain_numbers(values: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Raises ArrowInvalid unless each is spelt as a program would."""
    numbers = values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def parse_numbers(values: pd.Series, decimal: str | None) -> pd.Series:
    if decimal != ",":
        with suppress(pa.ArrowInvalid):
            return pd.Series(plain_numbers(pa.array(values, pa.string(), from_pandas=True)), values.index)
    is_money = values.str.contains(f"[{CURRENCIES}]").any()
    values = values.str.normalize("NFKC").str.replace(f"[{CURRENCIES}%]", "", regex=True).str.strip()
    values = values.str.replace(r"^\((.+)\)$|^(.+)-$|^[\u2212\u2013](.+)", r"-\1\2\3", regex=True)
    fits = {mark: values.str.fullmatch(pattern).eq(True) for mark, pattern in _NUMBERS.items()}
    commas = values[values.str.contains(",", regex=False).eq(True)]
    # A price has no three decimals.
    if decimal is None and not is_money and fits["."].equals(fits[","]) and fits["."][commas.index].any():
        text = "may have a decimal comma or a thousands separator; set 'decimal' to ',' or '.'"
        raise AmbiguousError(commas[fits["."][commas.index]].iloc[0], text, "decimal=.")
    decimal = decimal or ("," if len(commas) and fits[","].sum() > fits["."].sum() else ".")
    digits = values[fits[decimal]].str.replace(rf"[^\d{decimal}eE+-]", "", regex=True).str.replace(",", ".")
    numbers = digits.astype(float).reindex(values.index)
    return numbers.where(np.isfinite(numbers))


def parse_labels(value: str, separator: str) -> list[str]:
    """Parted by the separator, or written as a list in JSON or Python. Of a dictionary, the name counts."""
    for load in (json.loads, ast.literal_eval) if value[0] + value[-1] in ("[]", "()", "{}") else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(found := load(value), list | tuple | set):
                return _labels_in(list(found))
    return value.split(separator)


def _labels_in(value: object) -> list[str]:
    if isinstance(value, list | tuple):
        return [label for each in value for label in _labels_in(each)]
    if isinstance(value, dict):
        names = [each for each in value.values() if isinstance(each, str)]
        return _labels_in(value.get("name", names[:1] or list(value.values())[:1]))
    return [] if value is None else [str(value)]


def parse_dates(
    values: pd.Series, pattern: str | None, day_first: bool | None, first_year: int | None = None
) -> pd.Series:
    """Unix seconds. A date without a zone is read as UTC."""
    known = values.dropna()
    if pattern == "unix" or (pattern is None and known.head(100).str.fullmatch(_NUMBERS["."]).mean() > 0.5):
        return numbers_as_seconds(parse_numbers(values, "."), pattern)
    dates = _dates(known, format=pattern or "ISO8601")
    if pattern is None and len(rest := known[dates.isna() & known.str.contains(_HAS_YEAR)]):
        dates = dates.fillna(_spelt_dates(rest, day_first))
    if pattern is None or "%y" in pattern:
        dates = _in_century(known, dates, first_year)
    return _seconds(dates).reindex(values.index)


def numbers_as_seconds(numbers: pd.Series, pattern: str | None) -> pd.Series:
    """They may be years, days such as 20240131, a spreadsheet's days, or Unix time in any unit."""
    low, high = numbers.min(), numbers.max()
    for layout, (first, last) in {"%Y": (1000, 2999), "%Y%m%d": (19_000_101, 20_991_231)}.items():
        if pattern is None and first <= low <= high <= last:
            return _seconds(_dates(numbers, format=layout))
    if pattern is None and are_spreadsheet_days(numbers):
        return ((numbers - _SPREADSHEET_EPOCH) * 86_400).round()
    while numbers.iloc[:: len(numbers) // 10_000 + 1].abs().median() > _MAX_SECONDS:
        numbers = numbers / 1000
    return numbers


def are_spreadsheet_days(numbers: pd.Series) -> bool:
    """From 1927 to 2091. As Unix seconds, all would lie within one day of 1970."""
    return bool(10_000 <= numbers.min() <= numbers.max() <= 70_000)


def _spelt_dates(values: pd.Series, day_first: bool | None) -> pd.Series:
    first, second = (part.astype(float) for _, part in values.str.extract(_DAY_AND_MONTH).items())
    if day_first is None:
        day_first = bool((first > 12).any())
        unclear = first.notna() & (first != second)
        if unclear.any() and day_first == (second > 12).any():
            text = "may have the day or the month first; set 'day_first'"
            raise AmbiguousError(values[unclear].iloc[0], text, "day_first=true")
    # A date that fits only the other order is unreadable, rather than quietly swapped.
    values = values.mask((second if day_first else first) > 12)
    # The first value's format nearly always fits all, and value by value is a hundred times slower.
    dates = _dates(values, dayfirst=day_first)
    return dates.fillna(_dates(values[dates.isna()], format="mixed", dayfirst=day_first))


def _in_century(values: pd.Series, dates: pd.Series, first_year: int | None) -> pd.Series:
    """Put each year of two digits among the hundred from `first_year` on."""
    years = dates.dt.year.where(~values.str.contains(r"\d{4}"))
    before, after = (years % 100).between(25, 29), (years % 100).between(30, 35)
    if first_year is None and before.any() and after.any():
        raise AmbiguousError(
            values[before].iloc[0], "may be of this century or the last; set 'first_year'", "first_year=1920"
        )
    centuries = (years - (first_year or _FIRST_YEAR)) // 100
    for off in centuries.dropna().unique():
        dates = dates.mask(centuries == off, dates[centuries == off] - pd.DateOffset(years=100 * int(off)))
    return dates


def _dates(values: pd.Series, **options: object) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        return pd.to_datetime(values, errors="coerce", utc=True, **options)


def _seconds(dates: pd.Series) -> pd.Series:
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
