"""Put the guesses together as a commented study."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from featquant.commands.drafting.columns import (
    Guess,
    guess_column,
    join_flags,
    join_vectors,
    outcome_in_interactions,
    outcome_in_ratings,
    outcome_in_side_table,
)
from featquant.commands.drafting.feedback import find_feedback
from featquant.commands.drafting.layout import FileOrFrame, RawTable, find_key, find_roles, numbers_of, read_raw
from featquant.commands.drafting.situations import allowed_splits
from featquant.commands.drafting.writing import SCHEMA_FILE, to_yaml
from featquant.config.dataset import OWNERS
from featquant.data.dataset import load_dataset
from featquant.data.leaks import leaking_columns
from featquant.data.owners import is_constant_within
from featquant.data.values import GAPS
from featquant.errors import InputError
from featquant.study.json_schema import study_schema
from featquant.study.loading import INTERACTIONS_METRIC, load_study
from featquant.support.files import write_text

log = logging.getLogger(__name__)
Tables: TypeAlias = FileOrFrame | Sequence[FileOrFrame] | None
IDS = {f"{owner}-id": {"type": "id", "of": owner} for owner in OWNERS}
STATISTICS = {
    f"{owner}-{name}": {"type": "statistic", "of": owner, "statistic": name}
    for owner in OWNERS
    for name in ("mean", "count")
}
# Below so many ratings a draft repeats its folds. Above the next it has three, and then only one situation.
SMALL, LARGE, HUGE = 3_000, 300_000, 3_000_000
REPEATS = 3
# To tell which items are alike takes the rare words too.
WORDS_FOR_LISTS = 20_000


@dataclass
class _Part:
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
            if name != source and not column.keys() & {"flags", "pattern"}:
                column = column | {"from": source}
            columns[name] = column if len(column) > 1 else column["type"]
        return self.raw.layout | self.keys | {"columns": columns}


def init(
    ratings: FileOrFrame,
    *,
    users: Tables = None,
    items: Tables = None,
    test: FileOrFrame | None = None,
    out: str | os.PathLike[str] | None = None,
    user: str | None = None,
    item: str | None = None,
    rating: str | None = None,
    count: str | None = None,
    interactions: bool = False,
    liked_from: float | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Draft a study from files or data frames, and print what was guessed. It can be changed and passed to `run`.

    Args:
        ratings: A file or data frame with one rating, or one interaction, a row.
        users: One or more tables of users.
        items: One or more tables of items.
        test: Test ratings, in place of folds.
        out: Where to write the study as YAML.
        user: The user's column, by name or number. By default it is guessed.
        item: The item's column.
        rating: The rating's column.
        count: The column that says how often an item was chosen. The rows are then interactions.
        interactions: The rows are clicks, plays or purchases, whatever numbers they have.
        liked_from: Take the ratings of at least this as interactions.
        day_first: How to read 01/02/2024, where no value tells.
        decimal: "." or ",", where no value tells.
        force: Replace `out` if it exists.
    """
    if out and Path(out).exists() and not force:
        raise InputError(f"{out} exists. Choose another name, or pass --force to replace it.")
    if decimal not in (None, ".", ","):
        raise InputError("the decimal mark is '.' or ','.")
    raw = read_raw(ratings, decimal)
    if sum(map(bool, (rating or liked_from is not None, count or interactions))) > 1:
        raise InputError("--count and --interactions are for rows without a rating.")
    roles = find_feedback(
        raw, find_roles(raw, {"user": user, "item": item, "rating": rating, "count": count}), interactions
    )
    if liked_from is not None and "rating" not in roles:
        raise InputError(f"{raw.source.name}: --liked-from needs a rating. Name its column with --rating.")
    rows = raw.text
    if test is not None:
        rows = pd.concat([rows, read_raw(test, decimal, raw.layout.get("header")).source.read(list(rows))])
    parts = [_ratings_part(raw, roles, rows, liked_from, day_first)]
    for owner, given in zip(OWNERS, (users, items), strict=True):
        tables = [] if given is None else given if isinstance(given, list | tuple) else [given]
        parts += [
            _side_part(read_raw(each, decimal, is_side_table=True), owner, rows[roles[owner]], day_first)
            for each in tables
        ]
    _name_columns(parts)

    study, problem = _study(parts, test, len(rows)), None
    try:
        study = _after_reading(study, parts, test)
    except InputError as error:
        problem = error
    print(*_account(parts), sep="\n")
    if out:
        write_text(Path(out), to_yaml(study, _comments(parts), Path(out).absolute().parent))
        write_text(Path(out).with_name(SCHEMA_FILE), study_schema())
    # The cure is a key of the study, so the user must get the draft all the same.
    if problem and out:
        raise InputError(f"{problem} The draft is in {out}; make the change there.") from problem
    if problem:
        log.warning("The draft cannot run yet: %s", problem)
    return study


