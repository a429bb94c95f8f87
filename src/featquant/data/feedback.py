"""Read the rows of ratings or of interactions."""

import pandas as pd

from featquant.config.dataset import OWNERS, Column, Interactions, RatingTable
from featquant.data.columns import convert, read_columns, reject, type_columns
from featquant.data.reading import Source
from featquant.data.typed import coded
from featquant.errors import InputError


def read_feedback(source: Source, table: RatingTable, interactions: Interactions | None) -> tuple[pd.DataFrame, int]:
    """The typed rows, and how many were dropped. An interaction's "rating" is its count, or 1."""
    target: str | None = table.rating
    if interactions and interactions.liked_from is None:
        target = interactions.count
    raw = read_columns(source, [table.user, table.item, *filter(None, [target])], table.columns)
    n_lines = len(raw)
    if table.unrated and target:
        codes, distinct = coded(raw[target])
        raw = raw[~is_among(distinct, table.unrated).to_numpy()[codes]]
    rows = type_columns(source, raw, table.columns)
    for owner, name in zip(OWNERS, (table.user, table.item), strict=True):
        codes, ids = coded(raw[name])
        is_gap = pd.Series(ids.isin(["", *table.missing]).to_numpy()[codes], raw.index)
        reject(source, raw[name], is_gap, "is missing, but every row needs one")
        rows[owner] = pd.Categorical.from_codes(codes, ids)
    rows["rating"] = _targets(source, table, raw[target], is_count=target != table.rating) if target else 1.0
    if interactions and interactions.liked_from is not None:
        rows = rows[rows.rating >= interactions.liked_from].assign(rating=1.0)
    elif interactions:
        rows = rows[rows.rating > 0]
    if rows.empty:
        raise InputError(f"{source.name}: {'no row is an interaction' if interactions else 'every row is unrated'}.")
    return rows, n_lines - len(rows)


def is_among(texts: pd.Series, values: list[str]) -> pd.Series:
    """-1.0 is among ["-1"] too."""
    return texts.isin(values) | texts.str.replace(r"[.,]0+$", "", regex=True).isin(values)


def _targets(source: Source, table: RatingTable, raw: pd.Series, is_count: bool) -> pd.Series:
    values = convert(source, raw, Column(type="number"))
    cure = "correct it, or list it under 'unrated' to drop such rows"
    reject(source, raw, values.isna(), f"is not a {'count' if is_count else 'rating'}; {cure}", "unrated={}")
    if table.scale and not is_count:
        low, high = table.scale
        reject(source, raw, ~values.between(low, high), f"is outside the scale {low:g}-{high:g}; {cure}", "unrated={}")
    return values


def core_of(rows: pd.DataFrame, least: int) -> pd.DataFrame:
    """The rows whose user and item both have so many different partners among the rows that are left."""
    pairs = pd.DataFrame({owner: rows[owner].cat.codes for owner in OWNERS}, rows.index)
    kept = pairs.drop_duplicates()
    while True:
        enough = [kept[owner].map(kept[owner].value_counts()) >= least for owner in OWNERS]
        if (enough[0] & enough[1]).all():
            break
        kept = kept[enough[0] & enough[1]]
    if kept.empty:
        raise InputError(f"no user and item are left with 'core: {least}'.")
    return rows[pairs.user.isin(kept.user) & pairs.item.isin(kept.item)]
