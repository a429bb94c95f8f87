"""Fit an algorithm, and check what it predicts."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np

from featquant.algorithms.base import Algorithm, Context
from featquant.algorithms.registry import create
from featquant.config.algorithm import AlgorithmSpec
from featquant.errors import CellError
from featquant.features.inputs import Inputs
from featquant.features.problem import Problem
from featquant.splits import holdout


class Model:
    """A fitted algorithm."""

    def __init__(self, algorithm: Algorithm, fit_seconds: float) -> None:
        self.algorithm = algorithm
        self.fit_seconds = fit_seconds

    def predict(self, rows: Inputs) -> np.ndarray:
        predictions = np.asarray(self.algorithm.predict(rows), float).ravel()
        if len(predictions) != len(rows):
            raise CellError(f"{len(predictions):,} predictions for {len(rows):,} rows.")
        if missing := np.count_nonzero(~np.isfinite(predictions)):
            raise CellError(f"{missing:,} of {len(rows):,} predictions are missing or infinite.")
        return predictions


@contextmanager
def fitted(spec: AlgorithmSpec, context: Context, train: Inputs, ratings: np.ndarray) -> Iterator[Model]:
    # For libraries that draw from NumPy's global generator.
    np.random.seed(context.seed)
    with closing(create(spec, context)) as algorithm:
        started = time.perf_counter()
        algorithm.fit(train, ratings.copy())
        yield Model(algorithm, time.perf_counter() - started)


class Validation:
    """A share of a problem's training rows, held out. Features are refitted without them."""

    def __init__(self, problem: Problem, share: float, context: Context) -> None:
        n_train = len(problem.ratings)
        inner = holdout(problem.users[:n_train], problem.items[:n_train], share, context.seed)
        smaller = problem.within_training(inner)
        self.context, self.ratings, self.truth = context, smaller.ratings, problem.ratings[inner[1]]
        self.train, self.rows = smaller.encode()

    def rmse(self, spec: AlgorithmSpec, features: list[str] | None = None) -> float:
        """With all the problem's features, or only these."""
        train, rows = (each if features is None else each.only(features) for each in (self.train, self.rows))
        with fitted(spec, self.context, train, self.ratings) as model:
            return float(np.sqrt(np.mean((model.predict(rows) - self.truth) ** 2)))
