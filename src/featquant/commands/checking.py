"""`featquant check`: what was read, joined and dropped."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from featquant.cells.plan import Plan
from featquant.cells.pools import Pool, local_pool
from featquant.cells.runner import check_algorithms
from featquant.commands.custom_metrics import try_custom_metrics
from featquant.commands.exporting import encode
from featquant.config import catalogue
from featquant.config.dataset import OWNERS
from featquant.study.entries import catalogue_algorithm


def check_study(plan: Plan) -> Iterator[str]:
    yield from _ratings(plan)
    with local_pool(1) as pool:
        sections = {
            "Joins": _joins(plan),
            "Features": _features(plan),
            "Feature sets": _feature_sets(plan, pool),
            "Split": _split(plan),
        }
        for title, section in sections.items():
            if rows := list(section):
                width = max(len(name) for name, _ in rows)
                yield from [f"\n{title}", *(f"  {name:{width}}  {text}" for name, text in rows)]
        try_custom_metrics(plan)
        yield from _algorithms(plan, pool)
    leaks = plan.study.design.leaks
    yield from (f"\n{name} gives the test ratings away: {reason}." for name, reason in leaks.items())
    verdict = f"Take {', '.join(leaks)} out of the feature sets." if leaks else "Nothing is wrong."
    yield f"\n{verdict} The study has {len(plan.cells):,} cells."


def _ratings(plan: Plan) -> Iterator[str]:
    data = plan.dataset
    users, items, ratings = len(data.tables["user"]), len(data.tables["item"]), len(data.ratings)
    repeats = pd.DataFrame({"user": data.users, "item": data.items}).duplicated().sum()
    low, high = data.spec.scale
    size = f"{ratings:,} {data.spec.feedback} by {users:,} users of {items:,} items"
    yield f"{data.spec.name}: {size}. {data.spec.caveat}".strip()
    if data.spec.interactions:
        hits = "count" if plan.study.split.lists_repeats else "do not count"
        unchosen = items - len(np.unique(data.items))
        yield f"Lists are judged by {plan.study.metric}. Repeats {hits} as hits. {unchosen:,} items were never chosen."
    else:
        yield (
            f"Scale {low:g} to {high:g}: {len(np.unique(data.ratings)):,} values from {data.ratings.min():g} "
            f"to {data.ratings.max():g}, mean {data.ratings.mean():.4f}."
        )
    yield f"Sparsity {1 - (ratings - repeats) / (users * items):.2%}. {repeats:,} rows repeat a user-item pair."
    if data.unrated:
        yield f"{data.unrated:,} further rows were dropped{'' if data.spec.interactions else ' as unrated'}."


def _joins(plan: Plan) -> Iterator[tuple[str, str]]:
    for path, column, share in plan.dataset.coverage:
        yield path, f"on {column}: covers {share:.1%} of the ratings"


def _features(plan: Plan) -> Iterator[tuple[str, str]]:
    data = plan.dataset
    for name, feature in plan.study.features.items():
        if set(feature.columns()) & set(data.unavailable):
            yield name, f"{feature.type:9}  its table is not here"
        elif columns := [data.column(column) for column in feature.columns()]:
            missing = np.any([pd.isna(values) for values in columns], axis=0)
            known = columns[0][~missing]
            extent = ""
            if feature.type in ("number", "date") and len(known):
                is_date = data.spec.column_types()[feature.columns()[0]] == "date"
                low, high = (np.datetime64(int(v), "s") if is_date else f"{v:.10g}" for v in (known.min(), known.max()))
                extent = f"; {low} to {high}"
            elif feature.type == "category":
                extent = f"; {len(pd.unique(known)):,} values"
            yield name, f"{feature.type:9}  {missing.mean():.1%} missing{extent}"


def _feature_sets(plan: Plan, pool: Pool) -> Iterator[tuple[str, str]]:
    folds = plan.folds
    for name, feature_set in plan.study.feature_sets.items():
        if cure := plan.missing_data(name, plan.features_of(name)):
            yield name, f"skipped: {cure}"
            continue
        used = np.zeros(len(plan.dataset.ratings), bool)
        for fold in folds.numbers:
            used[np.concatenate(folds.rows(name, fold))] = True
        columns = encode(plan, name, 1, pool, with_matrices=False).details["columns"]
        size = f"{len(feature_set.features)} features in {len(columns)} columns"
        yield name, f"{size}; {used.sum():,} ratings, {(~used).sum():,} dropped"


def _split(plan: Plan) -> Iterator[tuple[str, str]]:
    name, folds = plan.study.baseline_set, plan.folds
    for number in () if plan.missing_data(name, {}) else folds.numbers:
        train, test = fold = folds.rows(name, number)
        users, items = (folds.all_rows.unseen_share(fold, owner) for owner in OWNERS)
        new = f"{users:.1%} of a new user, {items:.1%} of a new item"
        yield f"fold {number}", f"{len(train):,} training and {len(test):,} test rows ({new})"


def _algorithms(plan: Plan, pool: Pool) -> Iterator[str]:
    """Construct the study's own entries. The catalogue's are known to work, and an environment is slow to build."""
    shipped = [catalogue_algorithm(name) for name in catalogue.names("algorithm")]
    own = {spec.name for spec in plan.study.algorithms if spec not in shipped and not spec.environment}
    specs = {cell.name: cell.algorithm for cell in plan.cells if cell.name in own}
    for name, cure in check_algorithms(plan, specs.values(), pool).items():
        yield f"\n{name} will be skipped: {cure}"
