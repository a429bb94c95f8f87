"""Coarse summaries of all the ratings are found, and strong honest columns are not."""

import numpy as np
import pandas as pd
import pytest

import featquant
from featquant.config.dataset import DataSpec
from featquant.data.dataset import Dataset
from featquant.data.leaks import leaking_columns


def rated(seed, ratings_an_item, strength=0.5):
    random = np.random.default_rng(seed)
    items = np.repeat(np.arange(300), ratings_an_item)
    users = random.integers(500, size=len(items))
    level = random.integers(-1, 2, 300)
    quality = strength * level + random.normal(0, 0.2, 300)
    ratings = (3 + quality[items] + random.normal(0, 0.8, len(items))).round().clip(1, 5)
    honest = pd.DataFrame({"quality": quality, "level": level + 3, "shelf": np.array(list("abc"), object)[level]})
    return users, items, ratings, honest


def found(columns, users, items, ratings):
    spec = DataSpec.model_validate({"ratings": {"path": "", "scale": [1, 5]}})
    tables = {"user": pd.DataFrame(index=range(500)), "item": columns}
    return set(leaking_columns(Dataset(spec, users, items, ratings, tables, len(users), 0), columns))


@pytest.mark.parametrize("seed", range(3))
def test_grades_medians_and_shares_are_leaks(seed):
    users, items, ratings, honest = rated(seed, 15)
    by_item = pd.Series(ratings).groupby(items)
    leaks = {
        "grade": pd.qcut(by_item.mean(), 4, labels=list("dbca")).astype(object),
        "stars": by_item.mean().round(),
        "median": by_item.median(),
        "liked": by_item.agg(lambda own: round(100 * (own >= 4).mean())),
        "disliked": by_item.agg(lambda own: (own < 3).mean()),
    }
    assert found(honest.assign(**leaks), users, items, ratings) == set(leaks)


@pytest.mark.parametrize("ratings_an_item", [2, 15, 400])
@pytest.mark.parametrize("strength", [0, 0.5, 1, 2])
def test_honest_columns_pass_even_where_they_tell_the_items_apart(ratings_an_item, strength):
    users, items, ratings, honest = rated(0, ratings_an_item, strength)
    assert not found(honest, users, items, ratings)


def test_no_column_is_a_leak_where_the_means_are_equal_by_design():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"user": np.repeat(np.arange(200), 10), "rating": random.normal(size=2000).round(2)})
    rows["item"] = (rows.user + 7 * np.tile(np.arange(10), 200)) % 200
    rows["rating"] -= rows.groupby("user").rating.transform("mean")
    users = pd.DataFrame({"user": np.arange(200), "age": random.integers(18, 70, 200)})
    items = pd.DataFrame({"item": np.arange(200), "price": random.random(200)})
    assert "age" in featquant.init(rows, users=users)["feature_sets"]["all"]
    assert "price" in featquant.init(rows[["user", "item"]], items=items)["feature_sets"]["all"]
