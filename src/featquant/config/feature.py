"""How features and feature sets are described."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from featquant.config.document import Strict

Statistic = Literal["mean", "median", "mode", "min", "max", "std", "kurtosis", "skew", "count"]


class FeatureBase(Strict):
    # The column types this kind of feature can be made from.
    accepts: ClassVar[tuple[str, ...]] = ()

    def sources(self) -> list[str]:
        return []


class IdFeature(FeatureBase):
    type: Literal["id"]
    of: Literal["user", "item"]


class StatisticFeature(FeatureBase):
    type: Literal["statistic"]
    of: Literal["user", "item"]
    statistic: Statistic


class NumberFeature(FeatureBase):
    accepts = ("number", "date")
    type: Literal["number"]
    column: Annotated[list[str], BeforeValidator(lambda c: [c] if isinstance(c, str) else c), Field(min_length=1)]
    fill: float | None = None
    round: bool = False

    def sources(self) -> list[str]:
        return self.column


class CategoryFeature(FeatureBase):
    accepts = ("text", "number")
    type: Literal["category"]
    column: str
    bin_width: float | None = Field(None, gt=0)
    pad: int = Field(0, ge=0, le=100)
    prefix: int | None = Field(None, gt=0)

    def sources(self) -> list[str]:
        return [self.column]


class LabelsFeature(FeatureBase):
    accepts = ("labels",)
    type: Literal["labels"]
    column: str

    def sources(self) -> list[str]:
        return [self.column]


Feature = Annotated[
    IdFeature | StatisticFeature | NumberFeature | CategoryFeature | LabelsFeature, Field(discriminator="type")
]


class OrderStep(Strict):
    """Stable-sort the rows by a column, or group them by it in order of first appearance."""

    sort: str | None = None
    group: str | None = None

    @model_validator(mode="after")
    def _one_action(self) -> Self:
        if (self.sort is None) == (self.group is None):
            raise ValueError("give either 'sort' or 'group'")
        return self

    @property
    def column(self) -> str:
        return self.sort or self.group or ""


class RowRule(Strict):
    require: list[str] = []
    order: list[OrderStep] = []

    def sources(self) -> list[str]:
        return [*self.require, *(step.column for step in self.order)]


def _flatten(names: Any) -> Any:
    """Let a set include another list through a YAML alias."""
    if not isinstance(names, list):
        return names
    return [name for entry in names for name in (_flatten(entry) if isinstance(entry, list) else [entry])]


class FeatureSet(Strict):
    features: Annotated[list[str], BeforeValidator(_flatten), Field(min_length=1)]
    rows: RowRule = RowRule()

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, content: Any) -> Any:
        return {"features": content} if isinstance(content, list) else content

    @model_validator(mode="after")
    def _no_repeats(self) -> Self:
        if repeated := [name for name in self.features if self.features.count(name) > 1]:
            raise ValueError(f"the feature '{repeated[0]}' is listed twice")
        return self
