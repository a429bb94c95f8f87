"""A real Dask scheduler and two workers on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest
from conftest import FEATQUANT, featquant_command, is_gone, need_algorithm, started, wait_until
from test_contract import BY_COUNT
from test_keys import study_with_vectors, write_vectors
from test_runner import IDS_ONLY, TESTS, entries, faulty

import featquant
from featquant.cells.slurm import slurm_cluster
from featquant.config.cluster import Slurm

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
ONE_JOB = Slurm(jobs=1, cores=1, memory="1GB", walltime="00:01:00")


@pytest.fixture
def cluster(tmp_path_factory):
    """The workers run in a folder of their own, so they cannot see the study or its data."""
    home, processes = tmp_path_factory.mktemp("cluster"), []

    def start(*arguments):
        command = [Path(sys.executable).with_name("dask"), *arguments, *LOOPBACK]
        processes.append(subprocess.Popen(command, cwd=home, env=os.environ | {"PYTHONPATH": TESTS}))
        return processes[-1]

    start("scheduler", "--port", "0", "--scheduler-file", "address.json")
    file = home / "address.json"
    wait_until(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]
    yield address, [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
    for process in reversed(processes):
        process.kill()
        process.wait()


def test_scores_equal_a_local_run_although_a_worker_is_killed(study, cluster):
    address, workers = cluster
    config = study(algorithms=["linear", "svd", "random-forest", faulty("slow", sleep=1)])
    command = [FEATQUANT, "run", config, "--scheduler", address, "--out", "remote"]
    with started(command, env=os.environ | {"PYTHONPATH": TESTS}) as runner:
        victim = psutil.Process(workers[0].pid)
        wait_until(lambda: len(entries("remote")) >= 5 and victim.children())
        orphans = victim.children(recursive=True)
        victim.kill()
        assert len(entries("remote")) < 30
        assert runner.wait(600) == 0
    assert featquant_command("run", config, "--out", "local", PYTHONPATH=TESTS).returncode == 0
    remote, local = (pd.read_csv(f"{name}/scores.csv").drop(columns="seconds") for name in ("remote", "local"))
    assert len(remote) == 30
    pd.testing.assert_frame_equal(remote, local, check_exact=True)
    wait_until(lambda: all(is_gone(process.pid) for process in orphans), 10)
    assert psutil.Process(workers[1].pid).children() == []


def test_auto_sklearn_and_h2o_run_on_a_cluster(study, cluster):
    names = ["auto-sklearn", "h2o"]
    for name in names:
        need_algorithm(name)
    config = study(algorithms=[{"name": name, "params": BY_COUNT[name], "seconds": 200} for name in names])
    scores = featquant.run(config, scheduler=cluster[0], folds=1, feature_sets="all").scores
    assert scores.status.tolist() == ["ok", "ok"], scores.message.tolist()
    assert (scores.rmse < 0.85).all()


def test_a_slurm_block_submits_jobs_that_run_the_cells(study, tmp_path, monkeypatch):
    """There is no SLURM here: this sbatch runs the real job script on this machine."""
    scripts = {
        "sbatch": 'cp "$1" "$1.sh"; grep SBATCH "$1" >> submitted; setsid bash "$1.sh" >/dev/null 2>&1 &\necho $!',
        "scancel": 'kill -s KILL -- "-$1"',
    }
    for name, text in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/bash\n{text}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    options = {"queue": "short", "scheduler_options": {"host": "127.0.0.1"}, "worker_extra_args": LOOPBACK[:2]}
    slurm = {"jobs": 1, "cores": 2, "memory": "8GB", "walltime": "00:10:00", "options": options}
    result = featquant_command("run", study(slurm=slurm, feature_sets=IDS_ONLY), "--out", "out")
    assert result.returncode == 0, result.stderr
    assert pd.read_csv("out/scores.csv").status.tolist() == ["ok"] * 6
    assert {"#SBATCH -p short", "#SBATCH --cpus-per-task=2"} <= set(Path("submitted").read_text().splitlines())


def test_a_slurm_block_without_slurm_names_the_cure(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(featquant.InputError, match="sbatch is not on PATH"), slurm_cluster(ONE_JOB):
        pass


def test_a_plug_ins_data_files_travel_with_it(study, cluster):
    config = study_with_vectors(study, "a parameter")
    write_vectors(informative=True)
    remote = featquant.run(config, scheduler=cluster[0], folds=1, out="remote").scores
    assert remote.rmse.tolist() == featquant.run(config, folds=1, out="local").scores.rmse.tolist(), remote.message[0]
