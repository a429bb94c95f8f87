"""Plant a truth, ask as a user would, and check the answer. Each of these cases once got a wrong one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import verdicts
from conftest import featquant_command
from planted import Planted

import featquant

FINDINGS = {"helps", "hurts"}
QUICK_TREES = {"name": "trees", "extends": "hist-gradient-boosting", "tune": None, "params": {"max_iter": 60}}


def drafted(data, with_time=False, **changes):
    files = data.write(Path(), with_time)
    return featquant.init(files.pop("ratings"), **files) | changes


def small(seed=0, ratings_a_user=60):
    return Planted.make(seed, 6000, ratings_a_user)


@pytest.mark.parametrize(("algorithm", "density"), [("probe", "dense"), ("probe", "sparse"), ("ridge", "sparse")])
def test_noise_is_neither_credited_nor_blamed_in_any_situation(algorithm, density):
    """Numbers for each user, item and day, and a coin. By time, the day's number was a finding in half the seeds."""
    effects = verdicts.noise_effects(algorithm, density, seed=100)
    assert set(effects.split) == {"k-fold", "new-users", "new-items", "time"} and len(effects) == 32
    assert not FINDINGS & set(effects.verdict)


def test_the_probe_finds_five_smallest_effects():
    advice = verdicts.planted_effects("dense", seed=100)
    assert advice.advice.tolist() == ["keep"] * 3 and advice.delta.between(-0.016, -0.006).all()


def test_a_second_id_does_not_help_trees_in_an_ablation_or_a_run():
    data = Planted.make(0, 12_000, 30)
    data.add("user", "noise")
    study = drafted(data, algorithms=[QUICK_TREES])
    results = featquant.ablate(study, splits="k-fold", out="out")
    table = results.table().loc["trees"]
    assert table["all"] < table["ids"] - 0.01, "the trap is set"
    assert set(results.effects.against) == {"placebo"} and not FINDINGS & set(results.effects.verdict)
    assert results.advice.advice[0] != "keep"
    featquant.run(study, out="run")
    assert (
        "Going from ids to all is not shown to differ from adding shuffled copies"
        in Path("run/report.html").read_text()
    )


def test_a_second_id_that_wavers_does_not_help_trees_either():
    data = Planted.make(0, 12_000, 30)
    data.ratings["wavering"] = data.add("user", "noise") + data.random.normal(0, 0.002, len(data.ratings))
    data.users = data.users[["user"]]
    results = featquant.ablate(drafted(data, algorithms=[QUICK_TREES]), splits="k-fold")
    assert results.table().loc["trees", "all"] < results.table().loc["trees", "ids"] - 0.005, "the trap is set"
    assert not FINDINGS & set(results.effects.verdict)


def test_the_probe_expects_new_items_to_be_rated_as_the_busy_ones_are():
    data = Planted.make(0, 20_000, 30)
    data.ratings["rating"] += 0.5 * np.log(data.ratings.groupby("item").item.transform("size") / 60)
    study = drafted(data, split={"type": "new-items", "folds": 5}, splits=[])
    predictions = featquant.run(study, algorithms="probe").predictions("probe", "ids")
    assert abs((predictions.prediction - predictions.rating).mean()) < 0.03


def test_a_coin_flip_alone_helps_nothing_in_a_run():
    data = small()
    data.add("user", "coin", coin=True)
    study = drafted(data)
    assert study["feature_sets"]["all"] == ["user-id", "item-id", "coin"]
    effects = featquant.run(study, algorithms=["ridge", "probe", "linear"]).effects
    assert len(effects) == 3 and not FINDINGS & set(effects.verdict)


def test_lightgbm_tells_sparse_users_apart_and_neither_noise_nor_a_mean_is_a_finding():
    data = small(ratings_a_user=10)
    data.add("user", "noise")
    study = drafted(data)
    study["feature_sets"]["all"].append("user-mean")
    results = featquant.ablate(study, algorithms=["lightgbm", "ridge"], splits="k-fold")
    assert results.table().ids["lightgbm"] < results.table().ids["ridge"] + 0.03
    by_feature = results.effects.query("algorithm == 'lightgbm'").groupby("feature").verdict.agg(set)
    assert not FINDINGS & by_feature["noise"] and "hurts" not in by_feature["user-mean"]


