"""`init`, `check` and `ablate` on millions of ratings, and on hundreds of columns."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from commands import FEATQUANT, as_a_user
from planted import Planted
from pyarrow import csv
from timing import Rows

GENRES = np.array(["action", "comedy", "crime", "drama", "family", "horror", "music", "romance", "war", "western"])
FILES = ("ratings.csv", "--users", "users.csv", "--items", "items.csv")


def write_large(folder: Path, n_ratings: int) -> None:
    """A user for every 100 ratings and an item for every 333, with eight side columns and a time."""
    random, n_users, n_items = np.random.default_rng(0), n_ratings // 100, n_ratings * 3 // 1000
    age, genres = random.integers(16, 75, n_users), random.random((n_items, len(GENRES))) < 0.2
    users = {"user": np.arange(n_users), "age": age, "gender": random.choice(["f", "m"], n_users)}
    users |= {name: random.choice([f"{name}{n}" for n in range(20)], n_users) for name in ("job", "country")}
    items = {"item": np.arange(n_items), "genres": ["|".join(GENRES[flags]) for flags in genres]}
    items |= {"year": random.integers(1950, 2025, n_items), "price": random.gamma(2, 8, n_items).round(2)}
    items["studio"] = random.choice([f"studio{n}" for n in range(40)], n_items)
    user, item = (random.choice(n, n_ratings, p=random.dirichlet(np.full(n, 0.8))) for n in (n_users, n_items))
    liking = 3.3 + random.normal(0, 0.35, n_users)[user] + random.normal(0, 0.35, n_items)[item]
    liking += genres[item, 0] * (45 - age[user]) / 40 + random.normal(0, 0.7, n_ratings)
    for _ in range(3):
        liking += random.normal(0, 0.4, n_users)[user] * random.normal(0, 0.4, n_items)[item]
    ratings = {"user": user, "item": item, "rating": liking.round().clip(1, 5).astype(int)}
    ratings["timestamp"] = random.integers(1_500_000_000, 1_700_000_000, n_ratings)
    csv.write_csv(pa.table(ratings), folder / "ratings.csv", csv.WriteOptions(quoting_header="none"))
    pd.DataFrame(users).to_csv(folder / "users.csv", index=False)
    pd.DataFrame(items).to_csv(folder / "items.csv", index=False)


def measured(folder: Path, *command: object) -> tuple[float, float]:
    """Seconds, and the peak memory of all its processes in GB. Pages that they share count once."""
    started, peak = time.perf_counter(), 0
    options = {"cwd": folder, "env": as_a_user(), "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(list(map(str, command)), **options) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_full_info().pss for each in [process, *process.children(True)]))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1 if time.perf_counter() < started + 30 else 1)
    assert process.returncode == 0, command
    return time.perf_counter() - started, peak / 1e9


def ten_million() -> Rows:
    commands = {
        "pandas' `read_csv`": (sys.executable, "-c", "import pandas; pandas.read_csv('ratings.csv')"),
        "`init`": (FEATQUANT, "init", *FILES, "-o", "study.yaml"),
        "`check`": (FEATQUANT, "check", "study.yaml"),
        "`ablate`, known users": (FEATQUANT, "ablate", "study.yaml", "--splits", "k-fold"),
    }
    by_size = []
    for n_ratings in (1_000_000, 10_000_000):
        with TemporaryDirectory() as folder:
            write_large(Path(folder), n_ratings)
            by_size.append([measured(Path(folder), *command) for command in commands.values()])
    return [
        {"what": what, "1M": _both(small), "10M": _both(large)}
        | {"time grows": f"{large[0] / small[0]:.1f}", "memory grows": f"{large[1] / small[1]:.1f}"}
        for what, small, large in zip(commands, *by_size, strict=True)
    ]


def write_wide(folder: Path, n_ratings: int = 100_000) -> None:
    data = Planted.make(0, n_ratings, 60)
    for owner, table in (("user", data.users), ("item", data.items)):
        names = [f"{owner}_{a}{b}" for a in "abcdefghij" for b in "abcdefghijklmno"]
        setattr(
            data,
            f"{owner}s",
            table.join(pd.DataFrame(data.random.normal(size=(len(table), 150)).round(3), columns=names)),
        )
    data.write(folder)


def wide() -> Rows:
    commands = {
        "`init`": ("init", *FILES, "-o", "study.yaml"),
        "`check`": ("check", "study.yaml"),
        "`ablate --dry-run`": ("ablate", "study.yaml", "--dry-run"),
    }
    with TemporaryDirectory() as folder:
        write_wide(Path(folder))
        return [
            {"what": what, "measured": _both(measured(Path(folder), FEATQUANT, *c))} for what, c in commands.items()
        ]


def _both(figures: tuple[float, float]) -> str:
    return f"{figures[0]:.1f} s, {figures[1]:.1f} GB"
