"""Subsets of the test rows on which a comparison is also judged."""

import numpy as np

from featquant.analysis.effects import Comparison, Subset
from featquant.config.dataset import OWNERS

# A band of history lengths starts at each of these counts of training ratings.
BANDS = (0, 1, 5, 20, 80, 320)
MIN_ROWS = 100


def band_name(band: int) -> str:
    if band == len(BANDS) - 1:
        return f"{BANDS[band]} or more"
    return f"{BANDS[band]} to {BANDS[band + 1] - 1}" if band else "0"


def by_history(comparison: Comparison) -> list[Subset]:
    """The rows whose user, or item, has so many training ratings."""
    truth = comparison.pair.truth
    subsets: list[Subset] = []
    for owner in (each for each in OWNERS if f"{each}_ratings" in truth):
        counts = truth[f"{owner}_ratings"].to_numpy()
        bands = (np.digitize(np.arange(counts.max() + 1), BANDS) - 1)[counts]
        for band, size in enumerate(np.bincount(bands).tolist()):
            if size >= MIN_ROWS:
                labels = {"history_of": owner, "ratings": band_name(band), "test_rows": size}
                subsets.append((labels, np.flatnonzero(bands == band)))
    return subsets


def where_known(marks: list[np.ndarray | None]) -> list[Subset]:
    """The rows that have a feature, given each fold's marks. A fold has none unless the feature is mostly missing."""
    known = [each for each in marks if each is not None]
    if len(known) < len(marks) or not (joined := np.concatenate(known)).any():
        return []
    return [({"share_of_rows": float(joined.mean())}, np.flatnonzero(joined))]
