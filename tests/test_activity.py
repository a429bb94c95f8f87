"""Histories, sittings, partial coverage and text, and that every kind of algorithm can take them."""

import numpy as np
import pandas as pd
import pytest
from conftest import encode

import featquant
from featquant.algorithms.views import TableView
from featquant.api import plan_study
from featquant.features.types.history import history
from featquant.features.types.windows import window_numbers
from featquant.study.entries import catalogue_algorithm
from featquant.study.loading import load_study

FEATURES = {
    "user-id": {"type": "id", "of": "user"},
    "item-id": {"type": "id", "of": "item"},
    "rated": {"type": "history", "of": "user"},
    "words": {"type": "text", "column": "genres", "shuffle": 1},
    "sitting": {"type": "sitting", "column": "timestamp", "seconds": 5e7},
    "period": {"type": "period", "column": "timestamp", "seconds": 1e7},
    "timestamp": {"type": "number", "column": "timestamp"},
}


def encoded(study, **features):
    return encode(plan_study(study(features=features, feature_sets={"all": list(features)})).folds.problem("all", 1))


def test_a_history_has_unit_length_and_counts_a_repeat_once():
    marks = history(np.array([0, 0, 0, 1]), np.array([0, 2, 2, 1]), (3, 3)).toarray()
    assert marks == pytest.approx(np.array([[0.5**0.5, 0, 0.5**0.5], [0, 1, 0], [0, 0, 0]]))


def test_a_history_holds_no_test_row(study):
    train, test = encoded(study, raters={"type": "history", "of": "item"})
    assert train.matrix()[np.arange(len(train)), train.users].all()
    assert not test.matrix()[np.arange(len(test)), test.users].any()


def test_windows_are_numbered_by_the_training_rows():
    users, times = np.array([0, 0, 1, 0, 1, 0, 0, 2]), np.array([5, 25, 5, 9, np.nan, 21, 15, 5])
    assert list(window_numbers(users, times, 10, n_train=5)) == [1, 2, 4, 1, 3, 2, 1.5, 4.5]


@pytest.mark.parametrize("column", ["age", "timestamp"])
def test_a_share_of_the_users_gives_a_field(study, column):
    def givers(share):
        train, _ = encoded(study, field={"type": "number", "column": column, "known_share": share})
        assert pd.Series(train.matrix()[:, 1]).groupby(train.users).nunique().max() == 1
        return set(train.users[train.matrix()[:, 1] == 0])

    assert len(givers(0.3)) == 90 and givers(0.3) < givers(0.6)


def test_text_falls_back_to_other_columns(study):
    users = pd.read_csv("users.csv")
    users.assign(occupation=users.occupation.where(users.user > 100)).to_csv("users.csv", index=False)
    train, _ = encoded(study, text={"type": "text", "column": "occupation", "otherwise": ["zip"]})
    has_zip = train.matrix()[:, [name[-1].isdigit() for name in train.columns]].any(axis=1)
    assert np.array_equal(has_zip, train.users < 100)


def test_ids_as_categories_and_as_columns(study):
    train, test = encoded(study, user=FEATURES["user-id"])
    known = train.take(train.users > 0)
    frame, columns = (TableView(catalogue_algorithm(name), known)(test) for name in ("lightgbm", "ridge"))
    assert np.array_equal(frame.c0.cat.codes, test.users - 1)
    assert np.array_equal(columns.toarray(), np.eye(300)[test.users, 1:])


def test_every_kind_of_algorithm_takes_them_and_makes_lists(study):
    quick = {"tune": None, "params": {"epochs": 2}}
    algorithms = [
        *("linear", "ridge", "lightgbm", "genre-mf", "demographic-classifiers", "cluster-reduced-cf", "item-item"),
        *({"name": name} | quick for name in ("wide-deep", "din")),
        {"name": "bayesian-fm", "params": {"n_iter": 20, "prior_per_feature": True}},
        {"name": "stacked-fm", "params": {"iterations": 20, "part_iterations": 10, "parts": 2, "trees": 5}},
        {"name": "flaml", "ids": "categories", "params": {"max_iter": 2, "estimator_list": ["lgbm"]}},
    ]
    top_n = {"lengths": [5], "users": 30, "time": "timestamp"}
    config = study(features=FEATURES, feature_sets={"all": list(FEATURES)}, algorithms=algorithms, top_n=top_n)
    scores = featquant.run(config, folds=1).scores
    assert list(scores.message) == [""] * len([*algorithms, "popular"]) and scores["ndcg@5"].notna().all()
    # No constant, not even the test rows' own mean, gets below their standard deviation.
    constant = plan_study(config).folds.truth("all", 1).rating.std(ddof=0)
    assert scores.rmse.max() < 0.98 * constant, scores.set_index("algorithm").rmse / constant


def test_sittings_help_when_moods_last_a_sitting(study):
    ratings, random = pd.read_csv("ratings.csv"), np.random.default_rng(0)
    sitting = random.integers(3, size=len(ratings))
    mood = random.integers(1, 6, (301, 3))[ratings.user, sitting]
    ratings.assign(rating=mood, timestamp=1000 * sitting).to_csv("ratings.csv", index=False)
    features = FEATURES | {"sitting": FEATURES["sitting"] | {"seconds": 600}}
    sets = {"ids": ["user-id", "item-id"], "sitting": ["user-id", "item-id", "sitting"]}
    algorithms = ["bayesian-fm", {"name": "wide-deep", "tune": None}]
    table = featquant.run(study(features=features, feature_sets=sets, algorithms=algorithms), folds=1).table()
    assert (table.sitting < 0.7 * table.ids).all()


def test_a_study_extends_another(study, tmp_path):
    study(model_seed=3)
    (tmp_path / "child.yaml").write_text("extends: study.yaml\nsplit: {folds: 2}")
    child = load_study("child.yaml")
    assert (child.name, child.model_seed, child.split.folds, child.split.seed) == ("child", 3, 2, 0)
    study(extends="child.yaml")
    with pytest.raises(featquant.InputError, match="in a circle"):
        load_study("child.yaml")


def test_the_first_block_is_the_publishers_u1(real_data):
    if not (real_data / "ml-100k/u1.test").exists():
        pytest.skip("u1.test is not here")
    ours = plan_study("best-u1").folds.truth("best", 1)[["user", "item", "rating"]].astype(int)
    theirs = pd.read_csv(real_data / "ml-100k/u1.test", sep="\t", header=None).iloc[:, :3]
    assert sorted(ours.values.tolist()) == sorted(theirs.values.tolist())
