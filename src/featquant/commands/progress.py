"""What a run shows in the terminal."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from featquant.cells.cell import Cell
from featquant.cells.outcome import Outcome

log = logging.getLogger(__name__)


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


@contextmanager
def progress_bar(estimates: dict[Cell, float], slots: Callable[[], int]) -> Iterator[Callable[[Cell, Outcome], None]]:
    """Yield the function to call when a cell ends. Without a terminal, each cell logs a line instead."""
    console = Console(stderr=True)
    animated = (console.is_terminal or console.is_jupyter) and log.isEnabledFor(logging.INFO)
    total = sum(estimates.values())
    done, expected, spent = 0, 0.0, 0.0

    def status() -> str:
        # The estimates are scaled by how this machine has done so far, damped for the first cells.
        pace = (spent + 0.02 * total) / (expected + 0.02 * total)
        return f"{done}/{len(estimates)} cells, about {duration(max(0, total - expected) * pace / slots())} left"

    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=console, disable=not animated, refresh_per_second=2) as bar:
        task = bar.add_task(status(), total=total)

        def advance(cell: Cell, outcome: Outcome) -> None:
            nonlocal done, expected, spent
            done, expected, spent = done + 1, expected + estimates[cell], spent + outcome.seconds
            bar.update(task, completed=expected, description=status())
            if outcome.status != "ok":
                log.warning("%s %s: %s", cell, outcome.status, outcome.message)
            elif not animated:
                log.info("%s: %.1f s (%s)", cell, outcome.seconds, status())

        yield advance
