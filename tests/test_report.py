import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import featquant_command, typeset
from test_runner import IDS_ONLY, TESTS, faulty

import featquant

HOSTILE = "=cmd() <script>document.title='run'</script> ../50%_$\\frac$|[x]"
TAKES_ANYTHING = """
class Odd:
    def __init__(self, **given): pass
    def fit(self, rows, ratings): pass
    def predict(self, rows): return [3] * len(rows)
"""


def test_a_run_writes_every_output_and_report_rebuilds_it_without_the_data(study, figures):
    results = featquant.run(study(importance={"feature_set": "all", "trees": 5}), out="out")
    predictions = results.predictions("linear", "all")
    assert list(predictions) == ["user", "item", "fold", "rating", "prediction"]
    original = pd.read_csv("ratings.csv", dtype={"user": str, "item": str})
    assert len(predictions.merge(original, on=["user", "item", "rating"])) == len(original) == len(predictions)
    errors = ((predictions.prediction - predictions.rating) ** 2).groupby(predictions.fold).mean() ** 0.5
    assert results.scores.rmse.tail(3).tolist() == pytest.approx(errors.tolist())
    table = pd.read_csv("out/tables/rmse.csv").iloc[-1]
    assert (table["mean"], table.sd) == pytest.approx((errors.mean(), errors.std()))
    assert pd.read_csv("out/tables/importance.csv").percent.sum() == pytest.approx(100)
    manifest = json.loads(Path("out/manifest.json").read_text())
    assert manifest["seeds"]["split"] == 1 and manifest["runs"][0]["hardware"]["cores"] == os.cpu_count()
    assert manifest["libraries"]["numpy"] == np.__version__ and len(manifest["data_sha256"]) == 4

    written = {path: path.read_bytes() for path in [*Path("out").glob("*.*"), *Path("out").glob("[ft]*/*")]}
    assert len(written) == 3 + 7 * 2 + 9 * 3 + 2
    assert all(b"Budget: standard" in content for path, content in written.items() if path.parent.name == "tables")
    for path in [*written, *Path().glob("*.csv")]:
        path.unlink()
    assert featquant_command("report", "out").returncode == 0
    assert {path: path.read_bytes() for path in written} == written


def test_a_figure_of_an_earlier_run_is_removed_and_a_users_own_is_kept(study, figures):
    featquant.run(study(importance={"feature_set": "ids", "trees": 2}), out="out", folds=1, feature_sets="ids")
    Path("out/figures/mine.png").touch()
    featquant.run(study(), out="out", folds=1, feature_sets="ids")
    assert {path.stem for path in Path("out/figures").iterdir()} == {"algorithms", "time", "mine"}


@pytest.mark.parametrize(("clip", "highest"), [(True, 5), (False, 100), (["high"], 5), (["svd"], 100)])
def test_clipping_follows_the_study(study, monkeypatch, clip, highest):
    monkeypatch.syspath_prepend(TESTS)
    config = study(algorithms=[faulty("high", fault="high")], feature_sets=IDS_ONLY, clip=clip)
    results = featquant.run(config, folds=1)
    predictions = results.predictions("high", "ids")
    assert predictions.prediction.max() == highest
    assert results.scores.mae[0] == pytest.approx(highest - predictions.rating.mean())


def test_names_stay_text_in_every_format(study, page, figures):
    Path("odd.py").write_text(TAKES_ANYTHING)
    algorithms = [
        {"name": HOSTILE, "extends": "linear", "category": HOSTILE},
        {"name": "odd", "class": "odd.Odd", "sweep": {"kwargs./=%$": [HOSTILE, *range(40)]}, "uses_features": False},
    ]
    features = {"id": {"type": "id", "of": "user"}, HOSTILE: {"type": "number", "column": "age"}}
    config = study(
        name=HOSTILE,
        algorithms=algorithms,
        features=features,
        feature_sets={HOSTILE: ["id", HOSTILE], "ids": ["id"]},
        metrics={HOSTILE: "sklearn.metrics.r2_score"},
        importance={"feature_set": HOSTILE, "trees": 2},
    )
    before = set(Path().iterdir())
    for command in ("run", "ablate", "curve"):
        assert getattr(featquant, command)(config, out=f"out/{command}").ok
    assert set(Path().iterdir()) - before == {Path("out")} and len(list(Path("out").iterdir())) == 3
    assert HOSTILE in set(featquant.compare(["out/run", "out/ablate"], "compared").gains.algorithm)
    for table in Path("out").rglob("*.csv"):
        assert not pd.read_csv(table, header=None, dtype=str).stack().str.startswith("=").any(), table
    assert pd.read_csv("out/run/scores.csv").algorithm[0] == f"'{HOSTILE}"
    latex = Path("out/run/tables/rmse.tex").read_text()
    assert r"50\%\_\$\textbackslash{}frac\$\textbar{}{[}x]" in latex.replace(r"\allowbreak{}", "")
    assert r"\<script\>" in Path("out/run/tables/rmse.md").read_text()

    typeset(Path().rglob("tables/*.tex"))

    for report in Path("out").glob("*/report.html"):
        page.goto(report.absolute().as_uri())
        assert page.title() == f"{HOSTILE}: featquant report" and page.locator("script").count() == 1
        assert HOSTILE in page.locator("#tables ~ details").first.text_content()
    assert page.complaints == []


def test_the_methods_give_the_smallest_effect_as_it_was_set(study):
    featquant.run(study(smallest_effect=0.00125), out="out")
    assert "A change below 0.00125 counts" in Path("out/tables/methods.md").read_text()
