"""The probe for interactions: the ids and each feature give a few signals, and validation rows weigh them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from featquant.algorithms.base import OwnAlgorithm
from featquant.algorithms.ranking import content_signals, feature_signals, mixing
from featquant.algorithms.ranking.signals import REAL, Log, Signal
from featquant.algorithms.traits import Traits
from featquant.config.document import Strict
from featquant.errors import CellError
from featquant.features.inputs import Block, Inputs
from featquant.metrics.of_lists import NDCG, Diversity, ListMetric

# Weights are fitted on as many lists as hold about so many held-out items.
ENOUGH_WANTED = 5000
TURNS = 4
TIE_BREAK = 1e-4
SCORES_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Practice:
    """Some lists asked for by held-out training rows. The arrays have a column for each contending item."""

    # What their signals are computed from, and which batch of its lists they are.
    log: Log
    batch: int
    askers: Inputs
    is_candidate: np.ndarray
    is_wanted: np.ndarray
    luck: np.ndarray


class RankingProbe(OwnAlgorithm):
    traits = Traits(feedback=("interactions",), tells_ids_apart=True, shares_fit=True, reads_list_metric=True)
    predicts_ratings = False

    class Settings(Strict):
        validation_share: float = Field(0.2, gt=0, lt=1)
        """The share of the training rows that weighs the signals of the rest."""

    def fit(self, train: Inputs, ratings: np.ndarray) -> None:
        if of_pairs := [block.name for block in train.blocks if block.is_of_pairs]:
            raise CellError(f"it takes no custom feature such as '{of_pairs[0]}'. Store its values as a vector column.")
        self.train, self._batches_scored = train, 0
        self.practice = self.once("practice", self._practice)
        self.log = self.once("log", lambda: Log(train))
        self.signals = self._signals(self.log)
        metric = self.context.list_metric
        assert metric
        self._weigh(NDCG(metric.length) if isinstance(metric, Diversity) else metric)

    def _weigh(self, metric: ListMetric) -> None:
        wide = mixing.joined(
            [
                mixing.wide_pool(layers, each.is_candidate, each.is_wanted, each.luck)
                for layers, each in self.practised()
            ]
        )
        if not len(wide.layers):
            raise CellError("no validation row has an item to choose among.")
        scales = mixing.scales_of(wide)
        first = mixing.likeliest_weights(wide, scales, metric, np.zeros(len(scales)), mixing.WIDE_PENALTY)

        def batches() -> Iterator[mixing.Batch]:
            return ((layers, each.is_candidate, each.is_wanted) for layers, each in self.practised())

        final = mixing.near_weights(batches, first, scales, metric)
        self.weights, self._sway = (final * scales).astype(REAL), final

    def ways(self) -> dict[str, str]:
        """For each feature, the meaning whose signals have the most weight."""
        first = self.practice[0]
        askers = replace(first.askers, blocks=self.train.blocks)
        of_layers = [s for s in self._signals(first.log) for _ in first.log.values(s, askers, first.batch)]
        totals: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for signal, sway in zip(of_layers, self._sway, strict=True):
            if signal.feature:
                totals[signal.feature][signal.meaning] += sway
        return {name: max(own, key=own.__getitem__) for name, own in totals.items() if max(own.values()) > 0}

    def contenders(self) -> np.ndarray:
        return self.log.items

    def score_items(self, askers: Inputs) -> np.ndarray:
        scores = np.empty((len(askers), len(self.log.items)), REAL)
        step = max(1, SCORES_AT_ONCE // len(self.log.items))
        for start in range(0, len(askers), step):
            some = askers.take(slice(start, start + step))
            # Every fit of a fold is asked for the same batches in the same order.
            self._batches_scored += 1
            batch = self._batches_scored, some.users.tobytes()
            layers = [layer for signal in self.signals for layer in self.log.values(signal, some, batch)]
            scores[start : start + step] = self.scores_from(layers, some)
        if self.log.only_unseen:
            # Were ties among new items broken alike for all, the luck of ten items would blur every comparison.
            random = np.random.default_rng(0)
            of_users, of_items = 1000 * random.random(askers.n_users, REAL), random.random(askers.n_items, REAL)
            scores += TIE_BREAK * (np.outer(of_users[askers.users], of_items[self.log.items]) % 1)
        return scores

    def scores_from(self, layers: list[np.ndarray], askers: Inputs) -> np.ndarray:
        return self.mixed(layers, askers)

    def mixed(self, layers: list[np.ndarray], askers: Inputs) -> np.ndarray:
        return mixing.mixed(layers, self.weights, len(askers))

    def practised(self) -> Iterator[tuple[list[np.ndarray], Practice]]:
        """The layers of the signals for each batch of practice lists."""
        for each in self.practice:
            askers = replace(each.askers, blocks=self.train.blocks)
            yield [layer for s in self._signals(each.log) for layer in each.log.values(s, askers, each.batch)], each

    def _practice(self) -> list[Practice]:
        """Where few users or items are held out at a time, others take their turn."""
        assert self.train.origin
        turns = TURNS if self.train.origin[1].unseen == "user" else 1
        practice: list[Practice] = []
        for turn in range(turns):
            room = ENOUGH_WANTED - sum(each.is_wanted.sum(axis=1).clip(max=mixing.WANTED).sum() for each in practice)
            if room > ENOUGH_WANTED / 5:
                practice += self._hold_out(self.context.seed + turn, room)
        return practice

    def _hold_out(self, seed: int, room: int) -> list[Practice]:
        train, random = self.train, np.random.default_rng(seed)
        assert train.origin
        rows, split = train.origin[0].take(train.lookups["rating"]), train.origin[1]
        kept, held_out = fold = train.validation(self.settings.validation_share, seed)
        log, (firsts, contexts) = Log(train.take(kept)), rows.lists_asked(fold)
        lists = np.unique(rows.askers()[held_out], return_inverse=True)[1]
        wanted = replace(train, n_users=len(firsts), lookups={"user": lists, "item": train.items[held_out]}).counts()
        wanted = wanted[:, log.items]
        order = random.permutation(np.flatnonzero(np.diff(wanted.indptr)))
        if not len(order):
            raise CellError(f"the training rows are too few for a {split.type} split of validation rows.")
        order = order[np.cumsum(np.diff(wanted.indptr)[order].clip(max=mixing.WANTED)) <= room]
        is_offered = wanted.sum(axis=0) > 0 if log.only_unseen else np.ones(len(log.items), bool)
        practice: list[Practice] = []
        step = max(1, SCORES_AT_ONCE // len(log.items))
        luck = random.random((min(step, len(order)), len(log.items)), REAL) + REAL(1e-6)
        for chosen in np.split(order, range(step, len(order), step)):
            askers, users = train.take(contexts[chosen]), train.users[held_out[firsts[chosen]]]
            is_candidate = is_offered & (split.lists_repeats | (log.contenders[users].toarray() == 0))
            askers = replace(askers, lookups=askers.lookups | {"user": users})
            practice.append(
                Practice(log, len(practice), askers, is_candidate, wanted[chosen].toarray() > 0, luck[: len(chosen)])
            )
        return practice

    def _signals(self, log: Log) -> list[Signal]:
        """The same signals, in the same order, from any log."""
        # What is computed from the training rows would know the held-out ones, and the ids' signals hold it anyway.
        blocks = [b for b in self.train.blocks if b.if_unseen is None and b.kind != "window"]
        log.rows = replace(log.rows, blocks=self.train.blocks)
        item_shares = {
            block.name: self.once(("shares", block.name), partial(self._shares(block), block.values))
            for block in blocks
            if block.owner == "item" and not content_signals.is_content(block)
        }
        signals = list(log.of_ids)
        for block in blocks:
            others = () if block.owner == "item" else tuple(item_shares)
            signals += self.once((log, block.name, others), partial(self._of_feature, log, block, item_shares))
        return signals

    def _shares(self, block: Block) -> Callable[[Any], Any]:
        positions = self.train.lookups[block.lookup]
        return self.once(("levels", block.name), lambda: feature_signals.level_shares(block, np.unique(positions)))

    def _of_feature(self, log: Log, block: Block, item_shares: dict[str, Any]) -> list[Signal]:
        name = block.name
        if name in item_shares:
            return feature_signals.of_item_levels(log, name, item_shares[name])
        if content_signals.is_content(block) and block.owner != "rating":
            vectors = self.once(("vectors", name), partial(content_signals.unit_vectors, block))
            if block.owner == "user":
                return content_signals.of_user_content(log, name, vectors)
            neighbours = self.once(
                ("nearest", name, log.items.tobytes()),
                lambda: content_signals.nearest(vectors, content_signals.as_columns(vectors[log.items])),
            )
            return content_signals.of_item_content(log, name, vectors, neighbours)
        shares = self._shares(block)

        def shares_of(rows: Inputs) -> Any:
            given = rows.block(name)
            return shares(rows.values(given)) if given.owner == "rating" else shares(given.values)[rows.users]

        signals = feature_signals.of_asker_levels(log, name, shares_of, item_shares)
        return signals + feature_signals.of_time(log, name) if block.is_time else signals
