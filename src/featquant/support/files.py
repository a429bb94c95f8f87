"""Where featquant keeps files, and how it writes them."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path

DRAFT = re.compile(r"\.[0-9a-f]{32}\.draft")


def cache_folder() -> Path:
    return Path(os.environ.get("FEATQUANT_CACHE") or user_cache_path("featquant")).absolute()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` only once it is written whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.draft")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        # Libraries report a full disk without saying where.
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise OSError(error.errno, f"no room to write {path}. Make some and run again; nothing is lost") from error
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def is_file(text: str | Path) -> bool:
    """For any text: Path.is_file raises on one that is too long to be a name."""
    return os.path.isfile(text)  # noqa: PTH113
