"""A regressor that lives in a child process, in an environment of its own."""

import json
import subprocess
from typing import IO, Any, cast

import numpy as np

from featquant.algorithms.base import Context
from featquant.algorithms.isolation.environments import environment_python, guest_variables
from featquant.config.algorithm import Environment
from featquant.config.plugins import PLUGIN_FOLDER
from featquant.errors import CellError
from featquant.guest.construction import ConstructionError
from featquant.support.code import source_file

HOST = source_file("featquant.guest.host")


class IsolatedRegressor:
    def __init__(self, environment: Environment, path: str | None, params: dict[str, Any], context: Context) -> None:
        self.folder = context.scratch
        self.details: dict[str, Any] = {}
        self._child = subprocess.Popen(
            [environment_python(environment), HOST, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=guest_variables() | {"TMPDIR": str(self.folder), "PYTHONPATH": str(self.folder / PLUGIN_FOLDER)},
        )
        self._ask({"path": path, "params": params, "seed": context.seed})

    def fit(self, matrix: Any, ratings: np.ndarray) -> None:
        np.save(self.folder / "ratings.npy", ratings)
        self.details = self._call("fit", matrix)["details"]

    def predict(self, matrix: Any) -> np.ndarray:
        self._call("predict", matrix)
        return np.load(self.folder / "predictions.npy")

    def close(self) -> None:
        with self._child:
            self._child.kill()

    def _call(self, method: str, matrix: Any) -> dict[str, Any]:
        np.save(self.folder / "matrix.npy", np.asarray(matrix))
        return self._ask({"method": method, "columns": list(getattr(matrix, "columns", []))})

    def _ask(self, request: Any) -> dict[str, Any]:
        print(json.dumps(request), file=self._child.stdin, flush=True)
        line = cast(IO[str], self._child.stdout).readline()
        answer = json.loads(line or '{"failure": "its process died. It may have run out of memory."}')
        if answer.keys() & {"refusal", "failure"}:
            self.close()
            raise ConstructionError(**answer["refusal"]) if "refusal" in answer else CellError(answer["failure"])
        return answer
