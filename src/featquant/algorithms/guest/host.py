"""Hosts one regressor. Requests and answers are lines of JSON; arrays cross over as files in a folder."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
from construction import ConstructionError, construct


def main(folder: Path) -> None:
    # Libraries print to standard output, so the answers get a channel of their own.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def answer(**content: Any) -> None:
        sys.stdout.flush()
        print(json.dumps(content), file=answers, flush=True)

    try:
        regressor = construct(**json.loads(input()))
    except ConstructionError as error:
        return answer(error=vars(error))
    answer()
    for line in sys.stdin:
        matrix = np.load(folder / "matrix.npy")
        if json.loads(line) == "fit":
            regressor.fit(matrix, np.load(folder / "ratings.npy"))
        else:
            np.save(folder / "predictions.npy", np.asarray(regressor.predict(matrix), float))
        answer(details=getattr(regressor, "details", {}))
    return None


if __name__ == "__main__":
    main(Path(sys.argv[1]))
