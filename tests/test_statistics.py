import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from featquant.features.types.statistic import group_statistics

GROUPS = 6
ratings = st.one_of(
    st.integers(1, 5), st.integers(0, 20).map(lambda n: n / 2), st.integers(-999, 999).map(lambda n: n / 7)
)


def reference(values):
    series, constant = pd.Series(values), len(set(values)) == 1
    return {
        "mean": series.mean(),
        "median": series.median(),
        "mode": stats.mode(values).mode,
        "min": series.min(),
        "max": series.max(),
        "std": series.std(ddof=0),
        "kurtosis": -3 if constant else stats.kurtosis(values),
        "skew": 0 if constant else stats.skew(values),
        "count": len(values),
    }


@given(st.lists(st.tuples(st.integers(0, GROUPS - 1), ratings), min_size=1, max_size=80))
def test_statistics_agree_with_scipy_and_pandas(rows):
    groups, values = np.array([g for g, _ in rows]), np.array([v for _, v in rows], float)
    ours = group_statistics(groups, values, GROUPS)
    for group in range(GROUPS):
        own = values[groups == group]
        expected = reference(own) if len(own) else reference(values) | {"count": 0}
        assert {name: column[group] for name, column in ours.items()} == pytest.approx(expected, abs=1e-8)