def _after_reading(content: dict[str, Any], parts: list[_Part], test: FileOrFrame | None) -> dict[str, Any]:
    """The draft without the columns that give the ratings away, and with the situations that the data allows."""
    study = load_study(content)
    data = load_dataset(study.data, Path())
    leaks = leaking_columns(data, _guesses(parts))
    for name, guess in _guesses(parts).items():
        guess.left_out = leaks.get(name, guess.left_out)
    if data.spec.interactions:
        for guess in _guesses(parts).values():
            if guess.feature["type"] == "text":
                guess.feature["max_terms"] = WORDS_FOR_LISTS
    asks_more = test is None and len(data.ratings) <= HUGE
    return _study(parts, test, len(data.ratings), allowed_splits(study, data) if asks_more else [])


def _ratings_part(
    raw: RawTable, roles: dict[str, str], every_row: pd.DataFrame, liked_from: float | None, day_first: bool | None
) -> _Part:
    decimal, keys = raw.source.table.decimal, {owner: roles[owner] for owner in OWNERS}
    part = _Part("rating", raw, dict(keys), _guess_columns(raw, roles.values(), day_first))
    if "rating" in roles:
        ratings = _add_scale(part, roles["rating"], every_row[roles["rating"]].str.strip()).iloc[: len(raw.text)]
    if liked_from is not None:
        part.interactions = {"liked_from": liked_from}
    elif "rating" not in roles:
        part.interactions = {"count": roles["count"]} if "count" in roles else {}
    owners = [pd.factorize(raw.text[column])[0] for column in keys.values()]
    for name, guess in part.guesses.items():
        if guess.ignored or name not in raw.text:
            continue
        if any(is_constant_within(raw.text[name].to_numpy(), positions) for positions in owners):
            guess.left_out = outcome_in_side_table(name, guess)
        elif part.interactions is None:
            guess.left_out = outcome_in_ratings(raw.text[name], guess, ratings, decimal)
        else:
            guess.left_out = outcome_in_interactions(raw.text[name], guess)
            part.contexts.append(name)
    return part


def _add_scale(part: _Part, column: str, every_rating: pd.Series) -> pd.Series:
    """Add the keys that describe the rating's column. Returns its numbers."""
    source = part.raw.source
    numbers = numbers_of(every_rating, decimal := source.table.decimal)
    if numbers is None:
        odd = next((v for v in every_rating.unique() if v and numbers_of(pd.Series([v]), decimal or ".") is None), "")
        line = every_rating.index[every_rating == odd][0]
        cure = "Correct it, or name the rating's column with --rating."
        raise InputError(f"{source.name}, line {line}: {column} '{odd}' is not a number. {cure}")
    if numbers.nunique() < 2:
        raise InputError(f"{source.name}: {column} never varies. Name another with --rating, or pass --interactions.")
    scale = [int(end) if end.is_integer() else end for end in (float(numbers.min()), float(numbers.max()))]
    part.keys |= {"rating": column, "scale": scale}
    if unrated := sorted(value for value in every_rating.unique() if value.lower() in ("", *GAPS)):
        part.keys["unrated"] = unrated
    return numbers


def _guess_columns(raw: RawTable, keys: Collection[str], day_first: bool | None) -> dict[str, Guess]:
    decimal = raw.source.table.decimal
    guesses = {name: guess_column(raw.text[name], decimal, day_first) for name in raw.text if name not in keys}
    if any(guess.feature.get("type") == "date" for guess in guesses.values()):
        for guess in guesses.values():
            if guess.feature.get("type") == "text":
                # A year in a title would repeat the date, and each would then seem replaceable.
                guess.feature["numbers"] = False
    return join_vectors(raw.text, join_flags(raw.text, guesses, has_header="header" not in raw.layout))


def _side_part(raw: RawTable, owner: str, ids: pd.Series, day_first: bool | None) -> _Part:
    key = find_key(raw, ids, owner)
    guesses = _guess_columns(raw, [key], day_first)
    several_rows = raw.text.drop_duplicates()[key].replace("", None).dropna().duplicated().any()
    for name, guess in guesses.items():
        if guess.ignored:
            continue
        guess.left_out = outcome_in_side_table(name, guess)
        if several_rows:
            kind = guess.feature["type"]
            guess.column["aggregate"] = {"number": "mean", "date": "min", "text": "join", "vector": "first"}.get(
                kind, "list"
            )
            guess.feature["type"] = "labels" if kind == "category" else kind
    keys: dict[str, Any] = {"key": key}
    if raw.text[key].str.fullmatch(r"\d+\.0|").all() != ids.str.fullmatch(r"\d+\.0").all():
        # One of the files was saved with its whole-number ids as floats.
        keys["match"] = {"integer": True}
    return _Part(owner, raw, keys, guesses)


def _name_columns(parts: list[_Part]) -> None:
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


