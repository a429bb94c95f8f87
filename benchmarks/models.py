"""Our networks beside LibRecommender's, and the Bayesian FM beside flat myFM."""

import json
import subprocess
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import sparse
from timing import Rows, seconds

from featquant.algorithms.base import Context
from featquant.algorithms.environments import environment_python
from featquant.algorithms.myfm import MyFMRegressor, sparse_tables
from featquant.algorithms.registry import create
from featquant.analysis.scores import METRICS
from featquant.api import plan_study
from featquant.config.algorithm import Environment
from featquant.tuning import fit_and_predict, with_params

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
    problem = plan.problem("feature-expansion-with-stats", 1)
    train, _ = problem.encode()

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
            large = epoch(with_params(spec, sizes | {"layers": [256, 128, 64], "dropout": 0.5, "epochs": 2}))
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
        problem = plan.problem(name, 1)
        (train, test), truth = problem.encode(), plan.truth(name, 1).rating.to_numpy()
        results = []
        for work in (partial(fit_and_predict, spec, CONTEXT), _flat):
            started = time.perf_counter()
            predictions, _ = work(train, problem.ratings, test)
            results.append((time.perf_counter() - started, METRICS["rmse"](truth, predictions)))
        ours, flat = (f"{elapsed:.1f} s, RMSE {rmse:.4f}" for elapsed, rmse in results)
        rows.append(
            {"set": name, "flat myFM": flat, "featquant": ours, "ratio": f"{results[1][0] / results[0][0]:.1f}"}
        )
    return rows


def _flat(train, ratings, test) -> tuple[np.ndarray, None]:
    tables = sparse_tables(train, bins=None)
    train_matrix, test_matrix = (
        sparse.hstack([table[rows.lookups[name]] for name, table in tables.items()], format="csr")
        for rows in (train, test)
    )
    model = MyFMRegressor(rank=10, random_seed=CONTEXT.seed)
    model.fit(train_matrix, ratings, n_iter=200)
    return model.predict(test_matrix), None
