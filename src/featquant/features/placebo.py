"""A feature's placebo: the same columns, dealt out at random, so that they say nothing but still tell owners apart."""

from dataclasses import replace

import numpy as np

from featquant.data.owners import share_explained
from featquant.data.rows import Rows, day_numbers
from featquant.features.inputs import SPARSE, Block

# Context that users, items or days explain to this degree tells them apart.
TELLS_APART = 0.1


def shuffled(block: Block, rows: Rows, sizes: dict[str, int], seed: int) -> Block:
    random = np.random.default_rng(seed)
    if block.owner == "rating":
        _, groups, counts = np.unique(_groups_told_apart(block, rows), return_inverse=True, return_counts=True)
        # Each group gets the values of another, drawn from that one's rows.
        donors = random.permutation(len(counts))[groups]
        drawn = (np.cumsum(counts) - counts)[donors] + random.integers(counts[donors])
        return replace(block, values=block.values[np.argsort(groups, kind="stable")[drawn]], known=None)
    # Owners without rows here stay out of the draw, so that the placebo has the feature's distribution.
    order, present = np.arange(sizes[block.owner]), np.unique(rows.of(block.owner))
    order[present] = random.permutation(present)
    layers = np.arange(block.values.shape[0]).reshape(-1, len(order))
    return replace(block, values=block.values[layers[:, order].ravel()], known=None)


def _groups_told_apart(block: Block, rows: Rows) -> np.ndarray:
    """A value that is typical of a user, item or day is a second id of that, and so must its placebo be."""
    weights = np.random.default_rng(0).random(len(block.columns))
    fingerprints = block.values @ weights if block.kind in SPARSE else (block.values * weights).sum(axis=1)
    candidates = [rows.users, rows.items]
    # The time itself and its windows are meant to tell days apart.
    if rows.times is not None and block.kind != "window" and not block.is_time:
        candidates.append(day_numbers(rows.times))
    ranks = np.unique(fingerprints, return_inverse=True)[1]
    shares = [share_explained(ranks, groups) for groups in candidates]
    return candidates[np.argmax(shares)] if max(shares) >= TELLS_APART else np.arange(len(rows))
