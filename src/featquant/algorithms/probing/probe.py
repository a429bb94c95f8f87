"""The probe's adapter: it sorts features by what they can do, and starts each fit from that of the ids."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from featquant.algorithms.base import OwnAlgorithm
from featquant.algorithms.probing.contexts import groupings_of
from featquant.algorithms.probing.fit import FIXED_SWEEPS, Fit
from featquant.algorithms.probing.tables import Columns, dense
from featquant.algorithms.probing.terms import Crossing, GroupEffects, Grouping, Regression, Term
from featquant.algorithms.probing.variational import REAL
from featquant.algorithms.probing.wide import Commonest, Summary, all_columns_of, is_wide
from featquant.algorithms.traits import Traits
from featquant.config.dataset import OWNERS
from featquant.config.document import Strict
from featquant.data.rows import Rows
from featquant.features.inputs import CODED, Block, Inputs

CORRECTION_ROUNDS = 3


class OwnerTable(NamedTuple):
    """Columns of a user's or item's feature that share a prior variance."""

    block: Block
    columns_of: Callable[[Any], Any]
    table: np.ndarray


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
        self.sides = {o: [each for b in blocks if b.owner == o for each in self._owner_tables(b)] for o in OWNERS}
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

    def _of_ids(self) -> Fit:
        return self.once("start", lambda: self._start(slice(None)))

    def _with_features(self, blocks: list[Block]) -> Fit:
        tables = {owner: [each.table for each in self.sides[owner]] for owner in OWNERS}
        terms = self._terms([block for block in blocks if block.owner == "rating"], tables)
        fit = self._of_ids().with_features(tables, terms)
        fit.sweep(self.settings.sweeps)
        # In other situations, an unseen owner is one with hardly any ratings.
        for owner in self.train.hidden_shares:
            (fit.users if owner == "user" else fit.items).expect_busy_newcomers()
        return fit

    def _seen(self, block: Block) -> np.ndarray:
        """The positions of the values that training rows have."""
        if block.owner == "rating" or block.from_ratings:
            return self.train.lookups[block.lookup]
        # Of several layers, the last is the one that test rows get.
        counts = np.bincount(self.train.lookups[block.owner], minlength=self._size(block.owner))
        return block.values.shape[0] - len(counts) + np.flatnonzero(counts)

    def _columns(self, block: Block) -> Columns | Commonest:
        # A summary or an effect for each value stands for the rarer ones. A rating's labels get neither.
        is_cut = block.kind == "category" or (block.kind == "labels" and block.owner != "rating")
        form = Commonest if is_cut and is_wide(block) else Columns
        return self.once(("columns", block.name), lambda: form(block, self._seen(block)))

    def _size(self, owner: str) -> int:
        return self.train.n_users if owner == "user" else self.train.n_items

    def _owner_tables(self, block: Block) -> list[OwnerTable]:
        def made() -> list[OwnerTable]:
            values, columns = block.values[-self._size(block.owner) :], self._columns(block)
            tables = [OwnerTable(block, columns, dense(columns(values)))] if columns.varies else []
            if tables and (encode := all_columns_of(block, self._seen(block))):
                ids = self._of_ids()
                summary = Summary(encode, values, ids.users if block.owner == "user" else ids.items)
                tables += [OwnerTable(block, summary, summary.table)] if summary.varies else []
            return tables

        return self.once(("tables", block.name), made)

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
            if block.kind in CODED or self._columns(block).varies:
                for each in self._groupings(block):
                    terms.append(GroupEffects(each, tables[each.owner] if isinstance(each, Crossing) else None))
        return terms

    def _groupings(self, block: Block) -> list[Grouping | Crossing]:
        return self.once(("groupings", block.name), lambda: list(groupings_of(block, self.train)))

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
            for position, (block, columns, _) in enumerate(self.sides[owner]):
                if (given := rows.block(block.name)).lookup != block.lookup:
                    shifts = side.shifts(position, dense(columns(rows.values(given)) - columns(rows.values(block))))
                    change += shifts[:, 0] + (shifts[:, 1:] * other.means[others, 1:]).sum(axis=1)
        return change
