"""Wide & Deep (Cheng et al., 2016), for ratings."""

import torch
from torch import Tensor, nn

from featquant.algorithms.neural.fields import (
    FieldNetwork,
    Fields,
    NetworkSettings,
    SideColumns,
    id_embeddings,
    perceptron,
)
from featquant.algorithms.neural.training import look_up
from featquant.algorithms.traits import Traits
from featquant.features.inputs import Inputs


class _WideDeepModel(nn.Module):
    def __init__(self, train: Inputs, side: SideColumns, settings: NetworkSettings) -> None:
        super().__init__()
        self.fields = Fields(train, side, settings)
        self.deep = perceptron(self.fields.size, settings)
        self.wide_ids = id_embeddings(train, 1)
        self.wide_side = nn.Parameter(torch.zeros(sum(self.fields.widths)))

    def forward(self, users: Tensor, items: Tensor, side: Tensor, windows: Tensor) -> Tensor:
        ids = {"user": users, "item": items}
        wide = side @ self.wide_side + sum(look_up(table, ids[owner])[:, 0] for owner, table in self.wide_ids.items())
        return wide + self.deep(torch.cat(self.fields(ids, side, windows), dim=1))


class WideDeep(FieldNetwork):
    traits = Traits()

    Settings = NetworkSettings
    Model = _WideDeepModel
