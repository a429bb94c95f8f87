"""The step with which `knn` chooses its columns."""

from typing import Self

import numpy as np
from sklearn.feature_selection import f_regression


class BestColumns:
    """The k columns with the highest F-score, standardised; all columns if there are fewer.

    With `weighted`, each is then scaled by its correlation with the rating, so that weak
    columns count for less in a distance.
    """

    def __init__(self, k: int = 4, weighted: bool = False) -> None:
        self.k = k
        self.weighted = weighted

    def fit(self, matrix: np.ndarray, ratings: np.ndarray) -> Self:
        scores, _ = f_regression(matrix, ratings)
        self.chosen = np.argsort(-scores, kind="stable")[: self.k]
        kept, scores = matrix[:, self.chosen], scores[self.chosen]
        self.mean, spread = kept.mean(axis=0), kept.std(axis=0)
        correlation = np.sqrt(scores / (scores + len(ratings) - 2))
        self.factor = (correlation if self.weighted else 1) / np.where(spread > 0, spread, 1)
        return self

    def transform(self, matrix: np.ndarray) -> np.ndarray:
        return (matrix[:, self.chosen] - self.mean) * self.factor

    def fit_transform(self, matrix: np.ndarray, ratings: np.ndarray) -> np.ndarray:
        return self.fit(matrix, ratings).transform(matrix)
