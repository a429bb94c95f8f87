"""Encode side columns as numbers. Fills and vocabularies come from the training rows alone."""

import numpy as np
import pandas as pd

from featquant.config.feature import CategoryFeature, LabelsFeature, NumberFeature
from featquant.errors import InputError

MAX_LEVELS = 1000
Encoded = tuple[list[str], np.ndarray]


def encode_numbers(name: str, feature: NumberFeature, table: pd.DataFrame, training: np.ndarray) -> Encoded:
    columns: dict[str, np.ndarray] = {}
    for source in feature.column:
        label = name if len(feature.column) == 1 else f"{name}:{source}"
        values = table[source].to_numpy(float)
        values = values.round() if feature.round else values
        missing = np.isnan(values)
        if feature.fill is not None:
            columns[label] = np.where(missing, feature.fill, values)
        elif missing.any():
            known = values[training][~missing[training]]
            columns[label] = np.where(missing, np.median(known) if len(known) else 0, values)
            if len(known) < len(training):
                columns[f"{label}:missing"] = missing
        else:
            columns[label] = values
    return list(columns), np.column_stack(list(columns.values()))


def encode_category(name: str, feature: CategoryFeature, table: pd.DataFrame, training: np.ndarray) -> Encoded:
    def level(value: str | float) -> str:
        if not isinstance(value, str):
            value = str(value // feature.bin_width if feature.bin_width else value).removesuffix(".0")
        return value.zfill(feature.pad)[: feature.prefix]

    codes, distinct = pd.factorize(table[feature.column])
    return _flags(name, [(level(value),) for value in distinct], codes, training)


def encode_labels(name: str, feature: LabelsFeature, table: pd.DataFrame, training: np.ndarray) -> Encoded:
    codes, distinct = pd.factorize(table[feature.column])
    return _flags(name, list(distinct), codes, training)


def _flags(name: str, label_sets: list[tuple[str, ...]], codes: np.ndarray, training: np.ndarray) -> Encoded:
    """One 0/1 column for each label seen in training."""
    # pandas codes a missing value as -1, which picks the last set.
    label_sets = [*label_sets, ("(missing)",)]
    levels = sorted({label for code in pd.unique(codes[training]) for label in label_sets[code]})
    if len(levels) > MAX_LEVELS:
        raise InputError(
            f"the feature '{name}' has {len(levels):,} values, and the limit is {MAX_LEVELS:,}. "
            "Group them with 'prefix' or 'bin_width'."
        )
    position = {label: at for at, label in enumerate(levels)}
    flags = np.zeros((len(label_sets), len(levels)), np.uint8)
    for row, labels in enumerate(label_sets):
        flags[row, [position[label] for label in labels if label in position]] = 1
    return [f"{name}={label}" for label in levels], flags[codes]
