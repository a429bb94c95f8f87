"""Errors of predicted ratings."""

from abc import abstractmethod

import numpy as np

from featquant.metrics.base import Answers, Metric, Shares


class RatingMetric(Metric):
    lower_is_better = True

    @abstractmethod
    def of_rows(self, errors: np.ndarray) -> np.ndarray: ...

    def applies_to(self, answers: Answers) -> bool:
        return len(answers.predictions) > 0

    def shares(self, answers: Answers) -> Shares:
        return Shares(self.of_rows(answers.predictions - answers.ratings), np.ones(len(answers.ratings)))

    def between(self, ratings: np.ndarray, predictions: np.ndarray) -> float:
        return self.from_mean(float(self.of_rows(predictions - ratings).mean()))

    def smallest_effect(self, scale: tuple[float, float], share_of_reference: float) -> float:
        """0.002 on a scale of 1 to 5, and in proportion on others."""
        return (scale[1] - scale[0]) / 2000


class RMSE(RatingMetric):
    key, title = "rmse", "RMSE"

    def of_rows(self, errors: np.ndarray) -> np.ndarray:
        return errors**2

    def from_mean(self, mean: float) -> float:
        return float(np.sqrt(mean))


class MAE(RatingMetric):
    key, title = "mae", "MAE"

    def of_rows(self, errors: np.ndarray) -> np.ndarray:
        return np.abs(errors)
