"""Pick features by their owner and kind, for algorithms that need no feature of a particular name."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from scipy import sparse

from featquant.features.inputs import MISSING, Block, Inputs


def side_blocks(inputs: Inputs, owner: str, kinds: Collection[str]) -> list[Block]:
    """Each has a value for each user or item. Of an out-of-fold statistic, that is the one test rows get."""
    size = inputs.n_users if owner == "user" else inputs.n_items
    return [replace(b, values=b.values[-size:]) for b in inputs.blocks if b.owner == owner and b.kind in kinds]


def item_table(inputs: Inputs, kinds: Collection[str]) -> sparse.csr_array:
    """The items' features side by side. Two items are not alike for lacking the same thing, so gaps have no column."""
    parts = [
        sparse.csr_array(block.values, dtype=float)[:, np.array(block.columns) != f"{block.name}={MISSING}"]
        for block in side_blocks(inputs, "item", kinds)
    ]
    return sparse.hstack([sparse.csr_array((inputs.n_items, 0)), *parts], format="csr")
