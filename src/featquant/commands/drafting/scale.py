"""Find the ratings' scale, and the values that are no ratings."""

from typing import Any

import numpy as np
import pandas as pd

from featquant.commands.drafting.layout import RawTable, numbers_of
from featquant.data.feedback import is_among
from featquant.data.typed import coded
from featquant.data.values import GAPS
from featquant.errors import InputError

# With fewer values than this, the shape of a scale says nothing.
MIN_LEVELS = 4


def scale_keys(tables: list[RawTable], column: str) -> dict[str, Any]:
    """The keys that describe the rating's column, in the ratings and in any test file."""
    source, settings = tables[0].source, tables[0].settings
    counts = pd.concat([_counts(table, column) for table in tables]).groupby(level=0).sum()
    texts = pd.Series(counts.index, counts.index, name=column)
    unrated = [*settings.get("unrated", []), *sorted(texts[texts.str.lower().isin(["", *GAPS])])]
    texts = texts[~is_among(texts, unrated)]
    numbers = numbers_of(texts, decimal := source.table.decimal)
    if numbers is None and len(texts):
        odd = next((each for each in texts if numbers_of(pd.Series([each]), decimal or ".") is None), texts.iloc[0])
        for table in tables:
            codes, distinct = coded(table.whole[column])
            for line in table.whole.index[(distinct == odd).to_numpy()[codes]][:1]:
                cure = "Correct it, drop such rows with --unrated, or name the rating's column with --rating."
                raise table.source.error(line, f"{column} '{odd}' is not a number. {cure}")
    if numbers is None or numbers.nunique() < 2:
        raise InputError(f"{source.name}: {column} never varies. Name another with --rating, or pass --interactions.")
    counts = counts[texts.index].groupby(numbers).sum()
    if not {"unrated", "scale"} & set(settings) and (apart := _stands_apart(counts)) is not None:
        share = f"{counts[apart] / counts.sum():.0%} of the rows"
        cure = f"If it means 'not rated', pass --unrated {apart:g}. If it is a rating, pass --unrated none."
        raise InputError(f"{source.name}: {column} {apart:g} ({share}) stands apart from the other values. {cure}")
    scale = [int(end) if end.is_integer() else end for end in map(float, counts.index[[0, -1]])]
    keys = {"rating": column, "scale": settings.get("scale", scale)}
    return keys | {"unrated": list(dict.fromkeys(unrated))} if unrated else keys


def _counts(table: RawTable, column: str) -> pd.Series:
    codes, distinct = coded(table.whole[column])
    return pd.Series(np.bincount(codes), distinct.to_numpy())


def _stands_apart(counts: pd.Series) -> float | None:
    """The lowest or highest value, if it is more likely a code for 'not rated'. `counts` are by ascending value."""
    values = counts.index.to_numpy()
    if len(values) < MIN_LEVELS:
        return None
    if (
        values[-1] - values[-2] > (values[-2] - values[0]) / 2
        and values[-1] - values[-2] > 2 * np.diff(values[:-1]).max()
    ):
        return values[-1]
    lowest, rest = values[0], values[1:]
    is_far = rest[0] - lowest > max(1.5 * np.median(np.diff(rest)), (rest[-1] - rest[0]) / 10)
    is_only_negative = lowest < 0 <= rest[0] and rest[-1] > 2 * -lowest
    # The bottom of a fine scale collects all that would lie below it, so only a pile there is a sign.
    is_piled = counts.iloc[0] > 2 * counts.iloc[1] and counts.iloc[0] > 0.05 * counts.sum()
    return lowest if lowest <= 0 and (is_far or is_only_negative or is_piled) else None
