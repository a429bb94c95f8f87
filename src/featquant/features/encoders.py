"""Encode side columns as numbers. Fills, bins and vocabularies come from the training rows alone."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from featquant.config.feature import CategoryFeature, DateFeature, LabelsFeature, NumberFeature, TextFeature

# A feature's kind, its columns, and their values for each line of the owner's table.
Encoded = tuple[str, list[str], Any]
MISSING, OTHER = "(missing)", "(other)"


def encode_numbers(name: str, feature: NumberFeature, table: pd.DataFrame, training: np.ndarray) -> Encoded:
    columns: dict[str, np.ndarray] = {}
    for source in feature.column:
        label = name if len(feature.column) == 1 else f"{name}:{source}"
        values = table[source].to_numpy(float)
        values = np.sign(values) * np.log1p(np.abs(values)) if feature.log else values
        columns |= _filled(label, values.round() if feature.round else values, training, feature.fill)
    return "number", list(columns), np.column_stack(list(columns.values()))


def _filled(label: str, values: np.ndarray, training: np.ndarray, fill: float | None) -> dict[str, np.ndarray]:
    missing = np.isnan(values)
    if fill is not None or not missing.any():
        return {label: np.where(missing, fill or 0, values)}
    known = values[training][~missing[training]]
    filled = {label: np.where(missing, np.median(known) if len(known) else 0, values)}
    return filled | ({f"{label}:missing": missing} if len(known) < len(training) else {})


def encode_date(name: str, feature: DateFeature, table: pd.DataFrame, training: np.ndarray) -> Encoded:
    values = table[feature.column].to_numpy(float)
    if feature.part != "time":
        values = getattr(pd.to_datetime(values, unit="s", errors="coerce"), feature.part).to_numpy(float)
    if feature.part in ("time", "year"):
        columns = _filled(name, values, training, None)
        return "number", list(columns), np.column_stack(list(columns.values()))
    codes, distinct = pd.factorize(values)
    return "category", *_flags(name, [(f"{value:02.0f}",) for value in distinct], codes, training, len(distinct) + 1)


def encode_category(name: str, feature: CategoryFeature, table: pd.DataFrame, training: np.ndarray) -> Encoded:
    values = table[feature.column]
    if feature.bin_width:
        values = values // feature.bin_width
    elif feature.bins:
        values = _binned(values, feature.bins, training)
    codes, distinct = pd.factorize(values)
    texts = (value if isinstance(value, str) else str(value).removesuffix(".0") for value in distinct)
    levels = [(text.zfill(feature.pad)[: feature.prefix],) for text in texts]
    return "category", *_flags(name, levels, codes, training, feature.max_levels)


def _binned(values: pd.Series, bins: int | list[float], training: np.ndarray) -> pd.Series:
    if isinstance(bins, int):
        bins = values.iloc[training].quantile(np.arange(1, bins) / bins).dropna().tolist()
    return pd.cut(values, [-np.inf, *np.unique(bins), np.inf], right=False)


def encode_labels(name: str, feature: LabelsFeature, table: pd.DataFrame, training: np.ndarray) -> Encoded:
    codes, distinct = pd.factorize(table[feature.column])
    return "labels", *_flags(name, list(distinct), codes, training, feature.max_levels)


def _flags(
    name: str, label_sets: Sequence[tuple[str, ...]], codes: np.ndarray, training: np.ndarray, limit: int
) -> tuple[list[str], np.ndarray]:
    """A 0/1 column for each label seen in training. Past the limit, the rarer ones share a column."""
    label_sets, codes = [*label_sets, (MISSING,)], np.where(codes < 0, len(label_sets), codes)
    counts: Counter[str] = Counter()
    for labels, count in zip(label_sets, np.bincount(codes[training]), strict=False):
        counts.update(dict.fromkeys(labels if count else (), count))
    commonest = sorted(counts, key=lambda label: (label != MISSING, -counts[label], label))
    levels = sorted(commonest[:limit]) + [OTHER] * (len(counts) > limit)
    position = {label: at for at, label in enumerate(levels)}
    # One column more than needed, which takes the labels that have none.
    flags = np.zeros((len(label_sets), len(levels) + 1), np.uint8)
    for row, labels in enumerate(label_sets):
        flags[row, [position.get(label, position.get(OTHER, -1)) for label in labels]] = 1
    levels = levels or [MISSING]
    return [f"{name}={label}" for label in levels], flags[codes, : len(levels)]


def encode_text(name: str, feature: TextFeature, table: pd.DataFrame, training: np.ndarray) -> Encoded:
    """TF-IDF of the commonest words. Each user's or item's text counts once, however many ratings it has."""
    from scipy import sparse
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = _joined(table[feature.column])
    if feature.otherwise:
        texts = texts.where(texts != "", _joined(table[feature.otherwise]))
    seen, missing = texts.iloc[np.unique(training)], (texts == "").to_numpy(np.float32)
    columns, parts = [], []
    vectoriser = TfidfVectorizer(max_features=feature.max_terms, stop_words=feature.stop_words, dtype=np.float32)
    known, words = seen[seen != ""], vectoriser.build_analyzer()
    if any(words(text) for text in known):
        columns += [f"{name}={word}" for word in vectoriser.fit(known).get_feature_names_out()]
        parts.append(vectoriser.transform(texts))
    if len(known) < len(seen) or not parts:
        columns.append(f"{name}={MISSING}")
        parts.append(sparse.csr_array(missing[:, None]))
    return "text", columns, sparse.csr_array(sparse.hstack(parts))


def _joined(table: pd.DataFrame) -> pd.Series:
    """Each line's texts and labels as one text, which is empty if all are gaps."""
    lines = ([" ".join(each) if isinstance(each, tuple) else each for each in line] for line in table.to_numpy())
    return pd.Series(
        [" ".join(each for each in line if isinstance(each, str) and each) for line in lines], dtype=object
    )
