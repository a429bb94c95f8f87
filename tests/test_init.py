"""From a user's files to a result, with no edit to the draft."""

import hashlib
import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import FEATQUANT, encode, featquant_command

import featquant
from featquant.api import plan_study
from featquant.config import catalogue
from featquant.study.json_schema import study_schema
from featquant.study.loading import load_study

ROOT = Path(__file__).parents[1]


def awkward_tables():
    """Hashed ids, date strings, a 0-1 scale, repeats, three dozen items, and users with one rating."""
    random, size = np.random.default_rng(0), 1500
    user, item = np.append(random.integers(80, size=size - 20), np.arange(100, 120)), random.integers(36, size=size)
    ids = np.array([hashlib.sha1(bytes([n])).hexdigest()[:10] for n in range(120)])
    ratings = pd.DataFrame(
        {
            "customer": ids[user],
            "product": [f"P-{n}" for n in item],
            "score": (item % 3 + user % 2 + random.normal(0, 0.5, size) > 1.5).astype(int),
            "day": (pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(300, size=size), "D")).strftime(
                "%d/%m/%Y"
            ),
        }
    )
    ratings["would_return"] = np.where(ratings.score, "yes", "no")
    users = pd.DataFrame({"customer": ids, "age": np.where(np.arange(120) % 7, 20 + np.arange(120) % 4 * 10, "-")})
    users["height"] = ["unknown", "1.6", "1.7", "1.8"] * 30
    items = pd.DataFrame(
        {"id": [f"P-{n}" for n in range(36)], "tags": ["a|b", "b", "c|a"] * 12, "avg_score": range(36)}
    )
    return ratings, users, items


def test_awkward_data_frames_give_a_result():
    ratings, users, items = awkward_tables()
    study = featquant.init(ratings, users=users, items=items)
    assert study["data"]["ratings"]["scale"] == [0, 1]
    kinds = {name: feature["type"] for name, feature in study["features"].items() if "column" in feature}
    assert kinds == {
        "day": "date",
        "would_return": "category",
        "age": "number",
        "height": "number",
        "tags": "labels",
        "avg_score": "number",
    }
    assert set(kinds) - set(study["feature_sets"]["all"]) == {"would_return", "avg_score"}

    results = featquant.run(study | {"algorithms": [*study["algorithms"], "user-user", "als"]}, folds=[1, 2])
    assert (results.scores.status == "ok").all()
    rmse = results.table()
    assert (rmse.min(axis=1).drop("mean") < 0.9 * rmse.loc["mean", "ids"]).all()
    predictions = results.predictions("ridge", "all")
    assert set(predictions.user) <= set(ratings.customer) and predictions.prediction.between(0, 1).all()
    assert predictions.groupby(["user", "item"]).fold.nunique().max() == 1
    assert "<table" in results._repr_html_()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";"),
        lambda text: "Survey export,,,,\n\n" + text.replace("\n", "\n,,,,\n"),
        lambda text: text.replace("customer,product,score", "CUSTOMER,Product,SCORE"),
        lambda text: text.replace(",", " ").partition("\n")[2],
    ],
)
def test_other_ways_of_saving_give_the_same_cells(save):
    def tables(name, text):
        Path(name).write_text(text)
        featquant.init(name, out=f"{name}.yaml")
        problem = plan_study(f"{name}.yaml").folds.problem("all", 1)
        return [problem.ratings, *(rows.matrix() for rows in encode(problem))]

    clean = awkward_tables()[0].to_csv(index=False)
    for ours, theirs in zip(tables("clean.csv", clean), tables("other.csv", save(clean)), strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    ("header", "row", "option", "settled"),
    [
        ("user,item,taste,value", "{n},{m},{m},{k}", "--rating", ["--rating", "taste"]),
        ("who,what,rating", "{n},{m},{k}", "--user", ["--user", "1", "--item", "what"]),
        ("user,item,rating,day", "{n},{m},{k},0{k}/0{m}/2024", "--day-first", ["--month-first"]),
        ("user;item;rating;price", "{n};{m};{k};{m},50{k}", "--decimal", ["--decimal", ","]),
    ],
)
def test_what_cannot_be_told_names_the_option_that_settles_it(header, row, option, settled):
    Path("r.csv").write_text("\n".join([header, *(row.format(n=n, m=n % 4 + 1, k=n % 3 + 1) for n in range(40))]))
    result = featquant_command("init", "r.csv", "-o", "s.yaml")
    assert (result.returncode, option in result.stderr, Path("s.yaml").exists()) == (2, True, False)
    assert featquant_command("init", "r.csv", "-o", "s.yaml", *settled).returncode == 0
    assert "exists" in featquant_command("init", "r.csv", "-o", "s.yaml", *settled).stderr


