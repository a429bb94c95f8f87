from pathlib import Path

import pytest

import featquant
from featquant.study.loading import load_study


def swept(study, sweep, name="genre-mf", **changes):
    return [
        spec
        for spec in load_study(study(algorithms=[{"name": name, "sweep": sweep}], **changes)).algorithms
        if spec.point
    ]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"from": 5, "to": 20, "step": 5}, "[5, 10, 15, 20]"),
        ({"from": 0, "to": 0.3, "step": 0.1}, "[0.0, 0.1, 0.2, 0.3]"),
        ({"from": 1, "to": 100, "count": 3, "log": True}, "[1, 10, 100]"),
        ({"from": 1.0, "to": 2, "count": 2}, "[1.0, 2.0]"),
        ([None, "a"], "[None, 'a']"),
    ],
)
def test_values(study, values, expected):
    assert str([spec.params["penalty"] for spec in swept(study, {"penalty": values})]) == expected


def test_a_dotted_name_reaches_inside_and_a_point_is_not_searched(study):
    first, second = swept(study, {"sim_options.name": ["msd", "cosine"]}, "knn-baseline")
    assert (first.params, second.params) == ({"sim_options": {"name": "msd"}}, {"sim_options": {"name": "cosine"}})
    (point,) = swept(study, {"rerank.keep": [0.5]}, "knn", top_n={"lengths": [5]})
    assert point.rerank.keep == 0.5 and point.tune is None


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([1, 1], "listed twice"),
        ({"from": 1, "to": 1e9, "step": 1}, "up to 1,000"),
        ({"from": 1, "to": 2, "stepp": 1}, "'step'"),
    ],
)
def test_a_wrong_sweep_names_its_line(study, values, message):
    with pytest.raises(featquant.InputError, match=rf"line \d+: .*{message}"):
        swept(study, {"penalty": values})


def test_a_sweep_gives_curves_and_is_never_ranked(study, figures):
    entry = {
        "name": "genre-mf",
        "params": {"penalty": 1000},
        "sweep": {"penalty": [0, 5, 1000], "biases": [True, False]},
    }
    results = featquant.run(
        study(algorithms=["mean", entry], clip=["genre-mf"]), algorithms="genre-mf", feature_sets="ids", out="out"
    )
    sweeps = results.sweeps.query("parameter == 'penalty'").set_index("value")
    assert (
        sweeps.train_rmse.is_monotonic_increasing
        and (sweeps.train_rmse < sweeps.rmse).all()
        and (sweeps.fit_seconds > 0).all()
    )
    assert sweeps.rmse[1000] == pytest.approx(results.table().ids["genre-mf"])
    assert sweeps.rmse.min() < sweeps.rmse[1000] - 0.1
    assert f"lowest RMSE is {sweeps.rmse[1000]:.4f}" in results.findings()[1]
    assert results.predictions("genre-mf (penalty=0)", "ids").prediction.max() == 5
    assert {path.stem for path in Path("out/figures").glob("sweep*.pdf")} == {"sweep_penalty", "sweep_biases"}


def test_a_misspelt_swept_parameter_stops_the_run(study):
    with pytest.raises(featquant.InputError, match="Did you mean 'penalty'"):
        featquant.run(study(algorithms=[{"name": "genre-mf", "sweep": {"penalti": [1]}}]))
