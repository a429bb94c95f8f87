import os
import signal
from pathlib import Path

import pandas as pd
import pytest
from conftest import FEATQUANT, featquant_command, is_gone, started, wait_until

import featquant
from featquant.cells.estimates import in_running_order

TESTS = str(Path(__file__).parent)
IDS_ONLY = {"ids": ["user-id", "item-id"]}


def faulty(name, time_limit=60, **params):
    return {"name": name, "class": "faulty.Faulty", "params": params, "time_limit": time_limit}


def entries(folder):
    return {path.name: path.stat().st_mtime_ns for path in Path(folder, "store", "cells").glob("*.parquet")}


def test_faults_fail_their_own_cell_and_no_other(study, tmp_path):
    pids = tmp_path / "pids"
    faults = [faulty(fault, fault=fault) for fault in ("raise", "segfault", "nan", "short")]
    config = study(
        algorithms=[*faults, faulty("hang", 8, sleep=600, pid_file=str(pids)), "linear"], feature_sets=IDS_ONLY
    )
    result = featquant_command("run", config, "--folds", "1", "--out", "out", PYTHONPATH=TESTS)
    assert result.returncode == 1
    scores = pd.read_csv("out/scores.csv", index_col="algorithm")
    assert scores.status.tolist() == ["failed"] * 5 + ["ok"]
    assert scores.rmse.isna().tolist() == [True] * 5 + [False]
    expected = [
        "a planted fault",
        "Segmentation fault",
        "3 of 2,000 predictions",
        "1,999 predictions",
        "time limit of 8 s",
    ]
    for words, message in zip(expected, scores.message, strict=False):
        assert words in message and words in result.stderr and words in Path("out/report.html").read_text()
    assert "Traceback" in featquant.load_results("out").details("raise", "ids", 1)["log"]
    assert all(is_gone(int(pid)) for pid in pids.read_text().split())
    assert (
        "1 stored, 0 skipped, 5 to run"
        in featquant_command("run", config, "--folds", "1", "--out", "out", "--dry-run", PYTHONPATH=TESTS).stdout
    )


def test_a_rerun_does_only_what_is_missing_or_changed(study):
    def computed(config):
        before = entries("out")
        featquant.run({"extends": config.name, "placebos": False}, out="out", jobs=1)
        return len(entries("out").items() - before.items())

    assert computed(study()) == 12
    assert computed(study()) == 0
    assert computed(study(clip=False, description="only how it is scored and named")) == 0
    next(Path("out/store/cells").iterdir()).write_bytes(b"PAR1 cut short")
    assert computed(study()) == 1
    assert computed(study(algorithms=["mean", {"name": "linear", "params": {"fit_intercept": False}}])) == 9
    users = pd.read_csv("users.csv")
    users.assign(age=users.age + 1).to_csv("users.csv", index=False)
    assert computed(study()) == 6


def test_a_subset_keeps_other_results_and_another_seed_is_never_mixed_in(study):
    config = study()
    featquant.run(config, out="out", algorithms="mean")
    assert len(featquant.run(config, out="out", algorithms="linear", folds=[1]).scores) == 6
    assert "(1 of 3 folds)" in Path("out/tables/rmse.md").read_text()
    assert len(featquant.run(config, out="out", algorithms="mean", folds=[1], seed=5).scores) == 1


def test_jobs_and_order_do_not_change_predictions(study):
    entries = [{"name": "knn", "tune": {"trials": 5}}, {"name": "din", "tune": None, "params": {"epochs": 2}}]
    entries += [{"name": name} for name in ("svd", "als", "lightgbm", "bayesian-fm", "genre-mf", "imputed-knn")]
    # Costs set the order in which cells run.
    forward, backward = ([each | {"cost": 100.0 ** (sign * at)} for at, each in enumerate(entries)] for sign in (1, -1))
    one, two = (
        featquant.run(study(algorithms=algorithms, feature_sets=IDS_ONLY), out=f"jobs{jobs}", jobs=jobs)
        for jobs, algorithms in ((1, forward), (2, backward))
    )
    for name in (each["name"] for each in entries):
        pd.testing.assert_frame_equal(one.predictions(name, "ids"), two.predictions(name, "ids"), check_exact=True)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_the_runner_keeps_finished_cells_and_leaves_no_process(study, tmp_path, stop):
    pids = tmp_path / "pids"
    config = study(algorithms=["mean", faulty("hang", 600, sleep=600, pid_file=str(pids))], feature_sets=IDS_ONLY)
    command = [FEATQUANT, "run", config, "--out", "out", "--jobs", "1"]
    with started(command, env=os.environ | {"PYTHONPATH": TESTS}) as runner:
        wait_until(lambda: pids.exists() and len(entries("out")) == 3)
        with pytest.raises(featquant.InputError, match="another run is writing"):
            featquant.run(config, out="out")
        runner.send_signal(stop)
        assert runner.wait(30) != 0
    wait_until(lambda: all(is_gone(int(pid)) for pid in pids.read_text().split()), 10)
    assert featquant.load_results("out").scores.status.tolist() == ["ok"] * 3


def test_a_missing_prerequisite_skips_with_its_cure(study, tmp_path):
    (tmp_path / "bin").mkdir()
    for tool in ("sh", "rm"):
        (tmp_path / "bin" / tool).symlink_to(f"/bin/{tool}")
    arguments = "run", study(algorithms=["mean", "h2o"]), "--out", "out"
    result = featquant_command(*arguments, PATH=str(tmp_path / "bin"))
    assert result.returncode == 0
    assert result.stderr.count("9 cells skipped (h2o): Java is not on PATH") == 2
    assert "Java is not on PATH" in Path("out/report.html").read_text()
    assert featquant_command(*arguments, "--require-all", PATH=str(tmp_path / "bin")).returncode == 1


def test_a_dry_run_writes_nothing(study):
    result = featquant_command("run", study(), "--dry-run", "--out", "out")
    assert "12 to run. Estimated time" in result.stdout
    assert not Path("out").exists()


def test_a_folder_that_is_not_ours_is_left_alone(study):
    Path("out").mkdir()
    Path("out/scores.csv").write_text("mine")
    with pytest.raises(featquant.InputError, match="did not write"):
        featquant.run(study(), out="out")
    assert Path("out/scores.csv").read_text() == "mine"


def test_cheapest_cells_run_first_and_the_last_stretch_longest_first():
    assert in_running_order(list(range(20, 0, -1)), float) == [*range(1, 18), 20, 19, 18]


def test_no_more_cells_start_at_once_than_fit_in_memory(study, tmp_path):
    Path("timed.py").write_text(
        "import os, time\n"
        "class Timed:\n"
        "    def fit(self, rows, ratings):\n"
        "        os.mkdir(os.environ['ALONE']); time.sleep(1); os.rmdir(os.environ['ALONE'])\n"
        "    def predict(self, rows): return [3] * len(rows)\n"
    )
    config = study(algorithms=[{"name": "timed", "class": "timed.Timed"}], feature_sets=IDS_ONLY)
    result = featquant_command("run", config, "--jobs", 2, SLURM_MEM_PER_NODE="600", ALONE=str(tmp_path / "alone"))
    assert result.returncode == 0 and "only 1 of the largest cells run at once" in result.stderr
