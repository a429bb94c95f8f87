"""Columns that several feature types build. Fills and vocabularies come from the training rows alone."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from featquant.features.inputs import MISSING, OTHER, Block

MaxLevels = Annotated[int, Field(ge=1, le=1000)]


def filled_columns(label: str, values: np.ndarray, training: np.ndarray, fill: float | None) -> dict[str, np.ndarray]:
    """Without `fill`, a gap gets the training median and an indicator column."""
    missing = np.isnan(values)
    if fill is not None or not missing.any():
        return {label: np.where(missing, fill or 0, values)}
    known = values[training][~missing[training]]
    filled = {label: np.where(missing, np.median(known) if len(known) else 0, values)}
    return filled | ({f"{label}:missing": missing} if len(known) < len(training) else {})


def flag_columns(
    name: str, label_sets: Sequence[tuple[str, ...]], codes: np.ndarray, training: np.ndarray, limit: int
) -> tuple[list[str], np.ndarray]:
    """A 0/1 column for each label seen in training. Past the limit, the rarer ones share a column."""
    label_sets, codes = [*label_sets, (MISSING,)], np.where(codes < 0, len(label_sets), codes)
    counts: Counter[str] = Counter()
    for labels, count in zip(label_sets, np.bincount(codes[training]), strict=False):
        counts.update(dict.fromkeys(labels if count else (), count))
    commonest = sorted(counts, key=lambda label: (label != MISSING, -counts[label], label))
    levels = sorted(commonest[:limit])
    if len(counts) > limit:
        levels.append(OTHER)
    position = {label: at for at, label in enumerate(levels)}
    # One column more than needed, which takes the labels that have none.
    flags = np.zeros((len(label_sets), len(levels) + 1), np.uint8)
    for row, labels in enumerate(label_sets):
        flags[row, [position.get(label, position.get(OTHER, -1)) for label in labels]] = 1
    levels = levels or [MISSING]
    return [f"{name}={label}" for label in levels], flags[codes, : len(levels)]


def joined_texts(table: pd.DataFrame) -> pd.Series:
    """Each row's texts and labels as one text, which is empty if all are gaps."""
    rows = ([" ".join(each) if isinstance(each, tuple) else each for each in row] for row in table.to_numpy())
    return pd.Series([" ".join(each for each in row if isinstance(each, str) and each) for row in rows], dtype=object)


def vector_block(name: str, owner: str, vectors: np.ndarray, training: np.ndarray) -> Block:
    """A row of NaN is a gap. It gets the mean of the vectors that training rows have."""
    is_gap = np.isnan(vectors[:, 0])
    known = np.intersect1d(training, np.flatnonzero(~is_gap))
    filled = np.where(is_gap[:, None], vectors[known].mean(axis=0) if len(known) else 0, vectors)
    return Block(name, "number", owner, [f"{name}:{at + 1}" for at in range(vectors.shape[1])], filled, is_vector=True)