def test_genre_helps_new_items_even_where_the_set_has_their_ids_and_statistics():
    data = Planted.make(0, 20_000, 60)
    data.add("item", "genre", 0.4, coin=True)
    study = drafted(data)
    study["feature_sets"]["all"] += ["item-mean", "item-count"]
    results = featquant.ablate(study, algorithms=["ridge", "probe"], splits="new-items")
    advice = results.advice.groupby("feature").advice.agg(set).to_dict()
    assert advice == {"genre": {"keep"}, "item-mean": {"leave-out"}, "item-count": {"leave-out"}}
    assert (results.table()["all"] < results.table()["ids"] - 0.05).all()
    does = results.profiles.query("feature == 'genre'").groupby("value").effect.mean()
    assert does["heads"] - does["tails"] == pytest.approx(0.75, abs=0.12)
    assert results.advice.does[0].startswith("raises: heads (+0.")


def test_the_curve_does_not_rank_a_new_users_mean_first():
    data = small(ratings_a_user=20)
    data.add("user", "age", 0.3)
    study = drafted(data, split={"type": "new-users"}, curve={"known_shares": [], "random_orders": 0})
    study["feature_sets"]["all"].append("user-mean")
    order = featquant.curve(study, algorithms="linear").analysis.order
    assert order.set_index("feature")["mean"].to_dict() == {"age": 1, "user-mean": 2}


@pytest.mark.parametrize("seed", range(2))
def test_a_random_item_column_is_no_finding_for_lists(seed):
    data = small(seed)
    data.add("item", "noise")
    results = featquant.ablate(drafted(data), algorithms="linear", splits="k-fold", top_n=10)
    assert not FINDINGS & set(results.list_effects.query("metric == 'ndcg@10'").verdict)


def test_a_column_is_its_owners_whichever_file_it_came_in():
    """In the ratings file, a user's column was shuffled among ratings, and candidates inherited an item's."""
    data = small()
    data.add("user", "noise")
    data.add("item", "genre", 0.6, coin=True)

    def ask(name):
        Path(name).mkdir()
        files = data.write(Path(name), with_time=False)
        study = featquant.init(files.pop("ratings"), **files) | {"algorithms": [QUICK_TREES]}
        return featquant.ablate(study, splits="k-fold", placebo=True, top_n=10, out=f"{name}/out")

    apart = ask("apart")
    data.ratings = data.ratings.merge(data.users, how="left").merge(data.items, how="left")
    data.users, data.items = data.users[["user"]], data.items[["item"]]
    flat = ask("flat")
    pd.testing.assert_frame_equal(flat.effects, apart.effects)
    pd.testing.assert_frame_equal(flat.list_effects, apart.list_effects)
    assert not FINDINGS & set(flat.effects.query("feature == 'noise'").verdict)


def test_a_column_computed_from_all_ratings_is_left_out_and_an_honest_one_is_not(capsys):
    data = small()
    data.add("item", "quality", 0.9)
    data.write(Path())
    by_item = pd.read_csv("ratings.csv").groupby("item").rating
    data.items = data.items.assign(buzz=by_item.mean().round(1) * 20, points=by_item.sum(), audience=by_item.size())
    study = drafted(data)
    assert study["feature_sets"]["all"] == ["user-id", "item-id", "quality", "audience"]
    assert "left out of 'all': it follows each item's mean rating" in capsys.readouterr().out
    study["feature_sets"]["all"] = ["user-id", "item-id", "quality", "buzz"]
    advice = featquant.ablate(study, splits="new-items").advice.set_index("feature")
    assert advice.advice.to_dict() == {"quality": "keep", "buzz": "leave-out"} and "test rows" in advice.reason["buzz"]


@pytest.mark.parametrize("low", [0, 20])
def test_svd_and_the_probe_score_alike_on_any_scale(low):
    small().write(Path())
    ratings = pd.read_csv("ratings.csv")
    stretch = (100 - low) / 4
    usual, stretched = (
        featquant.run(featquant.init(each), algorithms=["svd", "probe"], folds=1, out=f"{at}").scores.rmse
        for at, each in enumerate([ratings, ratings.assign(rating=low + stretch * (ratings.rating - 1))])
    )
    assert (stretched / stretch).tolist() == pytest.approx(usual.tolist(), abs=1e-4)


