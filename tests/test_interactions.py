"""Clicks, plays and purchases, from a user's files to lists and advice."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rankers
import verdicts
from conftest import need_algorithm
from planted import PlantedClicks

import featquant
from featquant import InputError
from featquant.algorithms.base import Context
from featquant.algorithms.ranking import mixing
from featquant.api import plan_study
from featquant.features.encoding import Encoding
from featquant.metrics.of_lists import NDCG
from featquant.study.entries import catalogue_algorithm
from featquant.training.fitting import fitted

MOST_CHOSEN = """
import numpy as np

class MostChosen:
    def fit(self, interactions, users, items):
        assert items.shape == (interactions.shape[1], 1) and users.shape[1] == 0
        self.counts = interactions.sum(axis=0)

    def score(self, users):
        return np.tile(self.counts, (len(users), 1))
"""


def drafted(effect=0.6, with_time=False, **options):
    data = PlantedClicks.make(0, 6000, 20)
    data.add("item", "colour", effect)
    files = data.write(Path(), with_time)
    return featquant.init(files.pop("ratings"), **files, **options)


def rows(**columns):
    random = np.random.default_rng(0)
    return pd.DataFrame({"user": random.integers(40, size=600), "item": random.integers(90, size=600)} | columns)


@pytest.mark.parametrize(
    ("columns", "block"),
    [
        ({}, {}),
        ({"timestamp": 1_600_000_000 + 9000 * np.arange(600)}, {}),
        ({"rating": 1}, {}),
        ({"plays": np.arange(600) % 5 + 1}, {"count": "plays"}),
        ({"weight": 2 ** (np.arange(600) % 14)}, {"count": "weight"}),
    ],
)
def test_rows_without_a_rating_are_interactions(columns, block):
    study = featquant.init(rows(**columns))
    assert (study["data"]["interactions"], study["metric"]) == (block, "ndcg@10")
    assert study["algorithms"] == ["popular", "probe"]


def test_what_could_be_a_count_or_a_rating_is_asked_about():
    frame = rows(value=np.random.default_rng(1).geometric(0.6, 600))
    with pytest.raises(InputError, match="--rating value or --count value"):
        featquant.init(frame)
    assert featquant.init(frame, count="value")["data"]["interactions"] == {"count": "value"}
    assert "interactions" not in featquant.init(frame, rating="value")["data"]


def test_a_threshold_and_a_core_drop_the_right_rows():
    frame = pd.DataFrame({"user": list("aabbccd"), "item": list("xyxyxzz"), "rating": [5, 4, 4, 5, 5, 4, 1]})
    study = featquant.init(frame, liked_from=4)
    assert len(plan_study(study).dataset.users) == 6
    study["data"]["interactions"]["core"] = 2
    tables = plan_study(study).dataset.tables
    assert (list(tables["user"].index), list(tables["item"].index)) == (["a", "b"], ["x", "y"])


def test_leave_last_out_and_whether_a_repeat_is_a_hit(capsys):
    frame = pd.DataFrame({"user": list("aaabbbc"), "item": list("xyxxyzx"), "date": 1_600_000_000 + np.arange(7)})
    study = featquant.init(frame)
    for keeps, tested, words in ((False, [5], "do not count as hits"), (True, [2, 5], "Repeats count as hits")):
        study["split"] = {"type": "leave-last-out", "column": "date", "keep_repeats": keeps}
        train, test = plan_study(study).folds.rows("ids", 1)
        assert (list(train), list(test)) == ([0, 1, 3, 4, 6], tested)
        featquant.check(study)
        assert words in capsys.readouterr().out


def test_an_item_that_nobody_chose_can_be_listed():
    items = pd.DataFrame({"item": range(95), "size": np.arange(95) % 7})
    study = featquant.init(rows(), items=items) | {"top_n": {"lengths": [95]}, "metric": "ndcg@95"}
    lists = featquant.run(study, algorithms="popular", folds=1).recommendations("popular", "ids")
    assert "94" in set(lists["item"])


def test_new_items_are_ranked_among_themselves():
    study = drafted() | {"split": {"type": "new-items"}}
    plan, results = plan_study(study), featquant.run(study, folds=1, feature_sets="all")
    new = set(plan.folds.truth("all", 1)["item"])
    assert all(set(results.recommendations(*who)["item"]) <= new for who in (("probe", "all"), ("popular", "ids")))


def test_changing_the_test_interactions_changes_no_list():
    need_algorithm("lightgbm-ranker")
    drafted()
    clicks = pd.read_csv("ratings.csv")
    test = clicks.sample(frac=0.2, random_state=0)
    train = clicks.drop(test.index)
    other = test.assign(item=np.random.default_rng(0).integers(100, size=len(test)))
    # A repeat is no test row, and a user without one gets no list.
    tests = [
        each[each.merge(train, how="left", indicator=True)._merge.eq("left_only").to_numpy()] for each in (test, other)
    ]
    both = set(tests[0].user) & set(tests[1].user)

    def observe(number):
        study = featquant.init(train, items="items.csv", test=tests[number][tests[number].user.isin(both)])
        results = featquant.run(study, algorithms=["probe", "lightgbm-ranker"], feature_sets="all", out=str(number))
        return results.table()["all"], [results.recommendations(name, "all") for name in ("probe", "lightgbm-ranker")]

    (scores, before), (other_scores, after) = observe(0), observe(1)
    assert (scores > 2 * other_scores).drop("popular").all()
    assert all(old.equals(new) for old, new in zip(before, after, strict=True))


@pytest.mark.parametrize("split", ["k-fold", "new-users", "new-items"])
def test_negatives_cannot_be_told_from_positives_by_their_encoding(split):
    """Clicks are random here. A description that knew its own row, through a count or a history, would give it away."""
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.model_selection import GroupKFold, cross_val_score

    need_algorithm("lightgbm-ranker")
    data = PlantedClicks.make(0, 30_000, 30)
    data.odds[:] = 0
    data.add("item", "colour")
    data.add("user", "age")
    files = data.write(Path(), with_time=False)
    study = featquant.init(files.pop("ratings"), **files) | {"split": {"type": split}}
    study["features"] |= {
        "count": {"type": "statistic", "of": "item", "statistic": "count"},
        "history": {"type": "history", "of": "user"},
    }
    study["feature_sets"]["all"] += ["count", "history"]
    problem = plan_study(study).folds.problem("all", 1)
    context = Context(1, (0, 1), Path(), of_interactions=True, list_metric=NDCG(10))
    spec = catalogue_algorithm("lightgbm-ranker")
    with fitted(spec, context, Encoding(problem).train, problem.ratings) as model:
        table, is_wanted, _ = model.algorithm.examples()
    # Within a list, since a busy user rightly has more positives.
    table = (table - table.mean(axis=1, keepdims=True)).reshape(-1, table.shape[2])
    lists = np.repeat(np.arange(len(is_wanted)), is_wanted.shape[1])
    trees = HistGradientBoostingClassifier(max_iter=15, random_state=0)
    assert (
        cross_val_score(trees, table, is_wanted.ravel(), groups=lists, cv=GroupKFold(2), scoring="roc_auc").mean() < 0.6
    )


def test_a_ranker_of_ones_own_runs_from_yaml():
    drafted(out="study.yaml")
    Path("mine.py").write_text(MOST_CHOSEN)
    with Path("study.yaml").open("a") as file:
        file.write("- {name: mine, class: mine.MostChosen}\n")
    results = featquant.run("study.yaml", algorithms="mine", feature_sets="all", folds=1)
    assert results.recommendations("mine", "all").equals(results.recommendations("popular", "ids"))
    assert results.scores.rmse.isna().all()


def test_a_rating_study_shows_popular_and_gives_a_ranker_no_rmse(study):
    need_algorithm("ease")
    scorer = {"name": "pop", "class": "lenskit.basic.PopScorer", "params": {"score": "count"}}
    results = featquant.run(study(algorithms=["mean", scorer]), top_n=10, folds=1)
    scores = results.scores.set_index("algorithm")
    assert scores.rmse.notna().to_dict() == {"mean": True, "pop": False, "popular": False}
    assert scores["ndcg@10"]["pop"] == scores["ndcg@10"]["popular"]


def test_a_rating_model_is_refused_for_interactions():
    with pytest.raises(InputError, match="'svd' cannot learn from interactions"):
        featquant.run(drafted(), algorithms="svd")


def test_an_items_count_of_all_clicks_is_left_out():
    drafted()
    items, clicks = pd.read_csv("items.csv"), pd.read_csv("ratings.csv")
    items["fans"] = items["item"].map(clicks["item"].value_counts()).fillna(0)
    assert featquant.init(clicks, items=items)["feature_sets"]["all"] == ["user-id", "item-id", "colour"]


def test_noise_is_neither_credited_nor_blamed():
    effects = verdicts.noise_in_clicks("dense", seed=100)
    assert len(effects) == 32 and not {"helps", "hurts"} & set(effects.verdict)


def test_planted_tastes_are_kept():
    assert verdicts.effects_in_clicks("dense", seed=100).advice.tolist() == ["keep", "keep"]


def test_published_figures(real_data):
    if not all((real_data / name).exists() for name in ("citeulike-t", "ml-1m-ranking-folds")):
        pytest.skip("CiteULike-t and the MovieLens-1M folds are not here")
    assert rankers.citeulike_recall() == pytest.approx(rankers.PUBLISHED_RECALL, abs=0.0005)
    assert rankers.ml_1m_ndcg(range(1), ["popular", "ease"]).to_dict() == pytest.approx(
        rankers.PUBLISHED_NDCG, abs=0.004
    )


def test_items_with_an_extreme_signal_do_not_take_over_the_lists():
    """Near the top a second signal helps. Five items that nobody wants have a huge value of it."""
    random = np.random.default_rng(0)
    taste, second = random.normal(size=(2, 600, 400)).astype(np.float32)
    is_wanted = taste + second + random.gumbel(size=taste.shape) > 7
    is_wanted[:, :5], taste[:, :5], second[:, :5] = False, -3, 12
    batch = [taste, second], np.ones(taste.shape, bool), is_wanted
    weights = mixing.near_weights(lambda: [batch], np.array([1.0, 0]), np.ones(2, np.float32), NDCG(10))
    listed = mixing.highest(mixing.mixed(batch[0], weights, 600), 10)
    assert weights[1] > 0 and (listed < 5).mean() < 0.05


def test_a_constant_signal_gets_no_weight():
    layers = np.random.default_rng(0).normal(size=(50, 90, 2)).astype(np.float32)
    layers[:, :, 1] = np.log(0.1)
    assert mixing.scales_of(mixing.Pool(layers, *[np.ones((50, 90))] * 3)).tolist() == [pytest.approx(1, abs=0.05), 0]
