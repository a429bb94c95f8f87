"""auto-sklearn, driven as a child process in its own environment."""

import json
import math
import subprocess
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from featquant.algorithms.base import Algorithm, no_model_built, reject_unknown
from featquant.algorithms.environments import environment_python, guest_variables
from featquant.config.algorithm import Environment
from featquant.errors import CellError, InputError
from featquant.features.inputs import Inputs

SCRIPT = Path(__file__).parent / "guest" / "autosklearn_search.py"
MIN_SECONDS = 30
# n_jobs and dask_client are left out: with either, auto-sklearn opens a dashboard on every interface.
PARAMETERS = (
    *("per_run_time_limit", "initial_configurations_via_metalearning", "ensemble_kwargs", "ensemble_nbest"),
    *("max_models_on_disc", "memory_limit", "include", "exclude", "resampling_strategy", "smac_scenario_args"),
    *("resampling_strategy_arguments", "dataset_compression", "allow_string_features", "starting_points"),
)


class AutoSklearn(Algorithm):
    child: subprocess.Popen[str] | None = None

    def configure(self, params: dict[str, Any]) -> None:
        reject_unknown(params, PARAMETERS)
        seconds = math.ceil(self.spec.seconds or 0)
        if seconds < MIN_SECONDS:
            raise InputError(f"auto-sklearn needs at least {MIN_SECONDS} 'seconds'.")
        self.options = {"time_left_for_this_task": seconds, "seed": self.context.seed} | params
        self.python = environment_python(cast(Environment, self.spec.environment))

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        folder = self.context.scratch
        (folder / "options.json").write_text(json.dumps(self.options))
        np.save(folder / "train.npy", train.matrix())
        np.save(folder / "ratings.npy", ratings)
        self.child = subprocess.Popen(
            [self.python, SCRIPT, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=guest_variables(),
        )
        self.answers = cast(IO[str], self.child.stdout)
        self.requests = cast(IO[str], self.child.stdin)
        self.details = self._answer()
        if not self.details["ensemble"]:
            raise no_model_built(self.spec)

    def predict(self, rows: Inputs) -> np.ndarray:
        np.save(self.context.scratch / "rows.npy", rows.matrix())
        print(file=self.requests, flush=True)
        self._answer()
        return np.load(self.context.scratch / "predictions.npy")

    def _answer(self) -> dict[str, Any]:
        if line := self.answers.readline():
            return json.loads(line)
        raise CellError("auto-sklearn stopped with an error; the cell's log has it.")

    def close(self) -> None:
        if self.child:
            with self.child:
                self.child.kill()
