"""What every metric implements, and what it is given."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np


@dataclass(frozen=True)
class Answers:
    """What a model answered for some held-out rows, beside the truth."""

    # Rows with the same number share a list: those of one user, or of one user in one context.
    users: np.ndarray
    # Positions in the table of items, to which lists refer too.
    items: np.ndarray
    ratings: np.ndarray
    # Empty for a model that only ranks.
    predictions: np.ndarray
    # The arrays that `training.lists.recommend` returns.
    lists: dict[str, np.ndarray] = field(default_factory=dict)
    n_items: int = 0
    relevant_from: float = 0
    discount: str = "lenskit"
    # For work that several metrics share.
    computed: dict[Any, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Shares:
    """Each held-out row's part in a metric. The metric is a function of sum(values) / sum(weights)."""

    values: np.ndarray
    weights: np.ndarray

    def mean(self) -> float:
        total = self.weights.sum()
        return float(self.values.sum() / total) if total else np.nan


class Metric(ABC):
    key: ClassVar[str]
    title: ClassVar[str]
    lower_is_better: ClassVar[bool]
    # Without shares there is no paired test, so such a metric cannot be a study's own.
    has_shares: ClassVar[bool] = True
    # The length of the lists that it judges, if it judges lists.
    length: int | None = None

    @property
    def name(self) -> str:
        return f"{self.key}@{self.length}" if self.length else self.key

    @property
    def label(self) -> str:
        return f"{self.title}@{self.length}" if self.length else self.title

    @property
    def direction(self) -> str:
        return "lower is better" if self.lower_is_better else "higher is better"

    def as_loss(self, value: Any) -> Any:
        """A value or a change, with the sign that makes lower better."""
        return value if self.lower_is_better else -value

    def applies_to(self, answers: Answers) -> bool:
        return True

    def shares(self, answers: Answers) -> Shares:
        raise NotImplementedError

    def from_mean(self, mean: float) -> float:
        return mean

    def score(self, answers: Answers) -> float:
        return self.from_mean(self.shares(answers).mean())

    @abstractmethod
    def smallest_effect(self, scale: tuple[float, float], share_of_reference: float) -> float:
        """The change below which a difference is negligible, unless the study states one."""
