"""Reading and feature building, beside the same work in ordinary pandas and SciPy."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.model_selection import KFold
from timing import Rows, encode, seconds, side_by_side

from featquant.api import plan_study
from featquant.cells.plan import Plan
from featquant.data.dataset import load_dataset
from featquant.data.sources import obtain_file


def against_the_plain_way() -> Rows:
    plan = plan_study("paper")
    files = [obtain_file(table, Path()) for table in plan.study.data.tables()]
    joined = plain_reading(*files)
    times = {
        "read and join the four files": (
            seconds(lambda: load_dataset(plan.study.data, Path())),
            seconds(lambda: plain_reading(*files)),
        ),
        "split and build all 30 feature tables": (
            seconds(lambda: our_tables(Plan(plan.study, plan.dataset))),
            seconds(lambda: plain_tables(joined), repeats=1),
        ),
    }
    return [{"stage": stage} | side_by_side(*both) for stage, both in times.items()]


def our_tables(plan: Plan) -> None:
    for name in plan.study.feature_sets:
        for fold in plan.folds.numbers:
            for rows in encode(plan.folds.problem(name, fold)):
                rows.matrix()


def plain_reading(ratings_file: Path, user_file: Path, item_file: Path, census_file: Path) -> pd.DataFrame:
    ratings = pd.read_csv(ratings_file, sep="\t", names=["user", "item", "rating", "timestamp"])
    users = pd.read_csv(user_file, sep="|", names=["user", "age", "gender", "occupation", "zip"])
    items = pd.read_csv(item_file, sep="|", header=None, encoding="latin-1").drop(columns=[1, 3, 4])
    items = items.rename(columns={0: "item", 2: "released"})
    items["released"] = pd.to_datetime(items.released, format="%d-%b-%Y").astype("int64") // 10**9
    users["Zip"] = pd.to_numeric(users.zip, errors="coerce")
    with warnings.catch_warnings(action="ignore"):
        census = pd.read_excel(census_file, na_values=".")
    return ratings.merge(users.merge(census, how="left")).merge(items)


def plain_tables(joined: pd.DataFrame) -> None:
    basic = pd.get_dummies(joined, columns=["gender", "occupation"])
    expansion = basic.dropna(subset="Mean").assign(age=lambda t: t.age // 18, zip=lambda t: t.zip.str[0])
    tables = [
        joined[["user", "item", "rating"]],
        basic.drop(columns=["zip", "Zip", "Median", "Mean", "Pop"]),
        pd.get_dummies(expansion.drop(columns="Zip"), columns=["age", "zip"]),
    ]
    for table in tables:
        for rows in KFold(5, shuffle=True, random_state=0).split(table):
            parts = [table.iloc[each] for each in rows]
            by_owner = {owner: plain_statistics(parts[0], owner) for owner in ("user", "item")}
            for part in parts:
                part.drop(columns="rating").to_numpy(float)
                with_stats = part.join(by_owner["user"], on="user").join(by_owner["item"], on="item")
                with_stats.drop(columns="rating").fillna(0).to_numpy(float)


def plain_statistics(train: pd.DataFrame, owner: str) -> pd.DataFrame:
    others = {"mode": lambda r: r.mode()[0], "std": lambda r: np.std(r), "kurtosis": stats.kurtosis, "skew": stats.skew}
    with warnings.catch_warnings(action="ignore"):
        described = train.groupby(owner).rating.agg(["mean", "median", "min", "max", "count", *others.items()])
    return described.add_prefix(f"{owner}_")
