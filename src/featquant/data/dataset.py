"""Ratings joined with their user, item and lookup tables."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from featquant.config import catalogue
from featquant.config.dataset import Column, DataSpec, Lookup, SideTable, Table
from featquant.data.columns import read_table, reject
from featquant.data.sources import obtain_file
from featquant.data.synthetic import write_synthetic
from featquant.errors import InputError, UnavailableError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dataset:
    """A row's id is its position in the ratings file. Users and items are positions in their tables."""

    spec: DataSpec
    users: np.ndarray
    items: np.ndarray
    ratings: np.ndarray
    # Typed columns by owner: "user", "item" or "rating". The first two are indexed by the ids as typed.
    tables: dict[str, pd.DataFrame]
    # Why a declared column is absent.
    unavailable: dict[str, str]
    checksums: dict[str, str]

    def column(self, name: str) -> np.ndarray:
        """The column's value for every rating."""
        codes = {"user": self.users, "item": self.items}
        if name in codes:
            return codes[name]
        owner = owner_of(self.tables, name)
        return self.tables[owner][name].to_numpy()[codes.get(owner, slice(None))]


def owner_of(tables: dict[str, pd.DataFrame], column: str) -> str:
    return next(owner for owner, table in tables.items() if column in table)


def load_dataset(spec: DataSpec, study_folder: Path) -> Dataset:
    if spec.synthetic_seed is not None:
        with TemporaryDirectory() as folder:
            write_synthetic(Path(folder), spec.synthetic_seed)
            return _assemble(spec, {table.path: Path(folder, table.path) for table in spec.tables()}, {})
    files: dict[str, Path] = {}
    missing: dict[str, str] = {}
    for table in spec.tables():
        try:
            files[table.path] = obtain_file(table, study_folder)
        except UnavailableError as error:
            if isinstance(table, Lookup):
                missing[table.path] = str(error)
            elif spec.substitute:
                substitute = catalogue.dataset(spec.substitute)
                log.warning("%s: %s Using %s instead. %s", spec.name, error, substitute.name, substitute.caveat)
                return load_dataset(substitute, study_folder)
            else:
                raise InputError(str(error)) from error
    return _assemble(spec, files, missing)


def _assemble(spec: DataSpec, files: dict[str, Path], missing: dict[str, str]) -> Dataset:
    source = spec.ratings
    required = {
        "user": _column("text", source.user),
        "item": _column("text", source.item),
        "rating": _column("number", source.rating),
    }
    rows = read_table(files[source.path], source, required)
    low, high = source.scale
    reject(files[source.path], rows.rating, ~rows.rating.between(low, high), f"is outside the scale {low:g}-{high:g}")

    tables = {"rating": rows[list(source.columns)].reset_index(drop=True)}
    codes = {}
    for owner, side in (("user", spec.users), ("item", spec.items)):
        codes[owner], ids = _number_ids(rows[owner])
        tables[owner] = _join(files[side.path], side, ids) if side else pd.DataFrame(index=ids)

    unavailable: dict[str, str] = {}
    for lookup in spec.lookups:
        if reason := missing.get(lookup.path) or unavailable.get(lookup.join_on):
            unavailable |= dict.fromkeys(lookup.columns, reason)
            continue
        table = tables[owner_of(tables, lookup.join_on)]
        joined = _join(files[lookup.path], lookup, _keys(table[lookup.join_on], lookup))
        for name in joined:
            table[name] = joined[name].to_numpy()

    checksums = {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in files.items()}
    return Dataset(spec, codes["user"], codes["item"], rows.rating.to_numpy(), tables, unavailable, checksums)


def _column(kind: str, source: str) -> Column:
    return Column.model_validate({"type": kind, "from": source})


def _number_ids(ids: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Number the ids in their natural order: by value if all are whole numbers, else as text."""
    distinct = sorted(ids.unique())
    if all(name.isdecimal() for name in distinct):
        distinct.sort(key=int)
    index = pd.Index(distinct, dtype=object)
    return index.get_indexer(ids).astype(np.int32), index


def _keys(values: pd.Series, table: Table) -> pd.Index:
    texts = [None if pd.isna(v) else v if isinstance(v, str) else str(v).removesuffix(".0") for v in values]
    if isinstance(table, Lookup) and table.key_type == "integer":
        texts = [str(int(text)) if text and text.isdecimal() else None for text in texts]
    return pd.Index(texts, dtype=object)


def _join(path: Path, side: SideTable, wanted: pd.Index) -> pd.DataFrame:
    """One row for each wanted key, so that a join can neither multiply nor drop ratings."""
    table = read_table(path, side, {"": _column("text", side.key)}).drop_duplicates()
    typed_keys = table.pop("").rename(side.key)
    keys = _keys(typed_keys, side)
    reject(path, typed_keys, pd.Series(keys.isna(), table.index), "is not a whole number")
    reject(path, typed_keys, pd.Series(keys.duplicated(), table.index), "has an earlier row with other values")
    matched = wanted.isin(keys)
    if not matched.any():
        raise InputError(f"{path}: no {side.key} matches. It has '{keys[0]}' where the ratings lead to '{wanted[0]}'.")
    if not matched.all() and not isinstance(side, Lookup):
        log.warning(
            "%s has no row for %d of %d ids, such as '%s'.", path, sum(~matched), len(wanted), wanted[~matched][0]
        )
    return table.set_axis(keys).reindex(wanted)
