"""How often `init` and then `ablate` are right about planted features."""

import io
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from planted import Planted, PlantedClicks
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
CLICKS_A_USER = {"dense": 30, "sparse": 8}
MANY_CLICKS, CLICK_SEEDS = 50_000, 10
# The spread of the tastes for a planted column, in log odds.
TASTE = 0.6


def ablated(data: Planted | PlantedClicks, with_time: bool = True, **options: object) -> featquant.Results:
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


def noise_in_clicks(density: str, seed: int, **options: object) -> pd.DataFrame:
    data = PlantedClicks.make(seed, SMALL, CLICKS_A_USER[density])
    data.add("user", "noise_of_user")
    data.add("item", "noise_of_item")
    data.add("item", "noise_coin", coin=True)
    data.add("day", "noise_of_day", coin=True)
    effects = ablated(data, **options).effects
    return effects[effects.feature.str.startswith("noise")]


def effects_in_clicks(density: str, seed: int, **options: object) -> pd.DataFrame:
    data = PlantedClicks.make(seed, MANY_CLICKS, CLICKS_A_USER[density])
    for owner in ("user", "item"):
        data.add(owner, f"of_{owner}", TASTE)
    advice = ablated(data, with_time=False, splits=["new-users", "new-items"], **options).advice
    return advice[advice.feature.map(SHOWS_IN) == advice.split]


def _without_figures() -> None:
    os.environ["FEATQUANT_FIGURES"] = "0"


def error_rates() -> Rows:
    rows = []
    for density in RATINGS_A_USER:
        for algorithm, n_seeds in SEEDS.items():
            rows.append(_wrong(density, algorithm, _each_seed(partial(noise_effects, algorithm, density), n_seeds)))
        rows.append(_kept(density, _each_seed(partial(planted_effects, density), EFFECT_SEEDS)))
    return rows


def ranking_error_rates() -> Rows:
    rows = []
    for density in CLICKS_A_USER:
        rows.append(_wrong(density, "probe", _each_seed(partial(noise_in_clicks, density), CLICK_SEEDS)))
        rows.append(_kept(density, _each_seed(partial(effects_in_clicks, density), CLICK_SEEDS)))
    return rows


def _each_seed(case: Callable[..., pd.DataFrame], n_seeds: int) -> list[pd.DataFrame]:
    with ProcessPoolExecutor(2, initializer=_without_figures) as pool:
        return list(pool.map(partial(case, jobs=1), range(n_seeds)))


def _wrong(density: str, algorithm: str, tables: list[pd.DataFrame]) -> dict[str, str]:
    wrong = sum(table.verdict.isin(["helps", "hurts"]).any() for table in tables)
    what = f"{algorithm}: tables that credit or blame noise"
    return {"data": density, "what": what, "measured": f"{wrong} of {len(tables)}"}


def _kept(density: str, tables: list[pd.DataFrame]) -> dict[str, str]:
    found = pd.concat(tables)
    measured = f"{(found.advice == 'keep').sum()} of {len(found)}; mean change {found.delta.mean():+.4f}"
    return {"data": density, "what": "probe: planted columns advised `keep`", "measured": measured}
