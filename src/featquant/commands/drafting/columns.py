"""Guess what each further column holds, and whether it is safe as a feature."""

import re
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from glob import escape
from itertools import groupby
from os.path import commonprefix
from typing import Any

import numpy as np
import pandas as pd

from featquant.commands.drafting.layout import numbers_of, words
from featquant.data.spellings import respellings
from featquant.data.values import (
    CURRENCIES,
    GAPS,
    AmbiguousError,
    are_spreadsheet_days,
    parse_dates,
    parse_labels,
    parse_numbers,
)
from featquant.data.vectors import parse_vectors
from featquant.errors import InputError

TEXT_GAPS = ("?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "\\N", "-", "(no genres listed)")
NUMBER_WITH_UNIT = r"^([-+]?\d[\d.,]*) ?([^\W\d]\D{0,11})$"
FIRST_NUMBER = rf"^([{CURRENCIES}]? ?-?\d[\d.,]*)"
RANGE = FIRST_NUMBER + r" ?(-|\u2013|to) ?\D?\d"
YEAR_IN_TITLE = r"\(((?:18|19|20)\d\d)\)\s*$"
TIME_WORDS = {"timestamp", "time", "date", "datetime", "ts", "created", "at", "unix", "epoch"}
DATE_WORDS = {"date", "released", "release", "published", "born", "birthday", "added", "joined", "created"}
POSTAL_WORDS = {"zip", "zipcode", "postcode", "postal"}
CODE_WORDS = POSTAL_WORDS | {"code", "id", "ids", "isbn", "phone", "fax", "account", "acct", "sku", "ean", "upc", "ref"}
# Few whole numbers with such a name are amounts. With any other they may as well be codes.
AMOUNT_WORDS = {
    *("age", "year", "years", "count", "n", "num", "number", "size", "price", "cost", "length", "height", "weight"),
    *("total", "amount", "quantity", "rank", "level", "children", "kids", "episodes", "seasons", "rooms", "minutes"),
}
# Numbers whose name has these words alone are codes too. "store distance" is an amount.
KIND_WORDS = {
    *("category", "subcategory", "type", "kind", "class", "group", "segment", "cluster", "genre", "department"),
    *("brand", "author", "artist", "publisher", "manufacturer", "seller", "store", "shop", "channel"),
    *("country", "region", "state", "city", "district", "language", "occupation", "job"),
    *("user", "customer", "item", "product", "main"),
}
SCORE_WORDS = {"rating", "ratings", "score", "scores", "stars", "grade"}
OUTCOME_WORDS = SCORE_WORDS | {
    *("review", "comment", "summary", "sentiment", "like", "liked", "helpful", "votes", "recommend", "recommended"),
    *("satisfaction", "satisfied", "favourite", "favorite", "label", "target", "prediction", "predicted"),
}
# Context seldom explains this much of the ratings' variance unless it is another form of the rating.
OUTCOME_SHARE = 0.25
SAMPLE = 2000
MAX_STRAYS = 5
MAX_CONTEXTS = MAX_CODES = 12
# So many numbers make a vector.
MIN_VECTOR = 8
# So many 0/1 columns in a row belong together. With names, they are one list if they are many and mostly 0.
MIN_FLAGS, MIN_NAMED_FLAGS, MAX_FLAG_SHARE = 3, 8, 0.3


@dataclass
class Guess:
    column: dict[str, Any] = field(default_factory=dict)
    feature: dict[str, Any] = field(default_factory=dict)
    # Why the column is not read at all.
    ignored: str = ""
    # Why the feature is defined but not in `all`.
    left_out: str = ""
    # The name of the run of 0/1 columns that it belongs to.
    group: str = ""
    # What else the user should know of how it is read.
    remark: str = ""


def guess_column(text: pd.Series, kind: str | None, decimal: str | None, day_first: bool | None) -> Guess:
    """`kind` is what the file itself says of it."""
    if kind == "vector":
        return _typed("vector")
    counts = text.value_counts(sort=False)
    gaps = [gap for gap in TEXT_GAPS if gap in counts]
    known = text[~text.isin(["", *gaps])] if gaps or "" in counts else text
    distinct = pd.Series(counts.index.drop(["", *gaps], errors="ignore"), dtype=object, name=text.name)
    if len(distinct) + (len(known) < len(text)) < 2:
        return Guess(ignored="it never varies")
    guess = _guess_list(distinct.head(SAMPLE), kind)
    if guess is None and kind != "token":
        guess = _guess_amount(known, distinct, kind, decimal) or _guess_date(distinct, day_first)
    guess = guess or _guess_postal(distinct) or _guess_text(known, distinct.head(SAMPLE))
    if gaps and not guess.ignored and guess.column["type"] not in ("number", "date"):
        guess.column["missing"] = gaps
    return guess


def of_stated_type(text: pd.Series, kind: str) -> Guess:
    is_prose = text.head(SAMPLE).str.count(" ").mean() > 2
    return _typed("category" if kind == "text" and not is_prose else kind)


def _guess_list(sample: pd.Series, kind: str | None) -> Guess | None:
    if kind == "words":
        is_prose = sample.str.split().explode().nunique() > 1000 and not sample.str.fullmatch(r"[\d ]+").all()
        return _typed("text") if is_prose else _typed("labels", {"separator": " "})
    if kind is None and not re.search(r"[,;| \[({]", sample.iloc[0] + sample.iloc[-1]):
        return None
    if kind is None and _holds_vectors(sample):
        return _typed("vector")
    is_written_as_list = sample.str.fullmatch(r"(?s)[\[({].*[\])}]").all() and all(
        parse_labels(value, "\0") != [value] for value in sample.head(50)
    )
    return _typed("labels") if kind == "list" or is_written_as_list else None


def _guess_amount(known: pd.Series, distinct: pd.Series, kind: str | None, decimal: str | None) -> Guess | None:
    name = set(words(str(known.name)))
    is_code = name & CODE_WORDS or (name and name <= KIND_WORDS)
    if kind != "number" and (is_code or distinct.head(SAMPLE).str.fullmatch(r"0\d+").any()):
        return None
    if not re.search(r"\d", "".join(distinct.head(SAMPLE))):
        return None
    if (numbers := numbers_of(distinct, decimal)) is None:
        return _guess_dressed_number(known, distinct, decimal)
    if decimal is None and "," in "".join(distinct.head(SAMPLE)):
        _ask_if_lists(distinct)
    if is_time(numbers, name):
        return _typed("date")
    numbers = numbers.dropna()
    if kind == "number" or name & (AMOUNT_WORDS | SCORE_WORDS) or (numbers % 1).any():
        return _typed("number")
    if 2 < len(numbers) <= MAX_CODES and numbers.min() >= -1 and numbers.max() <= MAX_CODES:
        return _typed("category")
    is_unique = len(distinct) == len(known) > 20
    if is_unique and numbers.min() >= 1e6 and distinct.str.len().nunique() == 1 and (numbers % 10).nunique() > 5:
        return Guess(ignored="it looks like an outside id")
    return _typed("number")


def _ask_if_lists(distinct: pd.Series) -> None:
    """12,28 is two ids if what follows a comma also stands before one."""
    pairs = distinct[distinct.str.fullmatch(r"\d+,\d+")]
    before, after = set(distinct.str.split(",").str[0]), set(pairs.str.split(",").str[1])
    if len(after) > 2 and after <= before and max(map(len, after)) > 1 and len(before) <= 2 * len(after):
        cure = "Pass --decimal , if it is a number, or --decimal . if it is a list."
        raise InputError(f"{distinct.name} '{pairs.iloc[0]}' may be a number with a decimal comma, or a list. {cure}")


def _guess_postal(distinct: pd.Series) -> Guess | None:
    is_named = set(words(str(distinct.name))) & POSTAL_WORDS
    if len(distinct) > 50 and (is_named or distinct.head(SAMPLE).str.fullmatch(r"\d{5}(-\d{4})?").mean() > 0.9):
        return Guess({"type": "text"}, {"type": "category", "prefix": 1})
    return None


def years_in_titles(text: pd.DataFrame, guesses: dict[str, Guess]) -> dict[str, Guess]:
    """A further column for the year in 'Title (1913)', unless the table has a date or a year of its own."""
    has_year = any(guess.feature.get("type") == "date" or "year" in words(name) for name, guess in guesses.items())
    return {
        f"{name}_year": _typed("number", {"from": name, "extract": YEAR_IN_TITLE})
        for name, guess in guesses.items()
        if not has_year and guess.feature.get("type") == "text"
        if text[name].head(SAMPLE).str.extract(YEAR_IN_TITLE)[0].notna().mean() > 0.8
    }


def _holds_vectors(sample: pd.Series) -> bool:
    """Lists of numbers with fractions, all as long."""
    if sample.str.count(r"\.\d").min() < 2 and sample.str.count(r"[,;| ]").min() < MIN_VECTOR - 1:
        return False
    return bool(sample.str.count(r"\.\d").max() > 2 and parse_vectors(sample).notna().all())


def _guess_dressed_number(known: pd.Series, distinct: pd.Series, decimal: str | None) -> Guess | None:
    """Numbers with a unit, or among a few other values such as 'unknown' or a range."""
    fits = parse_numbers(distinct, decimal or ".").notna() | parse_numbers(distinct, decimal or ",").notna()
    strays = distinct[~fits & ~distinct.str.lower().isin(GAPS)]
    has_digits = strays.str.contains(r"\d")
    # Beside few numbers, a value like '4+' is one more category.
    is_level = has_digits.any() and fits.sum() <= 20
    if fits.sum() > max(len(strays), 2) and known.isin(strays).mean() < 0.5 and not is_level:
        if strays[has_digits].str.match(RANGE).all() and has_digits.any():
            return _typed("number", {"extract": FIRST_NUMBER})
        return _typed("number", {"missing": sorted(strays)}) if len(strays) <= MAX_STRAYS else None
    parts = distinct[distinct.str.contains(r"\d")].str.extract(NUMBER_WITH_UNIT)
    units = parts[1].str.lower().str.rstrip("s.")
    has_one_unit = (
        parts[0].notna().all() and units.nunique() == 1 and len(distinct) - len(parts) <= MAX_STRAYS < len(parts)
    )
    if has_one_unit and numbers_of(parts[0].rename(known.name), decimal) is not None:
        # A value in another unit is then a gap, not a wrong number.
        return _typed("number", {"extract": rf"(?i)^([-+]?\d[\d.,]*) ?{re.escape(units.iloc[0])}s?\.?$"})
    return None


def _typed(kind: str, options: dict[str, Any] | None = None) -> Guess:
    return Guess({"type": "text" if kind == "category" else kind} | (options or {}), {"type": kind})


def is_time(numbers: pd.Series, name: set[str]) -> bool:
    """Large numbers with a time's name, or with no name at all."""
    if name & DATE_WORDS and are_spreadsheet_days(numbers):
        return True
    return numbers.median() > (1e7 if name & TIME_WORDS else 6e8 if name == {"column"} else np.inf)


def _guess_date(distinct: pd.Series, day_first: bool | None) -> Guess | None:
    sample = distinct.head(SAMPLE)
    looks_dated = sample.str.fullmatch(r"(\w{3,9},? )?\w{1,9}[ ./-]\w{1,9}(,? |[./-])\d{2,4}([ T,].*)?")
    if set(words(str(distinct.name))) & CODE_WORDS or looks_dated.mean() < 0.9:
        return None
    try:
        # Which century a year is of does not matter here.
        is_date = parse_dates(distinct, None, day_first, first_year=1930).notna().mean() > 0.9
    except AmbiguousError as error:
        message = "may have the day or the month first. Pass --day-first or --month-first."
        raise InputError(f"{distinct.name} '{error.value}' {message}") from None
    return _typed("date", {} if day_first is None else {"day_first": day_first}) if is_date else None


def _guess_text(known: pd.Series, sample: pd.Series) -> Guess:
    if sample.str.contains(r"^https?://|^www\.|^\S+\.(?:com|org|net)\b|@\w+\.").mean() > 0.5:
        return Guess(ignored="it holds addresses")
    for separator in ("|", ";", ",", " "):
        lists = sample.str.split(separator, regex=False)
        labels = lists.explode().str.strip()
        # A list draws again and again on few labels; prose and names do not.
        reuse = 1 if separator == "|" else 8 if separator == " " else 3
        few = separator != " " or labels.nunique() <= 30
        if (lists.str.len() > 1).mean() > 0.2 and len(labels) > reuse * labels.nunique() and few:
            return _typed("labels", {} if separator == "|" else {"separator": separator})
    if known.nunique() > max(20, 0.8 * len(known)):
        if sample.str.count(r"\b[^\W\d]{2,}\b").mean() >= 1.5:
            return _typed("text")
        return Guess(ignored="nearly every row has a value of its own")
    return _typed("category")


def note_spellings(text: pd.Series, guess: Guess) -> None:
    if (kind := guess.feature.get("type")) not in ("category", "labels"):
        return
    values = text[text != ""]
    if kind == "labels":
        separator = guess.column.get("separator", "|")
        values = (
            values.drop_duplicates().map(lambda value: parse_labels(value, separator)).explode().dropna().str.strip()
        )
    if found := respellings(values):
        guess.column["merge_spellings"] = True
        guess.remark = "merges spellings, such as '{}' and '{}'".format(*next(iter(found.items())))


def outcome_in_ratings(text: pd.Series, guess: Guess, ratings: pd.Series, decimal: str | None) -> str:
    """Why a column of the ratings file seems to be known only once the rating is."""
    kind = guess.feature["type"]
    if kind == "date":
        return ""
    if kind == "text" or set(words(str(text.name))) & OUTCOME_WORDS:
        return "it looks like an outcome, given with the rating"
    groups = text
    if kind == "number" and text.nunique() > 20 and (numbers := numbers_of(text, decimal)) is not None:
        groups = pd.qcut(numbers, 10, duplicates="drop").astype(str)
    # Adjusted for the number of groups, so that many small ones explain nothing by chance.
    within = ((ratings - ratings.groupby(groups).transform("mean")) ** 2).sum()
    freedom = ratings.count() - groups.nunique()
    explained = 1 - within / freedom / ratings.var() if freedom > 0 else 0
    return f"it looks like an outcome: it explains {explained:.0%} of the ratings" if explained > OUTCOME_SHARE else ""


def join_flags(text: pd.DataFrame, guesses: dict[str, Guess], has_header: bool) -> dict[str, Guess]:
    """A run of 0/1 columns becomes one list of labels. If each could be a feature of its own, they form a group."""
    joined: dict[str, Guess] = {}
    for is_flag, run in groupby(guesses, lambda name: name in text and bool(text[name].isin(("0", "1")).all())):
        names = list(run)
        own = {name: guesses[name] for name in names}
        if is_flag and len(names) >= MIN_FLAGS:
            label = _name_of_run(names, has_header)
            is_list = len(names) >= MIN_NAMED_FLAGS and (text[names] == "1").to_numpy().mean() < MAX_FLAG_SHARE
            if is_list or not has_header:
                own = {label if label not in text else f"{label} flags": _typed("labels", {"flags": names})}
            else:
                own = {name: replace(guess, group=label) for name, guess in own.items()}
        joined |= own
    return joined


def _name_of_run(names: list[str], has_header: bool) -> str:
    if not has_header:
        return f"{names[0]}-{names[-1].removeprefix('column')}"
    shared = re.fullmatch(r"(.{3,})[ _.:-][^ _.:-]*", commonprefix(names))  # noqa: RUF071 (these are no paths)
    return shared[1] if shared else f"{names[0]} to {names[-1]}"


def outcome_in_interactions(text: pd.Series, guess: Guess) -> str:
    """A list is made before an item is chosen, so it can only use what is known by then, and only in a few cases."""
    kind = guess.feature["type"]
    if kind == "date" or (kind in ("category", "number") and text.nunique() <= MAX_CONTEXTS):
        return "it looks like an outcome" if set(words(str(text.name))) & OUTCOME_WORDS else ""
    return f"it has over {MAX_CONTEXTS} values, and a user would need a list for each"


def join_vectors(text: pd.DataFrame, guesses: dict[str, Guess]) -> dict[str, Guess]:
    """Many numbers named alike but for a count, such as emb_0 to emb_383, become one vector."""
    stems = {
        name: re.fullmatch(r"(.*?)\d+", name)
        for name, guess in guesses.items()
        if guess.feature.get("type") == "number" and name in text
    }
    members: dict[str, list[str]] = {}
    for name, stem in stems.items():
        if stem and stem[1] != "column" and text[name].str.contains(".", regex=False).any():
            members.setdefault(stem[1], []).append(name)
    for prefix, names in members.items():
        pattern = f"{escape(prefix)}[0-9]*"
        matching = [name for name in text if fnmatchcase(name.casefold(), pattern.casefold())]
        if len(names) >= MIN_VECTOR and matching == names and (label := prefix.rstrip(" _.-") or "vector") not in text:
            guesses = {name: guess for name, guess in guesses.items() if name not in names}
            guesses[label] = _typed("vector", {"pattern": pattern})
    return guesses


def outcome_in_side_table(name: str, guess: Guess) -> str:
    is_score = guess.feature["type"] == "number" and set(words(name)) & SCORE_WORDS
    return "it may have been computed from the test ratings" if is_score else ""
