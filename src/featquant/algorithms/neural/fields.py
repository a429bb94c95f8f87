"""The inputs and layers that our networks with features share."""

from typing import ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from featquant.algorithms.neural.training import TorchAlgorithm, TrainingSettings, id_embedding, look_up
from featquant.algorithms.views import Standardiser
from featquant.features.inputs import SPARSE, Inputs
from featquant.support.machine import require_memory

FLAGGED = ("category", "labels", *SPARSE)


class NetworkSettings(TrainingSettings):
    layers: list[int] = Field([64, 32], min_length=1)
    dropout: float = Field(0.1, ge=0, lt=1)
    side_embedding_size: int = Field(4, ge=1)


class SideColumns:
    """Standardised numbers, then each other feature's flags or weights, scaled to sum to one; and windows' numbers."""

    def __init__(self, train: Inputs) -> None:
        self.scalers = {b.name: Standardiser(train.values(b)) for b in train.blocks if b.kind == "number"}
        self.numbers = sum(len(block.columns) for block in train.blocks if block.kind == "number")
        self.flag_widths = [len(block.columns) for block in train.blocks if block.kind in FLAGGED]

    def of(self, rows: Inputs) -> np.ndarray:
        require_memory(3 * 4 * len(rows) * len(rows.columns), "The network's inputs")
        tables = [(b.lookup, self.scalers[b.name](b.values)) for b in rows.blocks if b.kind == "number"]
        flags = [(block.lookup, block.dense()) for block in rows.blocks if block.kind in FLAGGED]
        tables += [(lookup, each / each.sum(axis=1, keepdims=True).clip(min=1)) for lookup, each in flags]
        parts = [table.astype(np.float32)[rows.lookups[lookup]] for lookup, table in tables]
        return np.hstack([np.empty((len(rows), 0), np.float32), *parts])

    @staticmethod
    def windows_of(rows: Inputs) -> np.ndarray:
        """A window not seen in training is 0."""
        numbers = np.hstack([np.empty((len(rows), 0)), *(rows.values(b) for b in rows.blocks if b.kind == "window")])
        return np.where(numbers % 1, 0, numbers).astype(int)


class Fields(nn.Module):
    """One vector for each id and each categorical feature, beside the numbers."""

    def __init__(self, train: Inputs, side: SideColumns, settings: NetworkSettings) -> None:
        super().__init__()
        self.ids = id_embeddings(train, settings.embedding_size)
        self.widths = [side.numbers, *side.flag_widths]
        size = settings.side_embedding_size
        self.categories = nn.ParameterList(torch.randn(width, size) * 0.1 for width in side.flag_widths)
        self.windows = nn.ModuleList(id_embedding(seen.max() + 1, size, seen) for seen in side.windows_of(train).T)
        small = len(self.categories) + len(self.windows)
        self.size = len(self.ids) * settings.embedding_size + side.numbers + small * size

    def forward(self, ids: dict[str, Tensor], side: Tensor, windows: Tensor) -> list[Tensor]:
        numbers, *flags = side.split(self.widths, dim=1)
        embedded = [each @ weights for each, weights in zip(flags, self.categories, strict=True)]
        embedded += [look_up(table, windows[:, at]) for at, table in enumerate(self.windows)]
        return [*(look_up(table, ids[owner]) for owner, table in self.ids.items()), numbers, *embedded]


def id_embeddings(train: Inputs, size: int) -> nn.ModuleDict:
    """Embeddings for the ids that the feature set holds, and no others."""
    blocks = {block.owner: block for block in train.blocks if block.kind == "id"}
    owners = [owner for owner in ("user", "item") if owner in blocks]
    return nn.ModuleDict({o: id_embedding(len(blocks[o].values), size, id_positions(train, o)) for o in owners})


def id_positions(rows: Inputs, owner: str) -> np.ndarray:
    """Through the id feature, which hides an id that test rows lack."""
    lookup = next((block.lookup for block in rows.blocks if block.kind == "id" and block.owner == owner), owner)
    return rows.lookups[lookup]


class Dropout(nn.Module):
    """Each mask is a random stretch of one long mask. On a CPU, drawing new ones takes a third of the training."""

    STARTS = 2**18

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share, self.mask = share, torch.empty(0)

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        if len(self.mask) < (needed := self.STARTS + values.numel()):
            self.mask = nn.functional.dropout(values.new_ones(needed), self.share)
        start = int(torch.randint(self.STARTS, ()))
        return values * self.mask[start : start + values.numel()].view_as(values)


def perceptron(width: int, settings: NetworkSettings) -> nn.Sequential:
    layers: list[nn.Module] = []
    for size in settings.layers:
        layers += [nn.Linear(width, size), nn.ReLU(inplace=True), Dropout(settings.dropout)]
        width = size
    return nn.Sequential(*layers, nn.Linear(width, 1), nn.Flatten(0))


class FieldNetwork(TorchAlgorithm):
    """Its model is called with the users, the items, the side columns and the windows."""

    Model: ClassVar[type[nn.Module]]

    def build(self, train: Inputs) -> nn.Module:
        self.side = SideColumns(train)
        return self.Model(train, self.side, self.settings)

    def arrays(self, rows: Inputs) -> list[np.ndarray]:
        return [id_positions(rows, "user"), id_positions(rows, "item"), self.side.of(rows), self.side.windows_of(rows)]
