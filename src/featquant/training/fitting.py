"""Fit an algorithm, and check what it predicts."""

import random
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np

from featquant.algorithms.base import Algorithm, Context
from featquant.algorithms.registry import create
from featquant.config.algorithm import AlgorithmSpec
from featquant.errors import CellError
from featquant.features.inputs import Inputs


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
    # For libraries that draw from a global generator.
    random.seed(context.seed)
    np.random.seed(context.seed)
    with closing(create(spec, context)) as algorithm:
        started = time.perf_counter()
        algorithm.fit(train, ratings.copy())
        yield Model(algorithm, time.perf_counter() - started)
