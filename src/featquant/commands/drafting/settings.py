"""Keys of a study's tables that are given to `init`."""

import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from featquant.errors import InputError, SettingError, unknown_name

ROLES = ("ratings", "users", "items")
# These keys hold text, whatever it looks like; and these a list of texts.
TEXTS, LISTS = (
    ("separator", "escape", "decimal", "encoding", "sheet", "key", "format", "extract"),
    ("missing", "unrated"),
)


class Settings:
    """Each is TABLE:KEY=VALUE. TABLE is a file's name or a role, and KEY may be dotted, as in columns.age.missing."""

    def __init__(self, given: Iterable[str], files: Iterable[object]) -> None:
        self._given: list[tuple[str, list[str], str]] = []
        valid = [*ROLES, *(Path(each).name for each in files if isinstance(each, str | Path))]
        for setting in given:
            target, equals, value = setting.partition("=")
            table, colon, key = target.rpartition(":")
            if not (equals and key):
                raise InputError(f"--set takes TABLE:KEY=VALUE, such as items:encoding=cp1251, not '{setting}'.")
            if (table := Path(table).name if colon else ROLES[0]) not in valid:
                raise InputError(f"--set: {unknown_name('table', table, valid)}")
            path = key.split(".")
            if path[0] == "columns" and len(path) > 2:
                path = ["columns", ".".join(path[1:-1]), path[-1]]
            elif path[0] == "columns":
                raise InputError(f"--set takes a column's key as columns.NAME.KEY=VALUE, not '{setting}'.")
            self._given.append((table, path, value))

    def of(self, role: str, file: object) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for table, (*outer, key), value in self._given:
            if table == role or (isinstance(file, str | Path) and table == Path(file).name):
                place = found
                for step in outer:
                    place = place.setdefault(step, {})
                place[key] = [*place.get(key, []), value] if key in LISTS else _parsed(key, value)
        return found


def _parsed(key: str, value: str) -> Any:
    if key in TEXTS:
        return "\t" if value == "\\t" else value
    try:
        return yaml.safe_load(value)
    except yaml.YAMLError as error:
        raise InputError(f"--set: the value of {key} is not valid YAML: {value}") from error


def with_option(error: InputError) -> str:
    """Its message, and how to give its cure to `init`."""
    if not (isinstance(error, SettingError) and error.setting):
        return str(error)
    table = "TABLE" if error.file == "data frame" else Path(error.file).name
    return f"{error} With init, as in: --set {shlex.quote(f'{table}:{error.setting}')}."
