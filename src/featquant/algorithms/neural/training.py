"""The training loop that our PyTorch models share."""

import math
from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from featquant.algorithms.base import OwnAlgorithm
from featquant.config.document import Strict
from featquant.features.inputs import Inputs

PREDICTION_BATCH = 8192


class TrainingSettings(Strict):
    embedding_size: int = Field(16, ge=1)
    epochs: int = Field(10, ge=1)
    batch_size: int = Field(1024, ge=2)
    learning_rate: float = Field(0.01, gt=0)
    penalty: float = Field(1e-4, ge=0)
    """L2 penalty on the id embeddings, per rating in a data set of 80,000; it fades as data grows."""
    device: str = "auto"
    """By default a GPU only if the entry has `gpu: true`; otherwise none is visible."""


class TorchAlgorithm(OwnAlgorithm):
    """Adam on standardised ratings, with a rate that rises and then falls to zero."""

    Settings: ClassVar[type[TrainingSettings]] = TrainingSettings
    REFERENCE_ROWS = 80_000
    # A small data set gets smaller batches, or an epoch would be only a few steps.
    MIN_STEPS_AN_EPOCH = 40

    @abstractmethod
    def build(self, train: Inputs) -> nn.Module:
        """The untrained model. It is called with a batch of each of `tensors`."""

    def arrays(self, rows: Inputs) -> list[np.ndarray]:
        return [rows.users, rows.items]

    def configure(self, params: dict[str, Any]) -> None:
        super().configure(params)
        automatic = "cuda" if torch.cuda.is_available() else "cpu"
        self.device = torch.device(automatic if self.settings.device == "auto" else self.settings.device)

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        settings = self.settings
        torch.manual_seed(self.context.seed)
        if self.device.type != "cpu":
            torch.use_deterministic_algorithms(True)
        # Penalised weights decay into denormal numbers, on which a CPU is many times slower.
        torch.set_flush_denormal(True)
        self.mean, self.spread = ratings.mean(), ratings.std() or 1.0
        self.model = self.build(train).to(self.device)
        inputs = self._tensors(train)
        targets = torch.tensor((ratings - self.mean) / self.spread, dtype=torch.float32, device=self.device)

        embeddings = [each.weight for each in self.model.modules() if isinstance(each, nn.Embedding)]
        others = [each for each in self.model.parameters() if not any(each is weight for weight in embeddings)]
        decay = settings.penalty * self.REFERENCE_ROWS / len(train)
        optimiser = torch.optim.Adam([{"params": embeddings, "weight_decay": decay}, {"params": others}], fused=True)
        # Batch normalisation needs two rows a batch.
        batches = min(max(math.ceil(len(train) / settings.batch_size), self.MIN_STEPS_AN_EPOCH), len(train) // 2)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, settings.learning_rate, settings.epochs * batches, pct_start=0.1, cycle_momentum=False
        )
        for _ in range(settings.epochs):
            for batch in torch.randperm(len(train), device=self.device).tensor_split(batches):
                optimiser.zero_grad()
                predicted = self.model(*(tensor.index_select(0, batch) for tensor in inputs))
                nn.functional.mse_loss(predicted, targets[batch]).backward()
                optimiser.step()
                schedule.step()
        self.details = {"device": self.device.type}

    def predict(self, rows: Inputs) -> np.ndarray:
        self.model.eval()
        batches = zip(*(tensor.split(PREDICTION_BATCH) for tensor in self._tensors(rows)), strict=True)
        with torch.no_grad():
            return torch.cat([self.model(*batch) for batch in batches]).cpu().numpy() * self.spread + self.mean

    def close(self) -> None:
        # Later fits in this process must see ordinary arithmetic.
        torch.set_flush_denormal(False)

    def _tensors(self, rows: Inputs) -> list[Tensor]:
        return [torch.tensor(array, device=self.device) for array in self.arrays(rows)]


def id_embedding(count: int, size: int, seen: np.ndarray) -> nn.Embedding:
    """Small random vectors; an id with no training rows keeps the zero vector."""
    embedding = nn.Embedding(count, size)
    with torch.no_grad():
        embedding.weight.normal_(std=0.02)
        embedding.weight[torch.from_numpy(np.bincount(seen, minlength=count) == 0)] = 0
    return embedding


def look_up(embedding: nn.Embedding, ids: Tensor) -> Tensor:
    # The backward pass of index_select is faster on a CPU than the embedding's own.
    return embedding.weight.index_select(0, ids.flatten().long()).view(*ids.shape, -1)
