"""Wide & Deep (Cheng et al., 2016) and the Deep Interest Network (Zhou et al., 2018), for ratings."""

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from torch import Tensor, nn

from featquant.algorithms.base import require_memory
from featquant.algorithms.training import TorchAlgorithm, TrainingSettings, id_embedding, look_up
from featquant.algorithms.views import Standardiser
from featquant.errors import CellError
from featquant.features.inputs import SPARSE, Inputs

FLAGGED = ("category", "labels", *SPARSE)


class NetworkSettings(TrainingSettings):
    layers: list[int] = Field([64, 32], min_length=1)
    dropout: float = Field(0.1, ge=0, lt=1)
    side_embedding_size: int = Field(4, ge=1)


class InterestSettings(NetworkSettings):
    history: int = Field(10, ge=1)
    # The feature that says which items came last. In a set without it, row order does.
    time_feature: str = "timestamp"


class _SideColumns:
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


class _Fields(nn.Module):
    """One vector for each id and each categorical feature, beside the numbers."""

    def __init__(self, train: Inputs, side: _SideColumns, settings: NetworkSettings) -> None:
        super().__init__()
        self.ids = _id_embeddings(train, settings.embedding_size)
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


def _id_embeddings(train: Inputs, size: int) -> nn.ModuleDict:
    """Embeddings for the ids that the feature set holds, and no others."""
    present = {block.lookup for block in train.blocks if block.kind == "id"}
    counts = {"user": train.n_users, "item": train.n_items}
    return nn.ModuleDict({o: id_embedding(n, size, train.lookups[o]) for o, n in counts.items() if o in present})


def _perceptron(width: int, settings: NetworkSettings) -> nn.Sequential:
    layers: list[nn.Module] = []
    for size in settings.layers:
        layers += [nn.Linear(width, size), nn.ReLU(), nn.Dropout(settings.dropout)]
        width = size
    return nn.Sequential(*layers, nn.Linear(width, 1), nn.Flatten(0))


class _WideDeepModel(nn.Module):
    def __init__(self, train: Inputs, side: _SideColumns, settings: NetworkSettings) -> None:
        super().__init__()
        self.fields = _Fields(train, side, settings)
        self.deep = _perceptron(self.fields.size, settings)
        self.wide_ids = _id_embeddings(train, 1)
        self.wide_side = nn.Parameter(torch.zeros(sum(self.fields.widths)))

    def forward(self, users: Tensor, items: Tensor, side: Tensor, windows: Tensor) -> Tensor:
        ids = {"user": users, "item": items}
        wide = side @ self.wide_side + sum(look_up(table, ids[owner])[:, 0] for owner, table in self.wide_ids.items())
        return wide + self.deep(torch.cat(self.fields(ids, side, windows), dim=1))


class _InterestModel(nn.Module):
    ATTENTION_UNITS = 16

    def __init__(self, train: Inputs, side: _SideColumns, settings: InterestSettings) -> None:
        super().__init__()
        self.fields = _Fields(train, side, settings)
        if len(self.fields.ids) < 2:
            raise CellError("DIN needs a feature set with both the user id and the item id.")
        size = settings.embedding_size
        self.register_buffer("history", torch.tensor(recent_items(train, settings.history, settings.time_feature)))
        # The attention unit's first layer, on [past, target, past * target], split so that
        # the target's part is computed once a row.
        self.of_past, self.of_target, self.of_both = (nn.Linear(size, self.ATTENTION_UNITS) for _ in range(3))
        self.attention = nn.Linear(self.ATTENTION_UNITS, 1)
        self.deep = _perceptron(self.fields.size + size, settings)

    def forward(self, users: Tensor, items: Tensor, side: Tensor, windows: Tensor) -> Tensor:
        fields = self.fields({"user": users, "item": items}, side, windows)
        history, target = self.history[users.long()], fields[1][:, None]
        past = look_up(self.fields.ids["item"], history.clamp(min=0))
        hidden = self.of_past(past) + self.of_target(target) + self.of_both(past * target)
        # No test row finds its own item in the history, so no training row may.
        weights = self.attention(hidden.relu()) * ((history >= 0) & (history != items[:, None]))[..., None]
        return self.deep(torch.cat([*fields, (weights * past).mean(1)], dim=1))


def recent_items(train: Inputs, length: int, time_feature: str) -> np.ndarray:
    """Each user's last training items, newest first, padded with -1."""
    times = next((train.values(b)[:, 0] for b in train.blocks if b.name == time_feature), np.zeros(len(train)))
    newest_first = np.argsort(times, kind="stable")[::-1]
    users, items = train.users[newest_first], train.items[newest_first]
    age = pd.Series(users).groupby(users).cumcount().to_numpy()
    history = np.full((train.n_users, length), -1)
    history[users[age < length], age[age < length]] = items[age < length]
    return history


class WideDeep(TorchAlgorithm):
    Settings = NetworkSettings
    Model: type[nn.Module] = _WideDeepModel

    def build(self, train: Inputs) -> nn.Module:
        self.side = _SideColumns(train)
        return self.Model(train, self.side, self.settings)

    def arrays(self, rows: Inputs) -> list[np.ndarray]:
        return [rows.users, rows.items, self.side.of(rows), self.side.windows_of(rows)]


class DeepInterest(WideDeep):
    Settings = InterestSettings
    Model = _InterestModel
