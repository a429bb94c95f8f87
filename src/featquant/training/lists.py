"""Each test user's list of recommendations, made in batches. No test rating is at hand here."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from featquant.config.ranking import Rerank
from featquant.features.encoding import Encoding
from featquant.features.inputs import Inputs
from featquant.metrics.of_lists import NOTHING
from featquant.training.goal import ListRequest

# A batch has at most this many pairs, and this many values if every feature is spelt out.
BATCH_PAIRS, BATCH_VALUES = 250_000, 25_000_000


def recommend(
    predict: Callable[[Inputs], np.ndarray],
    encoding: Encoding,
    train: Inputs,
    request: ListRequest,
    rerank: Rerank | None,
) -> dict[str, np.ndarray]:
    """`rows` has a test row of each user with a list. `items@N` and `diversity@N` have an entry for each of those.

    Without `rerank` a shorter list is the start of the longest, so only that is kept.
    """
    lengths, n_items = request.lengths, train.n_items
    users, rows = np.unique(encoding.test.users, return_index=True)
    chosen = np.sort(np.random.default_rng(0).permutation(len(users))[: request.max_users])
    users, rows = users[chosen], rows[chosen]
    rated = train.rating_matrix(np.ones(len(train)))
    vectors, popularity = _unit_rows(rated.T.tocsr()), rated.sum(axis=0)
    context = latest_rows(train, encoding.problem.training_rows.recency)
    # Not the ids' order, which often follows popularity and would reward a model for having ties.
    tie_order = np.random.default_rng(0).permutation(n_items)
    depth = min(int(lengths[-1] * (rerank.pool if rerank else 1)), n_items)
    pairs_at_once = max(1, min(BATCH_PAIRS, BATCH_VALUES // max(1, len(train.columns))))

    parts: dict[str, list[np.ndarray]] = {}
    step = max(1, BATCH_PAIRS // max(n_items, train.n_users))
    for batch in np.split(users, range(step, len(users), step)):
        scores = np.full((len(batch), n_items), -np.inf)
        candidates = np.argwhere(rated[batch].toarray()[:, tie_order] == 0)
        for start in range(0, len(candidates), pairs_at_once):
            whose, places = candidates[start : start + pairs_at_once].T
            pairs = encoding.pairs(batch[whose], tie_order[places], context[batch[whose]], like=train)
            scores[whose, places] = predict(pairs)
        best = np.argsort(-scores, axis=1, kind="stable")[:, :depth]
        ranked = np.where(np.take_along_axis(scores, best, axis=1) > -np.inf, tie_order[best], NOTHING)
        for length in lengths:
            lists = diversify(ranked, length, vectors, popularity, rerank) if rerank else ranked[:, :length]
            parts.setdefault(f"diversity@{length}", []).append(list_diversity(lists, vectors))
            if rerank or length == lengths[-1]:
                parts.setdefault(f"items@{length}", []).append(lists.astype(np.int32))
    return {"rows": rows} | {name: np.concatenate(each) for name, each in parts.items()}


def latest_rows(train: Inputs, times: np.ndarray | None) -> np.ndarray:
    """Each user's latest training row; for a user with none, the latest of all."""
    order = np.arange(len(train)) if times is None else np.argsort(np.nan_to_num(times, nan=-np.inf), kind="stable")
    last = pd.Series(order).groupby(train.users[order]).last()
    return last.reindex(range(train.n_users), fill_value=order[-1]).to_numpy()


def _unit_rows(marks: Any) -> Any:
    return sparse.diags_array(marks.sum(axis=1).clip(min=1) ** -0.5) @ marks


def _summed(lists: np.ndarray, vectors: Any) -> Any:
    whose, places = np.nonzero(lists != NOTHING)
    members = sparse.csr_array((np.ones(len(whose)), (whose, lists[whose, places])), (len(lists), vectors.shape[0]))
    return members @ vectors


def list_diversity(lists: np.ndarray, vectors: Any) -> np.ndarray:
    """One minus the mean cosine between two different items of each list; NaN for fewer than two."""
    listed, sums = lists != NOTHING, _summed(lists, vectors)
    # The square of a sum of vectors holds every pair's product, and each vector's own square.
    own = (listed & (np.diff(vectors.indptr)[lists] > 0)).sum(axis=1)
    sizes = listed.sum(axis=1)
    return 1 - (sums.power(2).sum(axis=1) - own) / np.where(sizes > 1, sizes * (sizes - 1), np.nan)


def diversify(ranked: np.ndarray, length: int, vectors: Any, popularity: np.ndarray, rerank: Rerank) -> np.ndarray:
    """Keep each list's top. The groups of popularity then take turns to give their candidate least like that top."""
    n_kept = max(1, round(length * rerank.keep))
    kept, pool = ranked[:, :n_kept], ranked[:, n_kept : int(length * rerank.pool)]
    likeness = np.take_along_axis((vectors @ _summed(kept, vectors).toarray().T).T, pool, axis=1)
    edges = np.quantile(popularity, np.arange(1, rerank.popularity_groups) / rerank.popularity_groups)
    pool = np.take_along_axis(pool, np.argsort(likeness, axis=1, kind="stable"), axis=1)
    groups = np.where(pool == NOTHING, NOTHING, np.digitize(popularity[pool], edges, right=True))
    turn = np.full(pool.shape, np.inf)
    for group in range(rerank.popularity_groups):
        turn[groups == group] = np.cumsum(groups == group, axis=1)[groups == group]
    drawn = np.take_along_axis(pool, np.argsort(turn, axis=1, kind="stable"), axis=1)
    return np.hstack([kept, drawn])[:, :length]
