"""Keep the results that a run is about to write over."""

import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pandas as pd

from featquant.cells.store import OUTPUTS
from featquant.report.manifest import read_manifest
from featquant.study.migration import migrated

PLACE = ["algorithm", "feature_set", "fold", "split"]


@dataclass(frozen=True)
class Earlier:
    folder: Path
    # Whether the copy may go once every result in it is renewed: the store has them too, and the question is the same.
    is_spare: bool

    def discard_if_renewed(self) -> bool:
        if is_renewed := self.is_spare and _scored(self.folder) <= _scored(self.folder.parent):
            shutil.rmtree(self.folder)
        return is_renewed


def set_aside(folder: Path, design: str, keys: set[str]) -> Earlier | None:
    """Copy the folder's files, unless a run of this design with these cells will show all that they show."""
    manifest = read_manifest(folder)
    if not (manifest.get("cell_keys") and "study" in manifest):
        return None
    earlier_keys = set(manifest["cell_keys"].values())
    is_stored = all((folder / "store" / "cells" / f"{key}.parquet").exists() for key in earlier_keys)
    is_spare = is_stored and migrated(manifest["study"])["design"]["kind"] == design
    if is_spare and earlier_keys <= keys:
        return None
    for number in count(1):
        if not (copy := folder / f"earlier-{number}").exists():
            break
        if read_manifest(copy) == manifest:
            return Earlier(copy, is_spare)
    copy.mkdir()
    # The manifest comes last, so that a copy which has one is whole.
    for name in sorted(set(OUTPUTS) - {"store"}, key=lambda name: name == "manifest.json"):
        if (source := folder / name).exists():
            (shutil.copytree if source.is_dir() else shutil.copy)(source, copy / name)
    return Earlier(copy, is_spare)


def _scored(folder: Path) -> set[tuple[str, ...]]:
    if not (folder / "scores.csv").exists():
        return set()
    scores = pd.read_csv(folder / "scores.csv", dtype=str, keep_default_na=False, on_bad_lines="skip")
    return set(map(tuple, scores[scores.status == "ok"].reindex(columns=PLACE, fill_value="").to_numpy()))
