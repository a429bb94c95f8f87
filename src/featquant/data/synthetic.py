"""Seeded synthetic ratings in which genre, age and income matter and occupation does not."""

from pathlib import Path

import numpy as np
import pandas as pd

GENRES = np.array(["action", "comedy", "drama", "horror", "romance"])
USERS, ITEMS, RATINGS, ZIP_CODES = 300, 200, 6000, 40


def write_synthetic(folder: Path, seed: int) -> None:
    random = np.random.default_rng(seed)
    age = random.integers(16, 75, USERS)
    home = random.integers(ZIP_CODES, size=USERS)
    income = random.normal(55_000, 15_000, ZIP_CODES).round()
    genres = random.random((ITEMS, len(GENRES))) < 0.35
    user_taste, item_taste = random.normal(0, 0.4, (USERS, 3)), random.normal(0, 0.4, (ITEMS, 3))
    user_bias = random.normal(0, 0.3, USERS) + (age - 45) / 60 - (income[home] - 55_000) / 60_000
    item_bias = random.normal(0, 0.3, ITEMS) + genres @ [0.1, -0.2, 0.5, -0.6, 0.2]

    user, item = np.divmod(random.choice(USERS * ITEMS, RATINGS, replace=False), ITEMS)
    liking = 3.3 + user_bias[user] + item_bias[item] + (user_taste[user] * item_taste[item]).sum(axis=1)
    liking += genres[item, 0] * (45 - age[user]) / 40 + random.normal(0, 0.5, RATINGS)

    zip_codes = 10_000 + 2_000 * np.arange(ZIP_CODES)
    tables = {
        "ratings": {
            "user": user + 1,
            "item": item + 1,
            "rating": liking.round().clip(1, 5),
            "timestamp": random.integers(1_600_000_000, 1_700_000_000, RATINGS),
        },
        "users": {
            "user": np.arange(USERS) + 1,
            "age": age,
            "occupation": random.choice(["artist", "doctor", "student", "writer"], USERS),
            "zip": zip_codes[home],
        },
        "items": {"item": np.arange(ITEMS) + 1, "genres": ["|".join(GENRES[flags]) for flags in genres]},
        "incomes": {"zip": zip_codes, "income": income},
    }
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)
