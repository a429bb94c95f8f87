"""Our lists beside LensKit's batch run, and beside figures that others have published."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from timing import Rows, seconds, side_by_side

import featquant
from featquant.algorithms.base import Context
from featquant.api import plan_study
from featquant.features.encoding import Encoding
from featquant.metrics import list_metrics
from featquant.metrics.base import Answers
from featquant.metrics.of_lists import NDCG
from featquant.study.entries import catalogue_algorithm
from featquant.training.fitting import fitted
from featquant.training.goal import ListRequest
from featquant.training.lists import recommend

LENGTH = 10
IDS = {f"{owner}-id": {"type": "id", "of": owner} for owner in ("user", "item")}
# Anelli et al., "Top-N Recommendation Algorithms: A Quest for the State-of-the-Art" (UMAP 2022).
PUBLISHED_NDCG = {"popular": 0.159, "ease": 0.334}
# Ferrari Dacrema et al., "A Troubling Analysis of Reproducibility and Progress ..." (TOIS 2021), Table 18.
PUBLISHED_RECALL = 0.0578


def against_lenskit() -> Rows:
    """Both sides start from the same trained scorer, and make and score every user's list."""
    from lenskit import batch, metrics, topn_pipeline
    from lenskit.basic import PopScorer
    from lenskit.data import ItemListCollection, from_interactions_df
    from lenskit.training import TrainingOptions

    problem = plan_study("ml-100k-liked").folds.problem("ids", 1)
    encoding = Encoding(problem)
    train, test = encoding.train, encoding.test
    seen, held_out = (pd.DataFrame({"user_id": rows.users, "item_id": rows.items}) for rows in (train, test))
    data, truth = from_interactions_df(seen), ItemListCollection.from_df(held_out, "user_id")

    def ours() -> float:
        arrays = recommend(model, encoding, train, ListRequest((LENGTH,)), None)
        answers = Answers(test.users, test.items, np.ones(len(test)), np.empty(0), arrays, train.n_items)
        return {metric.key: metric.score(answers) for metric in list_metrics([LENGTH])}["ndcg"]

    def theirs() -> float:
        analysis = metrics.RunAnalysis(metrics.NDCG(n=LENGTH), metrics.Precision(), metrics.Recall())
        lists = batch.recommend(pipeline, list(truth.keys()), LENGTH, n_jobs=1)
        return analysis.measure(lists, truth).list_metrics().iloc[:, 0].mean()

    rows, context = [], Context(1, (0, 1), Path(), of_interactions=True, list_metric=NDCG(LENGTH))
    for name in ("popular", "ease", "implicit-als", "bpr", "implicit-item-knn"):
        with fitted(catalogue_algorithm(name, feedback="interactions"), context, train, problem.ratings) as model:
            pipeline = topn_pipeline(getattr(model.algorithm, "scorer", PopScorer()))
            pipeline.train(data, TrainingOptions(retrain=False))
            scores = {"NDCG@10, ours and LensKit's": f"{ours():.4f}, {theirs():.4f}"}
            rows.append({"algorithm": name} | side_by_side(seconds(ours), seconds(theirs)) | scores)
    return rows


def ml_1m_ndcg(folds: range, algorithms: list[str]) -> pd.Series:
    """On Anelli et al.'s folds: the 10-core of the ratings of 4 or more, less each test file."""
    data = Path(os.environ["FEATQUANT_DATA"])
    ratings = pd.read_csv(data / "ml-1m" / "ratings_rebuilt.csv.gz").set_axis(["user", "item", "rating"], axis=1)
    entries = {"popular": "popular", "ease": {"name": "ease", "params": {"regularization": 238.56}}}
    scores = []
    for fold in folds:
        test = pd.read_csv(data / "ml-1m-ranking-folds" / f"test{fold}.tsv.gz", sep="\t", header=None)
        test = test[[0, 1]].set_axis(["user", "item"], axis=1).assign(rating=5)
        both = ratings.merge(test[["user", "item"]], how="left", indicator=True)
        train = both[both._merge == "left_only"].drop(columns="_merge")
        study = {
            "data": {"ratings": {"path": train}, "test": test, "interactions": {"liked_from": 4, "core": 10}},
            "top_n": {"discount": "standard"},
            "features": IDS,
            "feature_sets": {"ids": list(IDS)},
            "algorithms": [entries[name] for name in algorithms],
        }
        with TemporaryDirectory() as out:
            scores.append(featquant.run(study, out=out).table()["ids"])
    return sum(scores) / len(scores)


def citeulike_recall() -> float:
    with TemporaryDirectory() as out:
        return featquant.run("citeulike", algorithms="popular", out=out).table().loc["popular", "ids"]


def outside_figures() -> Rows:
    ours = ml_1m_ndcg(range(5), list(PUBLISHED_NDCG))
    found = [("MovieLens-1M, NDCG@10", name, ours[name], theirs) for name, theirs in PUBLISHED_NDCG.items()]
    found.append(("CiteULike-t, recall@50", "popular", citeulike_recall(), PUBLISHED_RECALL))
    return [
        {"data": data, "algorithm": name, "featquant": f"{score:.4f}", "published": str(theirs)}
        for data, name, score, theirs in found
    ]
