"""A feature's placebo: the same columns, dealt out at random, so that they say nothing but still tell owners apart."""

from dataclasses import replace

import numpy as np

from featquant.data.owners import is_constant_within
from featquant.data.rows import Rows, day_numbers
from featquant.features.inputs import SPARSE, Block


def shuffled(block: Block, rows: Rows, sizes: dict[str, int], seed: int) -> Block:
    random = np.random.default_rng(seed)
    if block.owner == "rating":
        groups = _groups_with_one_value(block, rows)
        _, first_rows, groups = np.unique(groups, return_index=True, return_inverse=True)
        return replace(block, values=block.values[random.permutation(first_rows)[groups]], known=None)
    # Owners without rows here stay out of the draw, so that the placebo has the feature's distribution.
    order, present = np.arange(sizes[block.owner]), np.unique(rows.of(block.owner))
    order[present] = random.permutation(present)
    layers = np.arange(block.values.shape[0]).reshape(-1, len(order))
    return replace(block, values=block.values[layers[:, order].ravel()], known=None)


def _groups_with_one_value(block: Block, rows: Rows) -> np.ndarray:
    """A value that holds for a whole user, item or day is a second id of that, and so must its placebo be."""
    weights = np.random.default_rng(0).random(len(block.columns))
    fingerprints = block.values @ weights if block.kind in SPARSE else (block.values * weights).sum(axis=1)
    candidates = [rows.users, rows.items]
    # The time itself and its windows are meant to tell days apart.
    if rows.times is not None and block.kind != "window" and not block.is_time:
        candidates.append(day_numbers(rows.times))
    return next((groups for groups in candidates if is_constant_within(fingerprints, groups)), np.arange(len(rows)))
