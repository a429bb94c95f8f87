"""What each feature does to the prediction, over all folds."""

from statistics import mode
from typing import Any

import numpy as np
import pandas as pd

from featquant.analysis.stored import StoredRun
from featquant.study.designs import WHOLE

COLUMNS = ["algorithm", "feature", "split", "value", "effect"]
NAMED_EACH_WAY = 3


def profile_table(run: StoredRun) -> pd.DataFrame:
    """The mean effect of each value that at least half the folds describe. A range of numbers is the first fold's."""
    rows = []
    for split, situation in run.situations.items():
        for algorithm in run.study.entries_by_algorithm():
            cells = [cell for place, cell in situation.finished.items() if place[:2] == (algorithm, WHOLE)]
            found: dict[tuple[str, Any], list[dict[str, Any]]] = {}
            for cell in cells:
                for feature, levels in cell.outcome.details.get("profiles", {}).items():
                    for level in levels:
                        found.setdefault((feature, level["level"]), []).append(level)
            rows += [
                (
                    algorithm,
                    feature,
                    split,
                    _value(run, feature, levels[0]),
                    np.mean([each["effect"] for each in levels]),
                )
                for (feature, _), levels in found.items()
                if 2 * len(levels) >= len(cells)
            ]
    return pd.DataFrame(rows, columns=COLUMNS)


def ways_of(run: StoredRun) -> dict[tuple[str, str, str], str]:
    """By algorithm, feature and split: how most folds of a ranker say that it works."""
    found: dict[tuple[str, str, str], list[str]] = {}
    for cell in run.finished:
        for feature, way in cell.outcome.details.get("ways", {}).items():
            found.setdefault((cell.algorithm, feature, cell.split), []).append(way)
    return {place: mode(ways) for place, ways in found.items()}


def _value(run: StoredRun, name: str, level: dict[str, Any]) -> str:
    if "low" not in level:
        return level["level"]
    feature, types = run.study.features[name], run.study.data.column_types()
    is_date = [types.get(column) for column in feature.columns()[:1]] == ["date"] and feature.type != "custom"
    ends = np.array([level["low"], level["high"]])
    if getattr(feature, "log", False):
        ends = np.sign(ends) * np.expm1(np.abs(ends))
    if is_date and getattr(feature, "part", "time") == "time":
        low, high = (str(np.datetime64(int(end), "s").astype("datetime64[D]")) for end in ends)
    else:
        low, high = (f"{end:.0f}" if abs(end) >= 1000 else f"{end:.3g}" for end in ends)
    return low if low == high else f"{low} to {high}"


def in_words(profile: pd.DataFrame, smallest: float) -> str:
    """One feature's strongest values, each way."""
    ordered, parts = profile.sort_values("effect"), []
    ways = {"raises": ordered[ordered.effect >= smallest][::-1], "lowers": ordered[ordered.effect <= -smallest]}
    for verb, rows in ways.items():
        if named := [f"{row.value} ({row.effect:+.2g})" for row in rows.head(NAMED_EACH_WAY).itertuples()]:
            parts.append(f"{verb}: {', '.join(named)}")
    return "; ".join(parts) or "no value moves the average prediction; it works through who likes what"
