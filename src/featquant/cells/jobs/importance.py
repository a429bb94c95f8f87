"""The job that measures how much a random forest relies on each feature."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from featquant.cells.jobs.base import Job
from featquant.cells.outcome import Outcome
from featquant.features.encoding import Encoding
from featquant.features.problem import Problem


@dataclass(frozen=True)
class ImportanceJob(Job):
    """Gini importances in percent, and the test rows' predictions with each feature's columns shuffled together."""

    problem: Problem
    trees: int
    seed: int

    def run(self, scratch: Path) -> list[Outcome]:
        from sklearn.ensemble import RandomForestRegressor

        encoding = Encoding(self.problem)
        train, test = encoding.train, encoding.test
        forest = RandomForestRegressor(self.trees, random_state=self.seed).fit(train.matrix(), self.problem.ratings)
        by_tree = 100 * np.array([tree.feature_importances_ for tree in forest.estimators_])
        # Each number has a bar of its own, as in the paper; other features' columns share one.
        bars = [(c if b.kind == "number" else b.name, b.name, b.owner) for b in train.blocks for c in b.columns]
        rows = []
        for name, group, owner in dict.fromkeys(bars):
            share = by_tree[:, [bar == (name, group, owner) for bar in bars]].sum(axis=1)
            rows.append({"feature": name, "group": group, "owner": owner, "percent": share.mean(), "sd": share.std()})
        matrix, order, shuffled = test.matrix(), np.random.default_rng(self.seed).permutation(len(test)), {}
        for block in test.blocks:
            own = np.array([group == block.name for _, group, _ in bars])
            shuffled[block.name] = forest.predict(np.where(own, matrix[order], matrix))
        return [Outcome("ok", values=forest.predict(matrix), arrays=shuffled, details={"importance": rows})]
