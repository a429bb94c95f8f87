"""Guess whether the rows are ratings or interactions, and which column holds the rating or the count."""

import pandas as pd

from featquant.commands.drafting.columns import CODE_WORDS, TIME_WORDS, is_time
from featquant.commands.drafting.layout import NAMES, RawTable, is_unnamed, numbers_of, undecided, words
from featquant.data.reading import plain_name
from featquant.errors import InputError

# A scale with more steps than this is rare enough to ask about.
MAX_STEPS = 21
COUNT_WORDS = {"count", "counts", "playcount", "plays", "quantity", "qty", "clicks", "views", "visits", "listens"}
# Numbers with such a name say when or where, not how good.
CONTEXT_WORDS = TIME_WORDS | {"id", "is", "hour", "day", "weekday", "weekend", "week", "month", "year", "position"}


def find_feedback(table: RawTable, roles: dict[str, str], are_interactions: bool) -> dict[str, str]:
    """The roles with a "rating", or else, for interactions, without one and perhaps with a "count"."""
    if "rating" in roles or "count" in roles:
        return roles
    has_header = "header" not in table.layout
    free = [name for name in table.text if name not in roles.values() and not (has_header and is_unnamed(name))]
    parsed = {name: _numbers(table, name) for name in free}
    numbers = {name: each for name, each in parsed.items() if each is not None}
    named = [name for name in free if plain_name(name) == "rating"]
    named = named or [name for name in numbers if set(words(name)) & set(NAMES["rating"].split())]
    numbers = {name: each for name, each in numbers.items() if _may_be_feedback(name, each)}
    if named and not are_interactions:
        if len(named) > 1:
            raise undecided(table, "rating", named)
        # A rating that is always the same only says that something happened.
        return roles if table.whole[named[0]].nunique() == 1 else roles | {"rating": named[0]}
    counts = [name for name in numbers if set(words(name)) & COUNT_WORDS]
    if len(counts) == 1 or are_interactions:
        return roles | {"count": counts[0]} if len(counts) == 1 else roles
    return roles | _unnamed(table, numbers)


def _numbers(table: RawTable, name: str) -> pd.Series | None:
    decimal = table.source.table.decimal
    return None if set(words(name)) & CODE_WORDS else numbers_of(table.text[name], decimal)


def _may_be_feedback(name: str, numbers: pd.Series) -> bool:
    return numbers.nunique() > 1 and not set(words(name)) & CONTEXT_WORDS and not is_time(numbers, set(words(name)))


def _unnamed(table: RawTable, numbers: dict[str, pd.Series]) -> dict[str, str]:
    candidates = [name for name, each in numbers.items() if each.nunique() <= MAX_STEPS] or list(numbers)
    if not candidates:
        return {}
    if len(candidates) > 1:
        raise InputError(f"{undecided(table, 'rating', candidates)} If the rows have no rating, pass --interactions.")
    (name,) = candidates
    values = numbers[name].dropna()
    # Counts are whole, and the small ones are the commonest.
    is_whole = values.min() >= 0 and values.max() > 1 and (values % 1 == 0).all()
    if is_whole and values.median() - values.min() <= (values.max() - values.min()) / 4:
        if values.max() > max(100, 20 * values.median()):
            return {"count": name}
        cure = f"Pass --rating {name} or --count {name}, or --interactions if it is neither."
        raise InputError(f"{table.source.name}: {name} could be a rating or a count. {cure}")
    if "header" not in table.layout and values.nunique() > MAX_STEPS and len(table.text.columns) > 3:
        raise InputError(f"{undecided(table, 'rating', candidates)} If the rows have no rating, pass --interactions.")
    return {"rating": name}
