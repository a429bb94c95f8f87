"""Every link and anchor in the docs leads to a tracked file."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "data/README.md"]


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors(page):
    return {
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose(page))
    }


def links():
    """The page, the file and the anchor of each."""
    for page in PAGES:
        for link in re.findall(r'(?:\]\(|<img src=")(?!https?:)([^)"]+)', prose(page)):
            path, _, anchor = link.partition("#")
            yield page, Path(os.path.normpath(page.parent / path)) if path else page, anchor


@pytest.fixture
def tracked():
    listed = subprocess.run(["git", "ls-files"], cwd=ROOT, capture_output=True, text=True, check=False)
    if listed.returncode:
        pytest.skip("this is no git checkout")
    return {ROOT / name for name in listed.stdout.splitlines()}


def test_no_link_is_dead(tracked):
    present = tracked | {folder for file in tracked for folder in file.parents}
    dead = [
        f"{page.name}: {target}#{anchor}"
        for page, target, anchor in links()
        if target not in present or (anchor and anchor not in anchors(target))
    ]
    assert dead == []


def test_results_hold_only_scores_manifests_and_what_the_docs_link_to(tracked):
    unlinked = tracked - {target for _, target, _ in links()}
    assert {file.name for file in unlinked if ROOT / "results" in file.parents} == {"scores.csv", "manifest.json"}
