"""Where a date falls in the day, the week and the year."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from featquant.features.inputs import Block

HOUR, DAY = 3_600, 86_400
# Numbers that lie here are taken for Unix seconds, from 1973 to 2128.
EARLIEST, LATEST = 1e8, 5e9
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


@dataclass(frozen=True)
class Cycle:
    seconds: int
    levels: tuple[str, ...]
    # How many steps from one level to the next have passed, counted from some start of the first level.
    steps: Callable[[np.ndarray], np.ndarray]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """The position in `levels` of each date in the first column."""
        return self.steps(values[:, 0].astype(np.int64)) % len(self.levels)


CYCLES = (
    Cycle(DAY, tuple(f"{hour}:00 to {hour + 3}:00" for hour in range(0, 24, 3)), lambda times: times // (3 * HOUR)),
    # Time 0 was on a Thursday.
    Cycle(7 * DAY, WEEKDAYS, lambda times: times // DAY + 3),
    Cycle(366 * DAY, MONTHS, lambda times: times.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)),
)


def cycles_of(block: Block, seen: np.ndarray) -> list[Cycle]:
    """For a date of the rating: the cycles that come round again within the values seen."""
    if block.kind != "number" or block.owner != "rating" or block.is_vector:
        return []
    dates = block.values[seen, :1]
    if not EARLIEST < np.median(dates) < LATEST:
        return []
    return [cycle for cycle in CYCLES if np.ptp(dates) > cycle.seconds and np.ptp(cycle(dates))]
