"""Boosted trees that re-rank the probe's best candidates."""

from dataclasses import replace

import numpy as np
from lightgbm import LGBMRanker
from pydantic import Field

from featquant.algorithms.probing.tables import dense
from featquant.algorithms.ranking.mixing import gathered, highest
from featquant.algorithms.ranking.ranking_probe import RankingProbe
from featquant.algorithms.traits import Traits
from featquant.features.inputs import Inputs

# A feature with more columns than this reaches the trees through its signals alone.
MAX_COLUMNS = 64


class LightGBMRanker(RankingProbe):
    """The trees learn from held-out rows. A candidate is chosen and described before it is known to be wanted."""

    traits = Traits(feedback=("interactions",), shares_fit=True, reads_list_metric=True)

    class Settings(RankingProbe.Settings):
        candidates: int = Field(60, ge=2)
        """How many of the probe's best items are ordered anew. The rest keep its order."""
        trees: int = Field(80, ge=1)
        leaves: int = Field(7, ge=2)
        learning_rate: float = Field(0.03, gt=0)

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        super().fit(train, ratings)
        table, is_wanted, mixed = self.examples()
        self.trees = LGBMRanker(
            n_estimators=self.settings.trees,
            num_leaves=self.settings.leaves,
            learning_rate=self.settings.learning_rate,
            min_child_samples=200,
            reg_lambda=50,
            n_jobs=1,
            random_state=self.context.seed,
            # Otherwise LightGBM picks its method by a timing, and sums can differ between runs.
            force_col_wise=True,
            verbose=-1,
        )
        sizes = np.full(len(table), table.shape[1])
        self.trees.fit(table.reshape(-1, table.shape[2]), is_wanted.ravel(), group=sizes, init_score=mixed.ravel())

    def examples(self) -> list[np.ndarray]:
        """By practice list and candidate: the description, whether it was wanted, and the probe's score."""
        parts = []
        for layers, practice in self.practised():
            mixed = self.mixed(layers, practice.askers)
            mixed[~practice.is_candidate] = mixed.min() - 1
            best = highest(mixed, self.settings.candidates)
            table = self._described(
                layers, replace(practice.askers, blocks=self.train.blocks), practice.log.items, best
            )
            parts.append([table, *(np.take_along_axis(each, best, axis=1) for each in (practice.is_wanted, mixed))])
        return [np.concatenate(each) for each in zip(*parts, strict=True)]

    def scores_from(self, layers: list[np.ndarray], askers: Inputs) -> np.ndarray:
        mixed = self.mixed(layers, askers)
        if not self.log.lists_repeats:
            mixed[self.log.contenders[askers.users].nonzero()] = mixed.min() - 1
        best = highest(mixed, self.settings.candidates)
        table = self._described(layers, askers, self.log.items, best)
        changes = self.trees.booster_.predict(table.reshape(-1, table.shape[2])).reshape(best.shape)
        np.put_along_axis(mixed, best, np.take_along_axis(mixed, best, axis=1) + changes - changes.min(), axis=1)
        return mixed

    def _described(
        self, layers: list[np.ndarray], askers: Inputs, contenders: np.ndarray, best: np.ndarray
    ) -> np.ndarray:
        parts = [gathered(layers, best)]
        for block in askers.blocks:
            if block.if_unseen is None and len(block.columns) <= MAX_COLUMNS:
                if block.owner == "item":
                    parts.append(block.dense()[contenders[best]])
                else:
                    parts.append(dense(askers.values(block))[:, None].repeat(best.shape[1], axis=1))
        return np.concatenate(parts, axis=2, dtype=np.float32)
