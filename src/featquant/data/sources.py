"""Find a table's file, downloading it if need be. A file that fails its checksum is never used."""

import hashlib
import logging
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from featquant.config.dataset import Download, Table
from featquant.errors import InputError, MissingDataError, UnavailableError
from featquant.support.files import cache_folder, replacing

log = logging.getLogger(__name__)
DATA_FOLDER = Path("data")


def find_file(table: Table, study_folder: Path) -> Path | None:
    shared = os.environ.get("FEATQUANT_DATA")
    folders = [*([Path(shared)] if shared else []), study_folder, DATA_FOLDER]
    return next((folder / table.path for folder in folders if (folder / table.path).is_file()), None)


def obtain_file(table: Table, study_folder: Path) -> Path:
    path = find_file(table, study_folder)
    if path is None:
        if table.download is None:
            raise MissingDataError(f"{table.path} is not in FEATQUANT_DATA, beside the study or in {DATA_FOLDER}/.")
        path = DATA_FOLDER / table.path
        if not path.resolve().is_relative_to(DATA_FOLDER.resolve()):
            raise InputError(f"{table.path}: a download must have a path inside {DATA_FOLDER}/.")
        _download(table.download, path)
    if table.checksum and not _matches(path, table.checksum):
        raise InputError(f"{path} is damaged: its checksum is not {table.checksum}. Replace it or delete it.")
    return path


def _matches(path: Path, checksum: str) -> bool:
    algorithm, expected = checksum.split(":")
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == expected


def _download(download: Download, path: Path) -> None:
    # pooch is slow to import, and most runs download nothing.
    import pooch

    pooch.get_logger().setLevel(logging.ERROR)
    origin = download.url or f"{download.package} on the package index"
    name = download.checksum.replace(":", "-")
    folder = cache_folder() / "downloads"
    if not (folder / name).exists():
        log.info("Downloading %s", origin)
    try:
        archive = pooch.retrieve(
            download.url or str(download.package),
            known_hash=download.checksum,
            fname=name,
            path=folder,
            downloader=_fetch_wheel if download.package else pooch.HTTPDownloader(timeout=30),
        )
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        cause = "it failed its checksum" if "hash of downloaded" in str(error) else type(error).__name__
        cure = f"Put the file at {path}, or at the same place under FEATQUANT_DATA."
        raise UnavailableError(f"could not download {origin} ({cause}). {cure}") from error
    with replacing(path) as draft:
        if download.member is None:
            draft.write_bytes(Path(archive).read_bytes())
        elif zipfile.is_zipfile(archive) and (member := zipfile.Path(archive, download.member)).is_file():
            draft.write_bytes(member.read_bytes())
        else:
            raise InputError(f"{origin} is not a ZIP archive that holds {download.member}.")


def _fetch_wheel(requirement: str, output: str, _pooch: object) -> None:
    """Let pip fetch the wheel, so that the user's index settings apply. Nothing is installed."""
    with TemporaryDirectory() as folder:
        options = ["--no-deps", "--only-binary=:all:", "--retries=1", "--dest", folder]
        subprocess.run(
            [sys.executable, "-m", "pip", "download", *options, requirement], check=True, capture_output=True
        )
        Path(output).write_bytes(next(Path(folder).iterdir()).read_bytes())
