"""The step with which `linear` scales its columns."""

from typing import Self

import numpy as np
from sklearn.preprocessing import StandardScaler


class BatchedScaler(StandardScaler):
    """Learns from a few rows at a time. On large data, copies of the whole matrix take as long as a linear fit."""

    ROWS = 8192

    def fit(self, matrix: np.ndarray, ratings: np.ndarray | None = None) -> Self:
        for start in range(0, matrix.shape[0], self.ROWS):
            self.partial_fit(matrix[start : start + self.ROWS])
        return self
