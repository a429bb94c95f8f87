"""What a reader gets: the page on a desktop, on a phone and on paper, and the files for a manuscript."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import pdf_text, typeset
from matplotlib.image import imread
from test_runner import TESTS, faulty

import featquant

LONG_SETS = {
    f"feature-expansion-{name}": ["user-id", "item-id", *more]
    for name, more in {
        "with-nothing": [],
        "with-genre": ["genre"],
        "with-people": ["age", "occupation"],
        "with-both": ["genre", "age", "occupation"],
        "with-income": ["genre", "age", "occupation", "income"],
        "with-stats": ["genre", "age", "occupation", "income", "user-mean", "item-mean"],
    }.items()
}


def opened(page, folder, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.goto(Path(folder, "report.html").absolute().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == width
    for link in page.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))"):
        assert page.locator(link).count() if link.startswith("#") else Path(folder, link).is_file(), link
    return page.inner_text("body")


def test_a_run_with_a_failed_cell_on_a_desktop_on_a_phone_on_paper_and_in_an_article(study, page, monkeypatch, figures):
    monkeypatch.syspath_prepend(TESTS)
    algorithms = ["mean", "linear", "ridge", "probe", faulty("broken", fault="raise") | {"uses_features": False}]
    config = study(algorithms=algorithms, feature_sets=LONG_SETS, placebos=False, display_names={"probe": "Our probe"})
    results = featquant.run(config, out="out")
    fewest, most = results.table().drop("mean")[list(LONG_SETS)].mean().iloc[[0, -1]]

    text = opened(page, "out", 1920)
    headline = page.locator(".headline").first.inner_text()
    assert (
        "more features, from 2 to 8" in headline and f"falls by {1 - most / fewest:.1%}, from {fewest:.4f}" in headline
    )
    assert "3 cells failed (broken)" in text and "feature-expansion-with-both plus income" in text
    assert (
        page.locator("#rmse tr:has-text('Baseline') td")
        .nth(1)
        .inner_text()
        .startswith(f"{results.table().iat[0, 0]:.4f}")
    )
    assert page.locator("#rmse thead th").nth(2).inner_text() == "no features"
    assert page.locator("#rmse .scroll").evaluate("frame => frame.scrollWidth <= frame.clientWidth")
    assert page.locator("figure a").count() == 2 * page.locator("figure").count() > 0
    page.click("#comparisons summary")
    for descending in (False, True):
        page.click("#comparisons th:has-text('change')")
        changes = list(map(float, page.locator("#comparisons tbody td:first-of-type").all_inner_texts()))
        assert len(changes) == 45 and changes == sorted(changes, reverse=descending)
    page.fill("#comparisons input", "RIDGE with-stats")
    assert page.locator("#comparisons tbody tr:visible").count() == 5

    opened(page, "out", 390)
    assert page.locator(".headline").first.bounding_box()["y"] < 400
    # The smallest letters have 7 points in a figure of 3.3 inches.
    assert page.locator("img").first.bounding_box()["width"] / 3.3 * 7 / 72 > 10
    assert {imread(each).shape[1] for each in Path("out/figures").glob("*.png")} == {990}
    page.locator("#rmse .scroll").evaluate("frame => frame.scrollLeft = 2000")
    assert 0 <= page.locator("#rmse tbody th").first.bounding_box()["x"] < 30

    page.pdf(path="page.pdf", format="A4")
    printed = pdf_text("page.pdf")
    assert all(f"{score:.4f}" in printed for score in results.table().stack()) and "a planted fault" in printed
    assert printed.count("feature-expansion-with-nothing") > 15 and page.complaints == []

    assert all("Budget" not in pdf_text(each) for each in Path("out/figures").glob("*.pdf"))
    article = typeset(Path("out/tables").glob("*.tex"), Path("out/figures").glob("*.pdf"))
    gains = results.effects.delta[results.effects.delta < -0.0001]
    assert all(f"\u2212{-gain:.4f}" in article for gain in gains) and not re.search(r"(?m)[ \[][-\u2212]$", article)
    heights = re.findall(r'yMin="([\d.]+)" xMax="[\d.]+" yMax="([\d.]+)">0\.\d{4}<', pdf_text("article.pdf", "-bbox"))
    assert min(float(bottom) - float(top) for top, bottom in heights) > 6.5
    table = Path("out/tables/rmse.tex").read_text()
    assert rf"\textbf{{{results.table().min(axis=None):.4f}}}" in table and r"\textsuperscript{{*}}" in table
    assert r"\label{tab:study-rmse}" in table and "Our probe" in table and "Linear regression" in table
    for words in ("6,000 ratings", "3 folds, seed 1", "Linear regression, Ridge and Our probe", "Holm"):
        assert words in Path("out/tables/methods.tex").read_text()


def test_an_ablation_opens_on_features_by_situations(study, page, figures):
    config = study(algorithms=["probe", "linear"])
    results = featquant.ablate(
        config, algorithms="probe", feature_sets="side", splits=["k-fold", "new-items"], out="out"
    )
    text = opened(page, "out", 1280)
    assert re.match(r"Keep genre", page.locator(".headline").inner_text())
    row = results.advice.set_index(["feature", "split"]).loc["genre", "new-items"]
    cell = page.locator(".advice tbody tr", has=page.get_by_text("genre", exact=True)).locator("td").nth(1)
    assert (
        cell.inner_text().split() == f"{row.advice} {row.delta:+.4f} [{row.ci_low:+.4f} to {row.ci_high:+.4f}]".split()
    )
    assert cell.bounding_box()["y"] < 900 and page.locator(".advice tbody tr").count() == 4
    assert set(results.advice.advice) | {"RMSE", "change", "interval"} <= set(page.locator("dt").all_inner_texts())
    assert "Not run, and so not shown: the algorithms linear." in text and page.locator(".warning").count() == 0
    assert "drop" not in page.locator("#effects").text_content()
    assert f"{row.delta:+.4f}" in results._repr_html_()
    opened(page, "out", 390)
    article = typeset(Path("out/tables").glob("*.tex"), Path("out/figures").glob("*.pdf"))
    assert "Situation: new items; Advice" in article and page.complaints == []


def test_the_curve_names_as_many_features_as_are_needed(study):
    results = featquant.curve(study(algorithms=["probe"], curve={"known_shares": [], "random_orders": 1}))
    best = results.quantity[results.quantity.order == "best first"].set_index("features_added").rmse
    needed = best.index[best < best.iloc[-1] + 0.002][0]
    count, names = re.fullmatch(r"probe needs (\d) of the 6 features: (.*)\.", results.findings()[1]).groups()
    assert int(count) == needed == len(re.split(", | and ", names))


@pytest.mark.parametrize("command", [featquant.run, featquant.ablate])
def test_it_is_said_when_a_feature_helps_the_ratings_and_hurts_the_lists(command):
    """Rare items are rated highest, so a model that learns it lists what hardly anyone chooses."""
    chances = np.repeat([0.3, 0.02], 200)
    pairs = np.argwhere(np.random.default_rng(0).random((100, 400)) < chances)
    ratings = pd.DataFrame(pairs, columns=["user", "item"])
    ratings["rating"] = 4 + (ratings["item"] >= 200)
    items = pd.DataFrame({"item": range(400), "kind": ["common"] * 200 + ["rare"] * 200})
    study = featquant.init(ratings, items=items) | {
        "top_n": {"lengths": [100], "relevant_from": 4},
        "splits": [],
        "placebos": False,
    }
    study |= {"algorithms": ["linear"], "feature_sets": {"ids": ["user-id"], "all": ["user-id", "kind"]}}
    assert "disagree" in " ".join(command(study).findings())
