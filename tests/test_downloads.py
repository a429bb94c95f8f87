"""Downloads, against a web server and a package folder of our own."""

import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pandas as pd
import pytest
import yaml
from conftest import featquant_command

import featquant
from featquant.config import catalogue
from featquant.config.dataset import Table
from featquant.data.dataset import load_dataset
from featquant.data.sources import obtain_file
from featquant.errors import UnavailableError

CONTENT = b"user,item,rating\n1,1,5\n"


def archive(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        for name, content in members.items():
            file.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


ARCHIVE = archive(**{"set/ratings.csv": CONTENT, "../../escaped.csv": CONTENT})


def checksum(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = {"/whole": ARCHIVE, "/half": ARCHIVE[:40], "/other": ARCHIVE[::-1]}.get(self.path, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(ARCHIVE) if body else 0))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def download(tmp_path, monkeypatch):
    monkeypatch.setenv("FEATQUANT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("FEATQUANT_DATA", str(tmp_path / "shared"))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        yield lambda name: {"url": f"{address}/{name}", "checksum": checksum(ARCHIVE), "member": "set/ratings.csv"}
        server.shutdown()


def test_a_download_lands_in_data_and_not_in_featquant_data(download):
    path = obtain_file(Table(path="set/r.csv", checksum=checksum(CONTENT), download=download("whole")), Path())
    assert (path, path.read_bytes()) == (Path("data/set/r.csv"), CONTENT)
    assert not Path("shared").exists() and not list(Path("..").glob("**/escaped.csv"))


@pytest.mark.parametrize("name", ["half", "other", "absent"])
def test_a_bad_download_is_never_kept(download, name):
    with pytest.raises(UnavailableError, match=r"Put the file at data/r\.csv"):
        obtain_file(Table(path="r.csv", download=download(name)), Path())
    assert [path for path in Path().rglob("*") if path.is_file()] == []


def test_a_download_cannot_leave_the_data_folder(download):
    with pytest.raises(featquant.InputError, match="inside data/"):
        obtain_file(Table(path="../escaped.csv", download=download("whole")), Path())


def test_without_a_lookup_table_only_the_sets_that_need_it_are_skipped(study, download):
    lookup = study.data["lookups"][0] | {"path": "census/incomes.csv", "download": download("absent")}
    result = featquant_command("run", study(data=study.data | {"lookups": [lookup]}), "--out", "out")
    assert result.returncode == 0
    assert "Put the file at data/census/incomes.csv" in result.stderr
    statuses = pd.read_csv("out/scores.csv").groupby("feature_set").status.agg(set).to_dict()
    assert statuses == {"ids": {"ok"}, "side": {"skipped"}, "all": {"skipped"}}


def test_an_unreachable_source_falls_back_to_the_copy_in_a_wheel(download, tmp_path, monkeypatch, caplog):
    metadata = {"METADATA": "Metadata-Version: 2.1\nName: carrier\nVersion: 1\n", "WHEEL": "Wheel-Version: 1.0\n"}
    wheel = archive(**{"carrier/r.csv": CONTENT}, **{f"carrier-1.dist-info/{k}": v for k, v in metadata.items()})
    Path("carrier-1-py3-none-any.whl").write_bytes(wheel)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setattr(catalogue, "CONFIGS", tmp_path)
    in_wheel = {"package": "carrier==1", "checksum": checksum(wheel), "member": "carrier/r.csv"}
    Path("datasets").mkdir()
    for name, source, more in (
        ("original", download("absent"), {"substitute": "copy"}),
        ("copy", in_wheel, {"caveat": "Not comparable."}),
    ):
        ratings = {"path": f"{name}.csv", "scale": [1, 5], "download": source}
        Path(f"datasets/{name}.yaml").write_text(yaml.safe_dump({"ratings": ratings} | more))
    dataset = load_dataset(catalogue.dataset("original"), Path())
    assert (dataset.spec.caveat, dataset.ratings.tolist()) == ("Not comparable.", [5])
    assert "Using copy instead" in caplog.text
