"""A file's bytes, within a limit on how far it may unpack."""

import zipfile
from pathlib import Path

from xopen import xopen

from featquant.errors import InputError

# A file may unpack to so many bytes, and so many more for each that it has.
FREE_BYTES, MAX_RATIO = 100_000_000, 100


def check_size(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > FREE_BYTES + MAX_RATIO * packed:
        limit = f"{FREE_BYTES / 1e6:.0f} MB plus {MAX_RATIO} times its size"
        raise InputError(f"{path} unpacks to more than the limit of {limit}. If you trust it, save it as plain CSV.")


def unpacked_bytes(path: Path) -> bytes:
    chunks: list[bytes] = []
    with path.open("rb") as raw:
        if path.suffix.lower() == ".zip":
            archive = zipfile.ZipFile(raw)
            names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
            if len(names) != 1:
                raise InputError(f"{path} holds {len(names)} files. Unpack it and name one of them.")
        with archive.open(names[0]) if path.suffix.lower() == ".zip" else xopen(raw, "rb", threads=0) as file:
            while chunk := file.read(2**24):
                chunks.append(chunk)
                check_size(path, raw.tell(), sum(map(len, chunks)))
    return b"".join(chunks)
