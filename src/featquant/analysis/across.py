"""Several folders side by side. Scores of different data are never averaged: only changes in percent, and ranks."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from featquant.analysis.advice import USEFUL
from featquant.analysis.folders import Folder
from featquant.analysis.summary import Summary
from featquant.study.designs import IDS, WHOLE
from featquant.study.model import Study

FAMILIES = {
    **dict.fromkeys(("category", "labels"), "categories"),
    **dict.fromkeys(("number", "date"), "numbers"),
    **dict.fromkeys(("text", "embedding", "vector"), "text or vectors"),
}


def _situations(folders: list[Folder]) -> Iterator[tuple[Folder, dict[str, Any], Summary]]:
    for folder in folders:
        for split, summary in folder.summaries.items():
            place = {"run": folder.label, "data": folder.data, "split": split}
            yield folder, place | {"metric": summary.metric.name}, summary


def _ends(summary: Summary) -> list[str]:
    """The sets with the fewest and the most features."""
    if summary.study.design.kind != "run":
        return [IDS, WHOLE]
    return [summary.sets[0], summary.sets[-1]] if len(summary.sets) > 1 else []


def _gain(summary: Summary, change: Any, reference: float | None) -> Any:
    """In percent of the reference, and positive if better."""
    return -100 * summary.metric.as_loss(change) / reference if reference else np.nan


def have_same_data(folders: list[Folder]) -> bool:
    """Then their scores mean the same. A data frame has no checksum."""
    ratings = {
        (next(iter(each.provenance["data_sha256"].values()), each.label), each.study.metric, each.study.data.feedback)
        for each in folders
    }
    return len(ratings) == 1


def means(folders: list[Folder]) -> pd.DataFrame:
    """After `ablate` or `curve`, of the ids and the whole alone."""
    rows = [
        place | {"algorithm": algorithm, "feature_set": name} | result
        for folder, place, summary in _situations(folders)
        for (algorithm, name), result in summary.complete.to_dict("index").items()
        if folder.study.design.kind == "run" or name in (IDS, WHOLE)
    ]
    return pd.DataFrame(rows)


def gains(folders: list[Folder]) -> pd.DataFrame:
    """What each algorithm gains from the fewest features to the most; after `ablate`, also from its best one alone."""
    rows = []
    for folder, place, summary in _situations(folders):
        for algorithm in (name for name, spec in summary.specs.items() if spec.uses_features and _ends(summary)):
            fewest, most = _ends(summary)
            before, after = summary.mean(algorithm, fewest), summary.mean(algorithm, most)
            if before is None or after is None:
                continue
            row = place | {"algorithm": algorithm, "features": summary.sizes[most] - summary.sizes[fewest]}
            row |= {"fewest": before, "most": after, "gain": _gain(summary, after - before, before)}
            row["same_rows"] = most not in summary.on_other_rows()
            singles = [c for c in folder.study.contrasts() if c.family == "add" and c.labels.get("comparison")]
            alone = {c.labels["feature"]: summary.mean(algorithm, c.with_set) for c in singles}
            if scored := {name: _gain(summary, s - before, before) for name, s in alone.items() if s is not None}:
                row |= {"best_feature": max(scored, key=scored.__getitem__), "its_gain": max(scored.values())}
            rows.append(row)
    return pd.DataFrame(rows)


def mean_ranks(folders: list[Folder]) -> pd.DataFrame:
    """Among the results that every run and situation has. Ratings and lists are ranked apart."""
    rows, has_same_sets = [], len({tuple(s.sets) for _, _, s in _situations(folders)}) == 1
    for folder, place, summary in _situations(folders):
        roles = dict(zip(_ends(summary), ("fewest features", "most features"), strict=False))
        if has_same_sets and folder.study.design.kind == "run":
            roles = {name: name for name in summary.sets}
        roles = roles or dict.fromkeys(summary.sets, "most features")
        for (algorithm, name), score in summary.means.items():
            if role := roles.get(name) if summary.specs[algorithm].uses_features else "no features":
                judged = "lists" if summary.metric.length else "ratings"
                rows.append(
                    (judged, algorithm, role, f"{place['run']} {place['split']}", summary.metric.as_loss(score))
                )
    parts = []
    for _, own in pd.DataFrame(rows, columns=["judging", "algorithm", "feature_set", "where", "loss"]).groupby(
        "judging"
    ):
        ranks = own.pivot(index=["judging", "algorithm", "feature_set"], columns="where", values="loss").dropna().rank()
        if min(ranks.shape) > 1:
            columns = {"mean rank": ranks.mean(axis=1), "best": ranks.min(axis=1), "worst": ranks.max(axis=1)}
            parts.append(pd.DataFrame(columns).assign(rankings=ranks.shape[1]).sort_values("mean rank").reset_index())
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def kind_of(study: Study, name: str) -> str:
    if (feature := study.features.get(name)) is None:
        return "groups" if name in study.groups else "leaks"
    if feature.type in ("statistic", "history"):
        return "from the ratings"
    if name in study.user_features or name in study.item_features:
        return f"{'users' if name in study.user_features else 'items'}' {FAMILIES.get(feature.type, 'own features')}"
    return "time" if feature.columns() == [study.time_column] else "context"


def advice(folders: list[Folder]) -> pd.DataFrame:
    """Every folder's advice, with each change as a gain in percent.

    That is of the larger of the scores on the ids and on the whole, since lists of new items score next to 0 on ids.
    """
    rows = []
    for folder, place, summary in _situations(folders):
        for row in folder.advice[folder.advice.split == place["split"]].to_dict("records"):
            reference = max(summary.mean(row["algorithm"], name) or 0 for name in (IDS, WHOLE))
            kind = kind_of(folder.study, row["feature"])
            rows.append(place | row | {"kind": kind, "gain": _gain(summary, row["delta"], reference)})
    return pd.DataFrame(rows)


def judging(table: pd.DataFrame) -> np.ndarray:
    """What each row's metric judges."""
    return np.where(table.metric.str.contains("@"), "lists", "ratings")


def kinds(advised: pd.DataFrame) -> pd.DataFrame:
    """How often each kind of feature is useful, and what it then gains."""
    is_useful = advised.advice.isin(USEFUL)
    table = advised.assign(
        useful=is_useful, undecided=advised.advice == "undecided", gain=advised.gain.where(is_useful)
    )
    table["judging"] = judging(table)
    counted = table.groupby(["judging", "algorithm", "kind", "split"], sort=False).agg(
        judged=("useful", "size"),
        useful=("useful", "sum"),
        undecided=("undecided", "sum"),
        median_gain=("gain", "median"),
    )
    return counted.reset_index().sort_values(
        ["judging", "algorithm", "kind"], ascending=[False, True, True], kind="stable"
    )
