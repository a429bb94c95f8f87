"""Top-N lists: who is a candidate, what the metrics are, and the re-ranker."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import featquant_command
from scipy import sparse

import featquant
from featquant.algorithms.base import Algorithm
from featquant.api import plan_study
from featquant.config.ranking import Rerank
from featquant.features.encoding import Encoding
from featquant.metrics import list_metrics
from featquant.metrics.base import Answers
from featquant.study.entries import catalogue_algorithm
from featquant.training import lists as ranking
from featquant.training.fitting import Model
from featquant.training.goal import ListRequest

DISTANCE = """
class Distance:
    def fit(self, rows, ratings): pass
    def transform(self, rows): return (rows.user.astype(int) - rows.item.astype(int)).abs()
"""


def test_metrics_agree_with_lenskit_on_the_same_lists(study):
    from lenskit.data import ItemList
    from lenskit.metrics import NDCG, Precision, Recall

    # Some users have fewer than 190 candidates, and some have more than 3 relevant items.
    results = featquant.run(study(top_n={"lengths": [3, 190]}), folds=1, feature_sets="all", algorithms="linear")
    truth = results.predictions("linear", "all")
    liked = truth[truth.rating >= 4].groupby("user").item.agg(list)
    for length in (3, 190):
        lists = results.recommendations("linear", "all", length).groupby("user").item.agg(list)
        pairs = [(ItemList(item_ids=lists[user], ordered=True), ItemList(item_ids=liked[user])) for user in liked.index]
        found = {
            name: np.array([metric.measure_list(*pair) for pair in pairs])
            for name, metric in {"precision": Precision(), "recall": Recall(), "ndcg": NDCG(n=length)}.items()
        }
        found["f1"] = 2 * found["precision"] * found["recall"] / (found["precision"] + found["recall"]).clip(min=1e-12)
        for name, values in found.items():
            assert results.scores[f"{name}@{length}"][0] == pytest.approx(values.mean(), abs=1e-6)
        distinct = lists.explode().nunique()
        assert results.scores[[f"aggregate_diversity@{length}", f"coverage@{length}"]].values.tolist()[:1] == [
            [distinct, distinct / 200]
        ]


def model_of(function):
    class Given(Algorithm):
        configure = fit = staticmethod(lambda *_: None)
        predict = staticmethod(function)

    return Model(Given(catalogue_algorithm("mean"), None), 0)


def test_lists_hold_each_users_best_unrated_items_whatever_the_batches(study, monkeypatch):
    encoding = Encoding(plan_study(study()).folds.problem("all", 1))
    scores = np.random.default_rng(0).random((300, 200))
    sizes = []

    def predict(rows):
        sizes.append(len(rows))
        return scores[rows.users, rows.items]

    monkeypatch.setattr(ranking, "BATCH_VALUES", 1500)
    monkeypatch.setattr(ranking, "BATCH_PAIRS", 2000)
    arrays = ranking.recommend(model_of(predict), encoding, encoding.train, ListRequest((5,), 40), None)
    scores[encoding.train.users, encoding.train.items] = -1
    assert np.array_equal(arrays["items@5"], np.argsort(-scores[encoding.test.users[arrays["rows"]]])[:, :5])
    assert len(arrays["rows"]) == 40 and max(sizes) <= 1500 / len(encoding.train.columns)


def test_ties_follow_a_fixed_order_that_is_not_the_ids(study):
    encoding = Encoding(plan_study(study()).folds.problem("ids", 1))
    arrays = ranking.recommend(
        model_of(lambda rows: np.ones(len(rows))), encoding, encoding.train, ListRequest((4,)), None
    )
    rated = encoding.train.items[encoding.train.users == encoding.test.users[arrays["rows"][0]]]
    assert (
        list(arrays["items@4"][0])
        == [item for item in np.random.default_rng(0).permutation(200) if item not in rated][:4]
    )


def test_a_candidate_has_the_features_of_a_test_row_and_the_users_latest_context(study, monkeypatch):
    monkeypatch.syspath_prepend(".")
    Path("near.py").write_text(DISTANCE)
    features = {
        "mean": {"type": "statistic", "of": "item", "statistic": "mean"},
        "placebo": {"type": "number", "column": "age", "shuffle": 1},
        "distance": {"type": "custom", "class": "near.Distance", "column": ["user", "item"]},
        "time": {"type": "number", "column": "timestamp"},
    }
    encoding = Encoding(
        plan_study(study(features=features, feature_sets={"all": list(features)})).folds.problem("all", 1)
    )
    train, test = encoding.train, encoding.test
    times = train.matrix()[:, -1]
    rows = encoding.problem.rows
    fold = np.arange(len(train)), np.arange(len(train), len(rows))
    firsts, contexts = replace(rows, recency=rows.times).lists_asked(fold)
    latest = pd.Series(contexts, test.users[firsts])[test.users].to_numpy()
    pairs = encoding.pairs(test.users, test.items, latest, train).matrix()
    assert np.array_equal(pairs[:, :-1], test.matrix()[:, :-1])
    assert list(pairs[:, -1]) == list(pd.Series(times).groupby(train.users).max()[test.users])


def test_accuracy_of_a_worked_example():
    """The first user likes items 2 and 7, and finds one in third place. The second likes nothing."""
    lists = {"rows": np.array([0, 2]), "items@3": np.array([[0, 1, 2], [0, 1, 2]])}
    answers = Answers(np.array([0, 0, 1]), np.array([2, 7, 1]), np.array([5, 4, 1]), np.zeros(3), lists, 8, 4)
    found = {metric.key: metric.score(answers) for metric in list_metrics([3])[:4]}
    assert found == pytest.approx({"precision": 1 / 3, "recall": 1 / 2, "f1": 0.4, "ndcg": 1 / np.log2(3) / 2})


def test_diversity_is_one_minus_the_mean_cosine():
    vectors = sparse.csr_array([[1, 0], [1, 0], [0.6, 0.8], [0, 0]])
    lists = np.array([[0, 1, -1], [0, 1, 2], [0, 3, -1], [0, -1, -1]])
    assert ranking.list_diversity(lists, vectors) == pytest.approx([0, 1 - 2.2 / 3, 1, np.nan], nan_ok=True)


def test_the_reranker_keeps_the_top_and_draws_the_least_similar_from_each_group():
    cosines = np.array([1, 1, 0.9, 0.1, 0.2, 0.8, 0.7, 0.6, 0])
    vectors = sparse.csr_array(np.column_stack([cosines, np.sqrt(1 - cosines**2)]))
    popularity, ranked = np.array([9, 9, 9, 9, 9, 1, 1, 1, 1]), np.arange(9)[None]

    def reranked(**settings):
        return ranking.diversify(ranked, 4, vectors, popularity * 1.0 + np.arange(9) / 100, Rerank(**settings)).tolist()

    assert reranked(keep=0.5, pool=2, popularity_groups=1) == [[0, 1, 3, 4]]
    assert reranked(keep=0.5, pool=2, popularity_groups=2) == [[0, 1, 3, 7]]
    assert reranked(keep=1) == [[0, 1, 2, 3]]


def test_reranking_any_algorithm_raises_diversity_and_leaves_rmse(study):
    algorithms = ["svd", {"name": "mixed", "extends": "svd", "rerank": {"keep": 0.5}}]
    scores = featquant.run(study(algorithms=algorithms, top_n={"lengths": [10]}), folds=1).scores
    assert scores.rmse[0] == scores.rmse[1] and scores["diversity@10"][1] > scores["diversity@10"][0]


def test_ablate_judges_features_by_their_lists(study, figures):
    config = study(feature_sets={"all": ["user-id", "genre", "age"]})
    result = featquant_command("ablate", config, "--top-n", "60", "--out", "out")
    assert "By ndcg@60: linear, each feature added to the ids - " in result.stdout, result.stderr
    effects = featquant.load_results("out").list_effects.set_index(["feature", "comparison", "metric"])
    assert effects.verdict["genre", "add", "recall@60"] == "helps"
    # In a linear model a user's age moves all of that user's scores alike.
    assert effects.verdict["age", "add", "recall@60"] == "negligible"
    assert Path("out/tables/list_effects.csv").exists()


def test_another_threshold_retrains_nothing(study):
    first = featquant.run(study(top_n={"lengths": [5]}), folds=1).scores
    second = featquant.run(study(top_n={"lengths": [5], "relevant_from": 5}), folds=1).scores
    assert first.seconds.equals(second.seconds) and not first["recall@5"].equals(second["recall@5"])
