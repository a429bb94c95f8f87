"""Put the guesses together as a commented study."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from featquant.commands.drafting.columns import Guess
from featquant.commands.drafting.feedback import find_feedback
from featquant.commands.drafting.layout import FileOrFrame, RawTable, find_roles, read_raw, with_sheets
from featquant.commands.drafting.parts import (
    IDS,
    STATISTICS,
    Part,
    account,
    apply_column_settings,
    name_columns,
    ratings_part,
    side_part,
)
from featquant.commands.drafting.settings import Settings, with_option
from featquant.commands.drafting.widths import width_settings
from featquant.commands.drafting.writing import SCHEMA_FILE, to_yaml
from featquant.commands.situations import allowed_splits
from featquant.config.dataset import OWNERS, is_frame
from featquant.data.dataset import load_dataset
from featquant.data.leaks import leaking_columns
from featquant.data.typed import coded
from featquant.errors import InputError, SettingError
from featquant.study.json_schema import study_schema
from featquant.study.loading import INTERACTIONS_METRIC, load_study
from featquant.support.files import write_text
from featquant.support.text import number_as_text

log = logging.getLogger(__name__)
Tables: TypeAlias = FileOrFrame | Sequence[FileOrFrame] | None
# Below so many ratings a draft repeats its folds. Above the next it has three, and then only one situation.
SMALL, LARGE, HUGE = 3_000, 300_000, 3_000_000
REPEATS = 3
# With more features than this, a draft has three folds too.
WIDE = 100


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
    unrated: Sequence[str | float] | None = None,
    settings: Sequence[str] = (),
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
        unrated: The values that mean "not rated". An empty list says that every value is a rating.
        settings: Further keys of the tables, each as TABLE:KEY=VALUE, such as "items:encoding=cp1251".
        force: Replace `out` if it exists.
    """
    if out and Path(out).exists() and not force:
        raise InputError(f"{out} exists. Choose another name, or pass --force to replace it.")
    if decimal not in (None, ".", ","):
        raise InputError("the decimal mark is '.' or ','.")
    if sum(map(bool, (rating or liked_from is not None, count or interactions))) > 1:
        raise InputError("--count and --interactions are for rows without a rating.")
    sides = [(owner, table) for owner, given in zip(OWNERS, (users, items), strict=True) for table in _listed(given)]
    stated = Settings(settings, [ratings, test, *(table for _, table in sides)])
    for_all: dict[str, Any] = {"decimal": decimal} if decimal else {}
    for_ratings = for_all | stated.of("ratings", test) | stated.of("ratings", ratings)
    if unrated is not None:
        for_ratings["unrated"] = [*for_ratings.get("unrated", []), *map(number_as_text, _listed(unrated))]
    chosen = {"user": user, "item": item, "rating": rating, "count": count}
    try:
        first, ids, n_rows = _first_part(ratings, test, for_ratings, chosen, interactions, liked_from, day_first)
        parts = [first]
        for owner, table in sides:
            raw = read_raw(table, for_all | stated.of(f"{owner}s", table), is_side_table=True)
            with _naming_sheets(raw):
                parts.append(side_part(raw, owner, ids[owner], day_first))
    except SettingError as error:
        raise InputError(with_option(error)) from error
    name_columns(parts)
    apply_column_settings(parts)
    study, problem = _study(parts, test, n_rows), None
    try:
        study = _after_reading(study, parts, test)
    except InputError as error:
        problem = error
    print(*account(parts), sep="\n")
    if out:
        write_text(Path(out), to_yaml(study, _comments(parts), Path(out).absolute().parent))
        write_text(Path(out).with_name(SCHEMA_FILE), study_schema())
    # The cure is a key of the study, so the user must get the draft all the same.
    if problem and out:
        raise InputError(
            f"{with_option(problem)} The draft is in {out}: make the change there, or add --force."
        ) from problem
    if problem:
        log.warning("The draft cannot run yet: %s", with_option(problem))
    return study


def _listed(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


@contextmanager
def _naming_sheets(raw: RawTable) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise with_sheets(raw.source, error) from None


def _first_part(
    ratings: FileOrFrame,
    test: FileOrFrame | None,
    settings: dict[str, Any],
    chosen: dict[str, str | None],
    interactions: bool,
    liked_from: float | None,
    day_first: bool | None,
) -> tuple[Part, dict[str, pd.Series], int]:
    """That of the ratings; the distinct ids of the users and items; and the number of rows."""
    raw = read_raw(ratings, settings)
    with _naming_sheets(raw):
        roles = find_feedback(raw, find_roles(raw, chosen), interactions)
    if liked_from is not None and "rating" not in roles:
        raise InputError(f"{raw.source.name}: --liked-from needs a rating. Name its column with --rating.")
    tables = [raw]
    if test is not None:
        tables.append(read_raw(test, raw.layout | {"path": test if is_frame(test) else Path(test)}))
        tables[1].whole = tables[1].source.read(list(roles.values()))
    ids = {
        owner: pd.concat([coded(table.whole[roles[owner]])[1] for table in tables])
        .drop_duplicates()
        .rename(roles[owner])
        for owner in OWNERS
    }
    return ratings_part(tables, roles, ids, liked_from, day_first), ids, sum(len(table.whole) for table in tables)


def _after_reading(content: dict[str, Any], parts: list[Part], test: FileOrFrame | None) -> dict[str, Any]:
    """The draft without the columns that give the ratings away, and with the situations that the data allows."""
    study = load_study(content)
    data = load_dataset(study.data, Path(), [part.raw.source for part in parts])
    for doubt in data.doubts:
        log.warning("%s", doubt)
    leaks = leaking_columns(data, _guesses(parts))
    for name, guess in _guesses(parts).items():
        guess.left_out = leaks.get(name, guess.left_out)
        guess.feature |= width_settings(data, name, guess.feature)
    asks_more = test is None and len(data.ratings) <= HUGE
    return _study(parts, test, len(data.ratings), allowed_splits(study, data) if asks_more else [])


def _guesses(parts: list[Part]) -> dict[str, Guess]:
    """For each column that is read, by the study's name for it."""
    return {name: part.guesses[source] for part in parts for source, name in part.names.items()}


def _study(parts: list[Part], test: FileOrFrame | None, n_rows: int, splits: Sequence[str] = ()) -> dict[str, Any]:
    data: dict[str, Any] = {"ratings": parts[0].content()}
    if parts[0].interactions is not None:
        data["interactions"] = parts[0].interactions
    if test is not None:
        data["test"] = test if is_frame(test) else Path(test)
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
    split: dict[str, Any] = {"type": "k-fold", "folds": 3 if n_rows > LARGE or len(usable) > WIDE else 5, "seed": 0}
    if n_rows < SMALL and len(usable) <= WIDE:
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


def _lists(part: Part, usable: list[str]) -> dict[str, Any]:
    kinds = {part.names[source]: part.guesses[source].feature["type"] for source in part.contexts}
    lists: dict[str, Any] = {"lengths": [10], "context": [n for n in kinds if n in usable and kinds[n] != "date"]}
    if dates := [name for name in kinds if kinds[name] == "date"]:
        lists["time"] = dates[0]
    return lists


def _comments(parts: list[Part]) -> dict[str, str]:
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
