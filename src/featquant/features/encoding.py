"""Fit a problem's features on its training rows, and apply them to any rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from featquant.data.owners import owner_of
from featquant.features.inputs import OUT_OF_FOLD_PARTS, SPARSE, Block, Inputs, out_of_fold_parts
from featquant.features.placebo import shuffled
from featquant.features.problem import Problem

Lookups = dict[str, np.ndarray]
Result = TypeVar("Result")


class Encoding:
    """`train` has the inputs of the training rows, and `test` those of the rest."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.n_train = len(problem.ratings)
        self.sizes = {owner: len(table) for owner, table in problem.tables.items()}
        self.lookups = {"user": problem.rows.users, "item": problem.rows.items, "rating": np.arange(len(problem.rows))}
        # For each further lookup, how to get it for rows outside training.
        self._derived: dict[str, Callable[[Lookups], np.ndarray]] = {}
        self._computed: dict[Any, Any] = {}
        self._hidden_shares = problem.split.hidden_shares(problem.training_rows) if problem.features else {}
        blocks = []
        for name, feature in problem.features.items():
            block = feature.encode(name, self)
            if block.kind == "number" and block.owner == "rating" and (times := problem.rows.times) is not None:
                block = replace(block, is_time=bool(((block.values[:, 0] == times) | np.isnan(times)).all()))
            if feature.shuffle is not None:
                block = shuffled(block, problem.rows, self.sizes, feature.shuffle)
            blocks.append(self._as_test_rows_see(block))
        origin = problem.rows, problem.split
        inputs = Inputs(self.sizes["user"], self.sizes["item"], self.lookups, blocks, origin, self._hidden_shares)
        self.train, self.test = inputs.take(slice(self.n_train)), inputs.take(slice(self.n_train, None))

    def pairs(self, users: np.ndarray, items: np.ndarray, context: np.ndarray, like: Inputs) -> Inputs:
        """Any pairs with the features of `like`. Each takes its context from the training row given for it."""
        lookups = {"user": users, "item": items, "rating": np.arange(len(users))}
        for name, derive in self._derived.items():
            lookups[name] = derive(lookups)
        pairs = {"user": users, "item": items, "rating": context}
        blocks = [self.problem.features[block.name].for_pairs(block, self, pairs) for block in like.blocks]
        return replace(like, lookups=lookups, blocks=blocks, origin=None)

    def training(self, owner: str) -> np.ndarray:
        """Each training row's position in the owner's table."""
        return self.lookups[owner][: self.n_train]

    def once(self, compute: Callable[["Encoding", str], Result], owner: str) -> Result:
        """For work that several features share."""
        if (compute, owner) not in self._computed:
            self._computed[compute, owner] = compute(self, owner)
        return self._computed[compute, owner]

    def side_table(self, columns: list[str]) -> tuple[str, pd.DataFrame]:
        """The columns' owner, and their table. Columns of several owners describe the single rating."""
        owner, *others = {owner_of(self.problem.tables, column) for column in columns}
        if others:
            return "rating", self.by_row(columns, self.lookups)
        return owner, self.problem.tables[owner][list(dict.fromkeys(columns))]

    def by_row(self, columns: list[str], lookups: Lookups) -> pd.DataFrame:
        """The columns' values for each row. Those of `user` and `item` are the ids as typed."""
        values = {}
        for column in columns:
            owner = owner_of(self.problem.tables, column)
            table = self.problem.tables[owner]
            values[column] = (table.index if column == owner else table[column]).to_numpy()[lookups[owner]]
        return pd.DataFrame(values)

    @cached_property
    def parts(self) -> np.ndarray | None:
        """A training row reads what was fitted on the other parts, so it never sees its own rating."""
        problem = self.problem
        return out_of_fold_parts(problem.training_rows, problem.split) if problem.out_of_fold else None

    def out_of_fold_lookup(self, owner: str) -> str:
        """Leads into values that have a layer of all owners for each part, and a last layer for other rows."""
        assert self.parts is not None
        name, size = f"{owner} out of fold", self.sizes[owner]
        if name not in self._derived:
            self._derive(name, lambda lookups: OUT_OF_FOLD_PARTS * size + lookups[owner])
            self.lookups[name][: self.n_train] = self.parts * size + self.training(owner)
        return name

    def _derive(self, name: str, derive: Callable[[Lookups], np.ndarray]) -> None:
        self._derived[name] = derive
        self.lookups[name] = derive(self.lookups)

    def _as_test_rows_see(self, block: Block) -> Block:
        """Hide an id, a statistic or a history from as many training rows as test rows lack it."""
        share = self._hidden_shares.get(block.owner, 0)
        if block.if_unseen is None or not share:
            return block
        name, owner, lookup = f"{block.lookup} if seen", block.owner, block.lookup
        if name not in self._derived:
            hidden = np.random.default_rng([0, self.sizes[owner]]).random(self.n_train) < share
            seen = np.bincount(self.training(owner)[~hidden], minlength=self.sizes[owner]) > 0
            # Position 0 stands for every unseen owner.
            self._derive(name, lambda lookups: np.where(seen[lookups[owner]], lookups[lookup] + 1, 0))
            self.lookups[name][: self.n_train][hidden] = 0
        if block.kind in SPARSE:
            from scipy import sparse

            kept = block.values if share < 1 else sparse.csr_array(block.values.shape)
            values = sparse.vstack([sparse.csr_array((1, len(block.columns))), kept], format="csr")
        else:
            values = np.full((len(block.values) + 1, len(block.columns)), float(block.if_unseen))
            if share < 1:
                values[1:] = block.values
        return replace(block, lookup=name, values=values)
