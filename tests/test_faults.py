"""Kills, full disks and exhausted memory lose nothing and leave no process behind."""

import ipaddress
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import pandas as pd
import psutil
import pytest
from conftest import FEATQUANT, featquant_command, is_gone, need_algorithm, started, wait_until
from test_runner import IDS_ONLY, TESTS, entries, faulty

import featquant
from featquant.cells.store import Store

KILLS = 20


class Family:
    """The processes started with `variables`, however they were since orphaned."""

    def __init__(self):
        self.variables = os.environ | {"PYTHONPATH": TESTS, "FEATQUANT_TEST_FAMILY": uuid4().hex}

    def members(self):
        mark = self.variables["FEATQUANT_TEST_FAMILY"]
        everyone = psutil.process_iter(["environ"])
        return [
            p for p in everyone if (p.info["environ"] or {}).get("FEATQUANT_TEST_FAMILY") == mark and not is_gone(p.pid)
        ]

    def addresses(self):
        found = set()
        for process in self.members():
            with suppress(psutil.Error):
                found |= {end.ip for link in process.net_connections() for end in (link.laddr, link.raddr) if end}
        return found


def scores(folder):
    return pd.read_csv(Path(folder, "scores.csv")).drop(columns="seconds")


def test_twenty_kills_at_random_moments_lose_nothing(study):
    def config(sleep):
        slow = [faulty(f"slow {n}", sleep=sleep) | {"seed_offset": n, "cost": 1} for n in range(4)]
        return study(
            algorithms=["linear", {"name": "random-forest", "tune": None, "params": {"n_estimators": 3}}, *slow],
            placebos=False,
        )

    began = time.monotonic()
    assert featquant_command("run", config(0), "--out", "unbroken", PYTHONPATH=TESTS).returncode == 0
    # A run of cells that take no time has every other stage, so its length scales the moments to this machine.
    span, moments, family, kept, progress = time.monotonic() - began, random.Random(0), Family(), {}, []
    command = [FEATQUANT, "run", config(0.5), "--out", "out", "--jobs", "2"]

    def has_moved_on():
        return len(entries("out")) > len(kept) or runner.poll() is not None

    for kill in range(KILLS):
        with started(command, env=family.variables, stderr=subprocess.DEVNULL) as runner:
            # Most moments fall into the start. Every fourth falls among the cells, however slow the machine is.
            if kill % 4 == 0:
                wait_until(has_moved_on)
            time.sleep(moments.uniform(0, 0.5 if kill % 4 == 0 else 0.6 * span))
            runner.send_signal([signal.SIGINT, signal.SIGTERM, signal.SIGKILL][kill % 3])
            runner.wait(60)
        wait_until(lambda: not family.members(), 20)
        assert entries("out").items() >= kept.items()
        kept = entries("out")
        assert all(Store(Path("out")).load(Path(name).stem).status == "ok" for name in kept)
        progress.append(len(kept))
    print("Cells stored after each kill:", progress)
    assert len(set(progress)) > 3
    assert subprocess.run(command, env=family.variables, check=False).returncode == 0
    assert entries("out").items() >= kept.items() and not list(Path("out").rglob("*.draft"))
    pd.testing.assert_frame_equal(scores("out"), scores("unbroken"))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_jvm_stays_on_loopback_and_ends_with_the_runner(study, stop):
    need_algorithm("h2o")
    config, family, addresses = (
        study(algorithms=[{"name": "h2o", "seconds": 300}], feature_sets=IDS_ONLY),
        Family(),
        set(),
    )

    def has_its_data():
        addresses.update(family.addresses())
        workers = [p for p in family.members() if p.name() == "java"]
        return workers and any(Path(workers[0].environ()["TMPDIR"]).rglob("training.csv"))

    with started([FEATQUANT, "run", config, "--folds", "1"], env=family.variables) as runner:
        wait_until(has_its_data)
        runner.send_signal(stop)
        runner.wait(30)
    wait_until(lambda: not family.members(), 10)
    assert addresses and all(ipaddress.ip_address(each.removeprefix("::ffff:")).is_loopback for each in addresses)


def test_no_other_library_opens_a_socket_beyond_loopback(study):
    Path("hooks").mkdir()
    Path("hooks/sitecustomize.py").write_text(
        "import sys\n"
        f"log = open({str(Path('sockets').absolute())!r}, 'a', buffering=1)\n"
        "print('started', file=log)\n"
        "watched = ('socket.bind', 'socket.connect', 'socket.sendto', 'socket.getaddrinfo')\n"
        "sys.addaudithook(lambda event, args: event in watched and print(event, args, file=log))\n"
    )
    algorithms = [{"name": "flaml", "seconds": 1}, {"name": "knn", "tune": {"trials": 4}}, "als", "svd", "user-knn"]
    result = featquant_command(
        "run",
        study(algorithms=algorithms, feature_sets=IDS_ONLY),
        "--folds",
        1,
        "--jobs",
        1,
        PYTHONPATH=str(Path("hooks").absolute()),
    )
    lines = Path("sockets").read_text().splitlines()
    assert result.returncode == 0 and lines.count("started") >= 2
    assert [line for line in lines if line != "started" and "'::1'" not in line and "'127.0.0.1'" not in line] == []