def _guesses(parts: list[_Part]) -> dict[str, Guess]:
    """For each column that is read, by the study's name for it."""
    return {name: part.guesses[source] for part in parts for source, name in part.names.items()}


def _study(parts: list[_Part], test: FileOrFrame | None, n_rows: int, splits: Sequence[str] = ()) -> dict[str, Any]:
    data: dict[str, Any] = {"ratings": parts[0].content()}
    if parts[0].interactions is not None:
        data["interactions"] = parts[0].interactions
    if test is not None:
        data["test"] = test if isinstance(test, pd.DataFrame) else Path(test)
    for part in parts[1:]:
        if f"{part.owner}s" in data:
            data.setdefault("lookups", []).append({"join_on": part.owner} | part.content())
        else:
            data[f"{part.owner}s"] = part.content()
    guesses = _guesses(parts)
    features = IDS | {name: guess.feature | {"column": name} for name, guess in guesses.items()}
    usable = [name for name, guess in guesses.items() if not guess.left_out]
    groups: dict[str, list[str]] = {}
    for name in usable:
        if (group := guesses[name].group) and group not in features:
            groups.setdefault(group, []).append(name)
    split: dict[str, Any] = {"type": "k-fold", "folds": 3 if n_rows > LARGE else 5, "seed": 0}
    if n_rows < SMALL:
        split["repeats"] = REPEATS
    if parts[0].interactions is None:
        features |= STATISTICS
        judged: dict[str, Any] = {"statistics": "out-of-fold", "clip": True}
    else:
        judged = {"metric": INTERACTIONS_METRIC, "top_n": _lists(parts[0], usable)}
    return {
        "data": data,
        "split": split if test is None else {"type": "given"},
        "splits": list(splits),
        **judged,
        "features": {name: dict(feature) for name, feature in features.items()},
        "feature_sets": {"ids": list(IDS), "all": [*IDS, *usable]},
        "groups": groups,
        "algorithms": ["mean", "ridge", "probe"] if parts[0].interactions is None else ["popular", "probe"],
    }


def _lists(part: _Part, usable: list[str]) -> dict[str, Any]:
    kinds = {part.names[source]: part.guesses[source].feature["type"] for source in part.contexts}
    lists: dict[str, Any] = {"lengths": [10], "context": [n for n in kinds if n in usable and kinds[n] != "date"]}
    if dates := [name for name in kinds if kinds[name] == "date"]:
        lists["time"] = dates[0]
    return lists


def _comments(parts: list[_Part]) -> dict[str, str]:
    """What goes above each of the study's keys and features."""
    ignored = [
        f"Not read: {name}, since {g.ignored}." for part in parts for name, g in part.guesses.items() if g.ignored
    ]
    comments = {
        "data": "\n".join(
            ["Paths are relative to this file. 'scale' is the lowest and highest rating seen.", *ignored]
        ),
        "split": "How `run` cuts the ratings.",
        "splits": "`ablate` also answers for these: any of new-users, new-items, time and new-context.",
        "statistics": "No training row sees its own rating in a statistic.",
        "metric": "Tuning and advice go by this.",
        "top_n": "A user gets a list for each value of the 'context' columns, which must be known beforehand.",
        "clip": "Predictions are clipped to the scale before they are scored.",
        "feature_sets": "Every set is scored on the same rows. `ablate` takes 'all' apart.",
        "groups": "`ablate` also judges each named list of features as one.",
        "algorithms": "`ablate` uses the probe. `featquant list` shows the others.",
        f"features {next(iter(STATISTICS))}": "These come from the ratings, not from your columns, so no set has them.",
    }
    left_out = {name: guess.left_out for name, guess in _guesses(parts).items() if guess.left_out}
    return comments | {f"features {name}": f"Left out of 'all': {why}." for name, why in left_out.items()}


def _account(parts: list[_Part]) -> list[str]:
    lines = []
    for part in parts:
        keys = ", ".join(f"{key} = {value}" for key, value in part.keys.items())
        if part.interactions is not None:
            keys += (
                "".join(f", {key} = {value}" for key, value in part.interactions.items()) + "; taken as interactions"
            )
        no_header = " It has no header, so columns go by position." if "header" in part.raw.layout else ""
        lines.append(f"{part.raw.source.name}: {len(part.raw.text):,} rows; {keys}.{no_header}")
        width = max(map(len, [*part.guesses, *part.names.values()]), default=0)
        for source, guess in part.guesses.items():
            text = f"not read: {guess.ignored}" if guess.ignored else guess.feature["type"]
            text += f"; missing: {', '.join(guess.column['missing'])}" if "missing" in guess.column else ""
            text += f"; left out of 'all': {guess.left_out}" if guess.left_out else ""
            lines.append(f"  {part.names.get(source, source):{width}}  {text}")
    return [*lines, "If the user, item or rating column is wrong, name it with --user, --item, --rating or --count."]
