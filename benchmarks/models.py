"""Our networks beside LibRecommender's, the Bayesian FM beside flat myFM, and our kNN beside Surprise's."""

import json
import subprocess
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity
from timing import LARGE_STUDY, Rows, encode, seconds, side_by_side

from featquant.algorithms.base import Context
from featquant.algorithms.factors.myfm import MyFMRegressor
from featquant.algorithms.isolation.environments import environment_python
from featquant.algorithms.registry import create
from featquant.algorithms.views import FieldView
from featquant.api import plan_study
from featquant.config.algorithm import AlgorithmSpec, Environment
from featquant.features.encoding import Encoding
from featquant.metrics import list_metrics
from featquant.metrics.base import Answers
from featquant.metrics.of_ratings import RMSE
from featquant.study.entries import catalogue_algorithm
from featquant.training.fitting import fitted
from featquant.training.goal import ListRequest
from featquant.training.lists import recommend

CONTEXT = Context(seed=1, scale=(1, 5), scratch=Path())
PEER = Environment(
    python="3.11",
    requirements=[
        *("LibRecommender==1.5.2", "tensorflow-cpu==2.15.1", "torch==2.13.0", "numpy<2", "pandas<3"),
        *("scikit-learn", "scipy", "gensim", "tqdm"),
    ],
)
# What the paper's search found. Both had layers of 256, 128 and 64, and dropout 0.5.
PAPER_SIZES = {"wide-deep": {"embedding_size": 64, "batch_size": 512}, "din": {"embedding_size": 48, "batch_size": 192}}


def networks() -> Rows:
    plan = plan_study("paper")
    problem = plan.folds.problem("feature-expansion-with-stats", 1)
    train, _ = encode(problem)

    def epoch(spec) -> float:
        return seconds(lambda: create(spec, CONTEXT).fit(train, problem.ratings)) / spec.params["epochs"]

    rows = []
    with TemporaryDirectory() as folder:
        table = pd.DataFrame({"user": train.users, "item": train.items, "label": problem.ratings})
        table.join(pd.DataFrame(train.matrix(), columns=train.columns)).to_csv(Path(folder, "train.csv"), index=False)
        columns = [(column, b.lookup, b.kind) for b in train.blocks if b.kind != "id" for column in b.columns]
        Path(folder, "columns.json").write_text(json.dumps(columns))
        for spec in (spec for spec in plan.study.algorithms if spec.name in PAPER_SIZES):
            sizes = PAPER_SIZES[spec.name]
            script = Path(__file__).with_name("librecommender_epoch.py")
            command = [environment_python(PEER), script, folder, spec.name, *map(str, sizes.values())]
            peer = float(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split()[-1])
            ours = epoch(spec)
            large = epoch(spec.with_params(sizes | {"layers": [256, 128, 64], "dropout": 0.5, "epochs": 2}))
            rows.append(
                {
                    "network": spec.name,
                    "LibRecommender": f"{peer:.1f} s",
                    "featquant": f"{ours:.2f} s",
                    "ratio": f"{peer / ours:.0f}",
                    "featquant with the paper's layers, batch and id embeddings": f"{large:.2f} s",
                }
            )
    return rows


def factorisation_machine() -> Rows:
    plan = plan_study("paper")
    spec = next(spec for spec in plan.study.algorithms if spec.name == "bayesian-fm")
    rows = []
    for name in ("basic-with-stats", "feature-expansion-with-stats"):
        problem = plan.folds.problem(name, 1)
        (train, test), truth = encode(problem), plan.folds.truth(name, 1).rating.to_numpy()
        results = []
        for work in (partial(_fit_and_predict, spec), _flat):
            started = time.perf_counter()
            predictions = work(train, problem.ratings, test)
            results.append((time.perf_counter() - started, RMSE().between(truth, predictions)))
        ours, flat = (f"{elapsed:.1f} s, RMSE {rmse:.4f}" for elapsed, rmse in results)
        rows.append(
            {"set": name, "flat myFM": flat, "featquant": ours, "ratio": f"{results[1][0] / results[0][0]:.1f}"}
        )
    return rows


def _fit_and_predict(spec, train, ratings, test) -> np.ndarray:
    with fitted(spec, CONTEXT, train, ratings) as model:
        return model.predict(test)


