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
from featquant.data.values import GAPS, AmbiguousError, are_spreadsheet_days, parse_dates, parse_numbers
from featquant.data.vectors import parse_vectors
from featquant.errors import InputError

TEXT_GAPS = ("?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "\\N", "-", "(no genres listed)")
TIME_WORDS = {"timestamp", "time", "date", "datetime", "ts", "created", "at", "unix", "epoch"}
POSTAL_WORDS = {"zip", "zipcode", "postcode", "postal"}
CODE_WORDS = POSTAL_WORDS | {"code", "id", "isbn", "phone", "fax"}
SCORE_WORDS = {"rating", "ratings", "score", "scores", "stars", "grade"}
OUTCOME_WORDS = SCORE_WORDS | {
    *("review", "comment", "summary", "sentiment", "like", "liked", "helpful", "votes", "recommend", "recommended"),
    *("satisfaction", "satisfied", "favourite", "favorite", "label", "target", "prediction", "predicted"),
}
# Context seldom explains this much of the ratings' variance unless it is another form of the rating.
OUTCOME_SHARE = 0.25
SAMPLE = 2000
MAX_STRAYS = 5
MAX_CONTEXTS = 12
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


def guess_column(text: pd.Series, decimal: str | None, day_first: bool | None) -> Guess:
    gaps = [gap for gap in TEXT_GAPS if (text == gap).any()]
    known = text[~text.isin(["", *gaps])]
    distinct = pd.Series(known.unique(), dtype=object)
    if len(distinct) + (len(known) < len(text)) < 2:
        return Guess(ignored="it never varies")
    if _holds_vectors(distinct.head(SAMPLE)):
        return _typed("vector", {"missing": gaps} if gaps else None)
    name = set(words(str(text.name)))
    numbers = numbers_of(known, decimal)
    is_code = name & CODE_WORDS or distinct.str.fullmatch(r"0\d+").any()
    if numbers is not None and not is_code:
        return _typed("date" if is_time(numbers, name) else "number")
    if numbers is None and not name & CODE_WORDS and _holds_dates(distinct, str(text.name), day_first):
        return _typed("date", {} if day_first is None else {"day_first": day_first})
    if not is_code and (strays := _strays(known, distinct)):
        return _typed("number", {"missing": strays})
    if len(distinct) > 50 and (name & POSTAL_WORDS or distinct.str.fullmatch(r"\d{5}(-\d{4})?").mean() > 0.9):
        return Guess({"type": "text", "missing": gaps} if gaps else {"type": "text"}, {"type": "category", "prefix": 1})
    guess = _guess_text(known, distinct.head(SAMPLE))
    if gaps and not guess.ignored:
        guess.column["missing"] = gaps
    return guess


def _holds_vectors(sample: pd.Series) -> bool:
    """Lists of numbers with fractions, all as long."""
    if sample.str.count(r"\.\d").min() < 2 and sample.str.count(r"[,;| ]").min() < MIN_VECTOR - 1:
        return False
    return bool(sample.str.count(r"\.\d").max() > 2 and parse_vectors(sample).notna().all())


def _strays(known: pd.Series, distinct: pd.Series) -> list[str]:
    """The few values, such as 'unknown', that keep a column of numbers from being read as such."""
    fits = parse_numbers(distinct, ".").notna() | parse_numbers(distinct, ",").notna()
    strays = distinct[~fits & ~distinct.str.lower().isin(GAPS)]
    # Beside few numbers, a value like '4+' is one more category.
    is_level = strays.str.contains(r"\d").any() and fits.sum() <= 20
    mostly_numbers = fits.sum() > max(len(strays), 2) and known.isin(strays).mean() < 0.5
    return sorted(strays) if len(strays) <= MAX_STRAYS and mostly_numbers and not is_level else []


def _typed(kind: str, options: dict[str, Any] | None = None) -> Guess:
    return Guess({"type": "text" if kind == "category" else kind} | (options or {}), {"type": kind})


def is_time(numbers: pd.Series, name: set[str]) -> bool:
    """Large numbers with a time's name, or with no name at all."""
    if "date" in name and are_spreadsheet_days(numbers):
        return True
    return numbers.median() > (1e7 if name & TIME_WORDS else 6e8 if name == {"column"} else np.inf)


def _holds_dates(distinct: pd.Series, name: str, day_first: bool | None) -> bool:
    looks_dated = distinct.head(SAMPLE).str.fullmatch(r"(\w{3,9},? )?\w{1,9}[ ./-]\w{1,9}(,? |[./-])\d{2,4}([ T,].*)?")
    if looks_dated.mean() < 0.9:
        return False
    try:
        return bool(parse_dates(distinct, None, day_first).notna().mean() > 0.9)
    except AmbiguousError as error:
        message = "may have the day or the month first. Pass --day-first or --month-first."
        raise InputError(f"{name} '{error.value}' {message}") from None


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
    for is_flag, run in groupby(guesses, lambda name: bool(text[name].isin(("0", "1")).all())):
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
        if guess.feature.get("type") == "number"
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
