"""From the two verdicts on a feature to one piece of advice."""

from typing import Any

import numpy as np
import pandas as pd

from featquant.analysis.effects import Comparison
from featquant.metrics.base import Metric

COLUMNS = [
    "algorithm",
    "feature",
    "split",
    "advice",
    "replaced_by",
    "delta",
    "ci_low",
    "ci_high",
    "detectable",
    "reason",
]
USEFUL = ("keep", "replaceable")
# Others stand in for a feature if they explain this share of how it moves the predictions.
STANDS_IN = 0.5
# A further one is named if it explains this much more, up to so many.
WORTH_NAMING, MAX_NAMED = 0.1, 3
SAMPLE_ROWS = 50_000


class Substitutes:
    """Which features move one algorithm's predictions in the same way when added to the ids."""

    def __init__(self, added: list[Comparison], groups: dict[str, list[str]]) -> None:
        self.added, self.groups = {each.labels["feature"]: each.pair for each in added}, groups
        self._moves: dict[str, np.ndarray] = {}

    def of(self, feature: str) -> tuple[list[str], float]:
        """The best few, and the share that they explain."""
        own = {feature, *self.groups.get(feature, ()), *self.groups}
        left, others = self._move(feature), {name: self._move(name) for name in self.added if name not in own}
        total = left @ left
        chosen: list[str] = []
        while total and others and len(chosen) < MAX_NAMED:
            gains = {name: (move @ left) ** 2 / (move @ move or 1) for name, move in others.items()}
            best = max(gains, key=gains.__getitem__)
            if not gains[best] or (chosen and gains[best] < WORTH_NAMING * total):
                break
            chosen.append(best)
            direction = others.pop(best)
            direction = direction / np.linalg.norm(direction)
            left = left - (left @ direction) * direction
            others = {name: move - (move @ direction) * direction for name, move in others.items()}
        return chosen, float(1 - left @ left / total) if total else 0.0

    def _move(self, feature: str) -> np.ndarray:
        if feature not in self._moves:
            pair = self.added[feature]
            self._moves[feature] = pair.moves(np.arange(0, len(pair.truth), len(pair.truth) // SAMPLE_ROWS + 1))
        return self._moves[feature]


def advise(add: Any, drop: Any, metric: Metric, substitutes: Substitutes) -> dict[str, Any]:
    """`add` and `drop` are a feature's two rows of the effects table."""

    def no_gain(row: Any) -> bool:
        best_case = min(metric.as_loss(row.ci_low), metric.as_loss(row.ci_high))
        return row.verdict in ("negligible", "hurts") or best_case > -row.smallest_effect

    def advice(word: str, row: Any, reason: str, **more: Any) -> dict[str, Any]:
        if row.against == "placebo" and row.verdict != "helps":
            reason = "it is not shown to do more than a shuffled copy"
        return {
            "advice": word,
            "delta": row.delta,
            "ci_low": row.ci_low,
            "ci_high": row.ci_high,
            "reason": reason,
        } | more

    def undecided(row: Any) -> dict[str, Any]:
        detectable = max(row.smallest_effect, (row.ci_high - row.ci_low) / 2)
        is_close = row.ci_low * row.ci_high > 0
        reason = (
            "it has an effect, but about the smallest worth having" if is_close else "there is too little data to say"
        )
        return advice("undecided", row, reason, detectable=detectable)

    if drop.verdict == "helps":
        return advice("keep", drop, "it helps beside all other features")
    if add.verdict == "helps":
        names, explained = substitutes.of(add.feature)
        if no_gain(drop) and names:
            return advice(
                "replaceable", add, "it helps alone, but adds nothing to the others", replaced_by=", ".join(names)
            )
        if explained < STANDS_IN:
            return advice("keep", add, "it helps alone, and no other feature does the same")
        return undecided(drop)
    if no_gain(add) and no_gain(drop):
        hurts = drop.verdict == "hurts"
        return advice("leave-out", drop, "it makes the model worse" if hurts else "it brings no gain worth having")
    return undecided(add if no_gain(drop) else drop)


def advice_table(
    effects: pd.DataFrame, metric: Metric, added: list[Comparison], groups: dict[str, list[str]]
) -> pd.DataFrame:
    """One row for each algorithm and feature in one situation's effects. `added` has their comparisons with the ids."""
    rows = []
    for algorithm, own in effects.groupby("algorithm", sort=False):
        substitutes = Substitutes([each for each in added if each.labels["algorithm"] == algorithm], groups)
        by_comparison = {(row.feature, row.comparison): row for row in own.itertuples()}
        for feature in own.feature.unique():
            add, drop = (by_comparison.get((feature, comparison)) for comparison in ("add", "drop"))
            if add and drop:
                labels = {"algorithm": algorithm, "feature": feature, "split": add.split}
                rows.append(labels | advise(add, drop, metric, substitutes))
    return pd.DataFrame(rows, columns=COLUMNS)
