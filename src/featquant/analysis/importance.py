"""How much a random forest relies on each feature."""

import numpy as np
import pandas as pd

from featquant.analysis.stored import StoredRun
from featquant.metrics.of_ratings import RMSE


def gini_table(run: StoredRun) -> pd.DataFrame:
    rows = run.importance.details.get("importance", []) if run.importance else []
    return pd.DataFrame(rows, columns=["feature", "owner", "percent", "sd"]).sort_values("percent", ascending=False)


def permutation_table(run: StoredRun) -> pd.DataFrame:
    """For each feature: the rise in test RMSE when its columns are shuffled together, and its Gini importance."""
    forest, rows = run.importance, []
    if forest and forest.arrays:
        truth = run.store.load_truth(run.index["importance_truth"], ["rating"]).rating.to_numpy()
        bars, unshuffled = forest.details["importance"], RMSE().between(truth, forest.values)
        for name, predicted in forest.arrays.items():
            own = [bar for bar in bars if bar["group"] == name]
            rise = RMSE().between(truth, predicted) - unshuffled
            rows.append((name, own[0]["owner"], rise, np.sum([bar["percent"] for bar in own])))
    table = pd.DataFrame(rows, columns=["feature", "owner", "rmse_rise", "gini_percent"])
    return table.sort_values("rmse_rise", ascending=False)
