"""Read the rows of ratings or of interactions."""

import pandas as pd

from featquant.config.dataset import OWNERS, Column, Interactions, RatingTable
from featquant.data.columns import convert, read_columns, reject, type_columns
from featquant.data.reading import Source
from featquant.errors import InputError


def read_feedback(source: Source, table: RatingTable, interactions: Interactions | None) -> tuple[pd.DataFrame, int]:
    """The typed rows, and how many were dropped. An interaction's "rating" is its count, or 1."""
    target: str | None = table.rating
    if interactions and interactions.liked_from is None:
        target = interactions.count
    text = read_columns(source, [table.user, table.item, *filter(None, [target])], table.columns)
    n_lines = len(text)
    if table.unrated and target:
        text = text[~text[target].str.strip().isin(table.unrated)]
    rows = type_columns(source, text, table.columns)
    for owner, name in zip(OWNERS, (table.user, table.item), strict=True):
        rows[owner] = convert(source, text[name], Column(type="text"))
        reject(source, text[name], rows[owner].isna(), "is missing, but every row needs one")
    rows["rating"] = _targets(source, table, text[target], is_count=target != table.rating) if target else 1.0
    if interactions and interactions.liked_from is not None:
        rows = rows[rows.rating >= interactions.liked_from].assign(rating=1.0)
    elif interactions:
        rows = rows[rows.rating > 0]
    if rows.empty:
        raise InputError(f"{source.name}: {'no row is an interaction' if interactions else 'every row is unrated'}.")
    return rows, n_lines - len(rows)


def _targets(source: Source, table: RatingTable, text: pd.Series, is_count: bool) -> pd.Series:
    values = convert(source, text, Column(type="number"))
    cure = "correct it, or list it under 'unrated' to drop such rows"
    reject(source, text, values.isna(), f"is not a {'count' if is_count else 'rating'}; {cure}")
    if table.scale and not is_count:
        low, high = table.scale
        reject(source, text, ~values.between(low, high), f"is outside the scale {low:g}-{high:g}; {cure}")
    return values


def core_of(rows: pd.DataFrame, least: int) -> pd.DataFrame:
    """The rows whose user and item both have so many different partners among the rows that are left."""
    pairs = pd.DataFrame({owner: pd.factorize(rows[owner])[0] for owner in OWNERS}, rows.index)
    kept = pairs.drop_duplicates()
    while True:
        enough = [kept[owner].map(kept[owner].value_counts()) >= least for owner in OWNERS]
        if (enough[0] & enough[1]).all():
            break
        kept = kept[enough[0] & enough[1]]
    if kept.empty:
        raise InputError(f"no user and item are left with 'core: {least}'.")
    return rows[pairs.user.isin(kept.user) & pairs.item.isin(kept.item)]
