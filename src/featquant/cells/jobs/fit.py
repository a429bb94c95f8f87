"""The job that computes cells: one algorithm on one fold, with one or more sets of features."""

import gc
import time
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from featquant.algorithms.base import Context
from featquant.cells.jobs.base import Job
from featquant.cells.outcome import Outcome, attempt
from featquant.cells.software import import_libraries, software_of
from featquant.config.algorithm import AlgorithmSpec
from featquant.errors import CellError
from featquant.features.encoding import Encoding
from featquant.features.problem import Problem
from featquant.metrics.of_lists import NDCG, ListMetric
from featquant.training.fitting import fitted
from featquant.training.goal import Goal, ListRequest
from featquant.training.lists import recommend
from featquant.training.profiles import feature_profiles
from featquant.training.selection import VALIDATION_SHARE, best_first
from featquant.training.validation import Validation

TRAINING_SAMPLE = 10_000
# A feature that fewer of the training rows have is also judged on the rows that have it.
MOSTLY_MISSING = 0.5
# A model often refers to itself, and so outlives its cell. With more rows than this, that costs much memory.
MANY_ROWS = 200_000


@dataclass(frozen=True)
class Request:
    """One cell: its features, and what it is asked for besides its test rows' predictions."""

    features: tuple[str, ...]
    lists: ListRequest | None = None
    # Predictions for a sample of the training rows.
    training: bool = False
    # The test rows again, with the ids and only so many of the best features.
    best_counts: tuple[int, ...] = ()
    # What each feature does, and which test rows have it.
    describe: bool = False


@dataclass(frozen=True)
class FitJob(Job):
    spec: AlgorithmSpec
    # It has the features of all the requests.
    problem: Problem
    goal: Goal
    seed: int
    requests: list[Request]
    # The digest of the code and libraries that the cells' keys stand for.
    software: str

    def prepare(self) -> None:
        if self.software != software_of(self.spec).digest:
            raise CellError("this worker's featquant or libraries differ from those the run was planned with.")
        import_libraries(self.spec)

    def run(self, scratch: Path) -> list[Outcome]:
        started = time.monotonic()
        lists, metric = self.requests[0].lists, None
        if isinstance(self.goal.metric, ListMetric):
            metric = self.goal.metric
        elif lists:
            metric = NDCG(lists.lengths[0])
        context = Context(self.seed, self.problem.scale, scratch, {}, self.problem.split.of_interactions, metric)
        fold, outcomes = _Fold(self, context), []
        for request in self.requests:
            outcome = attempt(fold.answer, request)
            outcomes.append(replace(outcome, seconds=time.monotonic() - started))
            if len(self.problem.rows) > MANY_ROWS:
                gc.collect()
            started = time.monotonic()
        return outcomes


class _Fold:
    """The job's rows, encoded once for all its requests."""

    def __init__(self, job: FitJob, context: Context) -> None:
        self.job, self.context, self.encoding = job, context, Encoding(job.problem)
        self.validation = cache(lambda share: Validation(job.problem, job.goal, share, context))

    def answer(self, request: Request) -> Outcome:
        outcome = self._predict(request)
        if request.best_counts:
            ids = [name for name in request.features if self.job.problem.features[name].type == "id"]
            others = [name for name in request.features if name not in ids]
            order = outcome.details["order"] = best_first(self.job.spec, self.validation(VALIDATION_SHARE), ids, others)
            for count in request.best_counts:
                chosen = tuple(name for name in request.features if name in (*ids, *order[:count]))
                fewer = self._predict(Request(chosen, request.lists))
                outcome.arrays[f"best {count}"] = fewer.values
                outcome.arrays.update({f"best {count}: {name}": each for name, each in fewer.arrays.items()})
        return outcome

    def _predict(self, request: Request) -> Outcome:
        spec, ratings, features = self.job.spec, self.job.problem.ratings, list(request.features)
        details: dict[str, Any] = {"trials": []}
        if spec.tune:
            # Imported here because ConfigSpace is slow to load.
            from featquant.training.tuning import tuned

            spec, details["trials"] = tuned(spec, self.validation(spec.tune.validation_share), features)
        train, test, arrays = self.encoding.train.only(features), self.encoding.test.only(features), {}
        with fitted(spec, self.context, train, ratings) as model:
            started = time.perf_counter()
            predictions = model.predict(test)
            details |= {"fit_seconds": model.fit_seconds, "predict_seconds": time.perf_counter() - started}
            if (pooled := model.algorithm.pooled(test)) is not None:
                arrays["pooled"] = pooled
            if request.training and len(predictions):
                sample = np.random.default_rng(0).permutation(len(ratings))[:TRAINING_SAMPLE]
                arrays["training predictions"] = model.predict(train.take(sample))
                arrays["training ratings"] = ratings[sample]
            if request.lists:
                arrays |= recommend(model, self.encoding, train, request.lists, spec.rerank)
            if request.describe:
                details["profiles"] = feature_profiles(model.predict, train) if len(predictions) else {}
                details["ways"] = model.algorithm.ways()
                for block in train.blocks:
                    if block.known is not None and block.known[train.lookups[block.lookup]].mean() < MOSTLY_MISSING:
                        arrays[f"has {block.name}"] = block.known[test.lookups[block.lookup]].astype(np.uint8)
        details |= {"params": spec.params, "fitted": model.algorithm.details}
        return Outcome("ok", values=predictions, arrays=arrays, details=details)
