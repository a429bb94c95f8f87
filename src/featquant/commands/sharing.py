"""`featquant share`: a report that holds no rating, no id and no path."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from featquant.analysis.stored import StoredRun
from featquant.analysis.whole import Analysis
from featquant.cells.outcome import Outcome
from featquant.errors import InputError
from featquant.report.writing import write_report_to


class _Anonymous(StoredRun):
    """Ids can also stand in a log, in a failure's message, and among the values of a feature."""

    def __init__(self, folder: Path, with_values: bool) -> None:
        self.with_values = with_values
        super().__init__(folder)

    def _index(self) -> dict[str, Any]:
        index = super()._index()
        checksums = {Path(path).name: each for path, each in index["provenance"]["data_sha256"].items()}
        return index | {
            "study": _public(index["study"]),
            "provenance": index["provenance"] | {"data_sha256": checksums},
        }

    def _outcome(self, key: str) -> Outcome | None:
        if (outcome := super()._outcome(key)) is None:
            return None
        details = outcome.details if self.with_values else outcome.details | {"profiles": {}}
        return replace(outcome, log="", message="(withheld)" if outcome.message else "", details=details)


def _public(block: Any) -> Any:
    """A study without the folders of its files, and without the text of the user's code."""
    if isinstance(block, list):
        return list(map(_public, block))
    if not isinstance(block, dict):
        return block
    block = {key: _public(value) for key, value in block.items()}
    if isinstance(block.get("path"), str):
        block["path"] = Path(block["path"]).name
    if "class" in block and "sources" in block:
        block |= {"sources": {}, "files": [Path(each).name for each in block.get("files", [])]}
    return block


def share(folder: Path, out: Path, with_values: bool) -> None:
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty. Choose a new folder, so that nothing else is shared with it.")
    write_report_to(out, Analysis(_Anonymous(folder, with_values)))
