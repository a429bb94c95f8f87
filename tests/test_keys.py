"""A key changes when a cell's result can, and only then."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import featquant_command

import featquant

PACKAGE = Path(featquant.__file__).parent
PRINT_KEYS = """
import json, sys
from featquant.api import plan_study
print(json.dumps({f"{c.name} on {c.feature_set}": c.key for c in plan_study(sys.argv[1]).cells if c.fold == 1}))
"""
ALGORITHMS = ["linear", "knn", "random-forest", "user-knn", "demographic-hybrid", "auto-sklearn"]
NEIGHBOURS = {"user-knn on ids", "demographic-hybrid on ids", "demographic-hybrid on all"}


class Copy:
    """A copy of the source, to edit."""

    def __init__(self, config):
        self.config, self.root = config, Path("copy/src/featquant").absolute()
        shutil.copytree(PACKAGE, self.root, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copytree(PACKAGE.parents[1] / "configs", "copy/configs")
        self.keys = self._read_keys()

    def _read_keys(self):
        variables = os.environ | {"PYTHONPATH": str(self.root.parent), "PYTHONDONTWRITEBYTECODE": "1"}
        return json.loads(subprocess.check_output([sys.executable, "-c", PRINT_KEYS, self.config], env=variables))

    def replace(self, old, new):
        files = [file for file in self.root.rglob("*.py") if old in file.read_text()]
        assert files, old
        for file in files:
            file.write_text(file.read_text().replace(old, new))

    def changed_by(self, old, new):
        """The cells whose keys this edit changes."""
        self.replace(old, new)
        before, self.keys = self.keys, self._read_keys()
        return {name for name in before if before[name] != self.keys[name]}


@pytest.fixture
def source(study):
    sets = {"ids": ["user-id", "item-id"], "all": ["user-id", "item-id", "genre", "user-mean"]}
    return Copy(study(algorithms=ALGORITHMS, feature_sets=sets))


def test_words_and_unused_settings_change_no_key(source):
    assert source.changed_by("Fit an algorithm, and check", "Train an algorithm, and check") == set()
    assert source.changed_by("    seed_offset: int =", "    unused: int = 3\n    seed_offset: int =") == set()
    assert source.changed_by("    shuffle: int | None =", "    unused: int = 3\n    shuffle: int | None =") == set()
    assert source.changed_by("MAX_SET_COLUMNS = 8", "MAX_SET_COLUMNS = 9") == set()


def test_a_constant_changes_the_keys_of_the_cells_that_run_it(source):
    def cells_of(*names):
        return {cell for cell in source.keys if cell.split()[0] in names}

    with_all = {cell for cell in source.keys if cell.endswith("on all")}
    assert source.changed_by("ITEM_PENALTY = 10, 15, 10", "ITEM_PENALTY = 10, 15, 11") == NEIGHBOURS
    assert source.changed_by("challengers=300", "challengers=301") == cells_of("knn")
    assert source.changed_by("max(min(3, count)", "max(min(4, count)") == cells_of("knn", "random-forest")
    assert source.changed_by("len(ratings) - 2))", "len(ratings) - 1))") == cells_of("knn")
    assert source.changed_by("configs = first", "configs = first[:1]") == cells_of("auto-sklearn")
    assert source.changed_by("variance**2, 0) - 3", "variance**2, 0) - 2") == with_all
    assert source.changed_by("MaxLevels = 50", "MaxLevels = 3") == with_all
    assert source.changed_by("np.random.seed(context.seed)", "np.random.seed(1)") == set(source.keys)


def test_a_helper_that_moved_still_counts(source):
    (helper,) = source.root.rglob("neighbourhood.py")
    helper.rename(helper.with_name("renamed.py"))
    assert source.changed_by(".neighbourhood import", ".renamed import") <= NEIGHBOURS
    assert source.changed_by("ITEM_PENALTY = 10, 15, 10", "ITEM_PENALTY = 10, 15, 11") == NEIGHBOURS


VECTORS = """
import numpy as np
import pyarrow.parquet
class Vectors:
    def __init__(self, path=None): self.path = path
    def fit(self, rows, ratings): self.vectors = {read}
    def transform(self, rows): return self.vectors[rows["item"].astype(int)]
"""
WAYS_TO_READ = {
    "a parameter": ("np.load(self.path)", {"params": {"path": "vectors.npy"}}),
    "a name in the code": ("np.load('vectors.npy')", {}),
    "a computed name": ("np.load('.'.join(['vectors', 'npy']))", {}),
    "compiled code": ("pyarrow.parquet.read_table('vectors.parquet')['x'].to_numpy()", {}),
    "a declared file": ("np.load(__file__.replace('mine.py', 'vectors.npy'))", {"files": ["vec*.npy"]}),
}


def study_with_vectors(study, way):
    read, keys = WAYS_TO_READ[way]
    Path("mine.py").write_text(VECTORS.format(read=read))
    feature = {"type": "custom", "class": "mine.Vectors", "column": "item"} | keys
    return study(features={"vector": feature}, feature_sets={"all": ["vector"]}, algorithms=["linear"])


def write_vectors(informative):
    means = pd.read_csv("ratings.csv").groupby("item").rating.mean().reindex(range(201), fill_value=3).to_numpy()
    values = means if informative else np.random.default_rng(0).permutation(means)
    np.save("vectors.npy", values)
    pd.DataFrame({"x": values}).to_parquet("vectors.parquet")


@pytest.mark.parametrize("way", WAYS_TO_READ)
def test_a_changed_data_file_reruns_its_cells_and_old_scores_never_mix_in(study, way):
    config = study_with_vectors(study, way)
    write_vectors(informative=False)
    before = featquant.run(config, folds=[1, 2], out="out").scores
    assert "2 stored" in featquant_command("run", config, "--folds", "1,2", "--out", "out", "--dry-run").stdout
    write_vectors(informative=True)
    after = featquant.run(config, folds=1, out="out").scores
    assert len(after) == 1 and after.rmse[0] < before.rmse[0] - 0.1


def test_a_log_that_a_plug_in_writes_reruns_nothing(study):
    Path("mine.py").write_text(VECTORS.format(read="np.arange(201.0); print(1, file=open('fits.log', 'a'))"))
    feature = {"type": "custom", "class": "mine.Vectors", "column": "item"}
    config = study(
        features={"vector": feature}, feature_sets={"all": ["vector"]}, algorithms=["linear"], placebos=False
    )
    for _ in range(2):
        featquant.run(config)
        assert Path("fits.log").read_text() == "1\n" * 3


def test_a_pattern_that_matches_nothing_is_refused(study):
    with pytest.raises(featquant.InputError, match=r"'vec\*\.npy', which is no file"):
        featquant.run(study_with_vectors(study, "a declared file"))


def test_an_edit_outside_training_writes_the_report_again_and_changes_no_other_file(study):
    source = Copy(study())

    def run():
        result = featquant_command("run", source.config, "--out", "out", PYTHONPATH=str(source.root.parent))
        assert result.returncode == 0, result.stderr
        return {path.name: path.read_bytes() for path in [*Path("out").glob("*.*"), *Path("out/tables").iterdir()]}

    before, written = run(), Path("out/report.html").stat().st_mtime_ns
    assert run() == before and Path("out/report.html").stat().st_mtime_ns == written
    source.replace("Reading the data takes", "Reading takes")
    assert run() == before
    source.replace("counts as negligible", "is negligible")
    assert b"is negligible" in run()["methods.md"]
