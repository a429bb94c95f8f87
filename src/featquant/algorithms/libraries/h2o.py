"""H2O AutoML."""

import math
import subprocess
from typing import Any

import h2o
import numpy as np
import pyarrow as pa
from h2o.automl import H2OAutoML
from pyarrow import csv

from featquant.algorithms.base import Algorithm, no_model_built, reject_unknown
from featquant.algorithms.libraries.h2o_server import start_server
from featquant.algorithms.traits import Traits
from featquant.features.inputs import Inputs
from featquant.guest.construction import parameter_names


class H2O(Algorithm):
    traits = Traits(needs=("seconds",), needs_java=True)

    server: subprocess.Popen[bytes] | None = None

    def configure(self, params: dict[str, Any]) -> None:
        reject_unknown(params, {"validation_share", "algo_parameters", *parameter_names(H2OAutoML)})
        self.validation_share = params.pop("validation_share", None)
        fixed = {"sort_metric": "RMSE", "stopping_metric": "RMSE", "seed": self.context.seed, "verbosity": None}
        self.options: dict[str, Any] = fixed | {"max_runtime_secs": math.ceil(self.spec.seconds or 0)} | params

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        self.server = start_server(self.context.scratch, self.options["max_runtime_secs"])
        table = np.column_stack([train.matrix(), ratings])
        if self.validation_share:
            kept, held_out = train.validation(self.validation_share, self.context.seed)
            validation = self._frame("validation", table[held_out])
            frames = {"training_frame": self._frame("training", table[kept])}
            frames |= {"validation_frame": validation, "leaderboard_frame": validation}
        else:
            frames = {"training_frame": self._frame("training", table)}
        search = H2OAutoML(**self.options)
        search.train(y=table.shape[1] - 1, **frames)
        self.leader = search.leader
        if self.leader is None:
            raise no_model_built(self.spec)
        self.details = {"model": self.leader.model_id.split("_AutoML")[0], "models built": search.leaderboard.nrows}

    def predict(self, rows: Inputs) -> np.ndarray:
        predicted = self.leader.predict(self._frame("rows", rows.matrix()))
        return np.array(predicted.get_frame_data().split()[1:], float)

    def _frame(self, name: str, matrix: np.ndarray) -> h2o.H2OFrame:
        path = self.context.scratch / f"{name}.csv"
        csv.write_csv(pa.table({f"c{at}": column for at, column in enumerate(matrix.T)}), path)
        # Left to guess, H2O can type a column differently in each frame.
        return h2o.import_file(str(path), header=1, sep=",", col_types=["numeric"] * matrix.shape[1])

    def close(self) -> None:
        if self.server:
            h2o.connection().close()
            self.server.kill()
            self.server.wait()
