"""How a SLURM cluster is described."""

from typing import Any

from pydantic import Field

from featquant.config.document import Strict


class Slurm(Strict):
    jobs: int = Field(ge=1)
    """How many SLURM jobs to submit."""
    cores: int = Field(ge=1)
    """How many cells run at once in each."""
    memory: str
    """Each job's memory, such as 32GB."""
    walltime: str = Field(pattern=r"^(\d+-)?\d+:\d\d(:\d\d)?$")
    """In quotes: YAML reads a bare 24:00:00 as 86400, which SLURM would take for minutes."""
    options: dict[str, Any] = {}
    """Further arguments of dask_jobqueue.SLURMCluster."""
