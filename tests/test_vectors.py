"""A vector is one feature, however it is stored."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import encode
from planted import PlantedClicks

import featquant
from featquant import InputError
from featquant.algorithms.ranking.content_signals import nearest
from featquant.api import plan_study

VECTORS = np.random.default_rng(0).normal(size=(100, 12)).round(4)
ITEMS = pd.DataFrame({"item": range(100)})


@pytest.fixture
def clicks():
    return PlantedClicks.make(0, 3000, 20).write(Path(), with_time=False)["ratings"]


def encoded(study, name):
    return encode(plan_study(study).folds.problem("all", 1))[0].block(name).values


@pytest.mark.parametrize("form", ["list", "text", "columns"])
def test_init_finds_a_vector(clicks, form):
    if form == "list":
        ITEMS.assign(emb=list(VECTORS))[::-1].to_parquet(path := "items.parquet")
    elif form == "text":
        ITEMS.assign(emb=list(map(str, VECTORS.tolist()))).to_csv(path := "items.csv", index=False)
    else:
        ITEMS.join(pd.DataFrame(VECTORS).add_prefix("emb_")).to_csv(path := "items.csv", index=False)
    study = featquant.init(clicks, items=path)
    assert study["feature_sets"]["all"] == ["user-id", "item-id", "emb"]
    np.testing.assert_allclose(encoded(study, "emb"), VECTORS, atol=1e-6)


def test_an_npy_file_goes_by_the_rows_of_its_table(clicks):
    ITEMS.assign(size=ITEMS["item"] % 7)[::-1].to_csv("items.csv", index=False)
    study = featquant.init(clicks, items="items.csv")
    study["data"]["items"]["columns"]["emb"] = {"type": "vector", "file": "emb.npy"}
    study["features"]["emb"] = {"type": "vector", "column": "emb"}
    study["feature_sets"]["all"].append("emb")
    np.save("emb.npy", VECTORS[::-1])
    np.testing.assert_allclose(encoded(study, "emb"), VECTORS, atol=1e-6)
    np.save("emb.npy", VECTORS[1:])
    with pytest.raises(InputError, match="needs a row for each of the 100"):
        featquant.check(study)


def test_a_language_model_matches_texts_that_share_no_word(tmp_path, monkeypatch):
    monkeypatch.setenv("FEATQUANT_CACHE", str(tmp_path / "cache"))
    topics = [
        "dog cat horse cow sheep goat pig rabbit wolf fox bear lion tiger deer donkey",
        "guitar piano violin drums flute trumpet cello harp banjo oboe saxophone clarinet tuba trombone accordion",
        "apple banana cherry grape mango peach pear plum lemon melon apricot papaya strawberry pineapple raspberry",
        "Paris London Berlin Madrid Rome Vienna Lisbon Prague Oslo Dublin Warsaw Athens Budapest Helsinki Brussels",
    ]
    items = pd.DataFrame({"item": range(60), "name": " ".join(topics).split(), "size": np.arange(60) % 7})
    random = np.random.default_rng(0)
    users = np.repeat(np.arange(200), 8)
    study = featquant.init(
        pd.DataFrame({"user": users, "item": users % 4 * 15 + random.integers(15, size=1600)}), items=items
    )
    study["data"]["items"]["columns"] = {"name": "text"}
    model = "sentence-transformers/all-MiniLM-L6-v2"
    ids = {name: study["features"][name] for name in study["feature_sets"]["ids"]}
    study["features"] = ids | {"name": {"type": "embedding", "column": "name", "model": model}}
    study["feature_sets"]["all"] = [*ids, "name"]
    study |= {"split": {"type": "new-items"}, "metric": "ndcg@3", "top_n": {"lengths": [3]}}
    table = featquant.run(study, folds=1).table()
    assert table.loc["probe", "all"] > 1.5 * table.loc["probe", "ids"]
    (cached,) = (tmp_path / "cache" / "vectors").glob("*.npy")
    np.save(cached, np.load(cached) + 5)
    assert encoded(study, "name").min() > 4, "the cache is used"


def test_thousands_of_equal_vectors_are_no_neighbours():
    vectors = np.vstack([np.tile([1.0, 0], (3000, 1)), [[0, 1], [0, 1]]])
    assert nearest(vectors, vectors.T).nnz == 4
