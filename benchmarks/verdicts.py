"""How often `init` and then `ablate` are right about planted features."""

import io
import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from planted import Planted
from timing import Rows

import featquant

RATINGS_A_USER = {"dense": 60, "sparse": 10}
SMALL, LARGE = 6_000, 100_000
# A column that moves ratings by this much a standard deviation lowers the RMSE by about 0.01, five smallest effects.
EFFECT = 0.145
# The situation in which the ids cannot stand in for each planted column.
SHOWS_IN = {"context": "k-fold", "of_user": "new-users", "of_item": "new-items"}
SEEDS = {"probe": 10, "ridge": 10, "hist-gradient-boosting": 4}
EFFECT_SEEDS = 5


def ablated(data: Planted, with_time: bool = True, **options: object) -> featquant.Results:
    """As a user does it."""
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        files = data.write(Path(folder), with_time)
        featquant.init(files.pop("ratings"), **files, out=Path(folder, "study.yaml"))
        results = featquant.ablate(Path(folder, "study.yaml"), out=Path(folder, "out"), **options)
        assert results.ok, set(results.scores.message)
        return results


def noise_effects(algorithm: str, density: str, seed: int, **options: object) -> pd.DataFrame:
    """The rows of effects.csv on columns that say nothing. Boosted trees are slow, so they are asked less."""
    data = Planted.make(seed, SMALL, RATINGS_A_USER[density])
    data.add("user", "noise_of_user")
    is_slow = algorithm == "hist-gradient-boosting"
    if is_slow:
        options["splits"] = "k-fold"
    else:
        data.add("item", "noise_of_item")
        data.add("day", "noise_of_day")
        data.add("user", "noise_coin", coin=True)
    effects = ablated(data, not is_slow, algorithms=algorithm, **options).effects
    return effects[effects.feature.str.startswith("noise")]


def planted_effects(density: str, seed: int, **options: object) -> pd.DataFrame:
    """The probe's advice on three real columns, each in the situation that shows it."""
    data = Planted.make(seed, LARGE, RATINGS_A_USER[density])
    for owner, name in zip(("rating", "user", "item"), SHOWS_IN, strict=True):
        data.add(owner, name, EFFECT)
    advice = ablated(data, with_time=False, **options).advice
    return advice[advice.feature.map(SHOWS_IN) == advice.split]


def _without_figures() -> None:
    os.environ["FEATQUANT_FIGURES"] = "0"


def error_rates() -> Rows:
    rows = []
    with ProcessPoolExecutor(2, initializer=_without_figures) as pool:
        for density in RATINGS_A_USER:
            for algorithm, n_seeds in SEEDS.items():
                runs = [pool.submit(noise_effects, algorithm, density, seed, jobs=1) for seed in range(n_seeds)]
                tables = [run.result() for run in runs]
                wrong = sum(table.verdict.isin(["helps", "hurts"]).any() for table in tables)
                what = f"{algorithm}: tables that credit or blame noise"
                rows.append({"data": density, "what": what, "measured": f"{wrong} of {n_seeds}"})
                print(rows[-1], flush=True)
            runs = [pool.submit(planted_effects, density, seed, jobs=1) for seed in range(EFFECT_SEEDS)]
            found = pd.concat([run.result() for run in runs])
            measured = f"{(found.advice == 'keep').sum()} of {len(found)}; mean change {found.delta.mean():+.4f}"
            rows.append({"data": density, "what": "probe: planted columns advised `keep`", "measured": measured})
            print(rows[-1], flush=True)
    return rows
