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
from featquant.data.owners import owner_of
from featquant.data.rows import Rows
from featquant.features.base import Feature
from featquant.features.types.categories import CategoryFeature, LabelsFeature
from featquant.study.entries import catalogue_algorithm

# More than this share of rows without a value, or of test rows with a new user or item, deserves a look.
MOST = 0.5
# So does more than this share of a feature's values in its column for the rare ones.
MAX_POOLED = 0.2


def check_study(plan: Plan) -> Iterator[str]:
    """Its sections add what deserves a look to `findings`."""
    findings = list(plan.dataset.doubts)
    yield from _ratings(plan)
    with local_pool(1) as pool:
        sections = {
            "Joins": _joins(plan, findings),
            "Features": _features(plan, findings),
            "Feature sets": _feature_sets(plan, pool, findings),
            "Split": _split(plan, findings),
        }
        for title, section in sections.items():
            if rows := list(section):
                width = max(len(name) for name, _ in rows)
                yield from [f"\n{title}", *(f"  {name:{width}}  {text}" for name, text in rows)]
        try_custom_metrics(plan)
        findings += _algorithms(plan, pool)
    for name, reason in plan.study.design.leaks.items():
        findings.append(f"{name} gives the test ratings away: {reason}. Take {name} out of the feature sets.")
    size = f"The study has {plan.study.n_cells:,} cells."
    if findings:
        yield from [f"\n{size} This deserves a look:", *(f"- {finding}" for finding in dict.fromkeys(findings))]
    else:
        yield f"\nNothing is wrong. {size}"


def _ratings(plan: Plan) -> Iterator[str]:
    data = plan.dataset
    users, items, ratings = len(data.tables["user"]), len(data.tables["item"]), len(data.ratings)
    repeats = Rows(data.users, data.items).n_repeats()
    low, high = data.spec.scale
    size = f"{ratings:,} {data.spec.feedback} by {users:,} users of {items:,} items"
    yield f"{data.spec.name}: {size}. {data.spec.caveat}".strip()
    if data.spec.interactions:
        hits = "count" if plan.study.split.lists_repeats else "do not count"
        unchosen = items - np.count_nonzero(np.bincount(data.items))
        yield f"Lists are judged by {plan.study.metric}. Repeats {hits} as hits. {unchosen:,} items were never chosen."
    else:
        yield (
            f"Scale {low:g} to {high:g}: {len(pd.unique(data.ratings)):,} values from {data.ratings.min():g} "
            f"to {data.ratings.max():g}, mean {data.ratings.mean():.4f}."
        )
    yield f"Sparsity {1 - (ratings - repeats) / (users * items):.2%}. {repeats:,} rows repeat a user-item pair."
    if data.unrated:
        yield f"{data.unrated:,} further rows were dropped{'' if data.spec.interactions else ' as unrated'}."


def _joins(plan: Plan, findings: list[str]) -> Iterator[tuple[str, str]]:
    for path, column, share in plan.dataset.coverage:
        yield path, f"on {column}: covers {share:.1%} of the ratings"
        if share < MOST:
            findings.append(f"{path} covers only {share:.1%} of the ratings. Do the two files spell their keys alike?")


