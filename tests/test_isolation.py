"""Nothing that a user's code does reaches another cell, and a job sees only what it was granted."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import featquant_command, is_gone
from test_runner import IDS_ONLY

import featquant

PLUGINS = """
import os, random, subprocess
import numpy as np
import sklearn, threadpoolctl

def meddle():
    sklearn.set_config(assume_finite=True)
    threadpoolctl.threadpool_limits(2)
    os.environ["MEDDLED"] = "1"
    os.chdir("/")

class Constant:
    def __init__(self, value=3): self.value = value
    def fit(self, rows, ratings): pass
    def predict(self, rows): return np.full(len(rows), self.value)

class Forking(Constant):
    def fit(self, rows, ratings): os.fork()

class Meddling(Constant):
    def fit(self, rows, ratings):
        with open("left", "w") as file: file.write(str(subprocess.Popen(["sleep", "600"]).pid))
        meddle()

class Watching(Constant):
    def fit(self, rows, ratings):
        assert not sklearn.get_config()["assume_finite"], "the settings of sklearn"
        assert os.path.exists("study.yaml"), "the working folder"
        assert "MEDDLED" not in os.environ, "the environment"
        assert {pool["num_threads"] for pool in threadpoolctl.threadpool_info()} == {1}, "the threads"

class Drawing(Constant):
    def fit(self, rows, ratings): self.value = 2 + random.random()

class SeesGpu(Constant):
    def fit(self, rows, ratings): self.value = 1 + len(os.environ["CUDA_VISIBLE_DEVICES"])

class MeddlingFeature:
    def fit(self, rows, ratings): meddle()
    def transform(self, rows): return rows

def meddling_metric(truth, predicted):
    meddle()
    return 0
"""


@pytest.fixture(autouse=True)
def _plugins(_in_own_folder):
    Path("mine.py").write_text(PLUGINS)


def entry(kind, cost=1, **more):
    """Cheap cells run first."""
    return {"name": kind, "class": f"mine.{kind}", "cost": cost} | more


def test_a_plug_in_that_forks_changes_no_later_cell(study):
    constants = [entry("Constant", 5, name=f"always {n}", params={"value": n}) for n in (1, 2, 4)]
    config = study(algorithms=[entry("Forking"), *constants], feature_sets=IDS_ONLY)
    results = featquant.run(config, jobs=1)
    for name, value in {"Forking": 3, "always 1": 1, "always 2": 2, "always 4": 4}.items():
        assert set(results.predictions(name, "ids").prediction) == {value}


def test_settings_folder_threads_and_processes_end_with_their_cell(study):
    config = study(algorithms=[entry("Meddling"), entry("Watching", 100)], feature_sets=IDS_ONLY)
    assert featquant.run(config, jobs=1).scores.message.tolist() == [""] * 6
    assert is_gone(int(Path("left").read_text()))


def test_a_custom_feature_or_metric_changes_nothing_either(study):
    features = {
        "id": {"type": "id", "of": "user"},
        "x": {"type": "custom", "class": "mine.MeddlingFeature", "column": "age"},
    }
    config = study(
        features=features,
        feature_sets={"ids": ["id"], "all": ["id", "x"]},
        algorithms=["linear", entry("Watching", 100, uses_features=False)],
        metrics={"meddling": "mine.meddling_metric"},
    )
    result = featquant_command("run", config, "--folds", 1, "--jobs", 1, "--out", "out")
    assert result.returncode == 0, result.stderr
    assert pd.read_csv("out/scores.csv").meddling.tolist() == [0, 0, 0]


def test_pythons_generator_is_seeded(study):
    config = study(algorithms=[entry("Drawing")], feature_sets=IDS_ONLY)
    first, second = (featquant.run(config, out=name).predictions("Drawing", "ids").prediction for name in "ab")
    assert first.equals(second) and first.nunique() == 3


def test_a_gpu_is_visible_only_when_asked_for_and_that_joins_the_key(study, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    config = study(algorithms=[entry("SeesGpu")], feature_sets=IDS_ONLY)
    assert set(featquant.run(config, folds=1).predictions("SeesGpu", "ids").prediction) == {1}
    config = study(algorithms=[entry("SeesGpu", gpu=True)], feature_sets=IDS_ONLY)
    assert set(featquant.run(config, folds=1).predictions("SeesGpu", "ids").prediction) == {2}


def test_one_cells_crash_does_not_fail_the_others_of_its_job(study):
    """The regressor's class is a library's, so the cells share a job. Only the largest set takes too long."""
    wide = {"user-id": {"type": "id", "of": "user"}, "rated": {"type": "history", "of": "user"}}
    slow = {"name": "slow", "class": "sklearn.ensemble.ExtraTreesRegressor", "params": {"n_estimators": 1000}}
    config = study(
        features=wide,
        feature_sets={"ids": ["user-id"], "all": list(wide)},
        algorithms=[slow | {"cost": 0.01, "time_limit": 8}],
    )
    assert featquant.run(config, folds=1).scores.status.tolist() == ["ok", "failed"]


def test_a_slurm_jobs_cores_and_memory_are_the_limits(study):
    config = study(algorithms=["linear"], feature_sets=IDS_ONLY)
    granted = {"SLURM_CPUS_ON_NODE": "1", "LOKY_MAX_CPU_COUNT": "64"}
    assert "--jobs 1." in featquant_command("run", config, "--dry-run", **granted).stdout
    users = np.arange(12_000)
    pd.DataFrame({"user": users, "item": users % 50, "rating": users % 5 + 1, "timestamp": 0}).to_csv(
        "ratings.csv", index=False
    )
    config = study(algorithms=["knn-baseline"], feature_sets=IDS_ONLY)
    result = featquant_command("run", config, "--folds", 1, SLURM_MEM_PER_NODE="1000")
    assert result.returncode == 1 and re.search(r"8,000 users would take 1.5 GB, and (0.\d|1.0) GB", result.stderr)


@pytest.mark.parametrize(
    ("membership", "folder", "names"),
    [
        ("0::/job/step", "job", ("memory.max", "memory.current", "inactive_file")),
        ("4:memory:/job/step", "memory/job", ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file")),
        (
            "4:memory:/as/the/host/names/it",
            "memory",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ),
    ],
)
def test_a_control_groups_limit_counts_and_its_cache_is_free(membership, folder, names):
    from featquant.support.machine import free_memory

    limit, use, cache = names
    files = {limit: "5000", use: "3000", "memory.stat": f"anon 2500\n{cache} 500", f"step/{limit}": "max"}
    files = {f"sys/fs/cgroup/{folder}/{name}": text for name, text in files.items()} | {"proc/self/cgroup": membership}
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text + "\n")
    assert free_memory(Path()) == 2500
