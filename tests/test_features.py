"""Worked examples. The last two values are always the test rows'."""

import numpy as np
import pandas as pd
import pytest
from conftest import encode

from featquant.api import plan_study


def encoded(values, column_type, feature):
    rows = pd.DataFrame({"user": range(len(values)), "item": 0, "rating": 1, "x": values})
    ratings = {"path": rows[:-2], "scale": [0, 1], "columns": {"x": column_type}}
    study = {"data": {"ratings": ratings, "test": rows[-2:]}, "features": {"x": feature | {"column": "x"}}}
    train, test = encode(
        plan_study(study | {"feature_sets": {"x": ["x"]}, "algorithms": ["mean"]}).folds.problem("x", 1)
    )
    return dict(zip(train.columns, np.vstack([train.matrix(), test.matrix()]).T.tolist(), strict=True))


def test_a_gap_gets_the_training_median_and_an_indicator():
    columns = encoded([1, 3, None, 1000, None], "number", {"type": "number"})
    assert columns == {"x": [1, 3, 2, 1000, 2], "x:missing": [0, 0, 1, 0, 1]}


def test_a_category_seen_only_in_test_rows_sets_no_column():
    columns = encoded(["a", None, "b", "new", "a"], "text", {"type": "category"})
    assert columns == {"x=(missing)": [0, 1, 0, 0, 0], "x=a": [1, 0, 0, 0, 1], "x=b": [0, 0, 1, 0, 0]}


def test_rare_values_share_a_column():
    columns = encoded(["a", "a", "b", "c", "new", "a"], "text", {"type": "category", "max_levels": 1})
    assert columns == {"x=a": [1, 1, 0, 0, 0, 1], "x=(other)": [0, 0, 1, 1, 1, 0]}
    assert len(encoded([f"v{n}" for n in range(20_000)], "text", {"type": "category"})) == 51


def test_quantile_bins_come_from_training_rows():
    columns = encoded([1, 2, 3, 4, 100, 200], "number", {"type": "category", "bins": 2})
    assert columns == {"x=[-inf, 2.5)": [1, 1, 0, 0, 0, 0], "x=[2.5, inf)": [0, 0, 1, 1, 1, 1]}


def test_a_prefix_is_taken_after_padding():
    columns = encoded(["1234", "91000", "02000", "99"], "text", {"type": "category", "pad": 5, "prefix": 1})
    assert columns == {"x=0": [1, 0, 1, 1], "x=9": [0, 1, 0, 0]}


def test_labels():
    columns = encoded(["a|b", "b", "b|new", "a"], "labels", {"type": "labels"})
    assert columns == {"x=a": [1, 0, 0, 1], "x=b": [1, 1, 1, 0]}


def test_parts_of_a_date():
    dates = ["2024-01-01", "2023-01-01", "2024-01-08", "2024-01-02"]
    assert encoded(dates, "date", {"type": "date", "part": "year"}) == {"x": [2024, 2023, 2024, 2024]}
    assert encoded(dates, "date", {"type": "date", "part": "weekday"}) == {"x=00": [1, 0, 1, 0], "x=06": [0, 1, 0, 0]}


def test_text_has_the_training_rows_words_and_weights():
    columns = encoded(["the red fox", "red hen", "fox unseen", "unseen"], "text", {"type": "text"})
    rare = 1 + np.log(3 / 2)
    high, low = np.array([rare, 1]) / np.hypot(rare, 1)
    assert list(columns) == ["x=fox", "x=hen", "x=red"]
    assert np.array(list(columns.values())) == pytest.approx(
        np.array([[high, 0, 1, 0], [0, high, 0, 0], [low, low, 0, 0]])
    )
