"""A private H2O JVM on loopback, behind a password.

h2o.init() would attach to any server on its default port, and H2O's own launcher puts the JVM
in a new process session, where it would outlive a killed cell.
"""

import secrets
import socket
import subprocess
import time
from pathlib import Path
from uuid import uuid4

import h2o
from h2o.exceptions import H2OConnectionError, H2OServerError
from h2o.utils.progressbar import ProgressBar

from featquant.errors import CellError

HOST = "127.0.0.1"
JAR = Path(h2o.__file__).parent / "backend" / "bin" / "h2o.jar"
START_SECONDS = 120
# In a shorter search, Java's optimising compiler takes more of the one core than it gives back.
SHORT_SECONDS = 60
# The client learns that a job is done from its progress bar, which would ask up to five seconds apart.
ProgressBar.MIN_PROGRESS_CHECK_INTERVAL, ProgressBar.MAX_PROGRESS_CHECK_INTERVAL = 0.05, 0.25
ProgressBar.FINISH_DELAY = 0.01


def start_server(folder: Path, search_seconds: int) -> subprocess.Popen[bytes]:
    """Start a JVM and connect the h2o module to it. The caller kills the process."""
    port, name = _free_port_pair(), uuid4().hex
    # A list of peers that names only this JVM stops it from multicasting for others.
    peers = folder / "peers.txt"
    peers.write_text(f"{HOST}:{port}\n")
    # Without a login, any local user could read our files through the server. Only we can open the folder.
    login, realm = ("featquant", secrets.token_hex()), folder / "realm.properties"
    realm.write_text(": ".join(login) + "\n")
    java = [
        *("java", "-XX:ActiveProcessorCount=1", "-XX:+UseSerialGC", f"-Djava.io.tmpdir={folder}"),
        *("-Dsys.ai.h2o.telemetry.disabled=true", "-Dsys.ai.h2o.automl.algo_parameters.all.enabled=true"),
        *(["-XX:TieredStopAtLevel=1"] if 0 < search_seconds < SHORT_SECONDS else []),
    ]
    options = [
        *("-name", name, "-ip", HOST, "-web_ip", HOST, "-port", str(port), "-flatfile", str(peers)),
        *("-nthreads", "1", "-ice_root", str(folder), "-log_level", "WARN", "-allow_unsupported_java"),
        # The port for other nodes has no login, and a single node needs none.
        *("-hash_login", "-login_conf", str(realm), "-disable_net"),
    ]
    server = subprocess.Popen([*java, "-jar", str(JAR), *options], stdin=subprocess.DEVNULL)
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        if _connects(port, name, login):
            h2o.no_progress()
            return server
        time.sleep(0.1)
    server.kill()
    server.wait()
    raise CellError("H2O's JVM did not start; the cell's log has its output.")


def _connects(port: int, name: str, login: tuple[str, str]) -> bool:
    try:
        socket.create_connection((HOST, port)).close()
        connection = h2o.connect(url=f"http://{HOST}:{port}", auth=login, verbose=False, telemetry=False)
    except (OSError, H2OConnectionError, H2OServerError):
        return False
    return connection.cluster.cloud_name == name


def _free_port_pair() -> int:
    """H2O listens on a port and on the next one."""
    while True:
        with socket.socket() as first, socket.socket() as second:
            first.bind((HOST, 0))
            port = first.getsockname()[1]
            try:
                second.bind((HOST, port + 1))
            except (OSError, OverflowError):
                continue
            return port
