"""No test rating may reach a feature, a search or a prediction."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import encode

import featquant
from featquant.api import export_features, plan_study
from featquant.cells.store import Store

ALGORITHMS = [
    {"name": "knn", "tune": {"trials": 5}},
    {"name": "random-forest", "params": {"n_estimators": 10}},
    {"name": "din", "params": {"epochs": 2}, "tune": {"method": "random", "trials": 2}},
    "bayesian-fm",
    "svd",
]


@pytest.mark.parametrize("statistics", ["in-sample", "out-of-fold"])
def test_changing_the_test_ratings_changes_only_the_scores(study, tmp_path, statistics):
    config = study(algorithms=ALGORITHMS, statistics=statistics)

    def observe(name):
        results = featquant.run(config, folds=1, feature_sets="all", out=name, jobs=1)
        export_features(config, "all", 1, tmp_path / name)
        cells = plan_study(config).select(None, ["all"], [1])
        return results.scores, [Store(tmp_path / name).load(cell.key) for cell in cells]

    scores_before, before = observe("before")
    ratings = pd.read_csv("ratings.csv")
    test_rows = plan_study(config).folds.rows("all", 1)[1]
    ratings.loc[test_rows, "rating"] = 6 - ratings.rating[test_rows]
    ratings.to_csv("ratings.csv", index=False)
    scores_after, after = observe("after")

    assert len(before) == len(ALGORITHMS)
    assert (scores_after.rmse > scores_before.rmse + 0.2).all()
    for old, new in zip(before, after, strict=True):
        assert np.array_equal(old.values, new.values)
        assert old.details["params"] == new.details["params"]
        assert [t["rmse"] for t in old.details["trials"]] == [t["rmse"] for t in new.details["trials"]]
    for name, differs in (("train", []), ("test", ["rating"])):
        old, new = (pd.read_parquet(tmp_path / run / f"{name}.parquet") for run in ("before", "after"))
        assert [column for column in old if not old[column].equals(new[column])] == differs


def test_validation_ratings_do_not_reach_the_features_of_a_trial(study):
    problem = plan_study(study(statistics="in-sample")).folds.problem("all", 1)
    inner = np.arange(500, len(problem.ratings)), np.arange(500)
    changed = problem.ratings.copy()
    changed[inner[1]] = 1
    views = (encode(each.within_training(inner)) for each in (problem, replace(problem, ratings=changed)))
    for old, new in zip(*views, strict=True):
        assert np.array_equal(old.matrix(), new.matrix())


@pytest.mark.parametrize(("statistics", "sees_itself"), [("in-sample", True), ("out-of-fold", False)])
def test_only_in_sample_statistics_show_a_row_its_own_rating(study, statistics, sees_itself):
    problem = plan_study(study(statistics=statistics)).folds.problem("all", 1)
    changed = problem.ratings.copy()
    changed[0] += 1
    old, new = (encode(each)[0].matrix()[0] for each in (problem, replace(problem, ratings=changed)))
    assert np.array_equal(old, new) != sees_itself
