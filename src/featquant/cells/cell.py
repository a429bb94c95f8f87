"""A cell: one stored piece of work on one feature set and fold."""

from dataclasses import dataclass
from textwrap import shorten

from featquant.cells.jobs.fit import Request
from featquant.config.algorithm import AlgorithmSpec
from featquant.features.base import Feature

IMPORTANCE = "Gini importance"


@dataclass(frozen=True, eq=False, kw_only=True)
class Cell:
    name: str
    feature_set: str
    # The type of its split.
    split: str
    fold: int
    # A hash of all that it consumes.
    key: str
    features: dict[str, Feature]

    @property
    def family(self) -> str:
        """The name under which it is chosen and counted."""
        return self.name

    def __str__(self) -> str:
        return f"{self.name} on {self.feature_set}, {self.split} fold {self.fold}"


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelCell(Cell):
    """An algorithm's predictions."""

    algorithm: AlgorithmSpec
    request: Request
    # If some of the set's features are shuffled: the name of that placebo.
    placebo: str | None = None

    @property
    def family(self) -> str:
        """The entry that the cell's was derived from for a sweep, or else its own."""
        return self.algorithm.point.of if self.algorithm.point else self.name

    @property
    def fits(self) -> int:
        """How many models it needs. Ordering features best first takes about four for each."""
        counts = self.request.best_counts
        return 1 + len(counts) + 4 * len(self.features) if counts else 1

    def __str__(self) -> str:
        features = shorten(self.placebo, 80, placeholder=" ...") if self.placebo else self.feature_set
        return f"{self.name} on {features}, {self.split} fold {self.fold}"


@dataclass(frozen=True, eq=False, kw_only=True)
class ForestCell(Cell):
    """A random forest's importances."""

    trees: int
