"""The steps of the four companion recommenders, on examples small enough to work by hand."""

from pathlib import Path

import numpy as np
import pytest
from conftest import encode
from scipy import sparse

import featquant
from featquant.algorithms.base import Context
from featquant.algorithms.neighbours.cluster_reduced_cf import ALONE, communities, sample_strata, user_bins
from featquant.algorithms.neighbours.demographic_hybrid import user_space
from featquant.algorithms.neighbours.imputed_knn import cluster_items, impute
from featquant.algorithms.neighbours.neighbourhood import Neighbourhood, NeighbourSettings
from featquant.api import plan_study
from featquant.config.algorithm import AlgorithmSpec
from featquant.errors import CellError
from featquant.features.inputs import Block, Inputs
from featquant.study.entries import catalogue_algorithm
from featquant.training.fitting import fitted

PLAIN = NeighbourSettings(shrinkage=0, damping=0)
GAP = np.nan


def matrix(lines):
    lines = np.array(lines, float)
    known = np.nonzero(~np.isnan(lines))
    return sparse.csr_array((lines[known], known), shape=lines.shape)


@pytest.fixture
def fit(study):
    plan = plan_study(study())

    def fit(spec, feature_set="side", **params):
        problem = plan.folds.problem(feature_set, 1)
        train, test = encode(problem)
        spec = catalogue_algorithm(spec) if isinstance(spec, str) else spec
        with fitted(spec.with_params(params), Context(1, (1, 5), Path()), train, problem.ratings) as model:
            return model.algorithm, model.predict(test)

    return fit


@pytest.mark.parametrize("owner", ["user", "item"])
def test_with_the_extras_off_neighbours_agree_with_surprise(fit, owner):
    options = {"name": "pearson_baseline", "user_based": owner == "user"}
    peer = AlgorithmSpec.model_validate({"name": "peer", "class": "surprise.KNNBaseline", "adapter": "surprise"})
    expected = fit(peer, k=3, sim_options=options)[1]
    assert fit(f"{owner}-knn", neighbours=3, damping=0)[1] == pytest.approx(expected, abs=1e-9)
    extras_off = {
        "user": [
            ("demographic-hybrid", "side", {"ratings_weight": 1}),
            ("cluster-reduced-cf", "ids", {"sample_rate": 1}),
        ],
        "item": [("imputed-knn", "ids", {"share": 0, "clusters": 1})],
    }
    for name, feature_set, params in extras_off[owner]:
        assert fit(name, feature_set, neighbours=3, damping=0, **params)[1] == pytest.approx(expected, abs=1e-9)


def test_each_column_gets_its_own_nearest_neighbours():
    residuals = matrix([[1, -1, GAP, GAP], [1, -1, 0, GAP], [2, -1, 5, 3], [-1, 1, 9, 9]])
    one = Neighbourhood(residuals, PLAIN.model_copy(update={"neighbours": 1}))
    cosine = 3 / np.sqrt(2 * 5)
    assert one.similarities(np.array([0]))[0] == pytest.approx([0, 1, cosine, -1])
    assert one.at(np.array([0, 0]), np.array([2, 3])) == pytest.approx([0, 3])
    damped = Neighbourhood(residuals, PLAIN.model_copy(update={"damping": 1}))
    assert damped.at(np.array([0]), np.array([2])) == pytest.approx([5 * cosine / (2 + cosine)])


def test_a_gap_is_filled_from_the_more_similar_side_and_the_surest_first():
    # Item 0 and item 1 agree exactly; user 2 has too little in common with anyone.
    by_item = matrix([[1, -1, GAP], [1, -1, 0.5], [2, -1, GAP]])
    assert impute(by_item, PLAIN, 0.5).toarray()[:, 2].tolist() == [0.5, 0.5, 0]
    assert impute(by_item, PLAIN, 1).nnz == 9 and impute(by_item, PLAIN, 0).nnz == 7
    assert impute(by_item.T.tocsr(), PLAIN, 0.5).toarray()[2].tolist() == [0.5, 0.5, 0]


