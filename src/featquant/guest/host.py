"""Hosts one regressor. Requests and answers are lines of JSON; arrays cross over as files in a folder."""

from __future__ import annotations

import json
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from construction import ConstructionError, construct


def serve(folder: Path) -> Iterator[dict[str, Any]]:
    """Yield the answer to each request."""
    regressor = construct(**json.loads(input()))
    yield {}
    for line in sys.stdin:
        request, matrix = json.loads(line), np.load(folder / "matrix.npy")
        if request["columns"]:
            import pandas as pd

            matrix = pd.DataFrame(matrix, columns=request["columns"])
        if request["method"] == "fit":
            regressor.fit(matrix, np.load(folder / "ratings.npy"))
        else:
            np.save(folder / "predictions.npy", np.asarray(regressor.predict(matrix), float))
        yield {"details": getattr(regressor, "details", {})}


def main(folder: Path) -> None:
    # Libraries print to standard output, so the answers get a channel of their own.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def send(answer: dict[str, Any]) -> None:
        print(json.dumps(answer), file=answers, flush=True)

    try:
        for answer in serve(folder):
            send(answer)
    except ConstructionError as error:
        send({"refusal": vars(error)})
    except Exception as error:
        traceback.print_exc()
        send({"failure": f"{type(error).__name__}: {error}"})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
