"""What a model is asked for, and what judges it."""

from dataclasses import dataclass

from featquant.metrics.base import Metric


@dataclass(frozen=True)
class ListRequest:
    lengths: tuple[int, ...]
    # Lists are made for a random sample of so many users.
    max_users: int | None = None


@dataclass(frozen=True)
class Goal:
    """The study's metric, by which searches and selections choose."""

    metric: Metric
    # For a metric of lists.
    relevant_from: float = 0
    discount: str = "lenskit"
    max_users: int | None = None