def test_a_draft_that_needs_an_edit_is_written_and_says_so():
    Path("r.csv").write_text("user_name,movie_title,stars\n007,a,1\n100,b,2\n")
    Path("u.csv").write_text("user_name,age\n7,30\n100,40\n")
    with pytest.raises(featquant.InputError, match=r"nearly matches '007'.*The draft is in s\.yaml"):
        featquant.init("r.csv", users="u.csv", out="s.yaml")
    assert yaml.safe_load(Path("s.yaml").read_text())["data"]["ratings"]["item"] == "movie_title"


@pytest.mark.parametrize("rescale", [lambda r: r > 3, lambda r: 25 * (r - 1), lambda r: 5 * (r - 3)])
def test_a_draft_runs_on_any_scale(study, rescale):
    ratings = pd.read_csv("ratings.csv")
    results = featquant.run(featquant.init(ratings.assign(rating=rescale(ratings.rating))), folds=1, feature_sets="all")
    rmse = results.scores.set_index("algorithm").rmse
    assert (rmse.drop("mean") < rmse["mean"]).all(), rmse


def test_check_reports_repeats_coverage_and_gaps(capsys):
    ratings, users, _ = awkward_tables()
    users = users[users.customer != ratings.customer[0]]
    featquant.check(featquant.init(ratings, users=users))
    report, ages = capsys.readouterr().out, ratings.merge(users, how="left").age
    assert f"{ratings.duplicated(['customer', 'product']).sum()} rows repeat" in report
    assert f"covers {ages.notna().mean():.1%}" in report
    assert f"{(ages.isna() | (ages == '-')).mean():.1%} missing; 20 to 50" in report


def test_the_schema_accepts_our_studies_and_refuses_a_misspelt_key():
    awkward_tables()[0].to_csv("r.csv", index=False)
    featquant.init("r.csv", out="draft.yaml")
    schema = json.loads(Path("featquant.schema.json").read_text())
    assert (catalogue.CONFIGS / "featquant.schema.json").read_text() == study_schema() + "\n"
    for path in [Path("draft.yaml"), *catalogue.CONFIGS.glob("*.yaml"), *(ROOT / "examples").glob("*.yaml")]:
        jsonschema.validate(yaml.safe_load(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(Path("draft.yaml").read_text()) | {"split": {"fodls": 2}}, schema)


def follow(page):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "docs" / page).read_text())
    variables = os.environ | {"PATH": f"{FEATQUANT.parent}:{os.environ['PATH']}"}
    subprocess.run(["bash", "-euc", "\n".join(blocks)], env=variables, check=True)


def test_the_commands_for_clicks_run():
    follow("interactions.md")
    results = featquant.load_results("results/clicks-ablation")
    assert results.advice.feature.tolist() == ["genres"] and results.effects.delta.min() > 0


def test_the_tutorials_commands_run():
    follow("tutorial.md")
    table = featquant.load_results("results/shop").table()
    assert table.loc["probe", "all"] < table.loc["probe", "ids"] and "item-average" in table.index
    advice = featquant.load_results("results/shop-ablation").advice.set_index(["feature", "split"]).advice
    assert advice["genres", "new-items"] == advice["age", "new-users"] == "keep" != advice["occupation", "new-users"]


@pytest.mark.parametrize(
    ("example", "rows"), [("uci-restaurant", 1161), ("book-crossing-subset", 62_656), ("ml-1m-rebuilt", 1_000_209)]
)
def test_the_examples_read_their_data(real_data, example, rows):
    path = ROOT / "examples" / f"{example}.yaml"
    if not (real_data / load_study(path).data.ratings.path).exists():
        pytest.skip(f"{example} is not here")
    assert len(plan_study(path).folds.problem("all", 1).rows) == rows
