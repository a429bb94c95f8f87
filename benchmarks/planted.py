"""Seeded ratings and clicks with a known truth, written as a user's three files."""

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
        return _written(folder, ratings, self.users, self.items, with_time)


@dataclass
class PlantedClicks:
    """Users choose items by their popularity and by two factors. Side columns are added one by one."""

    random: np.random.Generator
    # The logarithm of each user's odds for each item.
    odds: np.ndarray
    clicks_a_user: int
    users: pd.DataFrame
    items: pd.DataFrame
    of_days: dict[str, np.ndarray]

    @classmethod
    def make(cls, seed: int, n_clicks: int, clicks_a_user: int) -> "PlantedClicks":
        random = np.random.default_rng(seed)
        n_users, n_items = n_clicks // clicks_a_user, max(n_clicks // 60, 5 * clicks_a_user)
        odds = random.normal(0, 0.8, (n_users, 2)) @ random.normal(0, 0.8, (2, n_items)) + random.normal(0, 1, n_items)
        users, items = pd.DataFrame({"user": range(n_users)}), pd.DataFrame({"item": range(n_items)})
        return cls(random, odds, clicks_a_user, users, items, {})

    def add(self, owner: str, name: str, effect: float = 0, coin: bool = False) -> None:
        """A column for each "user", "item" or "day". With an effect, each of the other side has a taste for it."""
        size = {"user": len(self.users), "item": len(self.items), "day": DAYS}[owner]
        values = self.random.choice([-1.0, 1.0], size) if coin else self.random.normal(size=size).round(3)
        table = {"user": self.users, "item": self.items, "day": self.of_days}[owner]
        table[name] = np.where(values > 0, "heads", "tails") if coin else values
        if owner == "user":
            self.odds += np.outer(values, self.random.normal(0, effect, len(self.items)))
        elif owner == "item":
            self.odds += np.outer(self.random.normal(0, effect, len(self.users)), values)

    def write(self, folder: Path, with_time: bool = True) -> dict[str, Path]:
        counts = 1 + self.random.poisson(self.random.gamma(3, (self.clicks_a_user - 1) / 3, len(self.users)))
        places = np.argsort(np.argsort(-self.odds - self.random.gumbel(size=self.odds.shape)))
        users, items = np.nonzero(places < counts[:, None])
        days = self.random.integers(DAYS, size=len(users))
        clicks = pd.DataFrame({"user": users, "item": items} | {name: of[days] for name, of in self.of_days.items()})
        clicks["timestamp"] = FIRST_DAY + days * DAY + self.random.integers(DAY, size=len(users))
        return _written(folder, clicks.sort_values("timestamp"), self.users, self.items, with_time)


def _written(
    folder: Path, rows: pd.DataFrame, users: pd.DataFrame, items: pd.DataFrame, with_time: bool
) -> dict[str, Path]:
    tables = {"ratings": rows if with_time else rows.drop(columns="timestamp")}
    tables |= {name: table for name, table in (("users", users), ("items", items)) if table.shape[1] > 1}
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return {name: folder / f"{name}.csv" for name in tables}
