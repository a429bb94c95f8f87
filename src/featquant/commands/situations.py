"""Which situations a data set allows questions about."""

from contextlib import suppress

from featquant.cells.folds import Folds
from featquant.data.dataset import Dataset
from featquant.data.rows import Rows
from featquant.errors import InputError
from featquant.study.model import Study
from featquant.study.situations import split_named

# With fewer users or items than this, too few would be new in each fold.
MIN_OWNERS = 25
# The share of rows that must repeat a pair for a question about known pairs.
MIN_REPEATS = 0.1


def allowed_splits(study: Study, data: Dataset) -> list[str]:
    names = [
        study.split.type,
        *(f"new-{owner}s" for owner in ("user", "item") if len(data.tables[owner]) >= MIN_OWNERS),
    ]
    candidates = ["time"]
    is_of_ratings = data.spec.interactions is None
    n_rows = len(data.ratings)
    if is_of_ratings and n_rows - Rows(data.users, data.items).n_repeats() <= (1 - MIN_REPEATS) * n_rows:
        candidates.append("new-context")
    for name in candidates:
        # Such a split refuses data without a time or a context, or that leaves a fold empty.
        with suppress(InputError):
            Folds(study, data, split_named(name, study)).rows(study.baseline_set, 1)
            names.append(name)
    return names
