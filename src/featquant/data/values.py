"""Parse numbers and dates as people write them. Each parser gives NaN for a value it cannot read."""

import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

# No number or date is spelt like this, so in such a column they can only mean a gap.
GAPS = ("na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n", "?", ".", "-", "--", "\u2013", "\u2014")
_NUMBER = r"[+-]?(?=\D?\d)([1-9]\d{{0,2}}([{group} ']\d{{3}})+|\d*)([{mark}]\d*)?([eE][+-]?\d+)?"
_NUMBERS = {".": _NUMBER.format(mark=".", group=","), ",": _NUMBER.format(mark=",", group=".")}
_DAY_AND_MONTH = r"^(\d{1,2})[./-](\d{1,2})[./-]\d{2}"
_HAS_YEAR = r"\d{4}|\d{1,2}[./ -]\w{1,9}[./ -]\d{2}"
# As Unix seconds this is the year 5138, so larger numbers are milliseconds or finer.
_MAX_SECONDS = 1e11
# 1 January 1970, as spreadsheets count days.
_SPREADSHEET_EPOCH = 25_569


class AmbiguousError(Exception):
    """`value` can be read in two ways; the text says which, and the key that settles it."""

    def __init__(self, value: str, text: str) -> None:
        super().__init__(text)
        self.value = value


def parse_numbers(values: pd.Series, decimal: str | None) -> pd.Series:
    if decimal != ",":
        # Nearly always the numbers are plain, and Arrow reads those many times faster.
        with suppress(pa.ArrowInvalid):
            plain = pa.array(values, pa.string(), from_pandas=True).cast(pa.float64()).to_numpy(zero_copy_only=False)
            return pd.Series(np.where(np.isfinite(plain), plain, np.nan), values.index)
    dressed = ~values.str.fullmatch(r"-?[0-9.,]*").ne(False)
    values = values.mask(dressed, _undressed(values[dressed]))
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


def _undressed(values: pd.Series) -> pd.Series:
    """Without currency and percent signs, and with a negative number's sign plainly in front."""
    values = values.str.normalize("NFKC").str.replace(r"[$€£¥%]", "", regex=True).str.strip()
    return values.str.replace(r"^\((.+)\)$|^(.+)-$|^[\u2212\u2013](.+)", r"-\1\2\3", regex=True)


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
        if pattern is None and are_spreadsheet_days(numbers):
            return ((numbers - _SPREADSHEET_EPOCH) * 86_400).round()
        while numbers.abs().median() > _MAX_SECONDS:
            numbers /= 1000
        return numbers
    seconds = _seconds(known, format="ISO8601")
    rest = known[seconds.isna() & known.str.contains(_HAS_YEAR)]
    return (seconds.fillna(_spelt_dates(rest, day_first)) if len(rest) else seconds).reindex(values.index)


def are_spreadsheet_days(numbers: pd.Series) -> bool:
    """From 1927 to 2091. As Unix seconds, all would lie within one day of 1970."""
    return bool(numbers.dropna().between(10_000, 70_000).all())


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
