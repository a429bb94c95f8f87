"""The errors whose messages are written for users."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """A study, an option or a data file is wrong. The message names the cause."""


class SettingError(InputError):
    """A key of one table's description would cure it. `setting` is an example, as KEY=VALUE."""

    def __init__(self, message: str, file: str = "", setting: str = "") -> None:
        super().__init__(message)
        self.file, self.setting = file, setting


class MissingDataError(InputError):
    """A data file is not here."""


class UnavailableError(Exception):
    """A prerequisite is missing. The message names the cure."""


class CellError(Exception):
    """An algorithm cannot give a valid result for these rows."""


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> str:
    choices = sorted(valid)
    nearest = get_close_matches(name, choices, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return f"unknown {kind} '{name}'.{hint} Valid: {', '.join(choices) or 'none'}."
