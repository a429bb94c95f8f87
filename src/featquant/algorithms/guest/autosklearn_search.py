"""Runs auto-sklearn in its own Python 3.9, which has no featquant. Arrays and JSON cross over as files.

Usage: python autosklearn_search.py FOLDER. It prints a line when the fit is done, and another
each time it has answered a line on standard input by predicting FOLDER/rows.npy.
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any, Callable  # noqa: UP035 (Python 3.9)

import numpy as np
from autosklearn.metrics import root_mean_squared_error
from autosklearn.regression import AutoSklearnRegressor
from autosklearn.smbo import get_smac_object
from ConfigSpace.util import deactivate_inactive_hyperparameters


def starting_from(points: list[dict[str, Any]]) -> Callable[..., Any]:
    """Try these settings first; each is laid over auto-sklearn's default pipeline."""

    def build(**arguments: Any) -> Any:
        space = arguments["scenario_dict"]["cs"]
        defaults = {each.name: each.default_value for each in space.get_hyperparameters()}
        first = [deactivate_inactive_hyperparameters({**defaults, **point}, space) for point in points]
        smac = get_smac_object(**{**arguments, "metalearning_configurations": first})
        # Left alone, auto-sklearn would put its default pipeline before them.
        smac.solver.initial_design.configs = first
        return smac

    return build


def main(folder: Path) -> None:
    # Libraries print to standard output, so the answers get a channel of their own.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    options = json.loads((folder / "options.json").read_text())
    if "starting_points" in options:
        options["get_smac_object_callback"] = starting_from(options.pop("starting_points"))
    search = AutoSklearnRegressor(metric=root_mean_squared_error, tmp_folder=str(folder / "search"), **options)
    search.fit(np.load(folder / "train.npy"), np.load(folder / "ratings.npy"))

    # With no finished model, auto-sklearn only warns and predicts the mean.
    members = [model for _, model in search.get_models_with_weights() if "Dummy" not in type(model).__name__]
    runs = list(search.automl_.runhistory_.data.values())
    for run in runs:
        print(run.status.name, run.cost, f"{run.time:.1f} s", (run.additional_info or {}).get("error", ""))
    summary = {"ensemble": [model.config["regressor:__choice__"] for model in members], "models tried": len(runs)}
    sys.stdout.flush()
    print(json.dumps(summary), file=answers, flush=True)
    for _ in sys.stdin:
        np.save(folder / "predictions.npy", search.predict(np.load(folder / "rows.npy")))
        print("{}", file=answers, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
