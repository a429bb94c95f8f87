"""Another user of the same machine gets nothing from the servers that a run starts. All are on loopback."""

import os
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
from conftest import FEATQUANT, need_algorithm, started, wait_until
from test_contract import BY_COUNT
from test_faults import Family
from test_runner import IDS_ONLY


def listening(family):
    """The name of the process and the port, for each socket that accepts connections."""
    found = set()
    for process in family.members():
        with suppress(psutil.Error):
            links = process.net_connections()
            found |= {(process.name(), link.laddr.port) for link in links if link.status == psutil.CONN_LISTEN}
    return found


def test_h2o_refuses_a_client_without_its_password(study):
    need_algorithm("h2o")
    config, family = study(algorithms=[{"name": "h2o", "seconds": 300}], feature_sets=IDS_ONLY), Family()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def has_its_data():
        servers = [each for each in family.members() if each.name() == "java"]
        return servers and any(Path(servers[0].environ()["TMPDIR"]).rglob("training.csv"))

    with started([FEATQUANT, "run", config, "--folds", "1"], env=family.variables):
        wait_until(has_its_data)
        ports = sorted(port for _, port in listening(family))
        with pytest.raises(urllib.error.HTTPError, match="401"):
            direct.open(f"http://127.0.0.1:{ports[0]}/3/ImportFiles?path={config}", timeout=30)
        assert len(ports) == 1, "the port for other nodes has no login"


def test_auto_sklearn_listens_on_no_port(study):
    need_algorithm("auto-sklearn")
    entry = {"name": "auto-sklearn", "params": BY_COUNT["auto-sklearn"], "seconds": 200}
    command, family, seen = [FEATQUANT, "run", study(algorithms=[entry]), "--out", "out"], Family(), set()
    with started([*command, "--folds", "1", "--feature-sets", "all"], env=family.variables) as runner:
        wait_until(lambda: seen.update(listening(family)) or runner.poll() is not None, 900)
    assert pd.read_csv("out/scores.csv").status.tolist() == ["ok"] and seen == set()


def test_a_slurm_scheduler_refuses_a_client_without_its_certificate_and_keeps_the_sites_settings(study, tmp_path):
    """This sbatch starts no worker, so the run waits."""
    from distributed import Client
    from distributed.security import Security

    for name, text in {"sbatch": 'cp "$1" draft; mv draft job.sh; echo 1', "scancel": ""}.items():
        Path(name).write_text(f"#!/bin/bash\n{text}\n")
        Path(name).chmod(0o755)
    site = "{queue: site-queue, worker-extra-args: [--lifetime, 55m], scheduler-options: {host: 127.0.0.1}}"
    Path("jobqueue.yaml").write_text(f"jobqueue: {{slurm: {site}}}")
    variables = os.environ | {
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "DASK_CONFIG": str(tmp_path / "jobqueue.yaml"),
    }
    # Stated here too, so that this test stays on loopback even if the site's settings are lost.
    options = {"interface": "lo"}
    config = study(slurm={"jobs": 1, "cores": 1, "memory": "2GB", "walltime": "00:10:00", "options": options})
    with started([FEATQUANT, "run", config], env=variables):
        wait_until(Path("job.sh").exists)
        words = Path("job.sh").read_text().split()
        (address,) = [word for word in words if "://127.0.0.1:" in word]
        for protocol, security in (("tcp", None), ("tls", Security.temporary())):
            with pytest.raises(OSError, match=r"reset|closed|Timed out|handshake|certificate"):
                Client(protocol + address[3:], timeout=2, security=security, set_as_default=False).close()
        assert Path(words[words.index("--tls-key") + 1]).stat().st_mode & 0o077 == 0
    assert {"site-queue", "55m"} <= set(words)
