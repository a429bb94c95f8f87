"""Start a Dask cluster on SLURM that only its owner can use."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from featquant.config.cluster import Slurm
from featquant.errors import InputError
from featquant.support.extras import missing_extras

LOOPBACK = "127.0.0.1:0"


@contextmanager
def slurm_cluster(slurm: Slurm) -> Iterator[Any]:
    import dask
    from dask_jobqueue import SLURMCluster

    if shutil.which("sbatch") is None:
        raise InputError("the study has a 'slurm' block, but sbatch is not on PATH. Pass --jobs to run it here.")

    def site(key: str, default: Any) -> Any:
        """An argument would replace the value in the site's jobqueue.yaml, so the two are merged here."""
        return dask.config.get(f"jobqueue.{options.get('config_name') or 'slurm'}.{key}", None) or default

    options = dict(slurm.options)
    # The dashboards have no login, and would listen on every interface.
    scheduler = {"dashboard_address": LOOPBACK} | site("scheduler-options", {}) | options.get("scheduler_options", {})
    worker = ["--dashboard-address", LOOPBACK, *site("worker-extra-args", []), *options.get("worker_extra_args", [])]
    defaults = {
        "processes": 1,
        # The workers' keys are written here, readable by their owner alone.
        "shared_temp_directory": site("shared-temp-directory", str(Path.cwd())),
    }
    fixed = {"scheduler_options": scheduler, "worker_extra_args": worker, "security": _security(options)}
    size = {"cores": slurm.cores, "memory": slurm.memory, "walltime": slurm.walltime}
    with SLURMCluster(**size, **defaults | options | fixed) as cluster:
        yield cluster


def _security(options: dict[str, Any]) -> Any:
    """A scheduler runs whatever it is sent, so every party must show a certificate: the site's, or a temporary one."""
    from distributed.security import Security

    if "security" in options:
        return options["security"] or None
    if Security().tls_ca_file:
        return Security(require_encryption=True)
    if cure := missing_extras(["cryptography"]):
        raise InputError(cure)
    return Security.temporary()
