"""Numbers and dates."""

from typing import Literal

import numpy as np
import pandas as pd

from featquant.features.base import Columns, SideFeature
from featquant.features.columns import filled_columns, flag_columns
from featquant.features.inputs import Block


class NumberFeature(SideFeature):
    """Numbers. Without `fill`, a gap gets the training median and an indicator column."""

    accepts = ("number", "date")
    type: Literal["number"]
    column: Columns
    """One column of numbers, or several."""
    fill: float | None = None
    """The value for a gap."""
    round: bool = False
    """Round to whole numbers."""
    log: bool = False
    """Take the logarithm of one more than the size, and keep the sign."""

    def encode_table(self, name: str, owner: str, table: pd.DataFrame, training: np.ndarray) -> Block:
        columns: dict[str, np.ndarray] = {}
        for source in self.column:
            label = name if len(self.column) == 1 else f"{name}:{source}"
            values = table[source].to_numpy(float)
            values = np.sign(values) * np.log1p(np.abs(values)) if self.log else values
            columns |= filled_columns(label, values.round() if self.round else values, training, self.fill)
        return _of_numbers(name, owner, columns)


class DateFeature(SideFeature):
    """A date as Unix seconds or its year, or its month, weekday or hour as a category."""

    accepts = ("date",)
    type: Literal["date"]
    column: str
    """The column of dates."""
    part: Literal["time", "year", "month", "weekday", "hour"] = "time"
    """What to take of the date."""

    def encode_table(self, name: str, owner: str, table: pd.DataFrame, training: np.ndarray) -> Block:
        values = table[self.column].to_numpy(float)
        if self.part != "time":
            values = getattr(pd.to_datetime(values, unit="s", errors="coerce"), self.part).to_numpy(float)
        if self.part in ("time", "year"):
            return _of_numbers(name, owner, filled_columns(name, values, training, None))
        codes, distinct = pd.factorize(values)
        levels = [(f"{value:02.0f}",) for value in distinct]
        return Block(name, "category", owner, *flag_columns(name, levels, codes, training, len(distinct) + 1))


def _of_numbers(name: str, owner: str, columns: dict[str, np.ndarray]) -> Block:
    return Block(name, "number", owner, list(columns), np.column_stack(list(columns.values())))
