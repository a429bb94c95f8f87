"""A Bayesian factorisation machine, corrected by boosted trees that look at the user's most related ratings."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from pydantic import Field

from featquant.algorithms.base import OwnAlgorithm
from featquant.algorithms.factors.myfm import BayesianFM
from featquant.algorithms.neighbours.neighbourhood import Baseline, Neighbourhood, NeighbourSettings
from featquant.algorithms.traits import Traits
from featquant.config.document import Strict
from featquant.data.rows import assign_parts
from featquant.features.inputs import Inputs
from featquant.support.machine import require_memory

# Ratings this far apart in time count 1/e as much.
TIME_SCALES = (0.1, 30, 120, 1000, 86_400)
# A user's rows are described this many at a time, which bounds the memory.
ROWS_AT_ONCE = 500


class StackedFM(OwnAlgorithm):
    traits = Traits()

    class Settings(Strict):
        rank: int = Field(8, ge=1)
        iterations: int = Field(300, ge=10)
        bins: int | None = Field(10, ge=2)
        # The trees learn from out-of-fold predictions: one shorter chain for each part.
        parts: int = Field(5, ge=2)
        part_iterations: int = Field(100, ge=10)
        trees: int = Field(600, ge=1)
        # The feature that holds a rating's time in seconds. In a set without it, time is not used.
        time_feature: str = "timestamp"

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        settings, seed = self.settings, self.context.seed
        require_memory(3 * 8 * train.n_items**2, f"The similarities between {train.n_items:,} items")
        parts, tables, errors = assign_parts(train.users, train.items, settings.parts, seed), [], []
        for part in range(settings.parts):
            own = parts == part
            table = self._first_stage(train.take(~own), ratings[~own], settings.part_iterations)(train.take(own))
            tables.append(table)
            errors.append(ratings[own] - table[:, 0])
        self.first_stage = self._first_stage(train, ratings, settings.iterations)
        self.trees = LGBMRegressor(
            n_estimators=settings.trees,
            learning_rate=0.02,
            min_child_samples=100,
            colsample_bytree=0.4,
            reg_lambda=50,
            n_jobs=1,
            random_state=seed,
            # Otherwise LightGBM picks its method by a timing, and sums can differ between runs.
            force_col_wise=True,
            verbose=-1,
        ).fit(np.vstack(tables), np.concatenate(errors))

    def predict(self, rows: Inputs) -> np.ndarray:
        table = self.first_stage(rows)
        return table[:, 0] + self.trees.booster_.predict(table)

    def _first_stage(self, train: Inputs, ratings: np.ndarray, iterations: int) -> "_FirstStage":
        params = {
            "rank": self.settings.rank,
            "n_iter": iterations,
            "bins": self.settings.bins,
            "prior_per_feature": True,
        }
        machine = BayesianFM(self.spec.model_copy(update={"params": params}), self.context)
        machine.fit(train, ratings)
        return _FirstStage(machine, train, ratings, self.settings.time_feature)


class _FirstStage:
    """Describes rows outside its training rows: the machine's prediction first, then what related ratings say."""

    def __init__(self, machine: BayesianFM, train: Inputs, ratings: np.ndarray, time_feature: str) -> None:
        self.machine, self.items, self.ratings, self.time_feature = machine, train.items, ratings, time_feature
        self.fitted, self.times = machine.predict(train), self._times(train)
        self.rows_of = pd.Series(train.users).groupby(train.users).indices
        self.baseline = Baseline(train.rating_matrix(ratings))
        by_item = Neighbourhood(self.baseline.residuals.T, NeighbourSettings())
        batches = by_item.batches(np.arange(train.n_items))
        # The powers let the nearest few dominate, and the factors bring their sum near that of a sitting's weights.
        self.rated_alike = 50 * np.vstack([by_item.similarities(each).clip(min=0) ** 2 for each in batches])
        self.counts = by_item.marks.sum(axis=1)
        overlap = (by_item.marks @ by_item.marks.T).toarray() / np.sqrt(np.outer(self.counts, self.counts) + 1)
        self.same_raters = 20 * overlap**6

    def __call__(self, rows: Inputs) -> np.ndarray:
        predicted, times = self.machine.predict(rows), self._times(rows)
        places, lines = [], []
        for user, all_asked in pd.Series(rows.users).groupby(rows.users).indices.items():
            known = self.rows_of.get(user, np.empty(0, int))
            for asked in np.split(all_asked, range(ROWS_AT_ONCE, len(all_asked), ROWS_AT_ONCE)):
                weights = np.stack(
                    list(self._weights(rows.items[asked], None if times is None else times[asked], known))
                )
                places.append(asked)
                lines.append(self._summaries(weights, known, predicted[asked]))
        related = np.vstack(lines)[np.argsort(np.concatenate(places))]
        item_level = self.baseline.mean + self.baseline.of_item[rows.items] - predicted
        return np.column_stack([predicted, item_level, self.counts[rows.items], related])

    def _times(self, rows: Inputs) -> np.ndarray | None:
        return next((rows.values(block)[:, 0] for block in rows.blocks if block.name == self.time_feature), None)

    def _weights(self, items: np.ndarray, times: np.ndarray | None, known: np.ndarray) -> Iterator[np.ndarray]:
        """For each sense of "related": how much each of the user's training rows bears on each row asked for."""
        yield np.ones((len(items), len(known)))
        for similarities in (self.rated_alike, self.same_raters):
            yield similarities[np.ix_(items, self.items[known])]
        if times is not None and self.times is not None:
            apart = np.abs(times[:, None] - self.times[known])
            yield from (np.exp(-np.minimum(apart / scale, 100)) for scale in TIME_SCALES)

    def _summaries(self, weights: np.ndarray, known: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """The weights' sum, and the weighted residual, rating, spread and fitted value."""
        ratings, fitted, totals = self.ratings[known], self.fitted[known], weights.sum(axis=2)
        residual = weights @ (ratings - fitted) / (totals + 0.5)
        mean, square, mean_fitted = (
            weights @ each / np.where(totals > 1e-9, totals, np.nan) for each in (ratings, ratings**2, fitted)
        )
        spread = np.sqrt((square - mean**2).clip(min=0))
        # Rounded, so that the order of a sum cannot move a row across a split.
        return np.vstack([totals, residual, mean - predicted, spread, mean_fitted - predicted]).T.round(6)
