"""Columns whose worth lies in rare values or in the calendar. Each is planted, drafted and ablated as a user would."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import featquant_command
from planted import NOISE, Planted, PlantedClicks

import featquant
from featquant.features.cycles import CYCLES

WORDS = np.array(["".join(letters) for letters in product("bdfgkl", "aeiou", "mnprst", "aeiou")])


def planted():
    return Planted.make(0, 30_000, 30)


def drafted(data, with_time=False):
    files = data.write(Path(), with_time)
    return featquant.init(files.pop("ratings"), **files)


def codes(data, owner, name, count, spell=str):
    """Adds a column of so many values, and returns an effect of its value for each rating."""
    table = {"user": data.users, "item": data.items, "rating": data.ratings}[owner]
    drawn = data.random.integers(count, size=len(table))
    table[name] = [spell(code) for code in drawn]
    effects = data.random.normal(0, 0.4, count)[drawn]
    return effects if owner == "rating" else effects[data.ratings[owner]]


def brand(data):
    return codes(data, "item", "brand", 120, "brand {}".format)


def unnamed_codes(data):
    return codes(data, "user", "f7", 40)


def postcode(data):
    return codes(data, "user", "zip", 90, lambda code: 10_000 + 997 * code)


def shop(data):
    return codes(data, "rating", "shop", 300, "s{}".format)


def unnamed_context(data):
    return codes(data, "rating", "f3", 300)


def tags(data):
    drawn = np.array([data.random.choice(150, 3, replace=False) for _ in data.items.item])
    data.items["tags"] = ["|".join(WORDS[each]) for each in drawn]
    return data.random.normal(0, 0.25, 150)[drawn].sum(axis=1)[data.ratings.item]


def description(data):
    """Only words past the commonest 60 matter."""
    odds = 1 / np.arange(5, len(WORDS) + 5)
    drawn = data.random.choice(len(WORDS), (len(data.items), 30), p=odds / odds.sum())
    data.items["description"] = [" ".join(WORDS[each]) for each in drawn]
    effects = np.zeros(len(WORDS))
    effects[60:100] = data.random.normal(0, 0.25, 40)
    return effects[drawn].sum(axis=1)[data.ratings.item]


def embedding(data):
    vectors = data.random.normal(size=(len(data.items), 150)).round(3)
    data.items = data.items.join(pd.DataFrame(vectors).add_prefix("emb_"))
    return (vectors @ data.random.normal(0, 0.035, 150))[data.ratings.item]


# The situation that shows each, and the least share of its full worth that so few ratings can teach.
CASES = {
    brand: ("new-items", 0.4),
    tags: ("new-items", 0.4),
    description: ("new-items", 0.2),
    embedding: ("new-items", 0.3),
    unnamed_codes: ("new-users", 0.7),
    postcode: ("new-users", 0.7),
    shop: ("k-fold", 0.7),
    unnamed_context: ("k-fold", 0.7),
}


@pytest.mark.parametrize("plant", CASES)
def test_a_column_of_many_values_gets_its_worth(plant):
    data, (split, share) = planted(), CASES[plant]
    effects = plant(data)
    data.ratings["rating"] += effects
    results = featquant.ablate(drafted(data), splits=split)
    without = results.table().loc["probe", "ids"]
    full_worth = without - np.sqrt(without**2 - effects.var())
    (advice,) = results.advice.itertuples()
    assert advice.advice == "keep" and share * full_worth < -advice.delta < full_worth


def test_columns_of_many_values_that_say_nothing_are_no_finding():
    data = Planted.make(0, 12_000, 12)
    for plant in (brand, tags, description, unnamed_codes, postcode, shop):
        plant(data)
    effects = featquant.ablate(drafted(data), splits=["new-users", "new-items"]).effects
    assert len(effects) == 24 and not {"helps", "hurts"} & set(effects.verdict)


def test_check_names_a_feature_whose_limit_pools_much_of_it():
    data = Planted.make(0, 12_000, 30)
    data.users["town"] = [f"town {user % 200}" for user in data.users.user]
    files = data.write(Path(), with_time=False)
    featquant.init(files["ratings"], users=files["users"], out="study.yaml")
    assert "Nothing is wrong" in featquant_command("check", "study.yaml").stdout
    Path("study.yaml").write_text(Path("study.yaml").read_text().replace("max_levels: 200", "max_levels: 50"))
    assert "town has 75% of its values in the column (other)" in featquant_command("check", "study.yaml").stdout


def test_a_draft_for_clicks_has_every_value_and_takes_a_brands_number_for_a_code():
    data = PlantedClicks.make(0, 6000, 20)
    data.users["town"] = [f"town {user % 100}" for user in data.users.user]
    data.items["brand"] = data.items["brand distance"] = data.items.item % 60
    features = drafted(data)["features"]
    assert features["town"] == {"type": "category", "max_levels": 100, "column": "town"}
    assert features["brand"] == {"type": "category", "max_levels": 60, "column": "brand"}
    assert features["brand distance"]["type"] == "number"


@pytest.mark.parametrize(
    ("stretch", "when", "named"),
    [(1, "dayofweek == 5", "Saturday"), (1, "hour >= 21", "21:00 to 24:00"), (8, "month == 12", "December")],
)
def test_a_time_is_kept_for_its_rhythm(stretch, when, named):
    data = planted()
    times = data.ratings.timestamp
    data.ratings["timestamp"] = times.min() + stretch * (times - times.min())
    dates = pd.to_datetime(data.ratings.timestamp, unit="s").dt
    is_then = pd.DataFrame({"dayofweek": dates.dayofweek, "hour": dates.hour, "month": dates.month}).eval(when)
    data.ratings["rating"] += NOISE * is_then
    known, later = featquant.ablate(drafted(data, with_time=True), splits=["k-fold", "time"]).advice.itertuples()
    assert known.advice == "keep" and known.does.startswith(f"raises: {named} (+0.")
    # The later ratings hold too few Saturdays or Decembers to be sure, but the gain must show.
    assert later.advice in ("keep", "undecided") and later.delta < -0.015


def test_a_time_is_kept_for_what_is_liked_at_weekends():
    data = planted()
    is_weekend = pd.to_datetime(data.ratings.timestamp, unit="s").dt.dayofweek >= 5
    data.ratings["rating"] += 0.4 * data.add("item", "for_children", coin=True) * (is_weekend - 2 / 7)
    advice = featquant.ablate(drafted(data, with_time=True), splits="new-items").advice
    assert advice.advice.tolist() == ["keep", "keep"]


def test_the_cycles_agree_with_pandas():
    times = np.random.default_rng(0).uniform(1e8, 5e9, (1000, 1))
    dates = pd.to_datetime(times[:, 0], unit="s")
    hours, weekdays, months = (np.array(cycle.levels)[cycle(times)].tolist() for cycle in CYCLES)
    assert weekdays == dates.day_name().tolist() and months == dates.month_name().tolist()
    assert hours == [f"{hour // 3 * 3}:00 to {hour // 3 * 3 + 3}:00" for hour in dates.hour]
