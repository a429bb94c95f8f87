"""The cores and memory that this process may use, inside a container or a SLURM job too."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from featquant.errors import CellError

# For control groups of version 2 and 1: the files with the limit and the use, and the part of that use
# which the kernel gives back when asked.
_MEMORY_FILES = (
    ("memory.max", "memory.current", "inactive_file"),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
)


def usable_cores() -> int:
    # Imported here because a rerun with nothing to do starts no worker.
    from joblib import cpu_count

    granted = os.environ.get("SLURM_CPUS_ON_NODE", "")
    return min(cpu_count(), int(granted)) if granted.isdecimal() else cpu_count()


def free_memory(root: Path = Path("/")) -> float:
    """In bytes. `root` is where /proc and /sys are."""
    return max(0, min(psutil.virtual_memory().available, *_left_in_groups(root), _left_in_slurm_job()))


def require_memory(needed_bytes: float, purpose: str) -> None:
    """Refuse before the kernel does."""
    if needed_bytes > (free := free_memory()):
        raise CellError(f"{purpose} would take {needed_bytes / 1e9:,.1f} GB, and {free / 1e9:.1f} GB are free.")


def _left_in_groups(root: Path) -> Iterator[float]:
    for folder in _memory_groups(root):
        for limit, use, reclaimable in _MEMORY_FILES:
            # A group without a limit lacks the files, or says "max".
            with suppress(OSError, ValueError):
                left = int((folder / limit).read_text()) - int((folder / use).read_text())
                counters = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
                yield left + int(counters.get(reclaimable, 0))


def _memory_groups(root: Path) -> Iterator[Path]:
    """This process's group and those above it. SLURM sets its limit on one above."""
    memberships = root / "proc/self/cgroup"
    for membership in memberships.read_text().splitlines() if memberships.exists() else ():
        _, controller, path = membership.split(":", 2)
        if controller in ("", "memory"):
            own = Path(path.lstrip("/"))
            yield from (root / "sys/fs/cgroup" / controller / group for group in (own, *own.parents))


def _left_in_slurm_job() -> float:
    """Some sites enforce a job's memory by polling, with no control group."""
    for_node, for_core = (int(os.environ.get(f"SLURM_MEM_PER_{unit}") or 0) for unit in ("NODE", "CPU"))
    megabytes = for_node or for_core * int(os.environ.get("SLURM_CPUS_ON_NODE") or 1)
    return megabytes * 2**20 - psutil.Process().memory_info().rss if megabytes else float("inf")
