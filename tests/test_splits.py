import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold

from featquant.api import plan_study
from featquant.data.rows import Rows, assign_parts
from featquant.data.splits import KFold as RandomPairs


@given(st.integers(10, 300), st.integers(2, 10), st.integers(0, 2**31 - 1))
def test_folds_equal_scikit_learns(size, folds, seed):
    parts = assign_parts(np.arange(size) % 7, np.arange(size), folds, seed)
    for fold, (_, test) in enumerate(KFold(folds, shuffle=True, random_state=seed).split(parts)):
        assert np.array_equal(np.flatnonzero(parts == fold), test)


@given(st.integers(0, 1000))
def test_repeats_of_a_pair_stay_on_one_side(seed):
    users, items = np.random.default_rng(seed).integers(6, size=(2, 400))
    kept, held_out = RandomPairs().validation(Rows(users, items), 0.2, seed)
    pairs = users * 10 + items
    assert len(held_out) and len(kept) + len(held_out) == 400
    assert not set(pairs[kept]) & set(pairs[held_out])


def folds_of(config):
    plan = plan_study(config)
    return plan.dataset, [plan.folds.rows("ids", fold) for fold in plan.folds.numbers]


@pytest.mark.parametrize("owner", ["user", "item"])
def test_new_users_and_items_have_no_training_rows(study, owner):
    data, folds = folds_of(study(split={"type": f"new-{owner}s", "folds": 4}))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(6000))
    assert not any(set(data.column(owner)[train]) & set(data.column(owner)[test]) for train, test in folds)


def test_a_time_split_trains_only_on_the_past(study):
    data, folds = folds_of(study(split={"type": "time", "column": "timestamp", "folds": 2}))
    times = data.column("timestamp")
    assert [(len(train), len(test)) for train, test in folds] == [(4800, 600), (5400, 600)]
    assert all(times[train].max() < times[test].min() for train, test in folds)


@pytest.mark.parametrize(("keep_repeats", "n_train"), [(False, 5998), (True, 6000)])
def test_a_test_file_is_the_test_fold_and_its_pairs_leave_training(study, keep_repeats, n_train):
    pd.read_csv("ratings.csv").head(2).to_csv("test.csv", index=False)
    _, [(train, test)] = folds_of(study(data=study.data | {"test": "test.csv"}, split={"keep_repeats": keep_repeats}))
    assert (len(train), test.tolist()) == (n_train, [6000, 6001])


@pytest.mark.parametrize(
    "split", [{"type": "new-users"}, {"type": "new-items"}, {"type": "time", "column": "timestamp"}]
)
def test_validation_rows_are_cut_as_test_rows_are(study, split):
    problem = plan_study(study(split=split)).folds.problem("ids", 1)
    rows = problem.training_rows
    kept, held_out = fold = problem.split.validation(rows, 0.2, seed=1)
    assert 0.15 < len(held_out) / len(rows) < 0.25
    if problem.split.unseen == "time":
        assert rows.times[kept].max() < rows.times[held_out].min()
    else:
        assert rows.unseen_share(fold, problem.split.unseen) == 1


def test_repeats_deal_other_folds(study):
    _, folds = folds_of(study(split={"folds": 3, "repeats": 2}))
    tests = [frozenset(test) for _, test in folds]
    assert len(set(tests)) == 6 and set().union(*tests[:3]) == set().union(*tests[3:]) == set(range(6000))


def test_a_new_context_is_of_a_known_pair(study):
    ratings = pd.read_csv("ratings.csv")
    pd.concat([ratings, ratings.head(3000).assign(timestamp=0), ratings.head(1000)]).to_csv("ratings.csv", index=False)
    data, folds = folds_of(study(split={"type": "new-context"}))
    pairs = data.users * 1000 + data.items
    in_context = list(zip(pairs, data.column("timestamp"), strict=True))
    for train, test in folds:
        assert set(pairs[test]) <= set(pairs[train])
        assert not {in_context[row] for row in test} & {in_context[row] for row in train}
