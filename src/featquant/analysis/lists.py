"""Score stored top-N lists against the test ratings."""

import numpy as np
import pandas as pd

from featquant.errors import InputError
from featquant.predictions import StoredCell, StoredRun

# Each list has one of these, so two models' can be paired by user.
OF_A_LIST = ("precision", "recall", "f1", "ndcg", "diversity")
LIST_METRICS = (*OF_A_LIST, "aggregate_diversity", "coverage")


def accuracy(hits: np.ndarray, sizes: np.ndarray, n_relevant: np.ndarray, length: int) -> dict[str, np.ndarray]:
    """For each list, given where it has a relevant item. NaN for a user who has none."""
    # Järvelin and Kekäläinen's discount, which is LensKit's default.
    discount = 1 / np.log2(np.arange(1, length + 1).clip(min=2))
    found, wanted = hits.sum(axis=1), np.where(n_relevant > 0, n_relevant, np.nan)
    scored = np.where(n_relevant > 0, found, np.nan)
    ideal = np.cumsum(discount)[n_relevant.clip(1, length) - 1]
    return {
        "precision": scored / sizes.clip(min=1),
        "recall": found / wanted,
        "f1": 2 * found / (sizes + wanted),
        "ndcg": np.where(n_relevant > 0, hits @ discount[: hits.shape[1]] / ideal, np.nan),
    }


class Lists:
    """One cell's lists."""

    def __init__(self, run: StoredRun, cell: StoredCell) -> None:
        assert run.study.top_n
        self.lengths, self.arrays, self.n_items = run.study.top_n.lengths, cell.outcome.arrays, len(run.items)
        truth = run.test_rows(cell)
        self.users = truth.user.to_numpy()[self.arrays["rows"]]
        liked = truth[truth.rating >= run.study.relevant_from]
        lines, items = pd.Index(self.users).get_indexer(liked.user), run.items.get_indexer(liked.item)
        self._relevant = np.unique((lines * self.n_items + items)[lines >= 0])

    def items(self, length: int) -> np.ndarray:
        """Item numbers, best first. -1 fills a list that is too short."""
        return self.arrays.get(f"items@{length}", self.arrays[f"items@{self.lengths[-1]}"])[:, :length]

    def by_user(self, length: int) -> dict[str, np.ndarray]:
        items = self.items(length)
        pairs = np.arange(len(items))[:, None] * self.n_items + items
        hits = np.isin(pairs, self._relevant) & (items >= 0)
        n_relevant = np.bincount(self._relevant // self.n_items, minlength=len(items))
        return accuracy(hits, (items >= 0).sum(axis=1), n_relevant, length) | {
            "diversity": self.arrays[f"diversity@{length}"]
        }

    def scores(self) -> dict[str, float]:
        scores: dict[str, float] = {}
        for length in self.lengths:
            distinct = int(np.count_nonzero(np.bincount(self.items(length).ravel() + 1)[1:]))
            means = {name: pd.Series(values).mean() for name, values in self.by_user(length).items()}
            means |= {"aggregate_diversity": distinct, "coverage": distinct / self.n_items}
            scores |= {f"{name}@{length}": value for name, value in means.items()}
        return scores


def list_columns(run: StoredRun) -> list[str]:
    return [
        f"{name}@{length}" for length in (run.study.top_n.lengths if run.study.top_n else []) for name in LIST_METRICS
    ]


def recommendation_table(run: StoredRun, cells: list[StoredCell], length: int | None) -> pd.DataFrame:
    if run.study.top_n is None:
        raise InputError("there are no lists, because the study has no 'top_n' block.")
    if (length := length or run.study.top_n.lengths[-1]) not in run.study.top_n.lengths:
        raise InputError(f"the lists have the lengths {run.study.top_n.lengths}, not {length}.")
    frames = []
    for cell in cells:
        lists = Lists(run, cell)
        lines, places = np.nonzero((items := lists.items(length)) >= 0)
        columns = {"user": lists.users[lines], "fold": cell.fold, "rank": places + 1}
        frames.append(pd.DataFrame(columns | {"item": run.items[items[lines, places]]}))
    return pd.concat(frames, ignore_index=True)
