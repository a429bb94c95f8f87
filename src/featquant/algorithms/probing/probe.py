"""The probe's adapter: it sorts features by what they can do, and starts each fit from that of the ids."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from featquant.algorithms.base import OwnAlgorithm
from featquant.algorithms.probing.fit import FIXED_SWEEPS, Fit
from featquant.algorithms.probing.tables import Columns, Levels, dense
from featquant.algorithms.probing.terms import GroupEffects, Grouping, Regression, Term
from featquant.algorithms.probing.variational import REAL
from featquant.algorithms.traits import Traits
from featquant.config.dataset import OWNERS
from featquant.config.document import Strict
from featquant.data.rows import Rows
from featquant.features.inputs import CODED, Block, Inputs

# A user has a mood for each stretch of time that holds so many of everyone's ratings.
ROWS_A_MOMENT = 16
CORRECTION_ROUNDS = 3


def _pairs(rows: Inputs) -> np.ndarray:
    return Rows(rows.users, rows.items).pairs()


class Probe(OwnAlgorithm):
    """It always knows the user and the item, so no feature can gain by standing in for an id."""

    traits = Traits(tells_ids_apart=True, shares_fit=True, out_of_fold=True)

    class Settings(Strict):
        factors: int = Field(8, ge=1, le=50)
        id_sweeps: int = Field(20, ge=1)
        """Sweeps with the ids alone, which all feature sets of a fold share."""
        sweeps: int = Field(6, ge=1)
        """Further sweeps with the features."""

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        self.as_given, self.mean, self.spread = train, ratings.mean(), ratings.std() or 1.0
        self.order, lookups, self.targets = self.once("by user", partial(self._by_user, ratings))
        self.train = train = replace(train, lookups=lookups)
        # Ratings that also shaped a prior would count twice, so what is computed from them comes last.
        blocks = [block for block in train.blocks if block.kind != "id" and not block.from_ratings]
        self.sides = [b for b in blocks if b.owner in OWNERS and self._columns(b).varies]
        from_ratings = [block for block in train.blocks if block.from_ratings and self._columns(block).varies]
        if from_ratings:
            names = "model", *(block.name for block in blocks)
            self.model = self.once(names, partial(self._with_features, blocks))
        else:
            self.model = self._with_features(blocks)
        self.correction = self._correction(from_ratings) if from_ratings else None
        self.details = {"noise": float(self.spread / np.sqrt(self.model.precision))}

    def predict(self, rows: Inputs) -> np.ndarray:
        predictions = self.model.predict(rows)
        if self.correction:
            predictions += self.correction.predict(rows)
        return self.mean + self.spread * (predictions + self._swapped_values(rows))

    def _by_user(self, ratings: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray], np.ndarray]:
        """In this order, millions of rows are read from the processor's cache."""
        order = np.argsort(_pairs(self.as_given), kind="stable").astype(np.int32)
        return order, self.as_given.take(order).lookups, ((ratings[order] - self.mean) / self.spread).astype(REAL)

    def _start(self, rows: np.ndarray | slice) -> Fit:
        fit = Fit(self.train.take(rows), self.targets[rows], self.settings.factors, self.context.seed)
        fit.sweep(self.settings.id_sweeps, FIXED_SWEEPS)
        return fit

    def _with_features(self, blocks: list[Block]) -> Fit:
        tables = {o: [self._owner_table(block) for block in self.sides if block.owner == o] for o in OWNERS}
        terms = self._terms([block for block in blocks if block.owner == "rating"], tables)
        fit = self.once("start", lambda: self._start(slice(None))).with_features(tables, terms)
        fit.sweep(self.settings.sweeps)
        # In other situations, an unseen owner is one with hardly any ratings.
        for owner in self.train.hidden_shares:
            (fit.users if owner == "user" else fit.items).expect_busy_newcomers()
        return fit

    def _columns(self, block: Block) -> Columns:
        def fitted() -> Columns:
            if block.owner == "rating" or block.from_ratings:
                return Columns(block, self.train.lookups[block.lookup])
            # Of several layers, the last is the one that test rows get.
            counts = np.bincount(self.train.lookups[block.owner], minlength=self._size(block.owner))
            return Columns(block, block.values.shape[0] - len(counts) + np.flatnonzero(counts))

        return self.once(("columns", block.name), fitted)

    def _size(self, owner: str) -> int:
        return self.train.n_users if owner == "user" else self.train.n_items

    def _owner_table(self, block: Block) -> np.ndarray:
        values = block.values[-self._size(block.owner) :]
        return self.once(("table", block.name), lambda: dense(self._columns(block)(values)))

    def _row_tables(self, names: list[str], rows: Inputs) -> list[Any]:
        tables = []
        for block in rows.only(names).blocks:
            columns = self._columns(block)
            if block.owner == "rating":
                tables.append(columns(rows.values(block)))
            else:
                tables.append(
                    self.once(("layers", block.name), partial(columns, block.values))[rows.lookups[block.lookup]]
                )
        return tables

    def _terms(self, contexts: list[Block], tables: dict[str, list[np.ndarray]]) -> list[Term]:
        train = self.train
        varied = [block for block in contexts if block.kind not in CODED and self._columns(block).varies]
        terms: list[Term] = [Regression(partial(self._row_tables, [b.name for b in varied]), train)] if varied else []
        if self.once("has repeats", Rows(train.users, train.items).n_repeats):
            terms.append(GroupEffects(self.once("pairs", lambda: Grouping(_pairs, train))))
        for block in contexts:
            if block.kind in CODED:
                terms.append(GroupEffects(self.once(("windows", block.name), partial(self._windows, block))))
            elif any(block is each for each in varied) and Levels.suit(block):
                if block.is_time:
                    terms.append(
                        GroupEffects(self.once(("moments", block.name), partial(self._crossed, block, "user", True)))
                    )
                for owner in OWNERS:
                    grouping = self.once(("levels", block.name, owner), partial(self._crossed, block, owner, False))
                    terms.append(GroupEffects(grouping, tables[owner]))
        return terms

    def _windows(self, block: Block) -> Grouping:
        return Grouping(lambda rows: rows.values(rows.block(block.name))[:, 0], self.train)

    def _crossed(self, block: Block, owner: str, by_moment: bool) -> Grouping:
        """Each user or item in each level of a context, or at each moment."""
        train, seen = self.train, self.train.lookups[block.lookup]
        levels = Levels(block, seen, len(train) // ROWS_A_MOMENT + 1) if by_moment else Levels(block, seen)

        def labels_of(rows: Inputs) -> np.ndarray:
            return rows.lookups[owner].astype(np.int64) * levels.count + levels(rows.values(rows.block(block.name)))

        return Grouping(labels_of, train, None if by_moment else self._size(owner) * levels.count)

    def _correction(self, blocks: list[Block]) -> Regression:
        """Validation rows decide: the features explain what a fit without one part of the rows gets wrong on it."""

        def held_out() -> tuple[np.ndarray, np.ndarray]:
            is_held_out = self.as_given.out_of_fold_parts()[self.order] == 0
            rows = self.train.take(is_held_out)
            errors = self.targets[is_held_out] - self._start(np.flatnonzero(~is_held_out)).predict(rows)
            return is_held_out, errors.astype(REAL)

        is_held_out, errors = self.once("held out", held_out)
        correction = Regression(
            partial(self._row_tables, [block.name for block in blocks]), self.train.take(is_held_out)
        )
        for _ in range(CORRECTION_ROUNDS):
            if correction.is_active:
                errors = errors - correction.refit(errors, 1 / (errors.var() + 1e-6))
        return correction

    def _swapped_values(self, rows: Inputs) -> np.ndarray:
        """Features are built into each owner's factors. This mends the rows that are given another value of one."""
        change, model = np.zeros(len(rows)), self.model
        for owner, side, other, others in (
            ("user", model.users, model.items, rows.items),
            ("item", model.items, model.users, rows.users),
        ):
            for position, block in enumerate(each for each in self.sides if each.owner == owner):
                if (given := rows.block(block.name)).lookup != block.lookup:
                    columns = self._columns(block)
                    shifts = side.shifts(position, dense(columns(rows.values(given)) - columns(rows.values(block))))
                    change += shifts[:, 0] + (shifts[:, 1:] * other.means[others, 1:]).sum(axis=1)
        return change
