"""Weigh signals by how well their sum picks held-out interactions: first among all items, then near a list's top."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from featquant.algorithms.ranking.signals import REAL
from featquant.metrics.of_lists import ListMetric, Relevant

# A list's wide pool has the items that any signal puts highest, a sample of the others, and some held-out items.
TOP, SAMPLED, WANTED = 40, 40, 10
# Its near pool has so many times as many items as the list.
NEAR_FACTOR = 5
# The near fit is repeated, up to so many fits, while more than this share of the listed items is new to it.
NEAR_FITS, MAX_STRANGERS = 3, 0.03
STEPS, WIDE_PENALTY, NEAR_PENALTY = 7, 1.0, 30.0
# As a share of a layer's size.
MIN_SPREAD = 1e-3
# For some lists: the layers of scores, which items are candidates, and which were held out.
Batch = tuple[list[np.ndarray], np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Pool:
    """Some items for each list. Held-out ones are described by the same signals as the others."""

    # By list, item and layer.
    layers: np.ndarray
    # How many candidates each item stands for, and how many held-out items.
    as_rival: np.ndarray
    as_hit: np.ndarray
    # How many held-out items each list has in all.
    n_wanted: np.ndarray


def wide_pool(layers: list[np.ndarray], is_candidate: np.ndarray, is_wanted: np.ndarray, luck: np.ndarray) -> Pool:
    """It stands for all items. `luck` has a random number between 0 and 1 for each list and item."""
    priority = np.zeros(is_candidate.shape, REAL)
    for layer in layers:
        if (spread := layer[:20].std()) > 0:
            np.maximum(priority, (layer - layer[:20].mean()) / spread, out=priority)
    priority[~is_candidate] = -1
    top = highest(priority, TOP)
    is_left = is_candidate.copy()
    np.put_along_axis(is_left, top, False, axis=1)
    (sampled, of_sampled), (wanted, of_wanted) = _sample(is_left, luck, SAMPLED), _sample(is_wanted, luck, WANTED)
    of_rivals = np.hstack([np.take_along_axis(is_candidate, top, axis=1), of_sampled])
    return Pool(
        gathered(layers, np.hstack([top, sampled, wanted])),
        np.hstack([of_rivals, np.zeros_like(of_wanted)]),
        np.hstack([np.zeros_like(of_rivals), of_wanted]),
        is_wanted.sum(axis=1, keepdims=True),
    )


def _sample(among: np.ndarray, luck: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """So many items for each list, and how many each stands for."""
    items = highest(luck * among, count)
    is_real = np.take_along_axis(among, items, axis=1)
    return items, (is_real * (among.sum(axis=1) / is_real.sum(axis=1).clip(min=1))[:, None]).astype(REAL)


def near_weights(
    batches: Callable[[], Iterable[Batch]], first: np.ndarray, scales: np.ndarray, metric: ListMetric
) -> np.ndarray:
    """A list shows only its top, so the weights are fitted again among the candidates that come near it.

    The new weights may lift items that the fit never saw, such as those with an extreme signal. Then it is
    repeated with those too. Candidates are chosen before it is known which are wanted.
    """
    assert metric.length
    weights, pools = first, []
    seen: list[np.ndarray] = []
    for fits in range(1, NEAR_FITS + 1):
        tops, strangers = [], []
        for at, (layers, is_candidate, is_wanted) in enumerate(batches()):
            scores = np.where(is_candidate, mixed(layers, (weights * scales).astype(REAL), len(is_wanted)), -np.inf)
            tops.append(near := highest(scores, NEAR_FACTOR * metric.length))
            pools.append(_pool_of(near, layers, is_candidate, is_wanted))
            if seen:
                strangers.append(_are_strangers(scores, near, seen[at], metric.length))
        if seen and np.concatenate(strangers).mean() < MAX_STRANGERS:
            break
        seen = list(map(np.hstack, zip(seen, tops, strict=True))) if seen else tops
        weights = likeliest_weights(joined(pools), scales, metric, first, NEAR_PENALTY * fits)
    return weights


def _pool_of(items: np.ndarray, layers: list[np.ndarray], is_candidate: np.ndarray, is_wanted: np.ndarray) -> Pool:
    is_real, is_hit = (np.take_along_axis(each, items, axis=1) for each in (is_candidate, is_wanted))
    n_wanted = is_wanted.sum(axis=1, keepdims=True)
    return Pool(gathered(layers, items), is_real.astype(REAL), (is_real & is_hit).astype(REAL), n_wanted)


def _are_strangers(scores: np.ndarray, near: np.ndarray, seen: np.ndarray, length: int) -> np.ndarray:
    """For each listed place: whether it holds a candidate that no fit has seen in that list."""
    is_unseen = scores > -np.inf
    np.put_along_axis(is_unseen, seen, False, axis=1)
    listed = np.take_along_axis(near, highest(np.take_along_axis(scores, near, axis=1), length), axis=1)
    return np.take_along_axis(is_unseen, listed, axis=1).ravel()


def mixed(layers: list[np.ndarray], weights: np.ndarray, n_lists: int) -> np.ndarray:
    total, product = np.zeros((2, n_lists, layers[0].shape[1]), REAL)
    for weight, layer in zip(weights, layers, strict=True):
        if weight:
            total += weight * layer if len(layer) == 1 else np.multiply(layer, weight, out=product)
    return total


def highest(values: np.ndarray, count: int) -> np.ndarray:
    count = min(count, values.shape[1])
    return np.argpartition(values, -count, axis=1)[:, -count:]


def gathered(layers: list[np.ndarray], items: np.ndarray) -> np.ndarray:
    """Each layer's scores of some items for each list. A layer with one row serves all lists."""
    places = items + layers[0].shape[1] * np.arange(len(items))[:, None]
    return np.stack([layer.take(items if len(layer) == 1 else places) for layer in layers], axis=-1)


