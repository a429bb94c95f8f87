"""What every catalogue algorithm must do, on its real library in a real worker."""

from dataclasses import replace

import numpy as np
import psutil
import pytest
from conftest import need_algorithm
from planted import PlantedClicks

import featquant
from featquant.api import plan_study
from featquant.cells.jobs.errands import CheckJob
from featquant.cells.jobs.fit import FitJob, Request
from featquant.cells.pools import WarmWorkers
from featquant.cells.software import software_of
from featquant.config import catalogue
from featquant.data.rows import Rows
from featquant.metrics.base import Answers
from featquant.metrics.of_lists import NDCG
from featquant.metrics.of_ratings import RMSE
from featquant.study.entries import catalogue_algorithm
from featquant.training.goal import Goal, ListRequest

NAMES = catalogue.names("algorithm")
RANKERS = ["popular", "ease", "implicit-als", "bpr", "implicit-item-knn", "lightgbm-ranker"]
# Limits that make the AutoML tools stop by count rather than by the clock, so that they repeat.
BY_COUNT = {
    "auto-sklearn": {"smac_scenario_args": {"runcount_limit": 1}, "per_run_time_limit": 60},
    "h2o": {"max_models": 1},
    "flaml": {"max_iter": 2, "time_budget": -1},
}
CANNOT_BUILD = {
    "auto-sklearn": {"smac_scenario_args": {"runcount_limit": 1}, "per_run_time_limit": 1, "starting_points": None}
    | {"include": {"regressor": ["gaussian_process"]}, "resampling_strategy": "holdout"},
    "h2o": {"include_algos": ["StackedEnsemble"]},
    "flaml": {"max_iter": 0},
}


@pytest.fixture(scope="module")
def workers():
    workers = WarmWorkers()
    yield workers
    workers.close()


@pytest.fixture(scope="module")
def task():
    """User 0 and item 0 have test rows only."""
    plan = plan_study("demo")
    data, (train, test) = plan.dataset, plan.folds.rows("all", 1)
    unseen = (data.users[train] == 0) | (data.items[train] == 0)
    held_out = np.concatenate([len(train) + np.arange(len(test)), np.flatnonzero(unseen)])
    problem = plan.folds.problem("all", 1).within_training((np.flatnonzero(~unseen), held_out))
    return problem, data.ratings[np.concatenate([test, train[unseen]])]


def quick(name, params=None):
    need_algorithm(name)
    spec = catalogue_algorithm(name).for_rows(80_000).with_params(BY_COUNT.get(name, {}) if params is None else params)
    changes = {"tune": spec.tune and spec.tune.model_copy(update={"trials": 2}), "seconds": spec.seconds and 200}
    return spec.model_copy(update=changes)


def run(workers, spec, problem, seed=1):
    requests = [Request(tuple(problem.features))]
    return workers.run(FitJob(spec, problem, Goal(RMSE()), seed, requests, software_of(spec).digest))[0]


@pytest.fixture(scope="module")
def clicks(tmp_path_factory):
    """User 0 and item 0 have test rows only."""
    data = PlantedClicks.make(0, 8000, 20)
    data.add("item", "colour", 0.5)
    files = data.write(tmp_path_factory.mktemp("clicks"), with_time=False)
    problem = plan_study(featquant.init(files.pop("ratings"), **files)).folds.problem("all", 1)
    rows = problem.training_rows
    held_out = (rows.users == 0) | (rows.items == 0) | (np.random.default_rng(0).random(len(rows)) < 0.2)
    return problem.within_training((np.flatnonzero(~held_out), np.flatnonzero(held_out)))


