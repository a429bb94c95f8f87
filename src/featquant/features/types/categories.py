"""Categories and lists of labels."""

from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from featquant.features.base import SideFeature
from featquant.features.columns import MaxLevels, flag_columns
from featquant.features.inputs import Block
from featquant.support.text import number_as_text


class CategoryFeature(SideFeature):
    """One column for each common value, after optional binning or cutting to a prefix."""

    accepts = ("text", "number")
    typical_columns = 10
    type: Literal["category"]
    column: str
    """The column of values."""
    bin_width: float | None = Field(None, gt=0)
    """Cut numbers into bins this wide."""
    bins: Annotated[int, Field(ge=2, le=1000)] | list[float] | None = None
    """Cut numbers at so many training quantiles, or at these edges."""
    pad: int = Field(0, ge=0, le=100)
    """Pad values with zeros to this width."""
    prefix: int | None = Field(None, gt=0)
    """Keep only so many characters of a value."""
    max_levels: MaxLevels = 50
    """Values past this many share one column."""

    @model_validator(mode="after")
    def _one_way_to_group(self) -> Self:
        if sum(map(bool, (self.bin_width, self.bins, self.prefix))) > 1:
            raise ValueError("give only one of 'bin_width', 'bins' and 'prefix'")
        return self

    def accepted_types(self) -> tuple[str, ...]:
        return ("number", "date") if self.bin_width or self.bins else self.accepts

    def encode_table(self, name: str, owner: str, table: pd.DataFrame, training: np.ndarray) -> Block:
        values = table[self.column]
        if self.bin_width:
            values = values // self.bin_width
        elif self.bins:
            values = _binned(values, self.bins, training)
        codes, distinct = pd.factorize(values)
        texts = (value if isinstance(value, str) else number_as_text(value) for value in distinct)
        levels = [(text.zfill(self.pad)[: self.prefix],) for text in texts]
        return Block(name, "category", owner, *flag_columns(name, levels, codes, training, self.max_levels))


class LabelsFeature(SideFeature):
    """One column for each common label of a list."""

    accepts = ("labels",)
    typical_columns = 20
    type: Literal["labels"]
    column: str
    """The column of lists."""
    max_levels: MaxLevels = 50
    """Labels past this many share one column."""

    def encode_table(self, name: str, owner: str, table: pd.DataFrame, training: np.ndarray) -> Block:
        codes, distinct = pd.factorize(table[self.column])
        return Block(name, "labels", owner, *flag_columns(name, list(distinct), codes, training, self.max_levels))


def _binned(values: pd.Series, bins: int | list[float], training: np.ndarray) -> pd.Series:
    if isinstance(bins, int):
        bins = values.iloc[training].quantile(np.arange(1, bins) / bins).dropna().tolist()
    return pd.cut(values, [-np.inf, *np.unique(bins), np.inf], right=False)
