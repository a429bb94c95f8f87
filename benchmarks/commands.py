"""What users wait for: make, the command line and Python."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import pandas as pd
import psutil
from timing import LARGE_STUDY, Rows, seconds

from featquant.data.sources import obtain_file
from featquant.data.synthetic import write_synthetic
from featquant.study.loading import load_study

ROOT = Path(__file__).parents[1]
FEATQUANT = Path(sys.executable).with_name("featquant")


def _training(command: str, folder: str, option: str = "", keyword: str = "") -> tuple[str, str]:
    return (
        f"{command} {{study}} --algorithms linear --out {{out}}/{folder} {option}",
        f"{command}('{{study}}', algorithms='linear', out='{{out}}/{folder}', {keyword})",
    )


COMMANDS = {
    "`init`": ("init {ratings} -o {out}/draft.yaml", "init('{ratings}', out='{out}/draft.yaml')"),
    "`check`": ("check {study}", "check('{study}')"),
    "`features`": (
        "features {study} --feature-set all --fold 1 --out {out}",
        "export_features('{study}', 'all', 1, '{out}')",
    ),
    "`run`": _training("run", "run"),
    "`run` with nothing to do": _training("run", "run"),
    "`report`": ("report {out}/run", "load_results('{out}/run').write_report()"),
    "`run --top-n 10`, fold 1": _training("run", "lists", "--top-n 10 --folds 1", "top_n=10, folds=1"),
    "`ablate`, two folds": _training("ablate", "ablation", "--folds 1,2", "folds=[1, 2]"),
    "`curve`, fold 1": _training("curve", "curve", "--folds 1", "folds=1"),
    "`compare`, run and ablation": (
        "compare {out}/run {out}/ablation --out {out}/both",
        "compare(['{out}/run', '{out}/ablation'], '{out}/both')",
    ),
    "`share`, the ablation": ("share {out}/ablation --out {out}/public", "share('{out}/ablation', '{out}/public')"),
}


def as_a_user() -> dict[str, str]:
    """Without the limit that gives each model here one core, since it would also set the default of --jobs."""
    return {name: value for name, value in os.environ.items() if name != "LOKY_MAX_CPU_COUNT"}


def _time(*command: object, repeats: int = 3) -> str:
    arguments = list(map(str, command))
    taken = seconds(
        lambda: subprocess.run(arguments, cwd=ROOT, env=as_a_user(), check=True, capture_output=True), repeats
    )
    return f"{taken:.2f} s"


def whole_study() -> Rows:
    """Fills results/paper if it has no store yet; otherwise works in a temporary folder."""
    with TemporaryDirectory() as scratch:
        out = Path(scratch) if (ROOT / "results/paper/store").exists() else ROOT / "results/paper"
        page, started, first_report, peak = out / "report.html", time.time(), None, 0
        with psutil.Popen(["make", "all", f"OUT={out}"], cwd=ROOT, env=as_a_user()) as make:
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


def make_targets() -> Rows:
    with TemporaryDirectory() as scratch:
        figures = {
            "`featquant --help`": _time(FEATQUANT, "--help"),
            "`featquant list`": _time(FEATQUANT, "list"),
            "`featquant schema`": _time(FEATQUANT, "schema"),
            "`make demo` from an empty store": _time("make", "demo", f"OUT={scratch}/demo", repeats=1),
            "`make quick` from an empty store": _time("make", "quick", f"OUT={scratch}/quick", repeats=1),
        }
    return [{"what": what, "measured": figure} for what, figure in figures.items()]


def every_command() -> Rows:
    """Each command once on each input, in a new process, with linear regression so that our own work shows."""
    with TemporaryDirectory() as scratch:
        write_synthetic(Path(scratch), seed=1)
        large = {"ratings": obtain_file(load_study(LARGE_STUDY).data.ratings, Path()).absolute(), "study": LARGE_STUDY}
        inputs = {"6,000 ratings": {"ratings": Path(scratch, "ratings.csv"), "study": "demo"}, "1M": large}
        rows = {what: {"command": what} for what in COMMANDS}
        for (size, names), in_python in product(inputs.items(), (False, True)):
            names = names | {"out": mkdtemp(dir=scratch)}
            for what, (arguments, call) in COMMANDS.items():
                command = [FEATQUANT, *(each.format(**names) for each in arguments.split())]
                if in_python:
                    command = [sys.executable, "-c", f"import featquant; featquant.{call.format(**names)}"]
                rows[what][f"{size}, {'Python' if in_python else 'command line'}"] = _time(*command, repeats=1)
    return list(rows.values())


def advice() -> Rows:
    """`init` and `ablate` on MovieLens, and the probe on the controlled study."""
    rows = []
    with TemporaryDirectory() as scratch:
        for name, study, situations in (
            ("MovieLens-100K", "paper", ["k-fold,new-users,new-items,time", "k-fold"]),
            ("MovieLens-1M", LARGE_STUDY, ["k-fold"]),
        ):
            data, draft = load_study(study).data, Path(scratch, f"{name}.yaml")
            ratings, users, items = (obtain_file(t, Path()).absolute() for t in (data.ratings, data.users, data.items))
            drafting = _time(FEATQUANT, "init", ratings, "--users", users, "--items", items, "-o", draft, repeats=1)
            rows.append({"what": f"`init` on {name}", "measured": drafting})
            for number, splits in enumerate(situations):
                out = Path(scratch, f"{name}-{number}")
                measured = _time(FEATQUANT, "ablate", draft, "--splits", splits, "--out", out, repeats=1)
                rows.append({"what": f"`ablate` of that draft: {splits.replace(',', ', ')}", "measured": measured})
        for command in ("ablate", "curve"):
            measured = _time(FEATQUANT, command, "controlled", "--out", Path(scratch, command), repeats=1)
            rows.append({"what": f"`{command} controlled`, 27 features", "measured": measured})
    return rows