def test_one_comparison_has_one_verdict_in_ablate_and_in_curve():
    data = small()
    data.add("rating", "weather", 0.12)
    data.add("user", "age", 0.2)
    study = drafted(data, with_time=True, curve={"known_shares": [0.5], "random_orders": 0})
    added = featquant.ablate(study, splits="k-fold").effects.query("comparison == 'add' and feature != 'timestamp'")
    covered = featquant.curve(study).effects.query("known_share == 1")
    columns = ["feature", "delta", "ci_low", "ci_high", "verdict", "p_adjusted"]
    assert added[columns].values.tolist() == covered[columns].values.tolist() and "helps" in set(added.verdict)


def test_twins_replace_each_other_and_their_group_is_kept():
    data = small()
    data.ratings["twin"] = 2 * data.add("rating", "weather", 0.3)
    data.add("rating", "company", 0.3, coin=True)
    data.add("rating", "noise")
    files = data.write(Path(), with_time=False)
    featquant.init(files["ratings"], out="study.yaml")
    Path("study.yaml").write_text(
        Path("study.yaml").read_text().replace("groups: {}", "groups: {both: [weather, twin]}")
    )
    result = featquant_command("ablate", "study.yaml", "--splits", "k-fold", "--out", "out")
    advice = pd.read_csv("out/advice.csv", index_col="feature")
    expected = {
        "weather": "replaceable",
        "twin": "replaceable",
        "company": "keep",
        "noise": "leave-out",
        "both": "keep",
    }
    assert advice.advice.to_dict() == expected and advice.replaced_by.dropna().to_dict() == {
        "weather": "twin",
        "twin": "weather",
    }
    assert "replaceable by twin" in result.stdout and "company - raises: heads" in result.stdout


def test_a_rare_feature_is_also_judged_where_it_is_known():
    data = Planted.make(0, 20_000, 60)
    is_known = data.random.random(len(data.ratings)) < 0.015
    values = data.add("rating", "mood")
    data.ratings["rating"] += 0.4 * values * is_known
    data.ratings["mood"] = np.where(is_known, values, np.nan)
    advice = featquant.ablate(drafted(data), splits="k-fold").advice.iloc[0]
    assert advice.advice != "keep" and advice.advice_where_known == "keep"


@pytest.mark.parametrize("pair", [("user", "item"), ("rating", "item"), ("rating", "user")])
def test_the_probe_finds_an_interaction_with_no_main_effect_on_sparse_data(pair):
    data = Planted.make(0, 20_000, 10)
    first, second = (data.add(owner, name, coin=True) for owner, name in zip(pair, ("first", "second"), strict=True))
    data.ratings["rating"] += 0.25 * first * second
    advice = featquant.ablate(drafted(data), splits="k-fold").advice
    assert advice.advice.tolist() == ["keep", "keep"]


def test_repeated_pairs_get_a_situation_of_their_own():
    data = Planted.make(0, 1000, 20)
    data.ratings = pd.concat([data.ratings] * 2, ignore_index=True)
    data.add("rating", "company", 0.3, coin=True)
    study = drafted(data)
    assert study["splits"][-1] == "new-context" and study["split"]["repeats"] == 3
    assert featquant.ablate(study, splits="new-context").advice.advice.tolist() == ["keep"]


def test_movielens_untouched(real_data):
    """The nineteen genre flags are one feature, and a random number for each user is no finding."""
    folder = real_data / "ml-100k"
    pd.DataFrame({"user": range(1, 944), "noise": np.random.default_rng(0).random(943)}).to_csv(
        "noise.csv", index=False
    )
    study = featquant.init(folder / "u.data", users=[folder / "u.user", "noise.csv"], items=folder / "u.item")
    genre, release_date = "item_column6-24", "item_column3"
    assert len(study["feature_sets"]["all"]) == 11 and genre in study["feature_sets"]["all"]
    study["feature_sets"]["all"] = ["user-id", "item-id", genre, release_date, "noise"]
    results = featquant.ablate(study, algorithms=["probe", "ridge"], splits="new-items")
    advice = results.advice.groupby("feature").advice.agg(set)
    assert advice[genre] == advice[release_date] == {"keep"} and "keep" not in advice["noise"]
    assert (results.table()["all"] < results.table()["ids"]).all()
