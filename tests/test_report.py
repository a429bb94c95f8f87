import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import featquant_command, skip_unless
from playwright.sync_api import sync_playwright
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
    assert len(written) == 3 + 7 * 2 + 8 * 3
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


@pytest.fixture
def page():
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    skip_unless(browser, "Chromium is not on PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=browser)
        page = chromium.new_context(offline=True).new_page()
        page.complaints = []
        page.on("pageerror", lambda error: page.complaints.append(error))
        page.on(
            "request", lambda request: request.url.startswith(("file:", "data:")) or page.complaints.append(request)
        )
        yield page
        chromium.close()


def test_the_page_opens_on_findings_sorts_its_tables_and_fits_a_phone(study, page, monkeypatch, figures):
    monkeypatch.syspath_prepend(TESTS)
    tuned = {"name": "knn", "tune": {"method": "random", "trials": 2}}
    results = featquant.run(study(algorithms=["mean", "linear", tuned, faulty("broken", fault="raise")]), out="out")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(Path("out/report.html").absolute().as_uri())
    assert page.locator("h2").all_inner_texts() == [
        "Findings",
        "Figures",
        "Tables",
        "Failed and skipped cells",
        "Provenance",
    ]
    first = page.locator("li").first
    assert f"{results.table().min(axis=None):.4f}" in first.inner_text() and first.bounding_box()["y"] < 800
    for words in (
        "Going from ids to all helps linear",
        "9 cells failed (broken)",
        "Accuracy against time",
        "n_neighbors=",
    ):
        assert words in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")

    for descending in (False, True):
        page.click("#comparisons th:has-text('change')")
        changes = list(map(float, page.locator("#comparisons td:nth-child(4)").all_inner_texts()))
        assert len(changes) == 6 and changes == sorted(changes, reverse=descending)
        page.click("#rmse th:has-text('side')")
        assert page.locator("#rmse td:first-child").all_inner_texts()[-1] == "mean"
    assert page.complaints == []


def test_names_stay_text_in_every_format(study, page, figures):
    skip_unless(shutil.which("pdflatex"), "pdflatex is not on PATH")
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
    for table in Path("out").rglob("*.csv"):
        assert not pd.read_csv(table, header=None, dtype=str).stack().str.startswith("=").any(), table
    assert pd.read_csv("out/run/scores.csv").algorithm[0] == f"'{HOSTILE}"
    assert r"50\%\_\$\textbackslash{}frac\$\textbar{}{[}x]" in Path("out/run/tables/rmse.tex").read_text()
    assert r"\<script\>" in Path("out/run/tables/rmse.md").read_text()

    inputs = "".join(rf"\input{{{table}}}\clearpage" for table in Path("out").rglob("*.tex"))
    Path("all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs,longtable,adjustbox}}\begin{{document}}{inputs}\end{{document}}"
    )
    compiled = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], capture_output=True, text=True, check=False)
    assert compiled.returncode == 0, compiled.stdout[-2000:]

    for report in Path("out").glob("*/report.html"):
        page.goto(report.absolute().as_uri())
        assert page.title() == f"{HOSTILE}: featquant report" and page.locator("script").count() == 1
        assert HOSTILE in page.locator("td").all_text_contents()
    assert page.complaints == []
