"""How a piece of work ended."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True)
class Outcome:
    status: Literal["ok", "failed", "skipped"]
    message: str = ""
    # For a cell, its unclipped predictions in the order of the test rows.
    values: np.ndarray = field(default_factory=lambda: np.empty(0))
    # What else a cell predicted: lists, training rows, or the test rows with fewer features.
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    log: str = ""
    seconds: float = 0
