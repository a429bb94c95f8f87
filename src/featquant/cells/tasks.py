"""The work that runs inside a worker process. Nothing here is given a test rating."""

from pathlib import Path

import numpy as np
from pydantic import ValidationError

from featquant.algorithms import registry
from featquant.algorithms.base import Context
from featquant.cells.outcome import Outcome
from featquant.config.algorithm import AlgorithmSpec
from featquant.errors import CellError
from featquant.features.problem import Problem
from featquant.hashing import code_digest, digest


def software_digest(spec: AlgorithmSpec) -> str:
    """The code and libraries that can change this algorithm's predictions."""
    shared = code_digest("features/*.py", "splits.py", "tuning.py", "cells/tasks.py")
    return digest(shared, registry.adapter_digest(spec), registry.library_versions(spec))


def check_algorithm(scratch: Path, spec: AlgorithmSpec) -> Outcome:
    """Find a missing prerequisite or a wrong parameter before any cell runs."""
    from featquant import tuning

    if spec.environment is None and (cure := registry.missing_prerequisite(spec)):
        return Outcome("skipped", cure)
    if spec.tune:
        first = tuning.search_space(spec, spec.tune, seed=0).get_default_configuration()
        spec = tuning.with_params(spec, tuning.settings_of(spec.tune, first) | spec.tune.trial_params)
    try:
        registry.create(spec, Context(0, (0, 1), scratch)).close()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        return Outcome("failed", ": ".join([*map(str, error["loc"]), error["msg"]]))
    return Outcome("ok")


def run_cell(scratch: Path, spec: AlgorithmSpec, problem: Problem, seed: int, software: str) -> Outcome:
    from featquant import tuning

    if software != software_digest(spec):
        raise CellError("this worker's featquant or libraries differ from those the run was planned with.")
    context = Context(seed, problem.scale, scratch)
    trials: list[tuning.Trial] = []
    if spec.tune:
        best, trials = tuning.search(spec, spec.tune, problem, context)
        spec = tuning.with_params(spec, best)
    train, test = problem.encode()
    predictions, fitted = tuning.fit_and_predict(spec, context, train, problem.ratings, test)
    return Outcome("ok", values=predictions, details={"params": spec.params, "trials": trials, "fitted": fitted})


def gini_importance(_scratch: Path, problem: Problem, trees: int, seed: int) -> Outcome:
    """A default random forest's importances in percent. A category's or label list's columns count as one."""
    from sklearn.ensemble import RandomForestRegressor

    train, _ = problem.encode()
    forest = RandomForestRegressor(trees, random_state=seed).fit(train.matrix(), problem.ratings)
    by_tree = 100 * np.array([tree.feature_importances_ for tree in forest.estimators_])
    bars = [(c if b.kind == "number" else b.name, b.lookup) for b in train.blocks for c in b.columns]
    rows = []
    for name, lookup in dict.fromkeys(bars):
        share = by_tree[:, [bar == (name, lookup) for bar in bars]].sum(axis=1)
        rows.append({"feature": name, "owner": lookup.split()[0], "percent": share.mean(), "sd": share.std()})
    return Outcome("ok", details={"importance": rows})
