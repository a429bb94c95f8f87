"""The signals of categories, numbers and times."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from featquant.algorithms.probing.tables import dense
from featquant.algorithms.ranking.signals import REAL, Log, Signal
from featquant.features.inputs import Block, Inputs

RANGES = 6
# A user's taste for a level, and a level's taste for an item, start from so many average interactions.
USER_PRIOR, ITEM_PRIOR = 5, 2
# What is recent fades over these shares of the training rows, and over so many of a user's own.
RECENT_SHARES, RECENT_ITEMS = (0.02, 0.15), 5


def level_shares(block: Block, seen: np.ndarray) -> Callable[[Any], Any]:
    """From values to how much of each belongs to each level. A number belongs to its two nearest quantiles."""
    if block.kind != "number":
        return lambda values: _with_unit_sum(sparse.csr_array(values, dtype=REAL))
    knots = [np.unique(np.quantile(column, np.linspace(0, 1, RANGES))) for column in block.values[seen].T]

    def shares(values: np.ndarray) -> Any:
        columns = [np.interp(x, k, each) for x, k in zip(values.T, knots, strict=True) for each in np.eye(len(k))]
        return _with_unit_sum(sparse.csr_array(np.column_stack(columns), dtype=REAL))

    return shares


def _with_unit_sum(table: Any) -> Any:
    return sparse.diags_array(1 / table.sum(axis=1).clip(min=1e-9)) @ table


def _log_lift(counts: np.ndarray, prior: float) -> np.ndarray:
    """How much more often each row has each column than all rows have, shrunk towards no more."""
    overall = (counts.sum(axis=0) + 0.5) / (counts.sum() + 0.5 * counts.shape[1])
    expected = counts.sum(axis=1, keepdims=True) * overall
    return np.log((counts + prior) / (expected + prior)).astype(REAL)


def of_item_levels(log: Log, name: str, shares: Any) -> list[Signal]:
    """The user's taste for the item's levels, and how popular items with those levels are."""
    counts, of_contenders = dense(log.marks @ shares), dense(shares[log.items]).T
    overall = (counts.sum(axis=0) + 0.5) / (counts.sum() + 0.5 * counts.shape[1])
    taste = np.log((counts / overall + USER_PRIOR) / (counts.sum(axis=1, keepdims=True) + USER_PRIOR)).astype(REAL)
    meaning = "users choose items with the values that they chose before"
    return [
        Signal(name, "taste", lambda askers: taste[askers.users] @ of_contenders, meaning=meaning),
        Signal.fixed(name, "appeal", appeal_of(log, shares)),
    ]


def appeal_of(log: Log, table: Any) -> np.ndarray:
    """The logarithm of an item's popularity, as a ridge regression on the items with interactions predicts it."""
    known, targets = table[log.of_item > 0], np.log(log.of_item[log.of_item > 0])
    weights = lsqr(known, targets - targets.mean(), damp=1.5, iter_lim=20)[0]
    return table[log.items] @ weights


def of_asker_levels(
    log: Log, name: str, shares_of: Callable[[Inputs], Any], item_shares: dict[str, Any]
) -> list[Signal]:
    """For a user's feature or a context: its levels' taste for each item, and for the items' levels."""
    rows = log.rows
    item_of_row = sparse.csr_array(
        (np.ones(len(rows), REAL), rows.items, np.arange(len(rows) + 1)), (len(rows), rows.n_items)
    )
    # A user with many rows is still one witness of what a level likes.
    weights = log.counts.sum(axis=1)[rows.users] ** -0.5
    counts = dense((sparse.diags_array(weights / weights.mean()) @ shares_of(rows)).T @ item_of_row)
    tables = {"taste": _log_lift(counts, ITEM_PRIOR)[:, log.items]}
    if item_shares:
        lifts = (shares[log.items] @ _log_lift(counts @ shares, ITEM_PRIOR).T for shares in item_shares.values())
        tables[f"taste for {sorted(item_shares)}"] = np.transpose(sum(lifts))

    def signal(label: str, table: np.ndarray) -> Signal:
        meaning = "each of its values has its own favourite items"
        return Signal(name, label, lambda askers: dense(shares_of(askers)) @ table, meaning=meaning)

    return [signal(label, table) for label, table in tables.items()]


def of_time(log: Log, name: str) -> list[Signal]:
    """What everyone has chosen lately, and what goes with the user's own latest items."""
    rows = log.rows
    newest_first = np.argsort(-rows.values(rows.block(name))[:, 0], kind="stable")
    ages, signals = np.argsort(newest_first) / len(rows), []
    for share in RECENT_SHARES:
        weights = np.exp(-ages / share)
        both = [np.bincount(rows.items, each, rows.n_items) for each in (weights, np.full(len(rows), weights.mean()))]
        trend = np.log((both[0] + 1) / (both[1] + 1))[log.items]
        signals.append(Signal.fixed(name, f"trend {share}", trend, "users choose what others chose lately"))
    if log.knows_both:
        order = newest_first[np.argsort(rows.users[newest_first], kind="stable")]
        users = rows.users[order]
        weights = np.exp((np.searchsorted(users, users) - np.arange(len(users))) / RECENT_ITEMS).astype(REAL)
        kept = weights > 0.01
        latest = sparse.csr_array((weights[kept], (users[kept], rows.items[order][kept])), log.marks.shape)
        meaning = "users choose what goes with their latest items"
        signals.append(
            Signal(name, "latest", lambda askers: log.through_neighbours(latest[askers.users]), True, meaning)
        )
    return signals
