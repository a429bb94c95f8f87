"""MovieLens-1M beside MovieLens-100K, with the same features."""

import tracemalloc
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from stages import our_tables
from timing import LARGE_STUDY, Rows, seconds

from featquant import api
from featquant.cells.index import record_plan
from featquant.cells.outcome import Outcome
from featquant.cells.plan import Plan
from featquant.cells.store import Store
from featquant.config import catalogue
from featquant.data.dataset import load_dataset
from featquant.report.manifest import provenance
from featquant.study.loading import load_study


def growth() -> Rows:
    large = load_study(LARGE_STUDY)
    # Without the census table, which would add a fixed cost to the small side alone.
    small = large.model_copy(update={"data": catalogue.dataset("ml-100k").model_copy(update={"lookups": []})})
    measured = [_stages(study) for study in (small, large)]
    rows = []
    for stage, (time_small, memory_small) in measured[0].items():
        time_large, memory_large = measured[1][stage]
        rows.append(
            {
                "stage": stage,
                "100K": f"{time_small:.2f} s, {memory_small:.0f} MB",
                "1M": f"{time_large:.2f} s, {memory_large:.0f} MB",
                "time grows": f"{time_large / time_small:.1f}",
                "memory grows": f"{memory_large / memory_small:.1f}",
            }
        )
    return rows


def _stages(study) -> dict[str, tuple[float, float]]:
    dataset = load_dataset(study.data, LARGE_STUDY.parent)
    plan = Plan(study, dataset)
    # Storing and reporting cost the same whatever the predictions are, so noise stands in for them.
    noise = np.random.default_rng(0).uniform(1, 5, len(dataset.ratings))
    with TemporaryDirectory() as folder:

        def store_all() -> None:
            store = Store(Path(folder))
            for truth in store.root.glob("truth/*"):
                truth.unlink()
            with store.writing():
                record_plan(store, plan, provenance(plan, "standard"))
                for cell in plan.cells:
                    values = noise[plan.folds.rows(cell.feature_set, cell.fold)[1]]
                    details = {"params": cell.algorithm.params, "fitted": {}}
                    store.save(cell.key, Outcome("ok", values=values, details=details))

        return {
            "reading": _measure(lambda: load_dataset(study.data, LARGE_STUDY.parent)),
            "features, five folds": _measure(lambda: our_tables(Plan(study, dataset))),
            f"storing {len(plan.cells)} cells": _measure(store_all),
            "reporting": _measure(lambda: api.load_results(folder).write_report()),
        }


def _measure(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds, and the peak of what Python and NumPy allocate, in MB."""
    elapsed = seconds(work)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return elapsed, peak / 1e6
