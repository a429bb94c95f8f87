"""How feature sets and the choice of rows are described."""

from collections import Counter
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from featquant.config.document import Strict


class OrderStep(Strict):
    """Stable-sort the rows by a column, or group them by it in order of first appearance."""

    sort: str | None = None
    """The column to sort by."""
    group: str | None = None
    """The column to group by."""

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
    """Ratings with a gap in any of these columns are dropped."""
    order: list[OrderStep] = []
    """Steps that reorder the rows before they are split."""

    def columns(self) -> list[str]:
        return [*self.require, *(step.column for step in self.order)]


def _flatten(names: Any) -> Any:
    """Let a set include another list through a YAML alias."""
    if not isinstance(names, list):
        return names
    return [name for entry in names for name in (_flatten(entry) if isinstance(entry, list) else [entry])]


class FeatureSet(Strict):
    features: Annotated[list[str], Field(min_length=1), BeforeValidator(_flatten, list[str | list[Any]])]
    """Their names. The list may include another through a YAML alias."""
    rows: RowRule = RowRule()
    """Row rules for this set alone, which give it other folds than the rest."""

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, content: Any) -> Any:
        return {"features": content} if isinstance(content, list) else content

    @model_validator(mode="after")
    def _no_repeats(self) -> Self:
        if repeated := [name for name, count in Counter(self.features).items() if count > 1]:
            raise ValueError(f"the feature '{repeated[0]}' is listed twice")
        return self
