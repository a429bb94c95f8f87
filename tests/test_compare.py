"""Several folders side by side, a folder to pass on, and the survey."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from conftest import featquant_command, typeset
from test_runner import TESTS, faulty

import featquant
from featquant import InputError
from featquant.config import catalogue
from featquant.study.loading import load_study

ROOT = Path(__file__).parents[1]


def test_seeds_stand_side_by_side_and_need_no_store(study, figures):
    config = study(algorithms=["mean", "linear", "ridge"], placebos=False)
    tables = {seed: featquant.run(config, seed=seed, out=f"{seed}/out").table() for seed in (1, 2)}
    shutil.rmtree("2/out/store")
    assert featquant_command("compare", "1/out", "2/out", "--out", "both").returncode == 0
    means = pd.read_csv("both/tables/means.csv").set_index(["run", "algorithm", "feature_set"])["mean"]
    assert means["2/out", "ridge", "side"] == pytest.approx(tables[2].side["ridge"])
    assert "| 1/out | 2/out |" in Path("both/tables/means.md").read_text()
    ranks = pd.read_csv("both/tables/ranks.csv").set_index(["algorithm", "feature_set"])["mean rank"]
    assert ranks["linear", "all"] == sum(each.stack().rank()["linear", "all"] for each in tables.values()) / 2
    assert "Mean ranks" in typeset(Path("both/tables").glob("*.tex"), Path("both/figures").glob("*.pdf"))

    for folders, out, message in [
        (["1/out", "./1/out"], "x", "two or more different"),
        (["1/out", "nowhere"], "x", "no stored run"),
        (["1/out", "2/out"], "1/out", "not of a comparison"),
    ]:
        with pytest.raises(InputError, match=message):
            featquant.compare(folders, out)
    with pytest.raises(InputError, match="did not write"):
        featquant.run(config, out="both")


def test_data_sets_are_compared_by_relative_change_and_by_the_results_that_all_have(study, figures):
    ratings, users = pd.read_csv("ratings.csv").iloc[:, :3], pd.read_csv("users.csv")[["user", "age"]]
    for name, factor, algorithms in (("stars", 1, ["probe"]), ("percent", 20, ["probe", "ridge"])):
        draft = featquant.init(ratings.assign(rating=factor * ratings.rating), users=users) | {"name": name}
        featquant.ablate(draft | {"placebos": False}, algorithms=algorithms, splits="new-users", out=name)
    compared = featquant.compare(["stars", "percent"], "both")
    gains = compared.gains[compared.gains.algorithm == "probe"]
    assert gains.gain.tolist() == pytest.approx([100 * (1 - gains.most[0] / gains.fewest[0])] * 2, rel=0.01)
    assert compared.ranks.iloc[:, 1:4].to_numpy().tolist() == [
        ["probe", "most features", 1],
        ["probe", "fewest features", 2],
    ]
    advice = pd.read_csv("both/advice.csv").query("algorithm == 'probe'")
    assert advice[["data", "kind", "advice"]].to_numpy().tolist() == [
        [name, "users' numbers", "keep"] for name in ("stars", "percent")
    ]
    assert Path("both/figures/kinds.pdf").exists() and "<table" in compared._repr_html_()


def test_the_folders_of_releases_can_be_compared():
    folders = [shutil.copytree(each, each.name) for each in sorted((ROOT / "tests/stores").iterdir())]
    assert set(featquant.compare(folders, "all").means.run) == set(map(str, folders))


def test_a_shared_folder_holds_no_id_no_value_and_no_path(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(TESTS)
    rows = [(f"secret{u}", f"secret-item{i}", 1 + i % 4 + u % 2) for u in range(60) for i in range(80) if (u + i) % 3]
    pd.DataFrame(rows, columns=["user", "item", "rating"]).to_csv("r.csv", index=False)
    owners = {"item": [f"secret-item{i}" for i in range(80)], "owner": [f"secret{i % 4}" for i in range(80)]}
    pd.DataFrame(owners).to_csv("i.csv", index=False)
    study = featquant.init(tmp_path / "r.csv", items=tmp_path / "i.csv")
    study["algorithms"] = ["probe", faulty("broken", fault="raise")]
    results = featquant.ablate(study, algorithms=["probe", "broken"], splits="new-items", out="out")

    def everything(folder):
        return "".join(each.read_text() for each in Path(folder).rglob("*") if each.is_file())

    assert featquant_command("share", "out", "--out", "public").returncode == 0
    assert not any(words in everything("public") for words in ("secret", str(tmp_path), "Traceback", "planted fault"))
    assert pd.read_csv("public/advice.csv").delta.tolist() == pytest.approx(results.advice.delta.tolist())
    assert featquant_command("share", "out", "--out", "public").returncode == 2
    featquant.share("out", "described", with_values=True)
    assert "raises: secret3" in everything("described")
    assert len(featquant.compare(["out", "public"], "both").advice) == 2


def test_the_survey_skips_missing_data_with_its_cure(real_data):
    if not (real_data / "depaulmovie").exists():
        pytest.skip("DePaulMovie is not here")
    shutil.copytree(real_data / "depaulmovie", "data/depaulmovie")
    result = featquant_command("survey", "--data", "depaulmovie,ml-1m", FEATQUANT_DATA="")
    assert result.returncode == 0 and "ml-1m is skipped" in result.stderr and "Unpack ml-1m.zip" in result.stderr
    advice = pd.read_csv("results/survey/advice.csv")
    assert set(advice.data) == {"depaulmovie"} and set(advice.algorithm) == {"probe", "ridge"}
    assert set(advice.split) == {"k-fold", "new-users", "new-items", "new-context"}


def test_each_of_the_surveys_ten_data_sets_says_where_it_comes_from():
    studies = [load_study(catalogue.entry("survey", name).path) for name in catalogue.names("survey")]
    assert len(studies) == 10 and all(each.data.source and len(each.entries_by_algorithm()) == 2 for each in studies)
