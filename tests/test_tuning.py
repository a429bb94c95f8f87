from pathlib import Path

import pytest

import featquant
from featquant.algorithms.base import Context
from featquant.api import plan_study
from featquant.study.entries import catalogue_algorithm
from featquant.study.loading import load_study
from featquant.training.tuning import tuned
from featquant.training.validation import Validation

RIDGE = {"name": "ridge", "class": "sklearn.linear_model.Ridge", "params": {"alpha": 1e9}}


def searched(study, tune):
    plan = plan_study(study(algorithms=[RIDGE | {"tune": tune}]))
    validation = Validation(plan.folds.problem("all", 1), plan.goal, 0.1, Context(1, (1, 5), Path()))
    best, trials = tuned(plan.study.algorithms[0], validation, list(plan.features_of("all")))
    return best.params, trials


@pytest.mark.parametrize("method", ["smac", "random"])
def test_a_search_starts_from_the_entrys_settings_and_improves_on_them(study, method):
    best, trials = searched(
        study, {"method": method, "trials": 8, "space": {"alpha": {"float": [1, 1e9], "log": True}}}
    )
    assert len(trials) == 8
    assert trials[0]["params"]["alpha"] == pytest.approx(1e9)
    assert best["alpha"] < 1e4


@pytest.mark.parametrize("method", ["smac", "random"])
def test_a_small_space_is_exhausted_and_a_crashed_trial_is_never_chosen(study, method):
    best, trials = searched(study, {"method": method, "trials": 9, "space": {"alpha": {"choice": [-1, 10, 1e9]}}})
    assert sorted((trial["params"]["alpha"], "error" in trial) for trial in trials) == [
        (-1, True),
        (10, False),
        (1e9, False),
    ]
    assert best == {"alpha": 10}


def test_the_paper_budget_is_table_1():
    specs = {spec.name: spec for spec in load_study("paper", "paper").algorithms}
    searches = {name: (spec.tune.method, spec.tune.trials) for name, spec in specs.items() if spec.tune}
    assert searches == {
        "knn": ("smac", 200),
        "wide-deep": ("smac", 300),
        "din": ("smac", 100),
        "random-forest": ("random", 20),
        "hist-gradient-boosting": ("random", 20),
    }
    assert {name: s.seconds for name, s in specs.items() if s.seconds} == {
        "auto-sklearn": 3600,
        "h2o": 3600,
        "flaml": 3600,
    }
    assert catalogue_algorithm("h2o", "paper").params == {}


def test_automl_presets_follow_the_size_of_the_data_unless_the_study_fixes_them(study):
    own = {"name": "mine", "extends": "flaml", "seconds": 7, "params": {"estimator_list": ["rf"]}}
    shipped, mine = load_study(study(algorithms=["flaml", own])).algorithms
    sized = [shipped.for_rows(rows) for rows in (1000, 80_000, 800_000)]
    assert [(spec.seconds, "starting_points" in spec.params) for spec in sized] == [
        (15, False),
        (15, True),
        (120, True),
    ]
    assert (mine.for_rows(800_000).seconds, mine.for_rows(800_000).params["estimator_list"]) == (7, ["rf"])


def test_other_libraries_classes_need_only_yaml(study):
    space = {"min_samples_leaf": {"int": [1, 50], "log": True}}
    algorithms = [
        {"name": "trees", "class": "sklearn.ensemble.ExtraTreesRegressor", "tune": {"trials": 2, "space": space}},
        {"name": "lightgbm", "class": "lightgbm.LGBMRegressor", "params": {"kwargs": {"max_bin": 511}}},
        {"name": "slope", "class": "surprise.SlopeOne"},
        {"name": "bias", "class": "lenskit.basic.BiasScorer", "params": {"damping": 5}},
        {"name": "small-svd", "extends": "svd", "params": {"n_factors": 5}},
    ]
    scores = featquant.run(study(algorithms=algorithms), folds=1, feature_sets="all").scores
    assert scores.status.tolist() == ["ok"] * 5, scores.message.tolist()
    assert (scores.rmse < 0.85).all()


@pytest.mark.parametrize(("metric", "best"), [("mae", min), ("recall@60", max)])
def test_the_studys_metric_drives_tuning_selection_verdicts_and_labels(study, metric, best, figures):
    tune = {"trials": 2, "space": {"alpha": {"choice": [1, 1e9]}}}
    config = study(
        metric=metric, algorithms=[RIDGE | {"tune": tune}], feature_sets={"all": ["user-id", "age", "genre"]}
    )
    results = featquant.ablate(config, out="ablation")
    details = results.details("ridge", "all", 1)
    assert details["params"] == best(details["trials"], key=lambda trial: trial[metric])["params"]
    genre = results.effects.query("feature == 'genre' and comparison == 'add'").iloc[0]
    table = results.table().loc["ridge"]
    assert (genre.metric, genre.verdict) == (metric, "helps")
    assert genre.delta == pytest.approx(table["all - age"] - table["ids"], abs=1e-3)
    assert f"{metric} with the feature minus" in Path("ablation/report.html").read_text().lower()
    untuned = {"extends": config.name, "algorithms": [RIDGE | {"params": {"alpha": 1}}]}
    assert featquant.curve(untuned, folds=1).analysis.order.feature.tolist() == ["genre", "age"]