def _features(plan: Plan, findings: list[str]) -> Iterator[tuple[str, str]]:
    data, types = plan.dataset, dict.fromkeys(OWNERS, "id") | plan.dataset.spec.column_types()
    shares = {owner: np.bincount(data.positions(owner), minlength=len(data.tables[owner])) for owner in OWNERS}
    used = {name for each in plan.study.feature_sets.values() for name in each.features}
    for name, feature in plan.study.features.items():
        if set(feature.columns()) & set(data.unavailable):
            yield name, f"{feature.type:9}  its table is not here"
        elif columns := [column for column in feature.columns() if column not in OWNERS]:
            owner, *others = {owner_of(data.tables, column) for column in columns}
            values = [data.column(each) if others else data.tables[owner][each].to_numpy() for each in columns]
            missing = np.any([pd.isna(each) for each in values], axis=0)
            share = np.average(missing, weights=None if others else shares.get(owner))
            known, extent = values[0][~missing], ""
            if feature.type in ("number", "date") and len(known):
                is_date = types[columns[0]] == "date"
                low, high = (np.datetime64(int(v), "s") if is_date else f"{v:.10g}" for v in (known.min(), known.max()))
                extent = f"; {low} to {high}"
            elif feature.type == "category":
                extent = f"; {len(pd.unique(known)):,} values"
            yield name, f"{feature.type:9}  {share:.1%} missing{extent}"
            if share > MOST and name in used and len(columns) == 1:
                findings.append(f"{name} is missing in {share:.1%} of the rows.")
            if name in used and (pooled := _pooled_share(feature, known)) > MAX_POOLED:
                what = f"{name} has {pooled:.0%} of its values in the column (other), so its worth will be understated."
                findings.append(f"{what} Raise its 'max_levels' if you can.")


def _pooled_share(feature: Feature, values: np.ndarray) -> float:
    if not isinstance(feature, CategoryFeature | LabelsFeature):
        return 0
    if isinstance(feature, CategoryFeature) and (feature.bins or feature.bin_width or feature.prefix):
        return 0
    shares = pd.Series(values).explode().value_counts(normalize=True)
    return float(shares.iloc[feature.max_levels :].sum())


def _feature_sets(plan: Plan, pool: Pool, findings: list[str]) -> Iterator[tuple[str, str]]:
    folds = plan.folds
    for name, feature_set in plan.study.feature_sets.items():
        if cure := plan.missing_data(name, plan.features_of(name)):
            yield name, "skipped"
            findings.append(f"The set {name} will be skipped: {cure}")
            continue
        used = np.zeros(len(plan.dataset.ratings), bool)
        for fold in folds.numbers:
            for rows in folds.rows(name, fold):
                used[rows] = True
        columns = encode(plan, name, 1, pool, with_matrices=False).details["columns"]
        size = f"{len(feature_set.features)} features in {len(columns)} columns"
        yield name, f"{size}; {used.sum():,} ratings, {(~used).sum():,} dropped"
        if used.mean() < MOST:
            findings.append(f"The set {name} uses only {used.mean():.1%} of the rows.")


def _split(plan: Plan, findings: list[str]) -> Iterator[tuple[str, str]]:
    name, folds = plan.study.baseline_set, plan.folds
    for number in () if plan.missing_data(name, {}) else folds.numbers:
        train, test = fold = folds.rows(name, number)
        shares = {owner: folds.all_rows.unseen_share(fold, owner) for owner in OWNERS}
        new = f"{shares['user']:.1%} of a new user, {shares['item']:.1%} of a new item"
        yield f"fold {number}", f"{len(train):,} training and {len(test):,} test rows ({new})"
        for owner, share in shares.items():
            if number == 1 and share > MOST and folds.split.unseen != owner:
                what = f"{share:.0%} of fold 1's test rows are of new {owner}s, so the results speak of those."
                findings.append(f"{what} If that is a surprise, look at how the ids are spelt.")


def _algorithms(plan: Plan, pool: Pool) -> Iterator[str]:
    """Construct the study's own entries. The catalogue's are known to work, and an environment is slow to build."""
    shipped = [catalogue_algorithm(name) for name in catalogue.names("algorithm")]
    shipped.append(catalogue_algorithm("probe", feedback="interactions"))
    own = {spec.name for spec in plan.study.algorithms if spec not in shipped and not spec.environment}
    specs = {cell.name: cell.algorithm for cell in (plan.cells if own else ()) if cell.name in own}
    for name, cure in check_algorithms(plan, specs.values(), pool).items():
        yield f"{name} will be skipped: {cure}"
