"""How published results and claims are described."""

from typing import Literal

from featquant.config.document import Strict


class Claim(Strict):
    """A published claim. `drop`: RMSE falls by `percent` from the smallest set to the largest.
    `beats`: `who` beats `other` on most sets. `best`: `who` has the lowest RMSE on every set.
    `not-monotonic`: each category in `who` gets worse at some step to a larger set.
    """

    text: str
    """The claim in words."""
    test: Literal["drop", "beats", "best", "not-monotonic"]
    """How it is tested."""
    who: list[str] = []
    """The algorithms or categories that it is about."""
    other: list[str] = []
    """For `beats`: those that are beaten."""
    percent: float = 0
    """For `drop`: by how much."""


class Published(Strict):
    source: str
    """Where the results are published."""
    data: str
    """The name of the data set they were made on."""
    statistics: str
    """Whether their statistics were in-sample or out-of-fold."""
    split_seed: int
    """The seed of their folds."""
    claims: list[Claim] = []
    """The claims to test against our scores."""
    rmse: dict[str, dict[str, float]] = {}
    """The mean RMSE of each algorithm on each feature set."""
