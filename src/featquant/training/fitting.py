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

    def contenders(self, n_items: int) -> np.ndarray:
        items = self.algorithm.contenders()
        return np.arange(n_items) if items is None else items

    def score_items(self, askers: Inputs) -> np.ndarray | None:
        scores, shape = self.algorithm.score_items(askers), (len(askers), len(self.contenders(askers.n_items)))
        if scores is not None and np.shape(scores) != shape:
            raise CellError(f"scores of the shape {np.shape(scores)} for {shape[0]:,} users and {shape[1]:,} items.")
        return scores

    def predict(self, rows: Inputs) -> np.ndarray:
        """Empty if the algorithm only ranks."""
        if not self.algorithm.predicts_ratings:
            return np.empty(0)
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
        if not (algorithm.predicts_ratings or context.list_metric):
            raise CellError("it predicts no rating, so it needs lists to be judged by. Pass --top-n 10.")
        started = time.perf_counter()
        algorithm.fit(train, ratings.copy())
        yield Model(algorithm, time.perf_counter() - started)
