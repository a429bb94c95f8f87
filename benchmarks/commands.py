"""What users wait for: make, the command line and Python."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
from timing import Rows, seconds

ROOT = Path(__file__).parents[1]
FEATQUANT = Path(sys.executable).with_name("featquant")


def _time(*command: object, repeats: int = 3) -> str:
    arguments = list(map(str, command))
    return f"{seconds(lambda: subprocess.run(arguments, cwd=ROOT, check=True, capture_output=True), repeats):.2f} s"


def whole_study() -> Rows:
    """Fills results/paper if it has no store yet; otherwise works in a temporary folder."""
    with TemporaryDirectory() as scratch:
        out = Path(scratch) if (ROOT / "results/paper/store").exists() else ROOT / "results/paper"
        page, started, first_report, peak = out / "report.html", time.time(), None, 0
        with psutil.Popen(["make", "all", f"OUT={out}"], cwd=ROOT) as make:
            while make.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, sum(child.memory_info().rss for child in make.children(recursive=True)))
                if first_report is None and page.exists() and page.stat().st_mtime > started:
                    first_report = time.time() - started
                time.sleep(0.5)
        minutes, scores = (time.time() - started) / 60, pd.read_csv(out / "scores.csv")
        in_python = f"import featquant; featquant.run('paper', out={str(out)!r})"
        figures = {
            f"`make all` from an empty store ({(scores.status == 'ok').sum()} cells scored)": f"{minutes:.1f} min",
            "its first report": f"{first_report:.0f} s",
            "its peak memory, summed over all processes": f"{peak / 1e9:.1f} GB",
            "`make all` with nothing to do": _time("make", "all", f"OUT={out}"),
            "`featquant run paper` with nothing to do": _time(FEATQUANT, "run", "paper", "--out", out),
            "`featquant.run` with nothing to do, imports included": _time(sys.executable, "-c", in_python),
            "`featquant report`": _time(FEATQUANT, "report", out),
        }
        by_category = scores.groupby("category", sort=False).seconds.sum() / 60
        figures |= {f"{name} cells, on one core": f"{total:.1f} min" for name, total in by_category.items()}
    return [{"what": what, "measured": figure} for what, figure in figures.items()]


def other_commands() -> Rows:
    with TemporaryDirectory() as scratch:
        largest = "--feature-set", "feature-expansion-with-stats", "--fold", 1
        figures = {
            "`featquant --help`": _time(FEATQUANT, "--help"),
            "`featquant list`": _time(FEATQUANT, "list"),
            "`featquant check paper`": _time(FEATQUANT, "check", "paper"),
            "`featquant features`, largest set": _time(FEATQUANT, "features", "paper", *largest, "--out", scratch),
            "`make demo` from an empty store": _time("make", "demo", f"OUT={scratch}/demo", repeats=1),
            "`make quick` from an empty store": _time("make", "quick", f"OUT={scratch}/quick", repeats=1),
        }
    return [{"what": what, "measured": figure} for what, figure in figures.items()]
