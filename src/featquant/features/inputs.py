"""What an algorithm sees of some rows. It never holds their ratings."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Block:
    """One encoded feature, kept once for each user, item or rating rather than once for each row."""

    name: str
    kind: str
    # Which of `Inputs.lookups` leads from a row to its line in `values`.
    lookup: str
    columns: list[str]
    values: np.ndarray


@dataclass(frozen=True)
class Inputs:
    n_users: int
    n_items: int
    lookups: dict[str, np.ndarray]
    blocks: list[Block]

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
        return replace(self, lookups={name: lines[rows] for name, lines in self.lookups.items()})

    def values(self, block: Block) -> np.ndarray:
        return block.values[self.lookups[block.lookup]]

    def matrix(self) -> np.ndarray:
        """One line a row, one column for each of `columns`."""
        # Filling column by column is several times faster than scattering narrow blocks across rows.
        matrix = np.empty((len(self), len(self.columns)), order="F")
        targets = iter(matrix.T)
        for block in self.blocks:
            for source in block.values.T:
                np.take(source.astype(float), self.lookups[block.lookup], out=next(targets), mode="clip")
        return matrix
