"""Bad input gets a short message that names the cause, and exit status 2."""

import os
import resource
import subprocess
from pathlib import Path

import pytest
from conftest import FEATQUANT, featquant_command

import featquant
from featquant.cells.worker import VARIABLES
from featquant.study.loading import load_study


def assert_refused(result, *words):
    assert result.returncode == 2
    assert "Traceback" not in result.stderr and len(result.stderr) < 700
    for each in words:
        assert each in result.stderr


def test_a_misspelt_key_names_file_line_and_the_nearest_key(study):
    config = study()
    config.write_text(config.read_text().replace("folds:", "fodls:"))
    line = config.read_text().splitlines().index("  fodls: 3") + 1
    assert_refused(featquant_command("run", config), f"study.yaml, line {line}", "'fodls'", "Did you mean 'folds'")


def test_an_unknown_algorithm_lists_the_valid_ones(study):
    assert_refused(featquant_command("run", study(algorithms=["svdd"])), "unknown algorithm 'svdd'", "bayesian-fm")
    assert_refused(featquant_command("run", study(), "--algorithms", "liner"), "Did you mean 'linear'")


def test_a_misspelt_parameter_stops_the_run_before_any_cell(study):
    config = study(algorithms=["mean", {"name": "random-forest", "params": {"n_estimator": 5}}])
    assert_refused(featquant_command("run", config, "--out", "out"), "random-forest", "Did you mean 'n_estimators'")
    assert not Path("out/store/cells").exists()


def test_a_damaged_download_is_named(tmp_path):
    Path("ml-100k").mkdir()
    Path("ml-100k/u.data").write_text("196\t242\t3\t881250949\n")
    assert_refused(featquant_command("run", "paper", FEATQUANT_DATA=str(tmp_path)), "u.data is damaged", "checksum")


def test_a_file_cut_short_names_its_line(study):
    config = study()
    Path("ratings.csv").write_text("user,item,rating,timestamp\n1,1,5,0\n1,2")
    assert_refused(featquant_command("run", config), "ratings.csv, line 3", "2 fields where 4")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"feature_sets": {"ids": ["user-id", "itemid"]}}, "unknown feature 'itemid'"),
        ({"feature_sets": {"ids": ["age", "age"]}}, "listed twice"),
        ({"features": {"age": {"type": "number", "colum": "age"}}}, "Did you mean 'column'"),
        ({"features": {"age": {"type": "number", "column": "occupation"}}}, "'occupation' holds text"),
        ({"features": {"cheat": {"type": "number", "column": "rating"}}}, "unknown column 'rating'"),
        ({"algorithms": ["svd", "svd"]}, "listed twice"),
        ({"algorithms": [{"name": "mine", "clas": "a.B"}]}, "Did you mean 'class'"),
        ({"algorithms": [{"name": "knn", "tune": {"space": {"k": {"int": [5, 1]}}}}]}, "lower bound"),
        ({"algorithms": [{"name": "svd", "seconds": 5}]}, "'seconds' has no effect"),
        ({"algorithms": [{"name": "svd", "rerank": {}}]}, "needs a 'top_n' block"),
        ({"algorithms": [{"name": "svd", "ids": "categories"}]}, "needs an algorithm that uses features"),
        ({"algorithms": [{"name": "din", "ids": "categories"}]}, "has no effect"),
        ({"top_n": {"lengths": [5], "relevant_from": 7}}, "above the scale"),
        ({"top_n": {"lengths": [5], "time": "age"}}, "column of the ratings 'age'"),
        ({"baseline_algorithm": "svd"}, "unknown algorithm 'svd'"),
        ({"extends": "papr"}, "Did you mean 'paper'"),
        ({"clip": ["lineer"]}, "unknown algorithm 'lineer'"),
        ({"split": {"folds": 1}}, "'folds' must be 2 or more"),
    ],
)
def test_a_wrong_study_names_its_line_and_cause(study, changes, message):
    with pytest.raises(featquant.InputError, match=rf"study\.yaml, line \d+: .*{message}"):
        load_study(study(**changes))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("data: synthetic\ndata: ml-100k\n", "line 2: the key 'data' is repeated"),
        ("data: [synthetic\n", "not valid YAML"),
        ("", "key: value"),
        ("split:\n\tfolds: 3\n", "line 2: .* with a tab"),
        ("a: &a [*a]\n", "aliases"),
    ],
)
def test_broken_yaml(text, message):
    Path("study.yaml").write_text(text)
    with pytest.raises(featquant.InputError, match=message):
        load_study("study.yaml")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": [4]}, "unknown fold '4'"),
        ({"feature_sets": "al"}, "Did you mean 'all'"),
        ({"budget": "large"}, "paper, standard"),
        ({"seed": -1}, "seed must lie"),
        ({"jobs": 0}, "1 or more"),
        ({"algorithms": []}, "no algorithm is chosen"),
    ],
)
def test_a_wrong_option(study, options, message):
    with pytest.raises(featquant.InputError, match=message):
        featquant.run(study(), **options)


def laughs(last_line):
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(["l0: &l0 ha", *levels, last_line])


SWEEP = "{name: a%d, extends: svd, sweep: {n_epochs: {from: 1, to: 1000, step: 1}}}"
HUGE = {
    "aliases": (laughs(""), "aliases"),
    "an alias as a key": (laughs("? *l11\n: 1"), "plain text"),
    "a long text many times": (f"a: &a {'x' * 10**6}\nb: [{'*a, ' * 9000}]", "aliases"),
    "nesting": ("a: " + "[" * 10**6, "nest"),
    "sweeps": (f"extends: demo\nalgorithms: [{', '.join(SWEEP % n for n in range(3000))}]", "up to 10,000 values"),
    "cells": (
        "extends: demo\nimportance: null\nsplit: {folds: 100}\nfeature_sets:\n"
        + "".join(f"  s{n}: [age]\n" for n in range(9000)),
        "the limit is 100,000",
    ),
}


@pytest.mark.parametrize("kind", HUGE)
def test_a_huge_study_is_refused_in_little_memory_and_time(kind):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    text, message = HUGE[kind]
    Path("study.yaml").write_text(text)
    command, variables = [FEATQUANT, "run", "study.yaml"], os.environ | VARIABLES
    assert_refused(
        subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, env=variables, check=False), message
    )
