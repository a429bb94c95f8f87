"""A results folder's store: one Parquet file a cell, written atomically, and the index of the last run."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from filelock import FileLock, Timeout
from pyarrow import parquet

from featquant.cells.outcome import Outcome
from featquant.errors import InputError
from featquant.support.files import DRAFT, replacing, write_text

FORMAT = 3
READABLE = [str(number) for number in range(1, FORMAT + 1)]
OUTPUTS = ("scores.csv", "effects.csv", "advice.csv", "manifest.json", "report.html", "figures", "tables", "store")


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = folder / "store"
        marker = self.root / "format"
        if marker.is_file() and (found := marker.read_text().strip()) not in READABLE:
            if not found.isdecimal():
                raise InputError(f"{marker} is damaged. If this featquant wrote the store, put {FORMAT} in it.")
            raise InputError(
                f"{self.root} has format {found}, and this featquant reads up to {FORMAT}. Upgrade featquant."
            )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the folder for one run."""
        taken = [name for name in OUTPUTS if (self.folder / name).exists()]
        if taken and not self._is_ours():
            raise InputError(f"{self.folder} holds a '{taken[0]}' that featquant did not write. Choose another --out.")
        try:
            if not (self.root / "format").exists():
                self._mark()
            lock = FileLock(self.root / "lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"another run is writing to {self.folder}.") from None
        except OSError as error:
            raise InputError(f"cannot write to {self.folder}: {error.strerror}.") from error
        with lock:
            # What a killed run was writing.
            for draft in (each for pattern in ("*", "*/*", "*/*/*") for each in self.folder.glob(f"{pattern}.draft")):
                if DRAFT.fullmatch(draft.name) and draft.relative_to(self.folder).parts[0] in (*OUTPUTS, draft.name):
                    draft.unlink()
            yield

    def _mark(self) -> None:
        write_text(self.root / "format", f"{FORMAT}\n")

    def _is_ours(self) -> bool:
        if (self.root / "format").exists():
            return True
        # Published results come without their store.
        manifest = self.folder / "manifest.json"
        if manifest.is_file():
            return b'"featquant":' in manifest.read_bytes()
        # A run killed at its very start leaves a store with a draft at most.
        others = [name for name in OUTPUTS if name != "store" and (self.folder / name).exists()]
        return not others and self.root.is_dir() and all(DRAFT.fullmatch(each.name) for each in self.root.iterdir())

    def save(self, key: str, outcome: Outcome) -> None:
        """One row, with a list of numbers in each column."""
        arrays = {"prediction": outcome.values} | {f"array:{name}": each for name, each in outcome.arrays.items()}
        record = {name: value for name, value in vars(outcome).items() if name not in ("values", "arrays")}
        shapes = {name: each.shape for name, each in outcome.arrays.items()}
        columns = {name: pa.LargeListArray.from_arrays([0, each.size], each.ravel()) for name, each in arrays.items()}
        table = pa.table(columns, metadata={"featquant": json.dumps(record, default=str), "shapes": json.dumps(shapes)})
        # Predictions do not compress.
        compression = "snappy" if outcome.arrays else "none"
        _write(self.root / "cells" / f"{key}.parquet", table, use_dictionary=False, compression=compression)

    def load(self, key: str) -> Outcome | None:
        """None if the entry is absent or damaged, so that the cell runs again."""
        table = _read(self.root / "cells" / f"{key}.parquet")
        if table is None:
            return None
        # Format 1 had the predictions alone, one a row.
        columns = (each.combine_chunks() for each in table.columns)
        values, *arrays = ((c.flatten() if pa.types.is_large_list(c.type) else c).to_numpy() for c in columns)
        try:
            record, shapes = (json.loads(table.schema.metadata.get(name, b"{}")) for name in (b"featquant", b"shapes"))
            shaped = {name: each.reshape(shapes[name]) for name, each in zip(shapes, arrays, strict=True)}
            return Outcome(values=values, arrays=shaped, **record)
        except (ValueError, TypeError, AttributeError):
            return None

    def retire(self, key: str, reason: str) -> None:
        """Keep an entry under another name, where no run will take it for the cell's."""
        (self.root / "cells" / f"{key}.parquet").replace(self.root / "cells" / f"{key}-{reason}.parquet")

    def save_truth(self, key: str, make: Callable[[], pd.DataFrame]) -> None:
        path = self.root / "truth" / f"{key}.parquet"
        if _read(path) is None:
            _write(path, pa.Table.from_pandas(make(), preserve_index=False))

    def load_truth(self, key: str, columns: list[str] | None = None) -> pd.DataFrame:
        table = _read(self.root / "truth" / f"{key}.parquet", columns)
        if table is None:
            raise InputError(
                f"the test rows in {self.root} are missing or damaged. Run the study again to restore them."
            )
        return table.to_pandas()

    def save_index(self, index: dict[str, Any]) -> None:
        self._mark()
        write_text(self.root / "index.json", json.dumps(index))

    def load_index(self) -> dict[str, Any]:
        try:
            return json.loads((self.root / "index.json").read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"{self.folder} holds no stored run. Make one with `featquant run --out`.") from error

    def save_metrics(self, values: dict[str, dict[str, float]]) -> None:
        """The study's own metrics for each cell. Stored as numbers, so that opening results runs nobody's code."""
        write_text(self.root / "metrics.json", json.dumps(values))

    def load_metrics(self) -> dict[str, dict[str, float]]:
        return self._load_json("metrics.json", {})

    def add_run(self, record: dict[str, Any]) -> None:
        """Note when, where and for how long cells were computed."""
        write_text(self.root / "runs.json", json.dumps([*self.load_runs(), record]))

    def load_runs(self) -> list[dict[str, Any]]:
        return self._load_json("runs.json", [])

    def save_reported(self, stamp: str) -> None:
        """Note what the folder's report was made from, so that a rerun need not write it again."""
        write_text(self.root / "reported.json", json.dumps(stamp))

    def load_reported(self) -> str | None:
        return self._load_json("reported.json", None)

    def _load_json(self, name: str, default: Any) -> Any:
        """A run writes these again, so a damaged one counts as absent."""
        try:
            return json.loads((self.root / name).read_bytes())
        except (FileNotFoundError, ValueError):
            return default


def _write(path: Path, table: pa.Table, **options: Any) -> None:
    with replacing(path) as draft:
        parquet.write_table(table, draft, write_page_checksum=True, **options)


def _read(path: Path, columns: list[str] | None = None) -> pa.Table | None:
    try:
        with parquet.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read(columns, use_threads=False)
    except (OSError, pa.ArrowException):
        return None
