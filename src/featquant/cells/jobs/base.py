"""What every job implements."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from featquant.cells.outcome import Outcome
from featquant.config.plugins import Files

# Long enough to build an algorithm's own environment on a slow connection.
DEFAULT_SECONDS = 1800


@dataclass(frozen=True, kw_only=True)
class Job(ABC):
    # The user's code and data that it needs.
    files: Files = field(default_factory=dict)
    # With the user's code: strings that may name further files it reads. None if it runs no such code.
    mentions: frozenset[str] | None = None
    time_limit: float = DEFAULT_SECONDS
    memory_limit: float | None = None
    uses_gpu: bool = False

    def prepare(self) -> None:  # noqa: B027 (some jobs need nothing)
        """Runs in the warm worker, so later jobs gain from what it imports. It must run none of the user's code."""

    @abstractmethod
    def run(self, scratch: Path) -> list[Outcome]:
        """Runs in a process of its own. `scratch` is a private folder, removed when the job ends."""
