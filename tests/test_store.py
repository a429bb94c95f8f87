"""Stores that releases wrote open whole. Each folder under stores/ is a run on synthetic data with its CSV files."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from conftest import featquant_command

import featquant
from featquant.cells.store import FORMAT

STORES = sorted(Path(__file__).with_name("stores").iterdir())


def test_every_format_has_a_fixture():
    assert {int((folder / "store/format").read_text()) for folder in STORES} == set(range(1, FORMAT + 1))


@pytest.mark.parametrize("folder", STORES, ids=lambda folder: folder.name)
def test_a_released_store_gives_the_results_it_gave(folder, monkeypatch):
    if folder.name.startswith("format-1"):
        monkeypatch.delenv("FEATQUANT_FIGURES")
    shutil.copytree(folder / "store", "out/store")
    assert featquant_command("report", "out").returncode == 0
    is_current = int((folder / "store/format").read_text()) == FORMAT
    for file in folder.rglob("*.csv"):
        found, expected = pd.read_csv("out" / file.relative_to(folder)), pd.read_csv(file)
        if "verdict" in expected and not is_current:
            # Intervals are worked out anew, by today's method. What they are about is the same.
            found, expected = (
                each[expected.columns.drop(["ci_low", "ci_high", "verdict"])] for each in (found, expected)
            )
        pd.testing.assert_frame_equal(found, expected)
    results = featquant.load_results("out")
    assert len(results.predictions("linear", "all")) == 6000 and results.details("linear", "all", 1)["trials"]
    assert Path("out/store/format").read_text() == (folder / "store/format").read_text()
    assert Path("out/tables/importance.csv").exists() == bool(results.stored.study.importance)


def test_a_run_into_an_older_store_keeps_its_cells(study):
    shutil.copytree(STORES[0] / "store", "out/store")
    before = {path: path.read_bytes() for path in Path("out/store/cells").iterdir()}
    assert featquant.run(study(), out="out", folds=1).ok
    assert {path: path.read_bytes() for path in before} == before
    assert int(Path("out/store/format").read_text()) == FORMAT
    assert {path.suffix for path in Path("out/store").rglob("*.*")} == {".parquet", ".json"}


def test_a_newer_store_is_refused():
    Path("out/store").mkdir(parents=True)
    Path("out/store/format").write_text("99")
    with pytest.raises(featquant.InputError, match="format 99"):
        featquant.load_results("out")


def test_predictions_that_are_not_kept_in_memory_give_the_same_verdicts(study, monkeypatch):
    kept = featquant.ablate(study(algorithms=["probe"]), out="out")
    monkeypatch.setattr("featquant.analysis.stored.KEPT_BYTES", 0)
    pd.testing.assert_frame_equal(featquant.load_results("out").advice, kept.advice)
