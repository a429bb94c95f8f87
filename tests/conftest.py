import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
import yaml
from hypothesis import settings
from playwright.sync_api import sync_playwright

from featquant.cells.software import missing_prerequisite
from featquant.config import catalogue
from featquant.data.synthetic import write_synthetic
from featquant.features.encoding import Encoding
from featquant.study.entries import catalogue_algorithm

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
FEATQUANT = Path(sys.executable).with_name("featquant")


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FEATQUANT_FIGURES", "0")
    # The tests run side by side, so a second worker would only add its start-up. Some tests ask for one.
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.fixture
def figures(_in_own_folder, monkeypatch):
    """They take most of a small run's time, so only the tests that ask get them."""
    monkeypatch.delenv("FEATQUANT_FIGURES")


@pytest.fixture
def study(tmp_path):
    """Write a study on synthetic CSV files, with the given keys replaced, and return its path."""
    write_synthetic(tmp_path, seed=1)
    data = catalogue.entry("data set", "synthetic").content
    data = {key: data[key] for key in ("ratings", "users", "items", "lookups")}
    demo = catalogue.entry("study", "demo").content

    def write(**changes):
        content = demo | {"data": data, "importance": None, "algorithms": ["mean", "linear"]} | changes
        path = tmp_path / "study.yaml"
        path.write_text(yaml.safe_dump(content, sort_keys=False))
        return path

    write.data = data
    return write


@pytest.fixture
def real_data():
    folder = Path(os.environ.get("FEATQUANT_DATA", Path(__file__).parents[1] / "data"))
    if not any((folder / name).exists() for name in ("ml-100k", "census")):
        pytest.skip("MovieLens-100K and the census table are not here; `make quick` fetches them")
    for name in ("ml-100k/u.data", "ml-100k/u.user", "ml-100k/u.item", "census/MedianZIP-3.xlsx"):
        skip_unless((folder / name).is_file(), f"the data is here, but {name} is not")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FEATQUANT_DATA", str(folder))
        yield folder


@pytest.fixture
def page():
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    skip_unless(browser, "Chromium is not on PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=browser)
        page = chromium.new_context(offline=True).new_page()
        page.complaints = []
        page.on("pageerror", lambda error: page.complaints.append(error))
        page.on(
            "request", lambda request: request.url.startswith(("file:", "data:")) or page.complaints.append(request)
        )
        yield page
        chromium.close()


def typeset(tables, figures=()):
    """Set them in a two-column article, in which nothing may stick out. Returns its text."""
    skip_unless(shutil.which("pdflatex") and shutil.which("pdftotext"), "pdflatex or pdftotext is not on PATH")
    parts = [rf"\input{{{table}}}" for table in tables]
    parts += [rf"\begin{{figure}}\includegraphics[width=\linewidth]{{{each}}}\end{{figure}}" for each in figures]
    opening = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\extrafloats{100}\begin{document}"
    Path("article.tex").write_text("\n\n".join([opening, *parts, r"\end{document}"]))
    command = ["pdflatex", "-halt-on-error", "article.tex"]
    compiled = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    assert compiled.returncode == 0, compiled.stdout[-2000:]
    assert not re.findall(
        r"Overfull \\.box \(\d\d+\.|Overfull \\.box \([3-9]|too large|multiply defined", compiled.stdout
    )
    return pdf_text("article.pdf")


def pdf_text(path, *options):
    return subprocess.run(["pdftotext", *options, path, "-"], capture_output=True, text=True, check=True).stdout


def featquant_command(*arguments, **variables):
    command = [FEATQUANT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables, check=False)


@contextmanager
def started(command, **options):
    """A shell's background jobs ignore Ctrl-C, and the tests may be one."""
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def skip_unless(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


def need_algorithm(name):
    cure = missing_prerequisite(catalogue_algorithm(name))
    skip_unless(cure is None, cure)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def encode(problem):
    encoding = Encoding(problem)
    return encoding.train, encoding.test
