"""Seeded ratings with a known truth, written as a user's three files."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

DAY, DAYS, FIRST_DAY = 86_400, 200, 1_600_041_600
NOISE, BIAS, TASTE, MOOD = 0.7, 0.35, 0.4, 0.1


@dataclass
class Planted:
    """Users and items have biases and two factors, and each day a mood. Side columns are added one by one."""

    random: np.random.Generator
    ratings: pd.DataFrame
    users: pd.DataFrame
    items: pd.DataFrame

    @classmethod
    def make(cls, seed: int, n_ratings: int, ratings_a_user: int) -> "Planted":
        random = np.random.default_rng(seed)
        n_users, n_items = n_ratings // ratings_a_user, max(n_ratings // 60, 2 * ratings_a_user)
        # Activity is uneven, as in real data.
        users, items = (random.choice(n, 2 * n_ratings, p=random.dirichlet(np.full(n, 2))) for n in (n_users, n_items))
        ratings = pd.DataFrame({"user": users, "item": items}).drop_duplicates().head(n_ratings).reset_index(drop=True)
        users, items, days = ratings.user, ratings.item, random.integers(DAYS, size=len(ratings))
        tastes = random.normal(0, TASTE, (n_users, 2))[users] * random.normal(0, TASTE, (n_items, 2))[items]
        biases = random.normal(0, BIAS, n_users)[users] + random.normal(0, BIAS, n_items)[items]
        moods = random.normal(0, MOOD, DAYS)[days]
        ratings["rating"] = 3 + biases + tastes.sum(axis=1) + moods + random.normal(0, NOISE, len(ratings))
        ratings["timestamp"] = FIRST_DAY + days * DAY + random.integers(DAY, size=len(ratings))
        return cls(random, ratings, pd.DataFrame({"user": range(n_users)}), pd.DataFrame({"item": range(n_items)}))

    def add(self, owner: str, name: str, effect: float = 0, coin: bool = False) -> np.ndarray:
        """A column for each "user", "item", "day" or "rating" that moves ratings by `effect` a standard deviation."""
        days = ((self.ratings.timestamp - FIRST_DAY) // DAY).to_numpy()
        positions = {"day": days, "rating": np.arange(len(days))}.get(owner, self.ratings.get(owner))
        table = {"user": self.users, "item": self.items}.get(owner)
        size = positions.max() + 1 if table is None else len(table)
        values = self.random.choice([-1.0, 1.0], size) if coin else self.random.normal(size=size).round(3)
        shown = np.where(values > 0, "heads", "tails") if coin else values
        if table is None:
            self.ratings[name] = shown[positions]
        else:
            table[name] = shown
        self.ratings["rating"] += effect * values[positions]
        return values[positions]

    def write(self, folder: Path, with_time: bool = True) -> dict[str, Path]:
        """The files, by the names of `featquant.init`'s arguments. Ratings are halves from 1 to 5."""
        ratings = self.ratings.assign(rating=(2 * self.ratings.rating).round().clip(2, 10) / 2)
        tables = {"ratings": ratings if with_time else ratings.drop(columns="timestamp")}
        tables |= {name: table for name, table in (("users", self.users), ("items", self.items)) if table.shape[1] > 1}
        for name, table in tables.items():
            table.to_csv(folder / f"{name}.csv", index=False)
        return {name: folder / f"{name}.csv" for name in tables}
