"""A regressor that lives in a child process, in an environment of its own."""

import json
import subprocess
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from featquant.algorithms.base import Context
from featquant.algorithms.environments import environment_python, guest_variables
from featquant.algorithms.guest.construction import ConstructionError
from featquant.config.algorithm import Environment
from featquant.errors import CellError

HOST = Path(__file__).parent / "guest" / "host.py"


class IsolatedRegressor:
    def __init__(self, environment: Environment, path: str | None, params: dict[str, Any], context: Context) -> None:
        self.folder = context.scratch
        self.details: dict[str, Any] = {}
        self._child = subprocess.Popen(
            [environment_python(environment), HOST, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=guest_variables() | {"TMPDIR": str(self.folder)},
        )
        if error := self._ask({"path": path, "params": params, "seed": context.seed}).get("error"):
            self.close()
            raise ConstructionError(**error)

    def fit(self, matrix: np.ndarray, ratings: np.ndarray) -> None:
        np.save(self.folder / "matrix.npy", matrix)
        np.save(self.folder / "ratings.npy", ratings)
        self.details = self._ask("fit")["details"]

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        np.save(self.folder / "matrix.npy", matrix)
        self._ask("predict")
        return np.load(self.folder / "predictions.npy")

    def close(self) -> None:
        with self._child:
            self._child.kill()

    def _ask(self, request: Any) -> dict[str, Any]:
        print(json.dumps(request), file=self._child.stdin, flush=True)
        if line := cast(IO[str], self._child.stdout).readline():
            return json.loads(line)
        raise CellError("it stopped with an error in its own environment; the cell's log has the traceback.")
