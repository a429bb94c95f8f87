"""Join a side table by key. Each wanted key gets one row, so a join can neither multiply nor drop ratings."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from featquant.config.dataset import Column, Match, SideTable
from featquant.data.columns import label_set, read_columns, reject, type_columns
from featquant.data.reading import Source
from featquant.data.typed import as_text, texts_of
from featquant.errors import InputError

_WHOLE = re.compile(r"0*(\d+)(\.0*)?")
MAX_CONFLICTS = 0.1
KEEP_EVERY_ROW = {"list", "count", "join"}
_LOOSE = {"integer": Match(integer=True), "ignore_case": Match(ignore_case=True)}


def join(source: Source, side: SideTable, values: Iterable[object]) -> tuple[pd.DataFrame, pd.Series]:
    """The table's columns for each of the values, and whether it has a row for each."""
    text = read_columns(source, [side.key], side.columns)
    match = side.match or Match()
    typed_keys = texts_of(text[side.key])
    keys = pd.Series(_normalise(typed_keys.mask(typed_keys.isin(side.missing), ""), match), text.index, object)
    wanted = pd.Index(_normalise(map(as_text, values), match), dtype=object)
    if side.match is None:
        _reject_near_misses(source, keys, wanted)
    matched = pd.Series(wanted.isin(keys.dropna()))
    if not matched.any():
        theirs, ours = (next((key for key in each if key), "") for each in (typed_keys, wanted))
        cure = "Check 'key', or normalise both with 'match'."
        raise InputError(f"{source.name}: no {side.key} matches. It has '{theirs}' where '{ours}' is sought. {cure}")

    # A file of vectors goes by the position of a row, so no row may be skipped before it is read.
    by_position = any(column.file for column in side.columns.values())
    used = keys.isin(wanted.dropna())
    table = (
        type_columns(source, text, side.columns)[used]
        if by_position
        else type_columns(source, text[used], side.columns)
    )
    keys = keys[table.index]
    if keys.is_unique and not any(column.aggregate for column in side.columns.values()):
        return table.set_axis(keys).reindex(wanted), matched
    if not {column.aggregate for column in side.columns.values()} <= KEEP_EVERY_ROW:
        _note_conflicts(source, side, keys, table)
    folded = {name: _fold(source, table[name], keys.rename(side.key), column) for name, column in side.columns.items()}
    counts = {name: 0 for name, column in side.columns.items() if column.aggregate == "count"}
    return pd.DataFrame(folded, index=keys.unique()).reindex(wanted).fillna(counts), matched


def _note_conflicts(source: Source, side: SideTable, keys: pd.Series, table: pd.DataFrame) -> None:
    differing = keys[~table.assign(**{" key": keys}).duplicated()]
    if is_conflict(differing):
        repeated = differing[differing.duplicated(keep=False)]
        key, n_others = repeated.iloc[0], repeated.nunique() - 1
        lines = " and ".join(map(str, repeated.index[repeated == key][:5]))
        ways = ", ".join(sorted({column.aggregate for column in side.columns.values() if column.aggregate}))
        others = f", as have {n_others:,} more" if n_others else ""
        conflict = f"{side.key} '{key}' has different rows on lines {lines}{others}"
        source.doubts.append(f"{source.name}: {conflict}. They are folded by 'aggregate: {ways}'.")


def is_conflict(keys: pd.Series) -> bool:
    """Given the key of each different row: whether so few keys repeat that they were meant to be unique."""
    return 0 < keys[keys.duplicated()].nunique() <= MAX_CONFLICTS * keys.nunique()


def same_ids(source: Source, match: Match | None, ids: pd.Series, earlier: pd.Index) -> pd.Series:
    """The first spelling of each of a ratings file's ids, after those of an earlier file. `ids` is categorical."""
    own = ids.cat.categories
    if match is None:
        every = own.union(earlier)
        as_floats = every[every.str.endswith(".0") & every.str.removesuffix(".0").isin(every)]
        for theirs, ours in ((own.difference(earlier), earlier), (as_floats, as_floats.str.removesuffix(".0"))):
            if len(theirs) and len(ours):
                _reject_near_misses(source, ids[ids.isin(theirs)].drop_duplicates().astype(object), ours)
        return ids
    spellings = [*earlier, *own][::-1]
    first = dict(zip(_normalise(spellings, match), spellings, strict=True))
    codes, distinct = pd.factorize(np.array([first[each] for each in _normalise(own, match)], object))
    return pd.Series(pd.Categorical.from_codes(codes[ids.cat.codes], distinct), ids.index)


def further_keys(source: Source, side: SideTable, ids: Iterable[str]) -> list[str]:
    """The table's keys that match none of the ids."""
    match, keys = side.match or Match(), texts_of(source.read([side.key])[side.key])
    keys = keys[~keys.isin(["", *side.missing])]
    if side.match is None:
        _reject_near_misses(source, keys, pd.Index(ids, dtype=object))
    by_normal_form = dict(zip(_normalise(keys, match), keys, strict=True))
    taken = set(_normalise(ids, match))
    return [key for normal, key in by_normal_form.items() if normal not in taken]


def _normalise(keys: Iterable[str | None], match: Match) -> list[str | None]:
    def normal(key: str) -> str:
        if match.integer:
            whole = _WHOLE.fullmatch(key)
            key = whole[1] if whole else key
        key = key.casefold() if match.ignore_case else key
        return key.zfill(match.pad)[: match.prefix]

    return [normal(key) if key else None for key in keys]


def _reject_near_misses(source: Source, keys: pd.Series, wanted: pd.Index) -> None:
    """Ids are opaque, but 007 in one file alone and 7 in the other alone were more likely mangled by a program."""
    unmatched, unused = (sorted(set(a.dropna()) - set(b.dropna())) for a, b in ((wanted, keys), (keys, wanted)))
    for option, match in _LOOSE.items() if unmatched and unused else ():
        spelt = dict(zip(_normalise(unused, match), unused, strict=True))
        for key, loose in zip(unmatched, _normalise(unmatched, match), strict=True):
            if loose in spelt:
                cure = f"If they are the same, set 'match: {{{option}: true}}'; if not, 'match: {{}}'"
                complaint = f"nearly matches '{key}'. {cure}"
                reject(source, keys.rename("the key"), keys == spelt[loose], complaint, f"match.{option}=true")


def _fold(source: Source, values: pd.Series, keys: pd.Series, column: Column) -> pd.Series:
    """One value for each key."""
    values = values.dropna()
    groups = values.groupby(keys, sort=False)
    if column.aggregate is None:
        cure = f"has an earlier row with another {values.name}; give that column an 'aggregate', such as list or mean"
        first = keys[values.index].map(groups.first())
        reject(
            source,
            keys,
            pd.Series([a != b for a, b in zip(values, first, strict=True)], values.index, bool),
            cure,
            f"columns.{values.name}.aggregate=first",
        )
        return groups.first()
    if column.aggregate == "list":
        nested = column.type == "labels"
        return groups.agg(lambda rows: label_set([label for row in rows for label in row] if nested else list(rows)))
    return groups.agg(" ".join if column.aggregate == "join" else column.aggregate)
