"""Ratings joined with their user, item and lookup tables."""

import hashlib
import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import union_categoricals

from featquant.config import catalogue
from featquant.config.dataset import OWNERS, DataSpec, Lookup, Table
from featquant.data.feedback import core_of, read_feedback
from featquant.data.joins import further_keys, join, same_ids
from featquant.data.owners import move_to_owners, owner_of
from featquant.data.reading import Source
from featquant.data.sources import find_file, obtain_file
from featquant.data.synthetic import write_synthetic
from featquant.errors import MissingDataError, UnavailableError

log = logging.getLogger(__name__)


@dataclass
class Dataset:
    """A row's id is its position in the ratings. Users and items are positions in their tables."""

    spec: DataSpec
    users: np.ndarray
    items: np.ndarray
    ratings: np.ndarray
    # Typed columns by owner: "user", "item" or "rating". The first two are indexed by the ids as typed.
    tables: dict[str, pd.DataFrame]
    # Rows from this one on come from the test file.
    first_test_row: int
    # How many rows were dropped: as `unrated`, or for not being interactions of the core.
    unrated: int
    checksums: dict[str, str] = field(default_factory=dict)
    # Why a declared column is absent.
    unavailable: dict[str, str] = field(default_factory=dict)
    # For each join: its table, what it is joined on, and the share of ratings it has a row for.
    coverage: list[tuple[str, str, float]] = field(default_factory=list)
    # What was guessed or mended in reading, in sentences.
    doubts: list[str] = field(default_factory=list)
    reading_seconds: float = 0

    def column(self, name: str) -> np.ndarray:
        """The column's value for every rating."""
        if name in OWNERS:
            return self.positions(name)
        owner = owner_of(self.tables, name)
        return self.tables[owner][name].to_numpy()[self.positions(owner)]

    def positions(self, owner: str) -> np.ndarray:
        """Each rating's position in the owner's table."""
        if owner == "rating":
            return np.arange(len(self.ratings))
        return self.users if owner == "user" else self.items


def load_dataset(spec: DataSpec, study_folder: Path, opened: Iterable[Source] = ()) -> Dataset:
    """A file among those `opened` is not parsed again."""
    if spec.synthetic_seed is not None:
        with TemporaryDirectory() as folder:
            write_synthetic(Path(folder), spec.synthetic_seed)
            return _assemble(spec, {table.path: Path(folder, table.path) for table in spec.tables()}, {}, [])
    files: dict[str, Path] = {}
    missing: dict[str, str] = {}
    for table in spec.tables():
        try:
            if table.frame is None:
                files[table.path] = obtain_file(table, study_folder)
        except (UnavailableError, MissingDataError) as error:
            if isinstance(table, Lookup) and table.download:
                missing[table.path] = str(error)
            elif substitute := _substitute(spec, study_folder):
                log.warning("%s: %s Using %s instead. %s", spec.name, error, substitute.name, substitute.caveat)
                return load_dataset(substitute, study_folder)
            else:
                raise MissingDataError(f"{error} {spec.source}".strip()) from error
    return _assemble(spec, files, missing, list(opened))


def _substitute(spec: DataSpec, study_folder: Path) -> DataSpec | None:
    if spec.substitute is None:
        return None
    substitute = catalogue.dataset(spec.substitute).model_copy(update={"interactions": spec.interactions})
    return substitute if substitute.ratings.download or find_file(substitute.ratings, study_folder) else None