def _flat(train, ratings, test) -> np.ndarray:
    fields = FieldView(train, bins=None)
    train_matrix, test_matrix = (
        sparse.hstack([fields(block)[rows.lookups[block.lookup]] for block in rows.blocks], format="csr")
        for rows in (train, test)
    )
    model = MyFMRegressor(rank=10, random_seed=CONTEXT.seed)
    model.fit(train_matrix, ratings, n_iter=200)
    return model.predict(test_matrix)


def neighbours() -> Rows:
    rows = []
    for data, study, repeats in (("100K", "imputed-knn", 3), ("1M", LARGE_STUDY, 1)):
        plan = plan_study(study)
        problem = plan.folds.problem(plan.study.baseline_set, 1, features={})
        train, test = encode(problem)
        for owner in ("user", "item"):
            options = {"sim_options": {"name": "pearson_baseline", "user_based": owner == "user"}, "verbose": False}
            peer = AlgorithmSpec.model_validate(
                {"name": "peer", "class": "surprise.KNNBaseline", "adapter": "surprise", "params": options}
            )
            times, predictions = [], {}
            for spec in (peer, catalogue_algorithm(f"{owner}-knn").with_params({"damping": 0})):
                create(spec, CONTEXT)  # its imports are not timed

                def work(spec=spec, inputs=(train, problem.ratings, test), found=predictions) -> None:
                    found[spec.name] = _fit_and_predict(spec, *inputs)

                times.append(seconds(work, repeats))
            rows.append(
                {
                    "data": data,
                    "neighbours": owner,
                    "Surprise": f"{times[0]:.2f} s",
                    "featquant": f"{times[1]:.2f} s",
                    "ratio": f"{times[0] / times[1]:.1f}",
                    "predictions within 1e-9": f"{np.mean(np.ptp(list(predictions.values()), axis=0) < 1e-9):.2%}",
                }
            )
    return rows


def lists() -> Rows:
    """The plain way predicts for one user at a time, sorts with pandas and measures with LensKit."""
    from lenskit.data import ItemList
    from lenskit.metrics import NDCG, Precision, Recall

    plan, length = plan_study("genre-mf"), 100
    problem, truth = plan.folds.problem("genres", 1), plan.folds.truth("genres", 1).rating.to_numpy()
    encoding = Encoding(problem)
    train, test = encoding.train, encoding.test
    liked = pd.DataFrame({"user": test.users, "item": test.items})[truth >= 4]

    def ours() -> None:
        arrays = recommend(model, encoding, train, ListRequest((length,)), None)
        answers = Answers(test.users, test.items, truth, truth, arrays, train.n_items, relevant_from=4)
        for metric in list_metrics([length]):
            metric.score(answers)

    def plain() -> None:
        marks = train.rating_matrix(np.ones(len(train))).toarray()
        cosines = cosine_similarity(marks.T)
        for user, relevant in liked.groupby("user").item:
            items = np.flatnonzero(marks[user] == 0)
            scores = model.predict(encoding.pairs(np.full(len(items), user), items, np.zeros(len(items), int), train))
            best = pd.Series(scores, items).nlargest(length).index.to_numpy()
            cosines[np.ix_(best, best)].mean()
            for metric in (Precision(), Recall(), NDCG(n=length)):
                metric.measure_list(ItemList(item_ids=best, ordered=True), ItemList(item_ids=relevant.to_numpy()))

    rows = []
    for name in ("genre-mf", "ridge", "user-knn"):
        with fitted(catalogue_algorithm(name), CONTEXT, train, problem.ratings) as model:
            rows.append({"algorithm": name} | side_by_side(seconds(ours), seconds(plain)))
    return rows


def probe() -> Rows:
    """Whole fits, with nothing shared between them, on all five folds of the controlled study's basic set."""
    rows = []
    for seed in (None, 1):
        plan, row = plan_study("controlled", seed=seed), {}
        for spec in (each for each in plan.study.algorithms if each.name in ("bayesian-fm", "probe")):
            create(spec, CONTEXT)  # its imports are not timed
            errors, times = [], []
            for fold in plan.folds.numbers:
                problem = plan.folds.problem("basic-no-stats", fold)
                (train, test), truth = encode(problem), plan.folds.truth("basic-no-stats", fold).rating.to_numpy()
                with fitted(spec, Context(fold, problem.scale, Path()), train, problem.ratings) as model:
                    errors.append(RMSE().between(truth, model.predict(test).clip(*problem.scale)))
                    times.append(model.fit_seconds)
            row[spec.name] = f"RMSE {np.mean(errors):.4f}, {np.median(times):.2f} s a fit"
        rows.append({"split seed": str(plan.study.split.seed)} | row)
    return rows
