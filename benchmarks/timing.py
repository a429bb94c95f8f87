"""Clocks and tables for the benchmarks."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from featquant.features.encoding import Encoding

Rows = list[dict[str, str]]
LARGE_STUDY = Path(__file__).parents[1] / "examples" / "ml-1m-rebuilt.yaml"


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)


def side_by_side(ours: float, plain: float) -> dict[str, str]:
    return {"featquant": f"{ours:.2f} s", "plain": f"{plain:.2f} s", "ratio": f"{plain / ours:.1f}"}


def markdown(rows: Rows) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def encode(problem):
    encoding = Encoding(problem)
    return encoding.train, encoding.test
