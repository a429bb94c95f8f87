"""A stored run: its study, and each cell's outcome beside the ratings it predicted."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from featquant.cells.outcome import Outcome
from featquant.cells.store import Store
from featquant.data.splits import Split
from featquant.errors import InputError, unknown_name
from featquant.metrics.base import Answers
from featquant.study.migration import migrated
from featquant.study.model import Study

# An algorithm, a feature set or a placebo, and a fold.
Place = tuple[str, str, int]
# Predictions beyond so many bytes are read again when they are needed.
KEPT_BYTES = 3e8


@dataclass(frozen=True, eq=False)
class StoredCell:
    algorithm: str
    feature_set: str
    fold: int
    key: str
    truth_key: str | None
    split: str
    # Without its predictions, which `StoredRun.unclipped` has.
    outcome: Outcome
    # What metrics have worked out of it.
    computed: dict[str, dict[Any, Any]] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, eq=False)
class Situation:
    """The cells of one split that have a result."""

    split: Split
    finished: dict[Place, StoredCell]
    # Every placebo cell that the plan allows for, and its result if it has one.
    placebos: dict[Place, StoredCell | None]


class StoredRun:
    def __init__(self, folder: Path) -> None:
        self.store = Store(folder)
        self.index = self._index()
        self.study = Study.model_validate(migrated(self.index["study"]))
        self.provenance: dict[str, Any] = self.index["provenance"]
        self._kept: dict[str, np.ndarray] = {}
        self._kept_bytes = 0
        self.cells = [cell for entry in self.index["cells"] if (cell := self._load(*entry))]
        self.situations = {name: Situation(split, {}, {}) for name, split in self.study.situations.items()}
        for cell in self.cells:
            if cell.outcome.status == "ok":
                self.situations[cell.split].finished[cell.algorithm, cell.feature_set, cell.fold] = cell
        for algorithm, placebo, fold, key, truth_key, split in self.index.get("placebo_cells", []):
            found = self._load(algorithm, placebo, fold, key, truth_key, split)
            is_ok = found and found.outcome.status == "ok"
            self.situations[split].placebos[algorithm, placebo, fold] = found if is_ok else None
        self.importance = self._outcome(self.index["importance"]) if self.index["importance"] else None
        self.truth = cache(self.store.load_truth)
        self._ratings = cache(lambda key: self.store.load_truth(key, ["rating"]).rating.to_numpy())
        self._numbered = cache(self._number_ids)

    def situation(self, split: str | None = None) -> Situation:
        """By default the first, which is the only one outside `ablate`."""
        if split is not None and split not in self.situations:
            raise InputError(unknown_name("split", split, self.situations))
        return self.situations[split or self.study.split.type]

    @property
    def finished(self) -> list[StoredCell]:
        return [cell for cell in self.cells if cell.outcome.status == "ok"]

    def ratings(self, cell: StoredCell) -> np.ndarray:
        return self._ratings(cell.truth_key)

    def unclipped(self, cell: StoredCell) -> np.ndarray:
        if cell.key in self._kept:
            return self._kept[cell.key]
        if (outcome := self.store.load(cell.key)) is None:
            raise InputError(f"a cell in {self.store.root} is missing or damaged. Run the study again to restore it.")
        return outcome.values

    def predictions(self, cell: StoredCell, array: str | None = None) -> np.ndarray:
        """Those of the test rows, or another array of the cell's. Clipping happens here and nowhere else."""
        predicted = self.unclipped(cell) if array is None else cell.outcome.arrays[array]
        return predicted.clip(*self.study.data.scale) if self.study.clips(cell.algorithm) else predicted

    def answers(self, cell: StoredCell, part: str | None = None) -> Answers:
        """What metrics are given. `part` names a further model whose results the cell holds."""
        ratings, predictions = self.ratings(cell), self.predictions(cell, part)
        if self.study.top_n is None:
            return Answers(np.empty(0, int), np.empty(0, int), ratings, predictions)
        prefix = f"{part}: " if part else ""
        lists = {name.removeprefix(prefix): a for name, a in cell.outcome.arrays.items() if name.startswith(prefix)}
        users, items = self._numbered(cell.truth_key)
        computed = cell.computed.setdefault(prefix, {})
        rules = self.study.relevant_from, self.study.top_n.discount
        return Answers(users, items, ratings, predictions, lists, len(self.items), *rules, computed)

    @cached_property
    def items(self) -> pd.Index:
        """The ids of the items that lists refer to by position."""
        return pd.Index(self.store.load_truth(self.index["items"]).item)

    def _index(self) -> dict[str, Any]:
        return self.store.load_index()

    def _outcome(self, key: str) -> Outcome | None:
        return self.store.load(key)

    def _number_ids(self, truth_key: str) -> tuple[np.ndarray, np.ndarray]:
        truth = self.truth(truth_key)
        return pd.factorize(truth.get("request", truth.user))[0], self.items.get_indexer(truth.item)

    def _load(
        self, algorithm: str, feature_set: str, fold: int, key: str, truth_key: str | None, split: str = ""
    ) -> StoredCell | None:
        """Before format 3 an entry named no split."""
        if (outcome := self._outcome(key)) is None:
            return None
        if self._kept_bytes < KEPT_BYTES:
            self._kept[key] = outcome.values
            self._kept_bytes += outcome.values.nbytes
        outcome = replace(outcome, values=np.empty(0))
        return StoredCell(algorithm, feature_set, fold, key, truth_key, split or self.study.split.type, outcome)
