"""In the synthetic data genre and age matter, and occupation does not."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import encode, featquant_command

import featquant
from featquant.api import plan_study


def pooled_rmse(results, feature_set):
    predictions = results.predictions("linear", feature_set)
    return np.sqrt(np.mean((predictions.prediction - predictions.rating) ** 2))


def test_planted_effects_get_their_verdicts(study, figures):
    result = featquant_command("ablate", study(), "--feature-sets", "side", "--out", "out")
    assert result.returncode == 0, result.stderr
    effects = pd.read_csv("out/effects.csv")
    assert list(effects)[:7] == ["algorithm", "feature", "comparison", "delta_rmse", "ci_low", "ci_high", "verdict"]
    effects = effects.set_index(["feature", "comparison"])
    assert len(effects) == 8
    assert set(effects.verdict[["genre", "age"]]) == {"helps"}
    assert set(effects.verdict["occupation"]) <= {"negligible", "unclear"}
    results = featquant.load_results("out")
    for comparison, sets in {"add": ("ids + age", "ids"), "drop": ("all", "all - age")}.items():
        expected = pooled_rmse(results, sets[0]) - pooled_rmse(results, sets[1])
        assert effects.delta_rmse["age", comparison] == pytest.approx(expected)
    assert re.search(rf"genre +keep {effects.delta['genre', 'drop']:+.4f}", result.stdout)
    assert Path("out/figures/effects.pdf").exists()


def test_one_fold_gets_three_seeds_and_a_placebo_has_the_features_columns(study):
    forest = {"name": "random-forest", "tune": None, "params": {"n_estimators": 5}}
    config = study(feature_sets={"all": ["user-id", "age", "occupation"]}, algorithms=["linear", forest])
    results = featquant.ablate(config, folds=1, placebo=True)
    scores = results.scores[results.scores.algorithm.str.startswith("random-forest")]
    assert set(scores.groupby("feature_set").rmse.nunique()) == {3}
    assert results.stored.study.feature_sets["all - age (placebo)"].features == [
        "user-id",
        "age (placebo)",
        "occupation",
    ]
    linear = results.effects.query("algorithm == 'linear'").set_index("feature")
    assert (linear.delta_rmse["age"] < -0.01).all() and "helps" not in set(linear.verdict["occupation"])
    assert set(linear.against) == {"placebo"}


def test_a_placebo_keeps_each_owners_values_together(study):
    age = {"type": "number", "column": "age"}
    config = study(features={"age": age, "placebo": age | {"shuffle": 0}}, feature_sets={"both": ["age", "placebo"]})
    train, _ = encode(plan_study(config).folds.problem("both", 1))
    by_user = pd.DataFrame(train.matrix(), train.users, train.columns).drop_duplicates().groupby(level=0).first()
    assert pd.Series(train.matrix()[:, 1]).groupby(train.users).nunique().max() == 1
    assert abs(by_user.age.corr(by_user.placebo)) < 0.2


def test_an_ordinary_run_compares_only_sets_with_the_same_rows(study):
    sets = {
        "ids": ["user-id"],
        "more": ["user-id", "age"],
        "other": {"features": ["age"], "rows": {"order": [{"sort": "age"}]}},
    }
    effects = featquant.run(study(feature_sets=sets)).effects
    assert effects[["algorithm", "feature_set", "against", "verdict"]].values.tolist() == [
        ["linear", "more", "ids", "helps"]
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithms": "mean"}, "that uses features"),
        ({"feature_sets": "ids"}, "another feature"),
        ({"fold": 1}, "'folds'"),
    ],
)
def test_what_cannot_be_ablated(study, options, message):
    with pytest.raises(featquant.InputError, match=message):
        featquant.ablate(study(), **options)


def test_further_seeds_run_only_where_there_is_one_fold(study):
    config = study(algorithms=["probe"], splits=[{"type": "leave-last-out"}])
    both = featquant.ablate(config, feature_sets="side", out="both")
    assert both.scores.groupby("split").algorithm.nunique().to_dict() == {"k-fold": 1, "leave-last-out": 3}
    alone = featquant.ablate(config, feature_sets="side", splits="k-fold", out="alone")
    assert both.effects.query("split == 'k-fold'").ci_low.tolist() == alone.effects.ci_low.tolist()