def test_items_with_the_same_raters_share_a_cluster():
    clusters = cluster_items(matrix([[5, 4, GAP, GAP], [GAP, GAP, 3, 4], [1, 1, GAP, GAP], [GAP, GAP, 5, 5]]), 2, 0)
    assert clusters[0] == clusters[2] != clusters[1] == clusters[3]


@pytest.mark.parametrize(("labels", "n_free"), [("among", 3), ("added", 8)])
def test_fixed_factors_stay_the_genre_flags(fit, study, labels, n_free):
    model, _ = fit("genre-mf", factors=8, labels=labels)
    block = next(b for b in encode(plan_study(study()).folds.problem("side", 1))[0].blocks if b.name == "genre")
    assert block.columns[0] == "genre=(missing)" and np.array_equal(model.items[:, :5], block.values[:, 1:])
    assert model.details == {"fixed factors": 5, "free factors": n_free} and model.users[:, :5].any()


def test_a_huge_penalty_gives_the_mean_and_too_few_factors_an_error(fit):
    assert np.ptp(fit("genre-mf", penalty=1e7)[1]) < 0.01
    with pytest.raises(CellError, match="5 labels do not fit among 4"):
        fit("genre-mf", factors=4)


def users_with(*blocks):
    size = len(blocks[0].values)
    return Inputs(size, 1, {"user": np.arange(size), "item": np.zeros(size, int)}, list(blocks))


def test_a_numbers_unit_does_not_change_the_users_space():
    gender = Block("gender", "category", "user", ["f", "m"], np.eye(2)[[0, 1, 0, 1]])
    spaces = [
        user_space(
            users_with(Block("age", "number", "user", ["age"], unit * np.array([[20], [25], [60], [50]])), gender), 2
        )
        for unit in (1, 365)
    ]
    assert spaces[0] == pytest.approx(spaces[1]) and spaces[0].shape == (4, 2)


def test_the_ratio_runs_from_attributes_alone_to_ratings_alone(fit):
    attributes, half, ratings = (fit("demographic-hybrid", ratings_weight=weight)[1] for weight in (0, 0.5, 1))
    assert ratings == pytest.approx(fit("demographic-hybrid", "ids")[1])
    assert not np.allclose(attributes, half) and not np.allclose(half, ratings)
    model, expected = fit("demographic-classifiers")
    assert (
        len(model.classifiers) == 2
        and list(model.class_means) == [1, 2, 3, 4, 5]
        and 1 < expected.min() < expected.max() < 5
    )


def test_texts_with_common_words_form_communities():
    words = sparse.csr_array([[1.0, 1, 0, 0], [1, 2, 0, 0], [0, 0, 1, 1], [0, 0, 2, 1], [0, 0, 0, 0]])
    found = communities(words, 2, 1, seed=0)
    assert found[0] == found[1] != found[2] == found[3] and found[4] == ALONE


def test_users_are_binned_by_age_and_every_stratum_is_sampled():
    ages = np.array([[20, 0], [30, 0], [40, 0], [50, 0], [35, 1]])
    assert list(user_bins(users_with(Block("age", "number", "user", ["age", "age:missing"], ages)), 2)) == [
        0,
        0,
        1,
        1,
        2,
    ]
    sample = sample_strata([np.arange(10), np.array([10])], 0.3, seed=0)
    assert len(sample) == 4 and 10 in sample


def test_the_reduced_error_is_that_of_the_sampled_users_cluster_means(study):
    results = featquant.run(study(algorithms=["cluster-reduced-cf"]), folds=1, feature_sets="side", out="out")
    (cell,) = results.stored.cells
    rows = results.predictions("cluster-reduced-cf", "side").assign(entry=cell.outcome.arrays["pooled"])
    entries = rows[rows.entry >= 0].groupby("entry")
    assert 0.4 < (rows.entry >= 0).mean() < 0.7 and entries.size().max() > 1 and entries.user.nunique().max() == 1
    assert results.scores.reduced_mae[0] == pytest.approx(
        (entries.rating.mean() - entries.prediction.first()).abs().mean()
    )
    fitted = cell.outcome.details["fitted"]
    assert fitted["density after"] > fitted["density before"] == 4000 / (300 * 200)
    assert "density after" in Path("out/tables/fits.md").read_text()
