"""The deterministic algorithms against the paper's values, on the real data."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import encode

import featquant
from featquant.api import plan_study
from featquant.study.loading import load_study


def assert_published(results, count):
    assert set(results.scores.status) == {"ok"}, set(results.scores.message)
    published = load_study("paper").published.rmse
    means = results.scores.groupby(["algorithm", "feature_set"]).rmse.mean()
    assert len(means) == count and len(results.scores) == 5 * count
    assert means.to_dict() == pytest.approx({key: published[key[0]][key[1]] for key in means.index}, abs=2e-6)


def test_sets_have_the_papers_rows_and_columns(real_data):
    plan = plan_study("paper")
    shapes = [
        (
            len(each.features),
            len(encode(plan.folds.problem(name, 1))[0].columns),
            sum(map(len, plan.folds.rows(name, 1))),
        )
        for name, each in plan.study.feature_sets.items()
    ]
    whole, census = 100_000, 92_952
    assert shapes == [
        (2, 2, whole),
        (8, 47, whole),
        (11, 64, census),
        (20, 20, whole),
        (26, 65, whole),
        (29, 82, census),
    ]
    assert len(plan.cells) == 370


def test_deterministic_algorithms_match_the_paper(real_data):
    results = featquant.run("paper", algorithms=["mean", "linear", "knn-baseline", "user-user", "item-item"])
    assert_published(results, 10)
    first = [1.1223648388, 1.1233405631, 1.1259988195, 1.1260500001, 1.1306729949]
    assert results.scores.rmse[:5].tolist() == pytest.approx(first, abs=1e-9)


def test_xgboost_matches_the_paper(real_data):
    # The largest set is the one that later releases of XGBoost miss.
    sets = ["stripped-no-stats", "feature-expansion-with-stats"]
    assert_published(featquant.run("paper", algorithms="xgboost", feature_sets=sets, jobs=2), 2)


@pytest.mark.parametrize(("present", "outcome"), [([], "1 skipped"), (["ml-100k/u.data"], "1 error")])
def test_ci_fails_this_check_if_the_data_is_there_but_unusable(tmp_path, present, outcome):
    for name in present:
        Path(name).parent.mkdir()
        Path(name).write_text("1\t1\t5\t0\n")
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", f"{__file__}::test_xgboost_matches_the_paper"]
    variables = os.environ | {"CI": "true", "FEATQUANT_DATA": str(tmp_path)}
    assert outcome in subprocess.run(command, env=variables, capture_output=True, text=True, check=False).stdout
