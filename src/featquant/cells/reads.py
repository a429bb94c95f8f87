"""Which files the user's code read without declaring them. A stored cell is stale once one of them has changed."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from featquant.support.files import is_file

SYSTEM_FOLDERS = ("/dev", "/proc", "/sys", "/etc", "/usr")


class ReadWatch:
    """Notes the files that this process opens from now on. It cannot be taken down."""

    def __init__(self, scratch: Path, mentions: Iterable[str]) -> None:
        # Compiled libraries open files unseen, so a file that is merely named counts as read.
        self._read = {text for text in mentions if is_file(text)}
        self._written: set[str] = set()
        self._home = Path.cwd()
        self._ignored = [Path(folder) for folder in (scratch, sys.prefix, sys.base_prefix, *SYSTEM_FOLDERS)]
        sys.addaudithook(self._note)

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path, _, flags = arguments
            opened = self._written if flags & (os.O_WRONLY | os.O_RDWR) else self._read
            opened.add(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100 (pathlib is too slow for every open)

    def digests(self) -> dict[str, str | None]:
        """By path, which is relative if the file lies in the working folder."""
        paths = {self._home / name for name in self._read} - set(map(Path, self._written))
        found = {}
        for path in sorted(filter(self._is_data, paths)):
            name = path.relative_to(self._home) if path.is_relative_to(self._home) else path
            found[str(name)] = file_digest(path)
        return found

    def _is_data(self, path: Path) -> bool:
        is_code = path.suffix in (".py", ".pyc") or {"site-packages", "__pycache__"} & set(path.parts)
        is_ours = any(path.is_relative_to(folder) and not self._home.is_relative_to(folder) for folder in self._ignored)
        return is_file(path) and not is_code and not is_ours


def file_digest(path: Path | str) -> str | None:
    """None if it cannot be read."""
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def changed_files() -> Callable[[dict[str, str | None]], bool]:
    """A test of whether any of some files no longer has its digest. It hashes each file once."""
    current = cache(file_digest)
    return lambda digests: any(current(path) != digest for path, digest in digests.items())
