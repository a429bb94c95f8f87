"""The Deep Interest Network (Zhou et al., 2018), for ratings."""

import numpy as np
import pandas as pd
import torch
from pydantic import Field
from torch import Tensor, nn

from featquant.algorithms.neural.fields import (
    FieldNetwork,
    Fields,
    NetworkSettings,
    SideColumns,
    id_positions,
    perceptron,
)
from featquant.algorithms.neural.training import look_up
from featquant.algorithms.traits import Traits
from featquant.errors import CellError
from featquant.features.inputs import Inputs


class InterestSettings(NetworkSettings):
    history: int = Field(10, ge=1)
    # The feature that says which items came last. In a set without it, row order does.
    time_feature: str = "timestamp"


class _InterestModel(nn.Module):
    ATTENTION_UNITS = 16

    def __init__(self, train: Inputs, side: SideColumns, settings: InterestSettings) -> None:
        super().__init__()
        self.fields = Fields(train, side, settings)
        if len(self.fields.ids) < 2:
            raise CellError("DIN needs a feature set with both the user id and the item id.")
        size = settings.embedding_size
        self.register_buffer("history", torch.tensor(recent_items(train, settings.history, settings.time_feature)))
        # The attention unit's first layer, on [past, target, past * target], split so that
        # the target's part is computed once a row.
        self.of_past, self.of_target, self.of_both = (nn.Linear(size, self.ATTENTION_UNITS) for _ in range(3))
        self.attention = nn.Linear(self.ATTENTION_UNITS, 1)
        self.deep = perceptron(self.fields.size + size, settings)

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
    users, items = (id_positions(train, owner)[newest_first] for owner in ("user", "item"))
    age = pd.Series(users).groupby(users).cumcount().to_numpy()
    history = np.full((train.n_users + 1, length), -1)
    history[users[age < length], age[age < length]] = items[age < length]
    return history


class DeepInterest(FieldNetwork):
    traits = Traits()

    Settings = InterestSettings
    Model = _InterestModel