def test_running_out_of_memory_fails_only_that_cell(study):
    faults = [faulty(name, fault=name) for name in ("killed", "refused")] + [
        faulty("greedy", fault="greedy") | {"memory_limit": 0.7}
    ]
    config = study(algorithms=[*faults, "linear"], feature_sets=IDS_ONLY)
    assert featquant_command("run", config, "--folds", 1, "--out", "out", PYTHONPATH=TESTS).returncode == 1
    killed, refused, greedy, linear = scores("out").fillna("").message
    assert "out of memory" in killed and "MemoryError" in refused and "memory limit of 0.7 GB" in greedy and not linear


@pytest.mark.parametrize("room", [0, 8_000, 40_000])
def test_a_full_disk_is_named_and_a_rerun_completes(study, room, figures):
    """A limit on a file's size makes writes fail as on a full disk: at once, at a cell, or at a figure."""
    config, family = study(), Family()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FEATQUANT_FIGURES", "0")
        featquant.run(config, out="unbroken")
        featquant.run(config, out="out", folds=1)
    kept = entries("out")
    result = subprocess.run(
        [FEATQUANT, "run", config, "--out", "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env=family.variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 2 and "Traceback" not in result.stderr
    assert "no room to write out/" in result.stderr or (room == 0 and "temporary directory" in result.stderr)
    wait_until(lambda: not family.members(), 10)
    assert featquant.load_results("out").scores.status.eq("ok").sum() >= len(kept)
    featquant.run(config, out="out")
    assert entries("out").items() >= kept.items()
    pd.testing.assert_frame_equal(scores("out"), scores("unbroken"))


def test_every_file_of_a_folder_can_be_cut_short(study, figures):
    config = study(top_n={"lengths": [5]}, feature_sets=IDS_ONLY)
    featquant.run(config, out="out")
    before = scores("out")
    for path in Path("out").rglob("*.*"):
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    featquant.run(config, out="out")
    pd.testing.assert_frame_equal(scores("out"), before)


def test_results_without_their_store_survive_a_run_on_a_subset(study):
    featquant.run(study(), out="out")
    whole = Path("out/scores.csv").read_text()
    shutil.rmtree("out/store")
    featquant.run(study(), out="out", folds=1)
    assert Path("out/earlier-1/scores.csv").read_text() == whole


def test_a_librarys_new_version_reruns_only_its_cells(study):
    site = Path("site-packages").absolute()
    (site / "ours-1.dist-info").mkdir(parents=True)
    shutil.copy(Path(TESTS, "faulty.py"), site / "ours.py")
    config = study(algorithms=["linear", {"name": "ours", "class": "ours.Faulty"}], feature_sets=IDS_ONLY)
    for version, expected in ((1, "0 stored, 0 skipped, 6 to run"), (2, "3 stored, 0 skipped, 3 to run")):
        (site / "ours-1.dist-info/METADATA").write_text(f"Name: ours\nVersion: {version}\n")
        assert expected in featquant_command("run", config, PYTHONPATH=str(site)).stderr


@pytest.mark.parametrize("has_store", [False, True])
def test_a_stopped_rerun_of_the_whole_study_keeps_the_earlier_results(study, has_store):
    def config(**params):
        return study(algorithms=["mean", faulty("slow", 600, **params)], feature_sets=IDS_ONLY)

    assert featquant_command("run", config(), "--out", "out", PYTHONPATH=TESTS).returncode == 0
    whole = Path("out/scores.csv").read_text()
    if not has_store:
        shutil.rmtree("out/store")
    command = [FEATQUANT, "run", config(sleep=600, pid_file="pids"), "--out", "out", "--jobs", "1"]
    with started(command, env=os.environ | {"PYTHONPATH": TESTS}) as runner:
        wait_until(Path("pids").exists)
        runner.send_signal(signal.SIGINT)
        runner.wait(30)
    assert featquant_command("report", "out").returncode == 0
    assert len(scores("out")) == 3 and Path("out/earlier-1/scores.csv").read_text() == whole


def test_another_command_in_the_same_folder_keeps_the_first_ones_files(study):
    config = study(feature_sets={"all": ["user-id", "age"]})
    featquant.ablate(config, out="out")
    effects = Path("out/effects.csv").read_text()
    featquant.curve(config, out="out")
    assert Path("out/earlier-1/effects.csv").read_text() == effects


def test_results_that_are_all_renewed_leave_no_copy(study):
    for seed in (1, 2):
        featquant.run(study(feature_sets=IDS_ONLY), out="out", seed=seed)
    assert not list(Path("out").glob("earlier-*"))
