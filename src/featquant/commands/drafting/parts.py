"""The tables of a draft, each with its keys and a guess for every further column."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from featquant.commands.drafting import columns
from featquant.commands.drafting.columns import Guess
from featquant.commands.drafting.layout import RawTable, find_key, is_unnamed, numbers_of
from featquant.commands.drafting.scale import scale_keys
from featquant.config.dataset import OWNERS
from featquant.data.feedback import is_among
from featquant.data.joins import is_conflict
from featquant.data.owners import is_constant_within
from featquant.data.reading import plain_name
from featquant.errors import InputError, unknown_name

IDS = {f"{owner}-id": {"type": "id", "of": owner} for owner in OWNERS}
STATISTICS = {
    f"{owner}-{name}": {"type": "statistic", "of": owner, "statistic": name}
    for owner in OWNERS
    for name in ("mean", "count")
}
FOLDED_BY = {"number": "mean", "date": "min", "text": "join", "vector": "first"}


@dataclass
class Part:
    """One table of the draft."""

    owner: str
    raw: RawTable
    keys: dict[str, Any]
    guesses: dict[str, Guess]
    # The study's name for each column that is read.
    names: dict[str, str] = field(default_factory=dict)
    # For the first table, if its rows are interactions: the study's block for them.
    interactions: dict[str, Any] | None = None
    # Its further columns that belong neither to the user nor to the item.
    contexts: list[str] = field(default_factory=list)

    def content(self) -> dict[str, Any]:
        columns = {}
        for source, name in self.names.items():
            column = self.guesses[source].column
            if name != source and not column.keys() & {"flags", "pattern", "from"}:
                column = column | {"from": source}
            columns[name] = column if len(column) > 1 else column["type"]
        stated = {key: value for key, value in self.raw.settings.items() if key not in ("columns", "unrated", "key")}
        return self.raw.layout | self.keys | stated | {"columns": columns}


def ratings_part(
    tables: list[RawTable],
    roles: dict[str, str],
    ids: dict[str, pd.Series],
    liked_from: float | None,
    day_first: bool | None,
) -> Part:
    """`tables` are the ratings and any test file."""
    raw, decimal = tables[0], tables[0].source.table.decimal
    part = Part("rating", raw, {owner: roles[owner] for owner in OWNERS}, {})
    if "rating" in roles:
        part.keys |= scale_keys(tables, roles["rating"])
        raw.text = raw.text[~is_among(raw.text[roles["rating"]], part.keys.get("unrated", []))]
    if any((each.str.endswith(".0") & each.str.removesuffix(".0").isin(each)).any() for each in ids.values()):
        # Some of the whole-number ids were saved as floats.
        part.keys["match"] = {"integer": True}
    if liked_from is not None:
        part.interactions = {"liked_from": liked_from}
    elif "rating" not in roles:
        part.interactions = {"count": roles["count"]} if "count" in roles else {}

    # A column of the user or the item is guessed as if it had come in their own table.
    context = [name for name in raw.text if name not in roles.values()]
    of_owners: dict[str, Guess] = {}
    for owner in ("item", "user"):
        positions = pd.factorize(raw.text[roles[owner]])[0]
        own = [name for name in context if is_constant_within(raw.text[name].to_numpy(), positions)]
        context = [name for name in context if name not in own]
        of_owners = _guess_columns(raw, raw.text.drop_duplicates(roles[owner])[own], day_first) | of_owners
    for name, guess in of_owners.items():
        guess.left_out = "" if guess.ignored else columns.outcome_in_side_table(name, guess)
    part.guesses = _guess_columns(raw, raw.text[context], day_first)
    if part.interactions is None:
        ratings = numbers_of(raw.text[roles["rating"]], decimal)
    for name, guess in part.guesses.items():
        if guess.ignored or name not in raw.text:
            continue
        if part.interactions is None:
            guess.left_out = columns.outcome_in_ratings(raw.text[name], guess, ratings, decimal)
        else:
            guess.left_out = columns.outcome_in_interactions(raw.text[name], guess)
            part.contexts.append(name)
    part.guesses |= of_owners
    return part


def side_part(raw: RawTable, owner: str, ids: pd.Series, day_first: bool | None) -> Part:
    key = find_key(raw, ids, owner)
    text = raw.text[raw.text[key] != ""].drop_duplicates()
    _reject_long_layout(raw, text, key)
    guesses = _guess_columns(raw, text.drop(columns=key), day_first)
    has_repeats = text[key].duplicated().any()
    for name, guess in guesses.items():
        if guess.ignored:
            continue
        guess.left_out = columns.outcome_in_side_table(name, guess)
        kind = guess.feature["type"]
        if has_repeats and is_conflict(text[key]):
            # The mean of two rows that contradict each other would be neither.
            guess.column["aggregate"] = "first"
        elif has_repeats:
            guess.column["aggregate"] = FOLDED_BY.get(kind, "list")
            guess.feature = {"type": "labels"} if kind == "category" else guess.feature
    keys: dict[str, Any] = {"key": key}
    if (
        text[key].str.fullmatch(r"\d+\.0").all() != ids.str.fullmatch(r"\d+\.0").all()
        or ids.str.endswith(".0").nunique() > 1
    ):
        # One of the files was saved with its whole-number ids as floats.
        keys["match"] = {"integer": True}
    return Part(owner, raw, keys, guesses)


def _reject_long_layout(raw: RawTable, text: pd.DataFrame, key: str) -> None:
    others = text.columns.drop(key)
    if len(others) != 2 or text[key].is_unique or text[others[0]].nunique() > len(text) / 2:
        return
    which, value = others
    is_named = plain_name(value) in ("value", "val") or plain_name(which) in ("feature", "attribute", "property")
    numeric = text[value].str.fullmatch(r"[-+.,\d]+").groupby(text[which]).agg(["mean", "size"]).query("size > 4")
    if is_named or {0, 1} <= set(numeric["mean"]):
        raise InputError(
            f"{raw.source.name} has a long layout: {which} names a feature and {value} holds its value. "
            "featquant needs a column for each feature: convert it, as with pandas' pivot."
        )


def _guess_columns(raw: RawTable, text: pd.DataFrame, day_first: bool | None) -> dict[str, Guess]:
    decimal, has_header = raw.source.table.decimal, "header" not in raw.layout
    stated = {plain_name(name): keys.get("type") for name, keys in raw.settings.get("columns", {}).items()}
    guesses = {}
    for name in text:
        if has_header and is_unnamed(name) and text[name].is_unique:
            guesses[name] = Guess(ignored="it is a saved index")
        elif kind := stated.get(plain_name(name)):
            guesses[name] = columns.of_stated_type(text[name], kind)
        else:
            guesses[name] = columns.guess_column(text[name], raw.kinds.get(name), decimal, day_first)
        columns.note_spellings(text[name], guesses[name])
    years = columns.years_in_titles(text, guesses)
    if years or any(guess.feature.get("type") == "date" for guess in guesses.values()):
        for guess in guesses.values():
            if guess.feature.get("type") == "text":
                # A year in a title would repeat the date, and each would then seem replaceable.
                guess.feature["numbers"] = False
    return columns.join_vectors(text, columns.join_flags(text, guesses, has_header)) | years


def name_columns(parts: list[Part]) -> None:
    """A feature is named after its column; where two tables share a name, after the owner too."""
    read = [(part, source) for part in parts for source, guess in part.guesses.items() if not guess.ignored]
    taken = {*OWNERS, "rating", *IDS, *STATISTICS}
    counts = Counter(source for _, source in read)
    for part, source in read:
        name = (
            f"{part.owner}_{source}" if counts[source] > 1 or source in taken or "header" in part.raw.layout else source
        )
        while name in taken:
            name += "_"
        taken.add(name)
        part.names[source] = name


def apply_column_settings(parts: Iterable[Part]) -> None:
    """A column may be called as the file or as the study calls it."""
    for part in parts:
        sources = {plain_name(each): source for source, name in part.names.items() for each in (source, name)}
        for name, keys in part.raw.settings.get("columns", {}).items():
            if plain_name(name) not in sources:
                raise InputError(f"{part.raw.source.name}: {unknown_name('column', name, part.names)}")
            column = part.guesses[sources[plain_name(name)]].column
            column |= keys | ({"missing": [*column.get("missing", []), *keys["missing"]]} if "missing" in keys else {})


def account(parts: list[Part]) -> list[str]:
    lines = []
    for part in parts:
        keys = ", ".join(f"{key} = {value}" for key, value in part.keys.items())
        if part.interactions is not None:
            keys += (
                "".join(f", {key} = {value}" for key, value in part.interactions.items()) + "; taken as interactions"
            )
        no_header = " It has no header, so columns go by position." if "header" in part.raw.layout else ""
        lines.append(f"{part.raw.source.name}: {len(part.raw.whole):,} rows; {keys}.{no_header}")
        if sheets := part.raw.source.other_sheets:
            lines.append(f"  Sheets not read: {', '.join(sheets)}.")
        width = max(map(len, [*part.guesses, *part.names.values()]), default=0)
        for source, guess in part.guesses.items():
            text = f"not read: {guess.ignored}" if guess.ignored else guess.feature["type"]
            text += f"; missing: {', '.join(guess.column['missing'])}" if "missing" in guess.column else ""
            text += f"; takes the part {guess.column['extract']}" if "extract" in guess.column else ""
            text += f"; {guess.remark}" if guess.remark else ""
            text += f"; left out of 'all': {guess.left_out}" if guess.left_out else ""
            lines.append(f"  {part.names.get(source, source):{width}}  {text}")
    return [*lines, "If the user, item or rating column is wrong, name it with --user, --item, --rating or --count."]