def _assemble(spec: DataSpec, files: dict[str, Path], missing: dict[str, str], opened: list[Source]) -> Dataset:
    started = time.monotonic()
    sources: dict[int, Source] = {}

    def open_table(table: Table) -> Source:
        for each in opened:
            if table.frame is None and (each.table.path, each.table.sheet) == (table.path, table.sheet):
                each.describe(table)
                return each
        return Source(table, files.get(table.path))

    def source(table: Table) -> Source:
        if id(table) not in sources:
            sources[id(table)] = open_table(table)
        return sources[id(table)]

    rows, first_test_row, n_lines, doubts = _feedback_rows(spec, open_table)
    unchosen: list[str] = []
    if spec.interactions and spec.interactions.core > 1:
        rows = core_of(rows, spec.interactions.core)
        first_test_row = int(np.count_nonzero(rows.index < first_test_row))
    if spec.interactions and spec.interactions.has_unchosen_items and spec.items:
        unchosen = further_keys(source(spec.items), spec.items, list(rows["item"].unique()))
    (users, user_ids), (items, item_ids) = _number_ids(rows["user"], []), _number_ids(rows["item"], unchosen)
    tables = {"user": pd.DataFrame(index=user_ids), "item": pd.DataFrame(index=item_ids)}
    tables["rating"] = rows[list(spec.ratings.columns)].reset_index(drop=True)
    dataset = Dataset(spec, users, items, rows.rating.to_numpy(), tables, first_test_row, n_lines - len(rows))
    move_to_owners(tables, {"item": items, "user": users})
    dataset.checksums = {name: _checksum(path) for name, path in files.items()}

    for join_on, side in spec.joins():
        if reason := missing.get(side.path) or dataset.unavailable.get(join_on):
            dataset.unavailable |= dict.fromkeys(side.columns, reason)
            continue
        owner = owner_of(tables, join_on)
        joined, matched = join(source(side), side, tables[owner].index if join_on == owner else tables[owner][join_on])
        tables[owner] = pd.concat([tables[owner], joined.set_axis(tables[owner].index)], axis=1)
        share = float(matched.to_numpy()[dataset.positions(owner)].mean())
        dataset.coverage.append((side.path, join_on, share))
        if share < 1 and not isinstance(side, Lookup):
            example = tables[owner].index[matched.idxmin()]
            log.warning("%s has no row for %d %ss, such as '%s'.", side.path, (~matched).sum(), owner, example)
    dataset.doubts = list(dict.fromkeys([*doubts, *(doubt for each in sources.values() for doubt in each.doubts)]))
    # Arrow would keep the memory of the parsed files for its next use.
    pa.default_memory_pool().release_unused()
    dataset.reading_seconds = time.monotonic() - started
    return dataset


def _feedback_rows(spec: DataSpec, open_table: Callable[[Table], Source]) -> tuple[pd.DataFrame, int, int, list[str]]:
    """The rows, how many of them are of the first file, how many the files had, and the doubts about those."""
    parts: list[pd.DataFrame] = []
    doubts: list[str] = []
    n_lines = 0
    for table in spec.rating_tables():
        source = open_table(table)
        rows, n_dropped = read_feedback(source, table, spec.interactions)
        for owner in OWNERS:
            earlier = parts[0][owner].cat.categories if parts else pd.Index([], dtype=object)
            rows[owner] = same_ids(source, table.match, rows[owner], earlier)
        parts.append(rows)
        n_lines, doubts = n_lines + len(rows) + n_dropped, doubts + source.doubts
    columns = {owner: union_categoricals([part[owner] for part in parts]) for owner in OWNERS}
    columns |= {name: np.concatenate([part[name] for part in parts]) for name in parts[0] if name not in OWNERS}
    return pd.DataFrame(columns, copy=False), len(parts[0]), n_lines, doubts


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _number_ids(ids: pd.Series, further: list[str]) -> tuple[np.ndarray, pd.Index]:
    """Number the ids in their natural order: by value if all are whole numbers, else as text."""
    distinct = sorted(
        [*ids.cat.categories[np.bincount(ids.cat.codes, minlength=len(ids.cat.categories)) > 0], *further]
    )
    if all(name.isdecimal() for name in distinct):
        distinct.sort(key=int)
    index = pd.Index(distinct, dtype=object)
    return index.get_indexer(ids.cat.categories).astype(np.int32)[ids.cat.codes], index
