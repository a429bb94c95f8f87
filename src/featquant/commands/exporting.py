"""`featquant features`: one fold's encoded features as files."""

from pathlib import Path

import pandas as pd

from featquant.cells.dispatch import carrying, feature_plugins
from featquant.cells.jobs.errands import EncodeJob
from featquant.cells.outcome import Outcome
from featquant.cells.plan import Plan
from featquant.cells.pools import Pool, local_pool
from featquant.cells.runner import run_errand
from featquant.errors import InputError
from featquant.support.files import replacing


def encode(plan: Plan, feature_set: str, fold: int, pool: Pool, with_matrices: bool) -> Outcome:
    """In a worker if a feature is the user's code, and otherwise here, which is quicker."""
    problem = plan.folds.problem(feature_set, fold)
    job = EncodeJob(problem, with_matrices, **carrying(plan, feature_plugins(problem.features.values())))
    return job.run(Path())[0] if job.mentions is None else run_errand(job, pool)


def export_features(plan: Plan, feature_set: str, fold: int, out: Path) -> None:
    plan.select(None, [feature_set], [fold])
    if cure := plan.missing_data(feature_set, plan.features_of(feature_set)):
        raise InputError(cure)
    with local_pool(1) as pool:
        encoded = encode(plan, feature_set, fold, pool, with_matrices=True)
    for name, rows in zip(("train", "test"), plan.folds.rows(feature_set, fold), strict=True):
        truth = plan.folds.ratings_table(rows)
        columns = [f"feature:{column}" if column in truth else column for column in encoded.details["columns"]]
        with replacing(out / f"{name}.parquet") as draft:
            truth.join(pd.DataFrame(encoded.arrays[name], columns=columns)).to_parquet(draft, index=False)
