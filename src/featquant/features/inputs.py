"""What an algorithm sees of some rows. It never holds their ratings."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from featquant.data.rows import Fold, Rows, deal
from featquant.data.splits import Split
from featquant.support.machine import require_memory

# Kinds whose one column numbers the members of a large set, such as the users or the sittings.
CODED = ("id", "window")
# Kinds whose values are a SciPy sparse matrix of weights.
SPARSE = ("text", "history")
MISSING, OTHER = "(missing)", "(other)"
OUT_OF_FOLD_PARTS = 5


def out_of_fold_parts(training: Rows, split: Split) -> np.ndarray:
    """Cut as the test rows are, so that out-of-fold features mean the same for both."""
    return deal(split.groups(training), split.unit, OUT_OF_FOLD_PARTS, seed=0)


@dataclass(frozen=True)
class Block:
    """One encoded feature, kept once for each user, item or rating rather than once for each row."""

    name: str
    kind: str
    # Which of `Inputs.lookups` leads from a row to its position in `values`.
    lookup: str
    columns: list[str]
    values: Any
    # For what comes from a user's or item's own training rows: the value that stands for having none.
    if_unseen: float | None = None
    # Whether it was computed from training ratings, and whether a higher value then speaks for a higher rating.
    from_ratings: bool = False
    rising: bool = False
    # For a side feature: which of the owners have a value.
    known: np.ndarray | None = None
    # Whether its first column is the time of the rating.
    is_time: bool = False
    # Whether its columns mean something only together.
    is_vector: bool = False
    # Whether it is worked out for each user-item pair, and so is no table of users, items or contexts.
    is_of_pairs: bool = False

    @property
    def owner(self) -> str:
        return self.lookup.split()[0]

    def dense(self) -> np.ndarray:
        return self.values.toarray() if self.kind in SPARSE else self.values


@dataclass(frozen=True)
class Inputs:
    n_users: int
    n_items: int
    lookups: dict[str, np.ndarray]
    blocks: list[Block]
    # The rows behind the lookup "rating", and how test rows are held out from them.
    origin: tuple[Rows, Split] | None = None
    # For the user and the item: the share of test rows in which they are expected to be new.
    hidden_shares: dict[str, float] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.users)

    @property
    def users(self) -> np.ndarray:
        return self.lookups["user"]

    @property
    def items(self) -> np.ndarray:
        return self.lookups["item"]

    @property
    def columns(self) -> list[str]:
        return [column for block in self.blocks for column in block.columns]

    def take(self, rows: np.ndarray | slice) -> "Inputs":
        return replace(self, lookups={name: positions[rows] for name, positions in self.lookups.items()})

    def validation(self, share: float, seed: int) -> Fold:
        """Hold out a share of these rows as test rows are held out, for an algorithm that validates by itself."""
        assert self.origin
        rows, split = self.origin
        return split.validation(rows.take(self.lookups["rating"]), share, seed)

    def out_of_fold_parts(self) -> np.ndarray:
        """For training rows: the part whose ratings each one's out-of-fold features leave out."""
        assert self.origin
        rows, split = self.origin
        return out_of_fold_parts(rows.take(self.lookups["rating"]), split)

    def block(self, name: str) -> Block:
        return next(block for block in self.blocks if block.name == name)

    def only(self, features: Iterable[str]) -> "Inputs":
        """With these features, in this order."""
        by_name = {block.name: block for block in self.blocks}
        return replace(self, blocks=[by_name[name] for name in features])

    def values(self, block: Block) -> Any:
        return block.values[self.lookups[block.lookup]]

    def matrix(self) -> np.ndarray:
        """The rows by `columns`."""
        require_memory(2 * 8 * len(self) * len(self.columns), "The feature matrix")
        # Filling column by column is several times faster than scattering narrow blocks across rows.
        matrix = np.empty((len(self), len(self.columns)), order="F")
        targets = iter(matrix.T)
        for block in self.blocks:
            for source in block.dense().T:
                np.take(source.astype(float), self.lookups[block.lookup], out=next(targets), mode="clip")
        return matrix

    def counts(self) -> Any:
        """Users by items, sparse: how many rows each pair has."""
        from scipy.sparse import csr_array

        return csr_array((np.ones(len(self), np.float32), (self.users, self.items)), shape=(self.n_users, self.n_items))

    def rating_matrix(self, values: np.ndarray) -> Any:
        """Users by items, sparse. A repeated pair gets the mean of its values."""
        from scipy.sparse import csr_array

        means = pd.Series(values).groupby(self.users.astype(np.int64) * self.n_items + self.items).mean()
        places = np.divmod(means.index.to_numpy(), self.n_items)
        return csr_array((means.to_numpy(float), places), shape=(self.n_users, self.n_items))
