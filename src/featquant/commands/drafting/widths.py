"""Give a drafted feature room for all its values. With the commonest 50 alone, most of a brand's worth is lost."""

from typing import Any

import pandas as pd

from featquant.config.dataset import OWNERS
from featquant.data.dataset import Dataset
from featquant.data.owners import owner_of
from featquant.features.columns import joined_texts
from featquant.features.types.text import WORD

DEFAULT_WIDTH, MAX_LEVELS = 50, 1000
# A category or labels take a byte for each value and each user, item or rating.
MAX_BYTES = 100_000_000
# For ratings, a word or a postal area has to recur before its effect can be told.
MIN_RECURRENCE, MAX_WORDS, SAMPLE_TEXTS = 10, 2000, 20_000
# To tell which items are alike takes the rare words too.
WORDS_FOR_LISTS = 20_000


def width_settings(data: Dataset, name: str, feature: dict[str, Any]) -> dict[str, int]:
    """The keys to add to the feature of this column."""
    owner = owner_of(data.tables, name)
    if feature["type"] == "text":
        words = WORDS_FOR_LISTS if data.spec.interactions else _recurring_words(data.tables[owner][[name]])
        return {"max_terms": words} if words > DEFAULT_WIDTH else {}
    if feature["type"] not in ("category", "labels"):
        return {}
    values, settings = data.tables[owner][name].dropna(), {}
    distinct = pd.Series(pd.unique(values), dtype=object).explode().dropna().drop_duplicates()
    # Rankers also keep a number for each value and each of the other side.
    room = min(MAX_BYTES // max(len(data.tables[each]) for each in (owner, *OWNERS)), MAX_LEVELS)
    if "prefix" in feature:
        settings["prefix"] = _longest_prefix(distinct, min(len(values) // MIN_RECURRENCE, room))
        distinct = distinct.str[: settings["prefix"]].drop_duplicates()
    # Gaps are a value too.
    levels = min(len(distinct) + (len(values) < len(data.tables[owner])), room)
    return settings | ({"max_levels": levels} if levels > DEFAULT_WIDTH else {})


def _recurring_words(table: pd.DataFrame) -> int:
    texts = joined_texts(table.iloc[:: len(table) // SAMPLE_TEXTS + 1])
    counts = texts.str.lower().str.findall(WORD).map(set).explode().value_counts()
    return min(int((counts >= MIN_RECURRENCE).sum()), MAX_WORDS)


def _longest_prefix(codes: pd.Series, max_areas: int) -> int:
    lengths = range(1, max(map(len, codes), default=0) + 1)
    return max((length for length in lengths if codes.str[:length].nunique() <= max_areas), default=1)