@pytest.mark.parametrize("name", [*RANKERS, "probe"])
def test_a_ranker_lists_for_everyone_beats_chance_and_repeats(workers, clicks, name):
    need_algorithm(name)
    spec = catalogue_algorithm(name, feedback="interactions")
    request = Request(tuple(clicks.features) if spec.uses_features else (), ListRequest((10,)))
    job = FitJob(spec, clicks, Goal(NDCG(10)), 1, [request], software_of(spec).digest)
    (first,), (again,) = workers.run(job), workers.run(job)
    assert first.status == "ok", first.message + first.log
    train, test = clicks.training_rows, clicks.rows.take(slice(len(clicks.ratings), None))
    lists, users = first.arrays["items@10"], test.users[first.arrays["rows"]]
    assert not len(first.values) and set(users) == set(test.users) and lists.min() >= 0
    assert not np.isin(Rows(np.repeat(users, 10), lists.ravel()).pairs(), train.pairs()).any()
    answers = Answers(
        test.users, test.items, np.ones(len(test)), first.values, first.arrays, len(clicks.tables["item"])
    )
    assert NDCG(10).score(answers) > 0.15, "chance gives 0.06"
    assert np.array_equal(lists, again.arrays["items@10"])


@pytest.mark.parametrize("name", [name for name in NAMES if name not in RANKERS])
def test_predicts_every_row_beats_the_mean_and_repeats(workers, task, name):
    (problem, truth), spec = task, quick(name)
    first = run(workers, spec, problem)
    assert first.status == "ok", first.message + first.log
    assert first.values.shape == truth.shape
    assert np.abs(first.values - 3).max() < 4

    error, baseline = (np.sqrt(np.mean((p - truth) ** 2)) for p in (first.values, problem.ratings.mean()))
    assert error == pytest.approx(baseline) if name == "mean" else error < 0.95 * baseline

    # The same seed gives a row the same prediction, whichever rows are asked for with it.
    n_train = len(problem.ratings)
    some = np.arange(len(truth))[::-3]
    again = run(workers, spec, problem.within_training((np.arange(n_train), n_train + some)))
    assert again.values == pytest.approx(first.values[some], abs=1e-5)
    assert not [child for child in psutil.Process().children(recursive=True) if child.name() == "java"]


@pytest.mark.parametrize("name", NAMES)
def test_refuses_a_misspelt_parameter(workers, name):
    (outcome,) = workers.run(CheckJob(quick(name, {"no_such_setting": 1})))
    assert outcome.status == "failed"
    assert "no_such_setting" in outcome.message


@pytest.mark.parametrize("name", ["random-forest", "svd", "als", "bayesian-fm", "svdpp-adam", "wide-deep"])
def test_another_seed_gives_other_predictions(workers, task, name):
    spec = quick(name).model_copy(update={"tune": None})
    first, second = (run(workers, spec, task[0], seed).values for seed in (1, 2))
    assert len(first) and not np.allclose(first, second)


@pytest.mark.parametrize("name", CANNOT_BUILD)
def test_automl_without_a_model_fails(workers, task, name):
    outcome = run(workers, quick(name, CANNOT_BUILD[name]), task[0])
    assert outcome.status == "failed"
    assert "built no model" in outcome.message, outcome.log


def test_knn_on_too_many_users_refuses_before_allocating(workers, task):
    users = np.arange(150_001)
    problem = replace(task[0], rows=Rows(users, users % 50), ratings=np.ones(150_000), features={})
    outcome = run(workers, quick("knn-baseline"), problem)
    assert outcome.status == "failed"
    assert "150,000 users would take 540.0 GB" in outcome.message


def test_dropout_drops_its_share_anew_in_each_step_and_nothing_in_prediction():
    need_algorithm("wide-deep")
    import torch

    from featquant.algorithms.neural.fields import Dropout

    torch.manual_seed(0)
    dropout, ones = Dropout(0.2), torch.ones(64, 32)
    steps = torch.stack([dropout(ones) for _ in range(400)])
    assert steps.unique().tolist() == [0, 1.25]
    assert (steps.mean(0) - 1).abs().max() < 0.15
    assert ((steps[1:] == 0) & (steps[:-1] == 0)).float().mean() == pytest.approx(0.2**2, abs=0.005)
    assert dropout.eval()(ones) is ones
