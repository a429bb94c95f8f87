"""The quantity curve and the breakdowns. In the synthetic data genre matters most, and occupation not at all."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import featquant_command

import featquant
from featquant.api import plan_study


def test_best_first_beats_random_orders_and_gain_grows_with_coverage(study, figures):
    result = featquant_command("curve", study(), "--feature-sets", "side", "--out", "out")
    assert result.returncode == 0, result.stderr
    results = featquant.load_results("out")
    curves = results.quantity.pivot(index="features_added", columns="order", values="rmse")
    assert curves.shape == (5, 4) and (curves.pop("best first") <= curves.min(axis=1) + 1e-3).all()
    assert list(pd.read_csv("out/tables/order.csv").feature[[0, 3]]) == ["genre", "occupation"]
    best = results.quantity.query("order == 'best first'").rmse.tolist()
    assert best[1] == pytest.approx(results.table().loc["linear", "ids + genre"])
    genre = results.effects.query("feature == 'genre'")
    assert list(genre.known_share) == [0.1, 0.3, 0.6, 1] and genre.delta_rmse.is_monotonic_decreasing
    assert {path.stem for path in Path("out/figures").iterdir()} == {"quantity", "coverage", "history"}


def test_the_best_order_does_not_depend_on_test_ratings(study):
    config = study(curve={"random_orders": 0, "known_shares": []})
    before = featquant.curve(config, folds=1, out="before").stored.situation().finished["linear", "all", 1].outcome
    ratings = pd.read_csv("ratings.csv")
    ratings.loc[plan_study(config).folds.rows("all", 1)[1], "rating"] = 1
    ratings.to_csv("ratings.csv", index=False)
    after = featquant.curve(config, folds=1, out="after").stored.situation().finished["linear", "all", 1].outcome
    assert before.details["order"] == after.details["order"] and np.array_equal(
        before.arrays["best 2"], after.arrays["best 2"]
    )


def test_a_gain_by_history_is_that_of_the_rows_in_its_band(study):
    results = featquant.run(study(), feature_sets=["ids", "all"])
    table = results.analysis.by_history.query("history_of == 'item'").set_index("ratings")
    assert table.test_rows.sum() == 6000

    def rmse(feature_set):
        rows = results.predictions("linear", feature_set)
        in_training = rows.groupby("item").item.transform("size") - rows.groupby(["item", "fold"]).item.transform(
            "size"
        )
        return np.sqrt(((rows.prediction - rows.rating)[in_training.between(5, 19)] ** 2).mean())

    assert table.delta_rmse["5 to 19"] == pytest.approx(rmse("all") - rmse("ids"))


def test_permutation_importance_is_not_fooled_by_many_values(study):
    features = {"noise": {"type": "number", "column": "timestamp"}, "genre": {"type": "labels", "column": "genres"}}
    config = study(
        features=features, feature_sets={"all": list(features)}, importance={"feature_set": "all", "trees": 20}
    )
    table = featquant.run(config, folds=1).analysis.permutation.set_index("feature")
    assert table.gini_percent.idxmax() == "noise" and abs(table.rmse_rise["noise"]) < 0.03 < table.rmse_rise["genre"]


def test_algorithms_are_tested_against_the_baseline(study):
    results = featquant.run(study(baseline_algorithm="mean"), feature_sets="all")
    assert results.analysis.against_baseline[["algorithm", "against", "verdict"]].values.tolist() == [
        ["linear", "mean", "helps"]
    ]


def test_a_curve_is_worded_when_lists_score_nothing_on_the_ids():
    """The test rows have two items that only an outsider chose in training."""
    random = np.random.default_rng(0)
    clicks = pd.DataFrame({"user": np.repeat(np.arange(40), 10), "item": (40 * random.random(400) ** 2).astype(int)})
    clicks = pd.concat([clicks, pd.DataFrame({"user": 99, "item": [40, 41]})])
    test = pd.DataFrame({"user": np.arange(40), "item": 40 + np.arange(40) % 2})
    items = pd.DataFrame({"item": np.arange(42), "colour": np.arange(42) % 3 + 0.5})
    config = featquant.init(clicks.drop_duplicates(), items=items, test=test, interactions=True)
    results = featquant.curve(config)
    assert results.quantity.query("features_added == 0")["ndcg@10"].eq(0).all()
    assert "0.0000 on the ids" in " ".join(results.findings())


def test_the_time_is_not_tried_at_partial_coverage(study):
    features = {"user-id": {"type": "id", "of": "user"}}
    features |= {name: {"type": "number", "column": name} for name in ("age", "timestamp")}
    config = study(features=features, feature_sets={"all": list(features)}, curve={"known_shares": [0.5]})
    shares = featquant.curve(config).effects.groupby("feature").known_share.agg(list)
    assert shares.to_dict() == {"age": [0.5, 1]}
