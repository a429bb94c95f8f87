"""How top-N evaluation and the diversity re-ranker are described."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from featquant.config.document import Strict

Length = Annotated[int, Field(ge=1, le=10_000)]
Lengths = Annotated[list[Length], Field(min_length=1, max_length=50), AfterValidator(lambda n: sorted(set(n)))]


class TopN(Strict):
    lengths: Lengths = [10]
    """The lengths of the lists."""
    relevant_from: float | None = None
    """A test rating of at least this is relevant. By default, the top quarter of the scale."""
    time: str | None = None
    """The column that says which of a user's training ratings is the latest. By default, row order."""
    context: list[str] = []
    """Columns of the ratings that are known when a list is asked for. A user gets a list in each such context."""
    discount: Literal["lenskit", "standard"] = "lenskit"
    """NDCG divides a hit by log2(max(rank, 2)) as LensKit does, or by log2(rank + 1)."""
    users: int | None = Field(None, ge=1)
    """Make lists for a random sample of this many users."""
    smallest_share: float = Field(0.02, gt=0, lt=1)
    """A change below this share of a metric is negligible."""


class Rerank(Strict):
    """Keep the top of a list, and fill the rest with the candidates least like it."""

    keep: float = Field(0.8, gt=0, le=1)
    """The share of a list that stays as it is."""
    pool: float = Field(3, ge=1, le=100)
    """The candidates are the best `pool` times the list's length."""
    popularity_groups: int = Field(3, ge=1, le=100)
    """Into how many groups of popularity the items are cut. The groups take turns."""
