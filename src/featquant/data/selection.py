"""Choose and order the rows of a data set."""

import numpy as np
import pandas as pd

from featquant.config.sets import RowRule
from featquant.data.dataset import Dataset


def select_rows(dataset: Dataset, *rules: RowRule) -> np.ndarray:
    """The row ids that pass the rules, in the order the rules give."""
    rows = np.arange(len(dataset.ratings))
    for rule in rules:
        for column in rule.require:
            rows = rows[pd.notna(dataset.column(column)[rows])]
        for step in rule.order:
            ranks, _ = pd.factorize(dataset.column(step.column)[rows], sort=step.sort is not None)
            rows = rows[np.argsort(ranks, kind="stable")]
    return rows
