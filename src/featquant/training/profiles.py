"""What a fitted model does with each feature: which of its values raise or lower the prediction."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from featquant.features.cycles import cycles_of
from featquant.features.inputs import CODED, SPARSE, Block, Inputs

SAMPLE_ROWS = 5000
RANGES, MAX_LEVELS = 5, 50
# A level needs so many rows of the sample to be described.
MIN_ROWS = 20


def feature_profiles(predict: Callable[[Inputs], np.ndarray], train: Inputs) -> dict[str, list[dict[str, Any]]]:
    """For each feature and level: how the prediction moves when a row is given that level, all else staying equal."""
    random = np.random.default_rng(0)
    rows = train.take(random.permutation(len(train))[:SAMPLE_ROWS])
    donors, before = random.permutation(len(rows)), predict(rows)
    profiles = {}
    for block in rows.blocks:
        if block.kind in (*CODED, "history") or block.is_vector:
            continue
        levels, marks = _levels(block, rows)
        if len(levels) < 2 and block.kind in ("number", "category"):
            continue
        lookup = f"{block.lookup} of a donor"
        swapped = replace(
            rows,
            lookups=rows.lookups | {lookup: rows.lookups[block.lookup][donors]},
            blocks=[replace(block, lookup=lookup) if each is block else each for each in rows.blocks],
        )
        changes = predict(swapped) - before
        profiles[block.name] = _effects(block, levels, marks, donors, changes)
        for cycle in cycles_of(block, rows.lookups[block.lookup]):
            marks = np.eye(len(cycle.levels))[cycle(rows.values(block))]
            profiles[block.name] += _effects(block, [{"level": each} for each in cycle.levels], marks, donors, changes)
    return profiles


def _effects(
    block: Block, levels: list[dict[str, Any]], marks: np.ndarray, donors: np.ndarray, changes: np.ndarray
) -> list[dict[str, Any]]:
    """The common levels, each with its part in the changes that the donors' values bring."""
    effects = np.linalg.lstsq(marks[donors] - marks, changes, rcond=1e-6)[0]
    if block.kind in ("number", "category"):
        # A row has exactly one level, so effects are told against the average row.
        effects -= marks.mean(axis=0) @ effects
    common = marks.sum(axis=0) >= MIN_ROWS
    return [level | {"effect": float(e)} for level, e, kept in zip(levels, effects, common, strict=True) if kept]


def _levels(block: Block, rows: Inputs) -> tuple[list[dict[str, Any]], np.ndarray]:
    """A description of each level, and which rows have it."""
    values = rows.values(block)
    if block.kind != "number":
        commonest = np.sort(np.argsort(-np.asarray((values != 0).sum(axis=0)).ravel(), kind="stable")[:MAX_LEVELS])
        marks = values[:, commonest].toarray() if block.kind in SPARSE else values[:, commonest]
        return [{"level": block.columns[at].removeprefix(f"{block.name}=")} for at in commonest], (marks != 0) * 1.0
    numbers = values[:, 0]
    edges = np.unique(np.quantile(numbers, np.arange(RANGES) / RANGES, method="lower"))
    if len(distinct := np.unique(numbers)) <= RANGES:
        edges = distinct
    ranges = np.digitize(numbers, edges) - 1
    levels = [
        {"level": at, "low": float(numbers[ranges == at].min()), "high": float(numbers[ranges == at].max())}
        for at in range(len(edges))
    ]
    return levels, np.eye(len(edges))[ranges]
