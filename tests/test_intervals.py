"""Seeded simulations with planted effects."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from featquant.analysis import intervals
from featquant.analysis.verdicts import judge
from featquant.metrics.base import Shares
from featquant.metrics.of_ratings import RMSE

RUNS, USERS, ITEMS, ROWS, FOLDS = 600, 150, 80, 4000, 5


def paired_difference(errors_with, errors_without, users, items, folds):
    """Errors have a row for each seed."""
    sides = ([Shares(seed**2, np.ones(len(seed))) for seed in side] for side in (errors_with, errors_without))
    clusters = intervals.Clusters(users, items, np.arange(len(users)), folds)
    return intervals.difference(intervals.change(RMSE(), *sides), clusters)


def covers(difference, truth):
    return abs(difference.delta - truth) <= difference.reach(0.025)


def simulate(random, effect, seed_noise, seeds):
    """The model with the feature knows a part of each user's and item's bias. Activity is uneven, as in real data.

    Each fit is off by an amount of its own. Returns the estimate and the true difference in RMSE.
    """
    users, items = (random.choice(n, ROWS, p=random.dirichlet(np.ones(n))) for n in (USERS, ITEMS))
    folds = random.integers(FOLDS if seeds == 1 else 1, size=ROWS)

    def bias(spread):
        return random.normal(0, spread, USERS)[users] + random.normal(0, spread, ITEMS)[items]

    shared = bias(0.3) + random.normal(0, 0.8, ROWS)
    sides = [
        shared + bias(spread) + random.normal(0, seed_noise, (seeds, FOLDS))[:, folds]
        for spread in (0.1, np.hypot(0.1, effect))
    ]
    base = 2 * 0.3**2 + 0.8**2 + 2 * 0.1**2 + seed_noise**2
    return paired_difference(*sides, users, items, folds), np.sqrt(base) - np.sqrt(base + 2 * effect**2)


def share(condition, effect, seed_noise, seeds):
    random = np.random.default_rng(0)
    return np.mean([condition(*simulate(random, effect, seed_noise, seeds)) for _ in range(RUNS)])


def helps(difference, _truth):
    return judge([difference], [0.002], RMSE())[0].verdict == "helps"


@pytest.mark.parametrize(("seed_noise", "seeds"), [(0, 1), (0.15, 1), (0.15, 3)])
@pytest.mark.parametrize("effect", [0, 0.2])
def test_intervals_cover_the_truth_at_about_their_rate(effect, seed_noise, seeds):
    assert 0.93 <= share(covers, effect, seed_noise, seeds) <= 0.99


@pytest.mark.parametrize(("seed_noise", "seeds"), [(0, 1), (0.15, 1), (0.15, 3)])
def test_noise_seldom_helps_and_a_strong_feature_nearly_always(seed_noise, seeds):
    assert share(helps, 0, seed_noise, seeds) <= 0.05
    assert share(helps, 0.5, seed_noise, seeds) >= 0.95


def test_identical_predictions_differ_by_nothing():
    errors, codes = np.ones((1, 10)), np.arange(10) % 2
    (judged,) = judge([paired_difference(errors, errors, codes, codes, codes)], [0.002], RMSE())
    assert (judged.ci_low, judged.ci_high, judged.verdict) == (0, 0, "negligible")


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (-5, -1, "helps"),
        (1, 5, "hurts"),
        (-1, 1, "negligible"),
        (-1.5, -0.5, "negligible"),
        (-5, 1, "unclear"),
        (-2.5, -0.1, "unclear"),
    ],
)
def test_verdicts(low, high, expected):
    standard_error = (high - low) / 2 / 2.25
    difference = intervals.Difference((low + high) / 2, 1, [(standard_error**2, 1e6)], (0, 4))
    assert judge([difference], [2], RMSE())[0].verdict == expected


def cross_validated(random):
    """Ridge regression on ids, in five folds, without and with a strong user attribute and a useless one."""
    n_users, n_items, n_rows = 120, 40, 1200
    users, items = (random.choice(n, n_rows, p=random.dirichlet(3 * np.ones(n))) for n in (n_users, n_items))
    attributes = random.normal(size=(n_users, 2))[users]
    ratings = attributes[:, 0] + random.normal(0, 0.2, n_users)[users] + random.normal(0, 0.3, n_items)[items]
    ratings += random.normal(0, 0.8, n_rows)
    table, folds = (
        np.hstack([np.eye(n_users)[users], np.eye(n_items)[items], attributes]),
        random.integers(5, size=n_rows),
    )
    errors, ids = np.empty((3, 1, n_rows)), list(range(n_users + n_items))
    for test in (folds == fold for fold in range(5)):
        gram, moments = table[~test].T @ table[~test] + 5 * np.eye(table.shape[1]), table[~test].T @ ratings[~test]
        for at, columns in enumerate([ids, [*ids, -2], [*ids, -1]]):
            weights = np.linalg.solve(gram[np.ix_(columns, columns)], moments[columns])
            errors[at, 0, test] = table[test][:, columns] @ weights - ratings[test]
    return [paired_difference(each, errors[0], users, items, folds) for each in errors[1:]]


def test_the_same_holds_for_fitted_models():
    random = np.random.default_rng(0)
    with threadpool_limits(1):
        strong, useless = zip(*(cross_validated(random) for _ in range(400)), strict=True)
    assert np.mean([helps(each, None) for each in strong]) >= 0.95
    assert np.mean([helps(each, None) for each in useless]) <= 0.05
    # The truth is the mean change over all the data sets drawn.
    truth = np.mean([each.delta for each in strong])
    assert 0.93 <= np.mean([covers(each, truth) for each in strong]) <= 0.99
