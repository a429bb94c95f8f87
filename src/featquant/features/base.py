"""What every feature type implements."""

from abc import abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, ClassVar

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from featquant.config.document import Strict
from featquant.features.inputs import Block

if TYPE_CHECKING:
    from featquant.features.encoding import Encoding

Columns = Annotated[
    list[str],
    Field(min_length=1),
    BeforeValidator(lambda names: [names] if isinstance(names, str) else names, str | list[str]),
]


class Feature(Strict):
    """Fitted on training rows, applied to any rows. It counts as one however many columns it has."""

    # The column types that it can be made from.
    accepts: ClassVar[tuple[str, ...]] = ()
    # Roughly how many columns it has, for estimates of time.
    typical_columns: ClassVar[int] = 1

    type: str
    """The kind of feature."""
    shuffle: int | None = Field(None, ge=0)
    """A seed. The feature's values are dealt out at random among its owners, which makes it a placebo."""

    def columns(self) -> list[str]:
        """The data's columns that it reads."""
        column = getattr(self, "column", [])
        return [column] if isinstance(column, str) else column

    def accepted_types(self) -> tuple[str, ...]:
        return self.accepts

    @abstractmethod
    def encode(self, name: str, encoding: "Encoding") -> Block: ...

    def for_pairs(self, block: Block, encoding: "Encoding", pairs: dict[str, np.ndarray]) -> Block:
        """The block for other user-item pairs. `pairs["rating"]` has the training row that gives each its context."""
        return replace(block, values=block.values[pairs["rating"]]) if block.lookup == "rating" else block


class SideFeature(Feature):
    """A feature made from side columns, which can have gaps."""

    known_share: float = Field(1, gt=0, le=1)
    """Only this share of the users (for an item's column, of the items) keep their value."""

    @abstractmethod
    def encode_table(self, name: str, owner: str, table: pd.DataFrame, training: np.ndarray) -> Block:
        """`training` has each training row's position in the table."""

    def encode(self, name: str, encoding: "Encoding") -> Block:
        owner, table = encoding.side_table(self.columns())
        if self.known_share < 1:
            # A larger share includes a smaller. Context is given or withheld by the user.
            size = encoding.sizes["user" if owner == "rating" else owner]
            gives = np.random.default_rng(0).permutation(size) < self.known_share * size
            gives = gives[encoding.lookups["user"]] if owner == "rating" else gives
            table = table.where(np.broadcast_to(gives[:, None], table.shape))
        block = self.encode_table(name, owner, table, encoding.training(owner))
        return replace(block, known=table.notna().any(axis=1).to_numpy())
