"""How the values of a sweep are described."""

import math
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from featquant.config.document import Strict

MAX_POINTS = 1000


class Range(Strict):
    """From one number to another, both included, by `step` or in `count` values."""

    low: float = Field(alias="from", allow_inf_nan=False)
    """The first value."""
    high: float = Field(alias="to", allow_inf_nan=False)
    """The last value."""
    step: float | None = Field(None, gt=0)
    """The distance between two values."""
    count: int | None = Field(None, ge=2, le=MAX_POINTS)
    """How many values."""
    log: bool = False
    """Space them evenly on a logarithmic scale."""

    @model_validator(mode="after")
    def _one_valid_spacing(self) -> Self:
        if (self.step is None) == (self.count is None):
            raise ValueError("give either 'step' or 'count'")
        if self.low >= self.high:
            raise ValueError("'from' must be below 'to'")
        if self.log and not (self.count and self.low > 0):
            raise ValueError("'log' needs a 'count' and a range above zero")
        if self.step and (self.high - self.low) / self.step >= MAX_POINTS:
            raise ValueError(f"a sweep may have up to {MAX_POINTS:,} values")
        return self

    def values(self, whole: bool) -> list[float]:
        """With `whole`, they are integers if they all come out so."""
        if self.step:
            steps = math.floor(round((self.high - self.low) / self.step, 9))
            exact = [self.low + at * self.step for at in range(steps + 1)]
        else:
            assert self.count
            shares = [at / (self.count - 1) for at in range(self.count)]
            low, high = self.low, self.high
            exact = [low * (high / low) ** share if self.log else low + (high - low) * share for share in shares]
        values = [float(f"{value:.{10 if self.step else 6}g}") for value in exact]
        return list(map(int, values)) if whole and all(value.is_integer() for value in values) else values


def _listed(content: Any) -> Any:
    if not isinstance(content, dict):
        return content
    # To scikit-learn, 1 and 1.0 can mean different things.
    return Range.model_validate(content).values(whole=not any(isinstance(each, float) for each in content.values()))


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(map(str, values))) < len(values):
        raise ValueError("a value is listed twice")
    return values


SweepValues = Annotated[
    list[Any],
    Field(min_length=1, max_length=MAX_POINTS),
    BeforeValidator(_listed, list[Any] | Range),
    AfterValidator(_distinct),
]


class SweepPoint(Strict):
    """Which sweep an entry was derived for."""

    of: str
    parameter: str
    value: Any
