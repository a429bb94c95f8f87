from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import featquant_command, need_algorithm
from test_runner import IDS_ONLY

import featquant

MODEL = """
from helper import GUESS

class Constant:
    def fit(self, rows, ratings):
        assert list(rows.columns) == ["user-id", "item-id"]

    def predict(self, rows):
        return [GUESS] * len(rows)
"""
EXTRAS = """
class LastRating:
    def fit(self, rows, ratings):
        self.known = dict(zip(rows.user + " " + rows["item"], ratings))

    def transform(self, rows):
        return (rows.user + " " + rows["item"]).map(self.known).fillna(0)

def worst(truth, predicted):
    return abs(truth - predicted).max()
"""


def guesses(config):
    return set(featquant.run(config, folds=1).predictions("mine", "ids").prediction)


@pytest.mark.parametrize("target", ["model.py:Constant", "model.Constant"])
def test_editing_a_plug_in_or_its_helper_reruns_its_cells(study, target):
    Path("model.py").write_text(MODEL)
    config = study(algorithms=[{"name": "mine", "class": target, "view": "frame"}], feature_sets=IDS_ONLY)
    for guess in (2, 4):
        Path("helper.py").write_text(f"GUESS = {guess}")
        assert guesses(config) == {guess}


def test_a_plug_in_runs_on_its_own_python_and_requirements(study):
    Path("model.py").write_text(
        "import sys, six\n"
        "class Version:\n"
        "    def fit(self, rows, ratings): assert six.__version__ == '1.16.0'\n"
        "    def predict(self, rows): return [sys.version_info[1] / 2] * len(rows)\n"
    )
    environment = {"python": "3.9", "requirements": ["six==1.16.0"]}
    entry = {"name": "mine", "class": "model.Version", "environment": environment}
    need_algorithm("auto-sklearn")
    assert guesses(study(algorithms=[entry], feature_sets=IDS_ONLY)) == {4.5}


@pytest.mark.parametrize(("statistics", "sees_own_rating"), [("out-of-fold", False), ("in-sample", True)])
def test_a_custom_feature_is_fitted_out_of_fold(study, statistics, sees_own_rating):
    Path("extras.py").write_text(EXTRAS)
    feature = {"type": "custom", "class": "extras.LastRating", "column": ["user", "item"], "uses_ratings": True}
    config = study(features={"last": feature}, feature_sets={"only": ["last"]}, statistics=statistics)
    featquant.export_features(config, "only", 1, "out")
    train, test = (pd.read_parquet(f"out/{name}.parquet") for name in ("train", "test"))
    assert np.array_equal(train["last"], train.rating * sees_own_rating)
    assert not test["last"].any()


def test_a_custom_metric_retrains_nothing_and_reading_it_runs_no_code(study):
    Path("extras.py").write_text(EXTRAS + "\nopen('imported', 'w').close()")
    featquant.run(study(), folds=1, out="out")
    result = featquant_command("run", study(metrics={"worst": "extras.worst"}), "--folds", 1, "--out", "out")
    assert "0 to run" in result.stderr
    Path("imported").unlink()
    results = featquant.load_results("out")
    predictions = results.predictions("linear", "all")
    assert results.table("worst").loc["linear", "all"] == (predictions.rating - predictions.prediction).abs().max()
    assert not Path("imported").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class Constant(:", r"model\.py is not valid Python"),
        ("class Constant: pass", "needs the methods fit and predict"),
    ],
)
def test_check_names_what_is_wrong_with_a_plug_in(study, text, message):
    Path("model.py").write_text(text)
    with pytest.raises(featquant.InputError, match=message):
        featquant.check(study(algorithms=[{"name": "mine", "class": "model.Constant"}]))
