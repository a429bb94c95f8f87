"""How a piece of work ended."""

import signal
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np

from featquant.errors import CellError, InputError, UnavailableError

Result = TypeVar("Result")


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


def attempt(work: Callable[..., Result], *arguments: Any) -> Result | Outcome:
    """The work's result, or the outcome that its error stands for."""
    try:
        return work(*arguments)
    except UnavailableError as error:
        return Outcome("skipped", str(error))
    except (CellError, InputError) as error:
        return Outcome("failed", str(error))
    except Exception as error:
        traceback.print_exc()
        return Outcome("failed", f"{type(error).__name__}: {error}".strip()[:1000])


def death(exit_code: int) -> Outcome:
    """A negative code is the number of a signal."""
    cause = signal.strsignal(-exit_code) if exit_code < 0 else f"exit status {exit_code}"
    hint = " It may have run out of memory." if exit_code == -signal.SIGKILL else ""
    return Outcome("failed", f"the process died ({cause}).{hint}")
