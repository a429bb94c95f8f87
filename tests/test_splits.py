import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold

from featquant.splits import assign_parts, holdout


@given(st.integers(10, 300), st.integers(2, 10), st.integers(0, 2**31 - 1))
def test_folds_equal_scikit_learns(size, folds, seed):
    parts = assign_parts(np.arange(size) % 7, np.arange(size), folds, seed)
    for fold, (_, test) in enumerate(KFold(folds, shuffle=True, random_state=seed).split(parts)):
        assert np.array_equal(np.flatnonzero(parts == fold), test)


@given(st.integers(0, 1000))
def test_repeats_of_a_pair_stay_on_one_side(seed):
    users, items = np.random.default_rng(seed).integers(6, size=(2, 400))
    kept, held_out = holdout(users, items, 0.2, seed)
    pairs = users * 10 + items
    assert len(held_out) and len(kept) + len(held_out) == 400
    assert not set(pairs[kept]) & set(pairs[held_out])
