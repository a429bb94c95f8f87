"""How features and feature sets are described."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from featquant.config.document import Strict
from featquant.config.plugins import Plugin

Statistic = Literal["mean", "median", "mode", "min", "max", "std", "kurtosis", "skew", "count"]


Columns = Annotated[
    list[str],
    Field(min_length=1),
    BeforeValidator(lambda names: [names] if isinstance(names, str) else names, str | list[str]),
]
MaxLevels = Annotated[int, Field(ge=1, le=1000)]


class FeatureBase(Strict):
    # The column types this kind of feature can be made from.
    accepts: ClassVar[tuple[str, ...]] = ()
    # A seed. The feature's values are dealt out at random among its owners, which makes it a placebo.
    shuffle: int | None = Field(None, ge=0)

    def columns(self) -> list[str]:
        column = getattr(self, "column", [])
        return [column] if isinstance(column, str) else column


class SideFeature(FeatureBase):
    """A feature made from side columns, which can have gaps."""

    # Only this share of the users (for an item's column, of the items) keep their value.
    known_share: float = Field(1, gt=0, le=1)


class IdFeature(FeatureBase):
    """The user's or item's position among the sorted ids; an embedding or one-hot where a model has those."""

    type: Literal["id"]
    of: Literal["user", "item"]


class StatisticFeature(FeatureBase):
    """A statistic of the user's or item's training ratings."""

    type: Literal["statistic"]
    of: Literal["user", "item"]
    statistic: Statistic


class HistoryFeature(FeatureBase):
    """The items that the user rated in training, or the users who rated the item, without their ratings."""

    type: Literal["history"]
    of: Literal["user", "item"]


class WindowFeature(FeatureBase):
    """The window of `seconds` that a rating falls in. A sitting is one user's window; a period is everyone's."""

    accepts = ("number", "date")
    type: Literal["sitting", "period"]
    column: str
    seconds: float = Field(gt=0)


class NumberFeature(SideFeature):
    """Numbers. Without `fill`, a gap gets the training median and an indicator column."""

    accepts = ("number", "date")
    type: Literal["number"]
    column: Columns
    fill: float | None = None
    round: bool = False
    log: bool = False


class DateFeature(SideFeature):
    """A date as Unix seconds or its year, or its month, weekday or hour as a category."""

    accepts = ("date",)
    type: Literal["date"]
    column: str
    part: Literal["time", "year", "month", "weekday", "hour"] = "time"


class CategoryFeature(SideFeature):
    """One column for each common value, after optional binning or cutting to a prefix."""

    accepts = ("text", "number")
    type: Literal["category"]
    column: str
    bin_width: float | None = Field(None, gt=0)
    # A number of training quantiles, or the edges.
    bins: Annotated[int, Field(ge=2, le=1000)] | list[float] | None = None
    pad: int = Field(0, ge=0, le=100)
    prefix: int | None = Field(None, gt=0)
    max_levels: MaxLevels = 50

    @model_validator(mode="after")
    def _one_way_to_group(self) -> Self:
        if sum(map(bool, (self.bin_width, self.bins, self.prefix))) > 1:
            raise ValueError("give only one of 'bin_width', 'bins' and 'prefix'")
        return self


class LabelsFeature(SideFeature):
    """One column for each common label of a list."""

    accepts = ("labels",)
    type: Literal["labels"]
    column: str
    max_levels: MaxLevels = 50


class TextFeature(SideFeature):
    """TF-IDF of the commonest words."""

    accepts = ("text", "labels")
    type: Literal["text"]
    column: Columns
    # Read where every one of `column` is a gap.
    otherwise: list[str] = []
    max_terms: int = Field(50, ge=1, le=100_000)
    stop_words: Literal["english"] | None = "english"

    def columns(self) -> list[str]:
        return [*self.column, *self.otherwise]


class CustomFeature(FeatureBase, Plugin):
    """Your own class with fit(rows, ratings) and transform(rows). `column` may name user and item too."""

    accepts = ("id", "number", "text", "date", "labels")
    type: Literal["custom"]
    column: Columns
    uses_ratings: bool = False


Feature = Annotated[
    IdFeature
    | StatisticFeature
    | HistoryFeature
    | WindowFeature
    | NumberFeature
    | DateFeature
    | CategoryFeature
    | LabelsFeature
    | TextFeature
    | CustomFeature,
    Field(discriminator="type"),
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

    def columns(self) -> list[str]:
        return [*self.require, *(step.column for step in self.order)]


def _flatten(names: Any) -> Any:
    """Let a set include another list through a YAML alias."""
    if not isinstance(names, list):
        return names
    return [name for entry in names for name in (_flatten(entry) if isinstance(entry, list) else [entry])]


class FeatureSet(Strict):
    features: Annotated[list[str], Field(min_length=1), BeforeValidator(_flatten, list[str | list[Any]])]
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
