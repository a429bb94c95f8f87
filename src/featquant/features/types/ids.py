"""Who rated, and what."""

from typing import Literal

import numpy as np

from featquant.features.base import Feature
from featquant.features.encoding import Encoding
from featquant.features.inputs import Block


class IdFeature(Feature):
    """The user's or item's position among the sorted ids; an embedding or one-hot where a model has those."""

    type: Literal["id"]
    of: Literal["user", "item"]
    """Whose id."""

    def encode(self, name: str, encoding: Encoding) -> Block:
        return Block(name, "id", self.of, [name], np.arange(1.0, encoding.sizes[self.of] + 1)[:, None], if_unseen=0)
