"""`featquant compare`: results folders side by side."""

from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from featquant.analysis.folders import Folder, read_folder
from featquant.cells.store import OUTPUTS
from featquant.errors import InputError
from featquant.report.comparison import Comparison
from featquant.report.manifest import read_manifest
from featquant.report.writing import write_folder


def read_folders(paths: Sequence[Path]) -> list[Folder]:
    """Each is called by as much of its path's end as tells it from the others."""
    parts = [path.resolve().parts for path in paths]
    if len(set(parts)) < max(len(parts), 2):
        raise InputError("compare takes two or more different results folders.")
    depth = next(n for n in range(1, max(map(len, parts)) + 1) if len({each[-n:] for each in parts}) == len(parts))
    return [read_folder(path, "/".join(each[-depth:])) for path, each in zip(paths, parts, strict=True)]


def check_free(out: Path) -> None:
    taken = [name for name in OUTPUTS if (out / name).exists()]
    if taken and "compared" not in read_manifest(out):
        raise InputError(f"{out} holds a '{taken[0]}' that is not of a comparison. Choose another --out.")


def write_comparison(folders: list[Folder], out: Path, name: str = "comparison") -> Comparison:
    check_free(out)
    comparison = Comparison(folders)
    kept = ("featquant", "code", "budget", "seeds", "data")
    compared = {each.label: {key: each.provenance.get(key) for key in kept} for each in folders}
    # A run takes a manifest with the key "featquant" for that of its own folder.
    for made in compared.values():
        made["version"] = made.pop("featquant")
    write_folder(out, comparison.contents(name), {"version": metadata.version("featquant"), "compared": compared})
    return comparison
