"""Ratings joined with their user, item and lookup tables."""

import hashlib
import logging
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from featquant.config import catalogue
from featquant.config.dataset import OWNERS, DataSpec, Lookup, Table
from featquant.data.feedback import core_of, read_feedback
from featquant.data.joins import further_keys, join
from featquant.data.owners import move_to_owners, owner_of
from featquant.data.reading import Source
from featquant.data.sources import obtain_file
from featquant.data.synthetic import write_synthetic
from featquant.errors import InputError, UnavailableError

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


def load_dataset(spec: DataSpec, study_folder: Path) -> Dataset:
    if spec.synthetic_seed is not None:
        with TemporaryDirectory() as folder:
            write_synthetic(Path(folder), spec.synthetic_seed)
            return _assemble(spec, {table.path: Path(folder, table.path) for table in spec.tables()}, {})
    files: dict[str, Path] = {}
    missing: dict[str, str] = {}
    for table in spec.tables():
        try:
            if table.frame is None:
                files[table.path] = obtain_file(table, study_folder)
        except UnavailableError as error:
            if isinstance(table, Lookup):
                missing[table.path] = str(error)
            elif spec.substitute:
                substitute = catalogue.dataset(spec.substitute).model_copy(update={"interactions": spec.interactions})
                log.warning("%s: %s Using %s instead. %s", spec.name, error, substitute.name, substitute.caveat)
                return load_dataset(substitute, study_folder)
            else:
                raise InputError(str(error)) from error
    return _assemble(spec, files, missing)


def _assemble(spec: DataSpec, files: dict[str, Path], missing: dict[str, str]) -> Dataset:
    def source(table: Table) -> Source:
        return Source(table, files.get(table.path))

    read = [read_feedback(source(table), table, spec.interactions) for table in spec.rating_tables()]
    rows, n_lines = pd.concat([part for part, _ in read], ignore_index=True), sum(len(p) + n for p, n in read)
    unchosen: list[str] = []
    if spec.interactions and spec.interactions.core > 1:
        rows = core_of(rows, spec.interactions.core)
    if spec.interactions and spec.interactions.has_unchosen_items and spec.items:
        unchosen = further_keys(source(spec.items), spec.items, rows["item"].unique())
    (users, user_ids), (items, item_ids) = _number_ids(rows["user"], []), _number_ids(rows["item"], unchosen)
    tables = {"user": pd.DataFrame(index=user_ids), "item": pd.DataFrame(index=item_ids)}
    tables["rating"] = rows[list(spec.ratings.columns)].reset_index(drop=True)
    first_test_row = int(np.count_nonzero(rows.index < len(read[0][0])))
    dataset = Dataset(spec, users, items, rows.rating.to_numpy(), tables, first_test_row, n_lines - len(rows))
    move_to_owners(tables, {"item": items, "user": users})
    dataset.checksums = {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in files.items()}

    for join_on, side in spec.joins():
        if reason := missing.get(side.path) or dataset.unavailable.get(join_on):
            dataset.unavailable |= dict.fromkeys(side.columns, reason)
            continue
        owner = owner_of(tables, join_on)
        joined, matched = join(source(side), side, tables[owner].index if join_on == owner else tables[owner][join_on])
        for name in joined:
            tables[owner][name] = joined[name].to_numpy()
        share = float(matched.to_numpy()[dataset.positions(owner)].mean())
        dataset.coverage.append((side.path, join_on, share))
        if share < 1 and not isinstance(side, Lookup):
            example = tables[owner].index[matched.idxmin()]
            log.warning("%s has no row for %d %ss, such as '%s'.", side.path, (~matched).sum(), owner, example)
    return dataset


def _number_ids(ids: pd.Series, further: list[str]) -> tuple[np.ndarray, pd.Index]:
    """Number the ids in their natural order: by value if all are whole numbers, else as text."""
    distinct = sorted([*ids.unique(), *further])
    if all(name.isdecimal() for name in distinct):
        distinct.sort(key=int)
    index = pd.Index(distinct, dtype=object)
    return index.get_indexer(ids).astype(np.int32), index
