"""Put the guesses together as a commented study."""

import json
import logging
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import yaml

from featquant.commands.drafting.columns import Guess, guess_column, outcome_in_ratings, outcome_in_side_table
from featquant.commands.drafting.layout import FileOrFrame, RawTable, find_key, find_roles, numbers_of, read_raw
from featquant.config.dataset import OWNERS
from featquant.data.dataset import load_dataset
from featquant.data.values import GAPS
from featquant.errors import InputError
from featquant.study.json_schema import study_schema
from featquant.study.loading import load_study
from featquant.support.files import write_text

log = logging.getLogger(__name__)
Tables: TypeAlias = FileOrFrame | Sequence[FileOrFrame] | None
IDS = {f"{owner}-id": {"type": "id", "of": owner} for owner in OWNERS}
STATISTICS = {
    f"{owner}-{name}": {"type": "statistic", "of": owner, "statistic": name}
    for owner in OWNERS
    for name in ("mean", "count")
}
# Above this many ratings a draft drops the search and two folds, so that it still runs in minutes.
LARGE = 300_000
SCHEMA_FILE = "featquant.schema.json"


@dataclass
class _Part:
    """One table of the draft."""

    owner: str
    raw: RawTable
    keys: dict[str, Any]
    guesses: dict[str, Guess]
    # The study's name for each column that is read.
    names: dict[str, str] = field(default_factory=dict)

    def content(self) -> dict[str, Any]:
        columns = {}
        for source, name in self.names.items():
            column = self.guesses[source].column | ({} if name == source else {"from": source})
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
    day_first: bool | None = None,
    decimal: str | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Draft a study from files or data frames, and print what was guessed. It can be changed and passed to `run`.

    Args:
        ratings: A file or data frame with one rating a row.
        users: One or more tables of users.
        items: One or more tables of items.
        test: Test ratings, in place of folds.
        out: Where to write the study as YAML.
        user: The user's column, by name or number. By default it is guessed.
        item: The item's column.
        rating: The rating's column.
        day_first: How to read 01/02/2024, where no value tells.
        decimal: "." or ",", where no value tells.
        force: Replace `out` if it exists.
    """
    if out and Path(out).exists() and not force:
        raise InputError(f"{out} exists. Choose another name, or pass --force to replace it.")
    if decimal not in (None, ".", ","):
        raise InputError("the decimal mark is '.' or ','.")
    raw = read_raw(ratings, decimal)
    roles = find_roles(raw, {"user": user, "item": item, "rating": rating})
    rows = raw.text
    if test is not None:
        rows = pd.concat([rows, read_raw(test, decimal, raw.layout.get("header")).source.read(list(rows))])
    parts = [_ratings_part(raw, roles, rows[roles["rating"]].str.strip(), day_first)]
    for owner, given in zip(OWNERS, (users, items), strict=True):
        tables = [] if given is None else given if isinstance(given, list | tuple) else [given]
        parts += [
            _side_part(read_raw(each, decimal, is_side_table=True), owner, rows[roles[owner]], day_first)
            for each in tables
        ]
    _name_columns(parts)

    study, comments = _study(parts, test, large=len(rows) > LARGE)
    print(*_account(parts), sep="\n")
    if out:
        write_text(Path(out), _to_yaml(study, comments, Path(out).absolute().parent))
        write_text(Path(out).with_name(SCHEMA_FILE), study_schema())
    try:
        load_dataset(load_study(study).data, Path())
    except InputError as error:
        # The cure is a key of the study, so the user must get the draft all the same.
        if out:
            raise InputError(f"{error} The draft is in {out}; make the change there.") from error
        log.warning("The draft cannot run yet: %s", error)
    return study


def _ratings_part(raw: RawTable, roles: dict[str, str], every_rating: pd.Series, day_first: bool | None) -> _Part:
    decimal = raw.source.table.decimal
    numbers = numbers_of(every_rating, decimal)
    if numbers is None:
        odd = next((v for v in every_rating.unique() if v and numbers_of(pd.Series([v]), decimal or ".") is None), "")
        line = every_rating.index[every_rating == odd][0]
        cure = "Correct it, or name the rating's column with --rating."
        raise InputError(f"{raw.source.name}, line {line}: {roles['rating']} '{odd}' is not a number. {cure}")
    if numbers.nunique() < 2:
        raise InputError(f"{raw.source.name}: {roles['rating']} never varies. Name the rating's column with --rating.")
    keys: dict[str, Any] = {role: roles[role] for role in (*OWNERS, "rating")}
    keys["scale"] = [int(end) if end.is_integer() else end for end in (float(numbers.min()), float(numbers.max()))]
    if unrated := sorted(value for value in every_rating.unique() if value.lower() in ("", *GAPS)):
        keys["unrated"] = unrated
    guesses = {
        name: guess_column(raw.text[name], decimal, day_first) for name in raw.text if name not in roles.values()
    }
    training = numbers.iloc[: len(raw.text)]
    for name, guess in guesses.items():
        guess.left_out = "" if guess.ignored else outcome_in_ratings(raw.text[name], guess, training, decimal)
    return _Part("rating", raw, keys, guesses)


def _side_part(raw: RawTable, owner: str, ids: pd.Series, day_first: bool | None) -> _Part:
    key = find_key(raw, ids, owner)
    guesses = {
        name: guess_column(raw.text[name], raw.source.table.decimal, day_first) for name in raw.text if name != key
    }
    several_rows = raw.text.drop_duplicates()[key].replace("", None).dropna().duplicated().any()
    for name, guess in guesses.items():
        if guess.ignored:
            continue
        guess.left_out = outcome_in_side_table(name, guess)
        if several_rows:
            kind = guess.feature["type"]
            guess.column["aggregate"] = {"number": "mean", "date": "min", "text": "join"}.get(kind, "list")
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


def _study(parts: list[_Part], test: FileOrFrame | None, large: bool) -> tuple[dict[str, Any], dict[str, str]]:
    """The study, and the comment that goes above each of its keys and features."""
    data: dict[str, Any] = {"ratings": parts[0].content()}
    if test is not None:
        data["test"] = test if isinstance(test, pd.DataFrame) else Path(test)
    for part in parts[1:]:
        if f"{part.owner}s" in data:
            data.setdefault("lookups", []).append({"join_on": part.owner} | part.content())
        else:
            data[f"{part.owner}s"] = part.content()
    guesses = {name: part.guesses[source] for part in parts for source, name in part.names.items()}
    features = IDS | {name: guess.feature | {"column": name} for name, guess in guesses.items()} | STATISTICS
    left_out = {name: guess.left_out for name, guess in guesses.items() if guess.left_out}
    boosting = {"name": "hist-gradient-boosting", "tune": None} if large else "hist-gradient-boosting"
    study = {
        "data": data,
        "split": {"type": "given"} if test is not None else {"type": "k-fold", "folds": 3 if large else 5, "seed": 0},
        "statistics": "out-of-fold",
        "clip": True,
        "features": {name: dict(feature) for name, feature in features.items()},
        "feature_sets": {"ids": list(IDS), "all": [name for name in features if name not in left_out]},
        "algorithms": ["mean", "linear", boosting, "svd", *([] if large else ["bayesian-fm"])],
    }
    ignored = [
        f"Not read: {name}, since {g.ignored}." for part in parts for name, g in part.guesses.items() if g.ignored
    ]
    comments = {
        "data": "\n".join(
            ["Paths are relative to this file. 'scale' is the lowest and highest rating seen.", *ignored]
        ),
        "split": "Other types: new-users, new-items, and time (with 'column').",
        "statistics": "No training row sees its own rating in a statistic.",
        "clip": "Predictions are clipped to the scale before they are scored.",
        "feature_sets": "Every set is scored on the same rows. Add sets to ask about single features.",
        "algorithms": "`featquant list` shows the others.",
    }
    return study, comments | {f"features {name}": f"Left out of 'all': {why}." for name, why in left_out.items()}


def _account(parts: list[_Part]) -> list[str]:
    lines = []
    for part in parts:
        keys = ", ".join(f"{key} = {value}" for key, value in part.keys.items())
        no_header = " It has no header, so columns go by position." if "header" in part.raw.layout else ""
        lines.append(f"{part.raw.source.name}: {len(part.raw.text):,} rows; {keys}.{no_header}")
        width = max(map(len, [*part.guesses, *part.names.values()]), default=0)
        for source, guess in part.guesses.items():
            text = f"not read: {guess.ignored}" if guess.ignored else guess.feature["type"]
            text += f"; missing: {', '.join(guess.column['missing'])}" if "missing" in guess.column else ""
            text += f"; left out of 'all': {guess.left_out}" if guess.left_out else ""
            lines.append(f"  {part.names.get(source, source):{width}}  {text}")
    return [*lines, "If the user, item or rating column is wrong, name it with --user, --item or --rating."]


class _Dumper(yaml.SafeDumper):
    """Puts lists of plain values, and whatever has a type, on one line."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, not any(isinstance(each, dict) for each in sequence))

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        return super().represent_mapping(tag, mapping, isinstance(mapping.get("type"), str) and len(mapping) > 1)


def _to_yaml(study: dict[str, Any], comments: dict[str, str], folder: Path) -> str:
    def portable(value: object) -> str:
        if not isinstance(value, Path):
            raise InputError("a study of data frames cannot be written to a file. Save them, and pass their paths.")
        path = value.absolute()
        return str(path.relative_to(folder) if path.is_relative_to(folder) else path)

    def block(key: str, value: Any, comment: str, indent: str = "") -> str:
        text = yaml.dump({key: value}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)
        lines = [*(f"# {line}" for line in comment.splitlines()), *text.splitlines()]
        return "".join(f"{indent}{line}\n" for line in lines)

    blocks = [f"# yaml-language-server: $schema={SCHEMA_FILE}\n# Drafted by `featquant init`.\n"]
    for key, value in json.loads(json.dumps(study, default=portable)).items():
        if key == "features":
            each = (block(name, feature, comments.get(f"features {name}", ""), "  ") for name, feature in value.items())
            blocks.append("features:\n" + "".join(each))
        elif key == "algorithms":
            blocks.append(f"# {comments[key]}\n" + yaml.safe_dump({key: value}, sort_keys=False))
        else:
            blocks.append(block(key, value, comments[key]))
    return "\n".join(blocks)
