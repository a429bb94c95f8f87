"""SVD++ (Koren, 2008), trained by Adam."""

import numpy as np
import torch
from torch import Tensor, nn

from featquant.algorithms.neural.training import TorchAlgorithm, id_embedding, look_up
from featquant.algorithms.traits import Traits
from featquant.features.inputs import Inputs


class SVDpp(TorchAlgorithm):
    traits = Traits(uses_features=False)

    def build(self, train: Inputs) -> nn.Module:
        return _Model(train, self.settings.embedding_size)


class _Model(nn.Module):
    def __init__(self, train: Inputs, size: int) -> None:
        super().__init__()
        # The last entry of a user's or item's vector is its bias.
        self.users = id_embedding(train.n_users, size + 1, train.users)
        self.items = id_embedding(train.n_items, size + 1, train.items)
        self.implicit = id_embedding(train.n_items, size, train.items)
        self.bias = nn.Parameter(torch.zeros(()))
        users, items = np.unique(np.stack([train.users, train.items]), axis=1)
        counts = np.bincount(users, minlength=train.n_users)
        self.register_buffer("rated", torch.tensor(items, dtype=torch.long))
        self.register_buffer("counts", torch.tensor(counts))
        self.register_buffer("starts", torch.tensor(np.cumsum(counts) - counts))

    def forward(self, users: Tensor, items: Tensor) -> Tensor:
        user, item = look_up(self.users, users), look_up(self.items, items)
        distinct, repeats = users.long().unique(return_inverse=True)
        taste = user[:, :-1] + self._implicit_taste(distinct).index_select(0, repeats)
        return self.bias + user[:, -1] + item[:, -1] + (taste * item[:, :-1]).sum(1)

    def _implicit_taste(self, users: Tensor) -> Tensor:
        """The sum of the implicit vectors of each user's rated items, over the root of their number."""
        counts = self.counts[users]
        owner = torch.repeat_interleave(counts)
        shift = self.starts[users] - (counts.cumsum(0) - counts)
        rated = self.rated[torch.arange(len(owner), device=users.device) + shift[owner]]
        # Summing along the last axis is several times faster than adding many short rows.
        vectors = self.implicit.weight.T.contiguous().index_select(1, rated)
        sums = vectors.new_zeros(len(vectors), len(users)).index_add(1, owner, vectors)
        return (sums / counts.clamp(min=1).sqrt()).T
