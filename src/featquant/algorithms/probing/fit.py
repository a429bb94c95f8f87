"""One fit of the probe: both sides, the further terms, and the noise."""

from copy import copy
from typing import Any, Self

import numpy as np
from scipy import sparse

from featquant.algorithms.probing.seeding import seed_factors
from featquant.algorithms.probing.terms import Term
from featquant.algorithms.probing.variational import REAL, Side, products
from featquant.features.inputs import Inputs

START_PRECISION = 1.5
# The first sweeps keep the priors as they are, or factors would be switched off before they have found anything.
FIXED_SWEEPS = 3
# The further terms and the noise need every row's error, so they are refitted only after so many sweeps.
TERMS_EVERY = 2
# However many unknowns there are, this share of the rows counts as evidence of the noise.
MIN_FREE_SHARE = 0.2


class Fit:
    """Targets have mean 0 and variance 1. The rows are sorted by user, so that one sparse layout serves both sides."""

    def __init__(self, train: Inputs, targets: np.ndarray, rank: int, seed: int) -> None:
        self.user_of, self.item_of, random = train.users, train.items, np.random.default_rng(seed)
        starts = np.append(0, np.cumsum(np.bincount(train.users, minlength=train.n_users))).astype(train.items.dtype)

        def by_user(values: np.ndarray) -> Any:
            return sparse.csr_array((values, train.items, starts), (train.n_users, train.n_items))

        marks = by_user(np.ones(len(train), REAL))
        self.users = Side(by_user, train.users, marks, rank, random)
        self.items = Side(lambda values: by_user(values).T, train.items, marks.T, rank, random)
        # What the further terms leave for biases and factors to explain.
        self.targets = targets.astype(REAL)
        self.precision = START_PRECISION
        self.terms: list[Term] = []

    def with_features(self, tables: dict[str, list[np.ndarray]], terms: list[Term]) -> Self:
        """A copy that goes on from here, with the users' and items' features and further terms."""
        fit = copy(self)
        fit.users, fit.items = self.users.with_features(tables["user"]), self.items.with_features(tables["item"])
        fit.terms, fit.targets = terms, self.targets.copy()
        errors = fit._refit_terms()
        seed_factors(fit.users, fit.items, tables, errors)
        return fit

    def sweep(self, count: int, fixed: int = 0) -> None:
        for number in range(count):
            by_user, by_item = self.users.matrix(self.targets), self.items.matrix(self.targets)
            self.users.update(self.items, by_user, self.precision, learn=number >= fixed)
            self.items.update(self.users, by_item, self.precision, learn=number >= fixed)
            if (number + 1) % TERMS_EVERY == 0:
                errors = self._refit_terms()
                used = self.users.freedom + self.items.freedom + sum(term.freedom for term in self.terms)
                free = max(len(errors) - used, MIN_FREE_SHARE * len(errors))
                self.precision = float(np.clip(free / (errors.astype(float) @ errors + 1e-9), 0.5, 1000))

    def predict(self, rows: Inputs) -> np.ndarray:
        predictions = products(self.users, self.items, rows.users, rows.items).astype(float)
        for term in self.terms:
            predictions += term.predict(rows)
        return predictions

    def _refit_terms(self) -> np.ndarray:
        """Returns the training rows' errors."""
        errors = self.targets - products(self.users, self.items, self.user_of, self.item_of)
        for term in self.terms:
            if term.is_active:
                change = term.refit(errors, self.precision)
                errors -= change
                self.targets -= change
        return errors