def joined(pools: list[Pool]) -> Pool:
    """Without the lists that have nothing to tell."""
    arrays = [np.concatenate(each) for each in zip(*(vars(pool).values() for pool in pools), strict=True)]
    whole = Pool(*arrays)
    tells = whole.as_rival.any(axis=1) & whole.as_hit.any(axis=1)
    return Pool(*(each[tells] for each in arrays))


def scales_of(pool: Pool) -> np.ndarray:
    """What brings each layer to a spread of 1 within a list, so that one penalty suits all."""
    sample = pool.layers[:: len(pool.layers) // 200 + 1].astype(float)
    spreads = sample.std(axis=1).mean(axis=0)
    # Blown up, the rounding errors of a layer that is as good as constant would drown all others.
    varies = spreads > MIN_SPREAD * np.abs(sample).mean(axis=(0, 1)) + 1e-6
    return np.where(varies, 1 / spreads.clip(min=1e-6), 0).astype(REAL)


def likeliest_weights(
    pool: Pool, scales: np.ndarray, metric: ListMetric, start: np.ndarray, penalty: float
) -> np.ndarray:
    """By Newton's method on a softmax over the items. Weights are in units of `scales`, and drawn to `start`.

    Each held-out item counts by what the metric would gain if it came first.
    """
    if not len(pool.layers):
        return start
    layers, first_place = pool.layers * scales, np.ones(pool.as_hit.shape, int)
    worth = pool.as_hit * metric.gains(
        Relevant(np.empty(0), first_place, np.array(metric.length), pool.n_wanted, "standard")
    )
    worth *= np.count_nonzero(worth) / worth.sum()
    of_list = worth.sum(axis=1, keepdims=True).astype(REAL)
    flat = layers.reshape(-1, len(start))
    target = worth.ravel() @ flat
    with np.errstate(divide="ignore"):
        offsets = np.log(pool.as_rival)

    def loss_and_chances(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (flat @ weights.astype(REAL)).reshape(offsets.shape) + offsets
        peak = scores.max(axis=1, keepdims=True)
        chances = np.exp(scores - peak)
        totals = chances.sum(axis=1, keepdims=True)
        misfit = (of_list * (peak + np.log(totals))).sum(dtype=float) - target @ weights
        return misfit + penalty * np.square(weights - start).sum() / 2, chances / totals

    weights = start
    loss, chances = loss_and_chances(weights)
    for _ in range(STEPS):
        expected = (chances[:, None] @ layers)[:, 0].astype(float)
        weighted = flat * np.sqrt(chances * of_list).reshape(-1, 1)
        curvature = (weighted.T @ weighted).astype(float) - expected.T @ (of_list * expected)
        values, vectors = np.linalg.eigh(curvature)
        curvature = vectors * (values.clip(min=0) + penalty) @ vectors.T
        step = np.linalg.solve(curvature, target - (of_list * expected).sum(axis=0) - penalty * (weights - start))
        while (tried := loss_and_chances(weights + step))[0] > loss and np.abs(step).max() > 1e-4:
            step /= 3
        weights, gain, (loss, chances) = weights + step, loss - tried[0], tried
        if gain < 0.1:
            break
    return weights
