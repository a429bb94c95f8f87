"""The quality of top-N lists. A user's score is shared out among that user's relevant rows."""

from dataclasses import dataclass

import numpy as np

from featquant.metrics.base import Answers, Metric, Shares

# Fills the end of a list whose user has too few candidates.
NOTHING = -1


def listed_items(lists: dict[str, np.ndarray], length: int) -> np.ndarray:
    """Item positions, best first. Unless lists were re-ranked, a shorter one is the start of the longest."""
    longest = max((name for name in lists if name.startswith("items@")), key=lambda name: int(name.split("@")[1]))
    return lists.get(f"items@{length}", lists[longest])[:, :length]


@dataclass(frozen=True)
class Relevant:
    """The held-out rows that a list should have found, each pair once. The other arrays have a value for each."""

    rows: np.ndarray
    # Counted from 1; 0 if the list lacks the item.
    ranks: np.ndarray
    list_sizes: np.ndarray
    # How many such rows the user has.
    counts: np.ndarray
    discount: str

    @property
    def found(self) -> np.ndarray:
        return self.ranks > 0


def _relevant(answers: Answers, length: int) -> Relevant:
    items = listed_items(answers.lists, length)
    list_of_user = np.full(answers.users.max() + 1, -1)
    list_of_user[answers.users[answers.lists["rows"]]] = np.arange(len(items))
    lists = list_of_user[answers.users]
    rows = np.flatnonzero((answers.ratings >= answers.relevant_from) & (lists >= 0))
    wanted, first = np.unique(lists[rows] * answers.n_items + answers.items[rows], return_index=True)
    rows, ranks = rows[first], np.zeros(len(wanted), int)
    offered = np.where(items == NOTHING, -1, np.arange(len(items))[:, None] * answers.n_items + items)
    hit_lists, places = np.nonzero(np.isin(offered, wanted))
    ranks[np.searchsorted(wanted, offered[hit_lists, places])] = places + 1
    sizes = (items != NOTHING).sum(axis=1)
    return Relevant(rows, ranks, sizes[lists[rows]], np.bincount(lists[rows])[lists[rows]], answers.discount)


class ListMetric(Metric):
    """Averaged over the users who have a relevant item, unless a metric says otherwise."""

    lower_is_better = False
    length: int

    def __init__(self, length: int) -> None:
        self.length = length

    def gains(self, relevant: Relevant) -> np.ndarray:
        """What each relevant row adds to its user's score."""
        raise NotImplementedError

    def shares(self, answers: Answers) -> Shares:
        if self.length not in answers.computed:
            answers.computed[self.length] = _relevant(answers, self.length)
        relevant = answers.computed[self.length]
        return _at_rows(answers, relevant.rows, self.gains(relevant), 1 / relevant.counts)

    def smallest_effect(self, scale: tuple[float, float], share_of_reference: float) -> float:
        """A fixed amount would not suit both precision and recall."""
        return share_of_reference


def _at_rows(answers: Answers, rows: np.ndarray, values: np.ndarray, weights: np.ndarray | float) -> Shares:
    shares = Shares(np.zeros(len(answers.users)), np.zeros(len(answers.users)))
    shares.values[rows], shares.weights[rows] = values, weights
    return shares


class Precision(ListMetric):
    key, title = "precision", "precision"

    def gains(self, relevant: Relevant) -> np.ndarray:
        return relevant.found / relevant.list_sizes.clip(min=1)


class Recall(ListMetric):
    key, title = "recall", "recall"

    def gains(self, relevant: Relevant) -> np.ndarray:
        return relevant.found / relevant.counts


class F1(ListMetric):
    key, title = "f1", "F1"

    def gains(self, relevant: Relevant) -> np.ndarray:
        return 2 * relevant.found / (relevant.list_sizes + relevant.counts)


class NDCG(ListMetric):
    key, title = "ndcg", "NDCG"

    def gains(self, relevant: Relevant) -> np.ndarray:
        ranks = np.arange(1, self.length + 1)
        # LensKit's is Järvelin and Kekäläinen's, which does not discount the second place.
        discounts = 1 / np.log2(ranks.clip(min=2) if relevant.discount == "lenskit" else ranks + 1)
        ideal = np.cumsum(discounts)[relevant.counts.clip(max=self.length) - 1]
        return relevant.found * discounts[relevant.ranks - 1] / ideal


class Diversity(ListMetric):
    """Averaged over all lists. It needs the training rows, so it is measured where the lists are made."""

    key, title = "diversity", "diversity"

    def shares(self, answers: Answers) -> Shares:
        values = answers.lists[self.name]
        known = ~np.isnan(values)
        return _at_rows(answers, answers.lists["rows"][known], values[known], 1)


class AggregateDiversity(ListMetric):
    key, title = "aggregate_diversity", "aggregate diversity"
    has_shares = False

    def score(self, answers: Answers) -> float:
        items = listed_items(answers.lists, self.length)
        return int(np.count_nonzero(np.bincount(items[items != NOTHING])))


class Coverage(ListMetric):
    key, title = "coverage", "coverage"
    has_shares = False

    def score(self, answers: Answers) -> float:
        return AggregateDiversity(self.length).score(answers) / answers.n_items
