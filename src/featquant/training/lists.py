"""Each test user's list of recommendations, made in batches. No test rating is at hand here."""

from typing import Any

import numpy as np
from scipy import sparse

from featquant.config.ranking import Rerank
from featquant.features.encoding import Encoding
from featquant.features.inputs import Inputs
from featquant.metrics.of_lists import NOTHING
from featquant.training.fitting import Model
from featquant.training.goal import ListRequest

# Lists are made from so many scores at once.
BATCH_SCORES = 4_000_000
# A model predicts at most so many pairs at once, and so many values if every feature is spelt out.
BATCH_PAIRS, BATCH_VALUES = 250_000, 25_000_000


def recommend(
    model: Model, encoding: Encoding, train: Inputs, request: ListRequest, rerank: Rerank | None
) -> dict[str, np.ndarray]:
    """`rows` has a test row for each list. `items@N` and `diversity@N` have an entry for each of those.

    Without `rerank` a shorter list is the start of the longest, so only that is kept.
    """
    lengths, n_items, problem = request.lengths, train.n_items, encoding.problem
    rows, contexts = problem.rows.lists_asked((np.arange(len(train)), np.arange(len(train), len(problem.rows))))
    chosen = np.sort(np.random.default_rng(0).permutation(len(rows))[: request.max_users])
    rows, contexts = rows[chosen], contexts[chosen]
    rated, vectors, popularity = encoding.once(_training_marks, "item")
    items = model.contenders(n_items)
    is_offered = np.ones(len(items), bool)
    if problem.split.unseen == "item":
        # Beside known items, a new one would seldom be listed whatever its features.
        is_offered = np.isin(items, encoding.test.items)
    rated, depth = rated[:, items], min(int(lengths[-1] * (rerank.pool if rerank else 1)), len(items))
    # Not the ids' order, which often follows popularity and would reward a model for having ties.
    tie_ranks = np.argsort(np.random.default_rng(0).permutation(n_items))[items]
    parts: dict[str, list[np.ndarray]] = {}
    step = max(1, BATCH_SCORES // len(items))
    for start in range(0, len(rows), step):
        users, context = encoding.test.users[rows[start : start + step]], contexts[start : start + step]
        is_candidate = np.tile(is_offered, (len(users), 1))
        if not problem.split.lists_repeats:
            is_candidate[rated[users].nonzero()] = False
        scores = _scores(model, encoding, train, users, context, is_candidate, popularity[items])
        places = best_places(np.where(is_candidate, scores, -np.inf), depth, tie_ranks)
        ranked = np.where(places == NOTHING, NOTHING, items[places])
        for length in lengths:
            lists = diversify(ranked, length, vectors, popularity, rerank) if rerank else ranked[:, :length]
            parts.setdefault(f"diversity@{length}", []).append(list_diversity(lists, vectors))
            if rerank or length == lengths[-1]:
                parts.setdefault(f"items@{length}", []).append(lists.astype(np.int32))
    return {"rows": rows} | {name: np.concatenate(each) for name, each in parts.items()}


def _training_marks(encoding: Encoding, _owner: str) -> tuple[Any, Any, np.ndarray]:
    """Who has which item; each item's users as a vector of unit length; and their number."""
    rated = encoding.train.counts().astype(bool).astype(float)
    return rated, _unit_rows(rated.T.tocsr()), rated.sum(axis=0)


def _scores(
    model: Model,
    encoding: Encoding,
    train: Inputs,
    users: np.ndarray,
    contexts: np.ndarray,
    is_candidate: np.ndarray,
    popularity: np.ndarray,
) -> np.ndarray:
    """Finite for every candidate."""
    scores = model.score_items(encoding.pairs(users, np.zeros_like(users), contexts, like=train))
    if scores is None:
        scores, candidates = np.zeros(is_candidate.shape), np.argwhere(is_candidate)
        pairs_at_once = max(1, min(BATCH_PAIRS, BATCH_VALUES // max(1, len(train.columns))))
        for start in range(0, len(candidates), pairs_at_once):
            whose, items = candidates[start : start + pairs_at_once].T
            scores[whose, items] = model.predict(encoding.pairs(users[whose], items, contexts[whose], like=train))
    elif (is_unscored := ~np.isfinite(scores)).any():
        # What a ranker cannot score comes last, the most popular first.
        lowest = float(np.min(scores, where=~is_unscored, initial=0))
        scores = np.where(is_unscored, 2 * lowest - 1 - popularity.max() + popularity, scores)
    return scores


def best_places(scores: np.ndarray, depth: int, tie_ranks: np.ndarray) -> np.ndarray:
    """For each row, the columns of its highest finite scores, best first."""
    n_lists, n_items = scores.shape
    least = np.partition(scores, n_items - depth, axis=1)[:, n_items - depth, None].clip(min=np.finfo(scores.dtype).min)
    whose, items = np.divmod(np.flatnonzero(scores >= least), n_items)
    order = np.lexsort((tie_ranks[items], -scores[whose, items], whose))
    places = np.arange(len(whose)) - np.searchsorted(whose, whose)
    ranked = np.full((n_lists, depth), NOTHING)
    ranked[whose[places < depth], places[places < depth]] = items[order][places < depth]
    return ranked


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
