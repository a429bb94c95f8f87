"""Clocks and tables for the benchmarks."""

import time
from collections.abc import Callable
from statistics import median

Rows = list[dict[str, str]]


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The median wall time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)


def markdown(rows: Rows) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
