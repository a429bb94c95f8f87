"""Parse numbers and dates as people write them. Each parser gives NaN for a value it cannot read."""

import warnings

import numpy as np
import pandas as pd

# No number or date is spelt like this, so in such a column they can only mean a gap.
GAPS = ("na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n", "?", ".", "-", "--", "\u2013", "\u2014")
_NUMBER = r"[+-]?(?=\D?\d)([1-9]\d{{0,2}}([{group} '\u00a0\u202f]\d{{3}})+|\d*)([{mark}]\d*)?([eE][+-]?\d+)?"
_NUMBERS = {".": _NUMBER.format(mark=".", group=","), ",": _NUMBER.format(mark=",", group=".")}
_DAY_AND_MONTH = r"^(\d{1,2})[./-](\d{1,2})[./-]\d{2}"
_HAS_YEAR = r"\d{4}|\d{1,2}[./ -]\w{1,9}[./ -]\d{2}"
# As Unix seconds this is the year 5138, so larger numbers are milliseconds or finer.
_MAX_SECONDS = 1e11


class AmbiguousError(Exception):
    """`value` can be read in two ways; the text says which, and the key that settles it."""

    def __init__(self, value: str, text: str) -> None:
        super().__init__(text)
        self.value = value


def parse_numbers(values: pd.Series, decimal: str | None) -> pd.Series:
    values = values.str.replace("\u2212", "-")
    fits = {mark: values.str.fullmatch(pattern).eq(True) for mark, pattern in _NUMBERS.items()}
    if decimal is None:
        commas = values[values.str.contains(",", regex=False).eq(True)]
        if len(commas) and fits["."].equals(fits[","]) and fits["."][commas.index].any():
            example = commas[fits["."][commas.index]].iloc[0]
            raise AmbiguousError(
                example, "may have a decimal comma or a thousands separator; set 'decimal' to ',' or '.'"
            )
        decimal = "," if len(commas) and fits[","].sum() > fits["."].sum() else "."
    digits = values[fits[decimal]].str.replace(rf"[^\d{decimal}eE+-]", "", regex=True).str.replace(",", ".")
    numbers = digits.astype(float).reindex(values.index)
    return numbers.where(np.isfinite(numbers))


def parse_dates(values: pd.Series, pattern: str | None, day_first: bool | None) -> pd.Series:
    """Unix seconds. A date without a zone is read as UTC."""
    if pattern not in (None, "unix"):
        return _seconds(values, format=pattern)
    known = values.dropna()
    if pattern is None:
        for digits, layout in ((r"[12]\d{3}", "%Y"), (r"(19|20)\d\d[01]\d[0-3]\d", "%Y%m%d")):
            if known.str.fullmatch(digits).all():
                return _seconds(values, format=layout)
    numbers = parse_numbers(values, ".")
    if pattern == "unix" or 2 * numbers.count() > len(known):
        while numbers.abs().median() > _MAX_SECONDS:
            numbers /= 1000
        return numbers
    seconds = _seconds(known, format="ISO8601")
    rest = known[seconds.isna() & known.str.contains(_HAS_YEAR)]
    if len(rest):
        seconds[rest.index] = _spelt_dates(rest, day_first)
    return seconds.reindex(values.index)


def _spelt_dates(values: pd.Series, day_first: bool | None) -> pd.Series:
    first, second = (part.astype(float) for _, part in values.str.extract(_DAY_AND_MONTH).items())
    if day_first is None:
        day_first = bool((first > 12).any())
        unclear = first.notna() & (first != second)
        if unclear.any() and day_first == (second > 12).any():
            raise AmbiguousError(values[unclear].iloc[0], "may have the day or the month first; set 'day_first'")
    # A date that fits only the other order is unreadable, rather than quietly swapped.
    values = values.mask((second if day_first else first) > 12)
    numeric = first.notna()
    return pd.concat([_quickly(values[numeric], day_first), _quickly(values[~numeric], False)])


def _quickly(values: pd.Series, day_first: bool) -> pd.Series:
    """Read with the first value's format where it fits, since value by value is a hundred times slower."""
    seconds = _seconds(values, dayfirst=day_first)
    return seconds.fillna(_seconds(values[seconds.isna()], format="mixed", dayfirst=day_first))


def _seconds(values: pd.Series, **options: object) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(values, errors="coerce", utc=True, **options)
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
