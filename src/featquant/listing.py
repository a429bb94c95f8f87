"""What ships with featquant, what is missing to run it, and what a study's data holds."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from featquant.algorithms.registry import missing_prerequisite
from featquant.cells.plan import Plan
from featquant.config import catalogue
from featquant.config.dataset import DataSpec
from featquant.config.study import catalogue_algorithm, load_study
from featquant.data.sources import find_file


def list_catalogue() -> Iterator[str]:
    yield "Algorithms"
    for name in catalogue.names("algorithm"):
        spec = catalogue_algorithm(name)
        yield _entry(name, f"{spec.category}: {spec.description}", missing_prerequisite(spec))
    yield "\nData sets"
    for name in catalogue.names("data set"):
        data = catalogue.dataset(name)
        yield _entry(name, data.description, _missing_files(data))
    yield "\nStudies"
    for name in catalogue.names("study"):
        study = load_study(name)
        blocked = [spec.name for spec in study.algorithms if missing_prerequisite(spec)]
        needs = [_missing_files(study.data), blocked and f"What {', '.join(blocked)} need: see above."]
        yield _entry(name, study.description, " ".join(need for need in needs if need))


def describe_data(plan: Plan) -> Iterator[str]:
    data = plan.dataset
    users, items, ratings = len(data.tables["user"]), len(data.tables["item"]), len(data.ratings)
    repeats = pd.DataFrame({"user": data.users, "item": data.items}).duplicated().sum()
    yield f"{data.spec.name}: {ratings:,} ratings by {users:,} users of {items:,} items. {data.spec.caveat}".strip()
    yield f"Ratings run from {data.ratings.min():g} to {data.ratings.max():g}, with mean {data.ratings.mean():.4f}."
    yield f"{(ratings - repeats) / (users * items):.2%} of user-item pairs are rated; {repeats:,} rows repeat a pair."
    for table in data.spec.tables():
        yield f"\n{table.path}"
        for name in table.columns:
            state = data.unavailable.get(name) or f"missing for {pd.isna(data.column(name)).sum():,} ratings"
            yield f"  {name:<28} {state}"
    yield "\nFeature sets"
    for name, feature_set in plan.study.feature_sets.items():
        if cure := plan.missing_data(name):
            yield f"  {name:<28} skipped: {cure}"
        else:
            kept = sum(map(len, plan.rows(name, 1)))
            size = f"{len(feature_set.features)} features in {plan.columns(name)} columns"
            yield f"  {name:<28} {size}; {kept:,} ratings ({ratings - kept:,} dropped)"


def _missing_files(data: DataSpec) -> str | None:
    absent = [table.path for table in data.tables() if data.synthetic_seed is None and not find_file(table, Path())]
    return f"{', '.join(absent)} (downloaded on first use)." if absent else None


def _entry(name: str, description: str, missing: str | None) -> str:
    return f"  {name:<24} {description}" + (f"\n  {'':<24} Missing: {missing}" if missing else "")
