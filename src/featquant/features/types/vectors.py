"""Vectors that a table has."""

from typing import Literal

import numpy as np
import pandas as pd

from featquant.data.packing import unpacked
from featquant.features.base import SideFeature
from featquant.features.columns import vector_block
from featquant.features.inputs import Block


class VectorFeature(SideFeature):
    """A list of numbers, such as an embedding. A gap gets the mean of the training rows' vectors."""

    accepts = ("vector",)
    typical_columns = 200
    type: Literal["vector"]
    column: str
    """The column of vectors."""

    def encode_table(self, name: str, owner: str, table: pd.DataFrame, training: np.ndarray) -> Block:
        return vector_block(name, owner, unpacked(table[self.column]), training)
