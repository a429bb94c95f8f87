"""A prediction problem: training rows with their ratings, and further rows without."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from featquant.data.rows import Fold, Rows
from featquant.data.splits import Split
from featquant.features.base import Feature


@dataclass(frozen=True)
class Problem:
    """The first `len(ratings)` rows are for training. The ratings of the rest are not in here."""

    rows: Rows
    ratings: np.ndarray
    scale: tuple[float, float]
    # Columns by owner. The table "rating" has an entry for each row.
    tables: dict[str, pd.DataFrame]
    features: dict[str, Feature]
    out_of_fold: bool
    # How the further rows were held out, and so what to train and tune for.
    split: Split

    @property
    def training_rows(self) -> Rows:
        return self.rows.take(slice(len(self.ratings)))

    def within_training(self, fold: Fold) -> Self:
        """The smaller problem of predicting some training rows from the others."""
        kept = np.concatenate(fold)
        tables = self.tables | {"rating": self.tables["rating"].iloc[kept]}
        return replace(self, rows=self.rows.take(kept), ratings=self.ratings[fold[0]], tables=tables)
