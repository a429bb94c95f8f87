import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import featquant_command, skip_unless
from test_runner import IDS_ONLY, TESTS, faulty

import featquant

HOSTILE = "=cmd() <script>document.title='run'</script> ../50%_$\\frac$|[x]"


def test_a_run_writes_every_output_and_report_rebuilds_it_without_the_data(study):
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
    assert len(written) == 3 + 3 * 2 + 5 * 3
    assert all(b"Budget: standard" in content for path, content in written.items() if path.parent.name == "tables")
    for path in [*written, *Path().glob("*.csv")]:
        path.unlink()
    assert featquant_command("report", "out").returncode == 0
    assert {path: path.read_bytes() for path in written} == written


def test_a_figure_of_an_earlier_run_is_removed_and_a_users_own_is_kept(study):
    featquant.run(study(importance={"feature_set": "ids", "trees": 2}), out="out", folds=1, feature_sets="ids")
    Path("out/figures/mine.png").touch()
    featquant.run(study(), out="out", folds=1, feature_sets="ids")
    assert {path.stem for path in Path("out/figures").iterdir()} == {"algorithms", "categories", "mine"}


@pytest.mark.parametrize(("clip", "highest"), [(True, 5), (False, 100), (["high"], 5), (["svd"], 100)])
def test_clipping_follows_the_study(study, monkeypatch, clip, highest):
    monkeypatch.syspath_prepend(TESTS)
    config = study(algorithms=[faulty("high", fault="high")], feature_sets=IDS_ONLY, clip=clip)
    results = featquant.run(config, folds=1)
    predictions = results.predictions("high", "ids")
    assert predictions.prediction.max() == highest
    assert results.scores.mae[0] == pytest.approx(highest - predictions.rating.mean())


def test_names_stay_text_in_every_format(study, tmp_path):
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    skip_unless(browser, "Chromium is not on PATH")
    algorithms = [{"name": HOSTILE, "extends": "linear", "category": HOSTILE}]
    featquant.run(study(algorithms=algorithms, feature_sets={HOSTILE: ["age"]}), out="out", folds=1)
    assert pd.read_csv("out/scores.csv").algorithm[0] == f"'{HOSTILE}"
    assert r"50\%\_\$\textbackslash{}frac\$\textbar{}{[}x]" in Path("out/tables/rmse.tex").read_text()
    assert r"\<script\>" in Path("out/tables/rmse.md").read_text()

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    quiet += ["--no-first-run", "--disable-gpu", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    page = (tmp_path / "out/report.html").as_uri()
    command = [browser, "--headless", *quiet, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", page]
    document = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert "<title>study: featquant report</title>" in document
    assert "<td>=cmd() &lt;script&gt;" in document and "<script>" not in document
    assert document.count('<img src="data:image/png') == 2
