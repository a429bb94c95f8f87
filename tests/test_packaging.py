import os
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

from conftest import FEATQUANT, featquant_command

from featquant.config import catalogue
from featquant.support.extras import EXTRA_OF

ROOT = Path(__file__).parents[1]


def test_the_wheel_carries_the_configs_and_runs_outside_the_checkout(tmp_path, figures):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT], check=True)
    zipfile.ZipFile(next(tmp_path.glob("featquant-*.whl"))).extractall("site")
    shipped = {path.relative_to("site/featquant") for path in Path("site/featquant/configs").rglob("*.yaml")}
    assert shipped == {path.relative_to(ROOT) for path in (ROOT / "configs").rglob("*.yaml")}
    result = featquant_command("run", "demo", "--algorithms", "linear", PYTHONPATH=str(tmp_path / "site"))
    assert result.returncode == 0, result.stderr
    assert "Synthetic data." in Path("results/demo/tables/rmse.md").read_text()


def test_help_imports_no_heavy_library():
    imports = featquant_command("--help", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "typer" in imports and "numpy" not in imports and "pydantic" not in imports


def test_list_names_everything_in_the_catalogue():
    listed = featquant_command("list").stdout.split()
    assert {name for kind in ("algorithm", "data set", "study") for name in catalogue.names(kind)} <= set(listed)


def test_without_the_extras_a_run_works_and_names_each_install_command(study):
    assert set(EXTRA_OF.values()) <= set(
        tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    )
    # Every installed package but the optional ones, and no site folder of Python's own.
    Path("site-packages").mkdir()
    for installed in Path(sysconfig.get_path("purelib")).iterdir():
        if installed.name not in EXTRA_OF:
            Path("site-packages", installed.name).symlink_to(installed)
    venv.create("bare")
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path("site-packages").absolute()), str(ROOT / "src")])}
    config = study(algorithms=["linear", "svd", "knn", "flaml", "user-knn"])

    def run(*options):
        command = ["bare/bin/python", FEATQUANT, "run", config, "--folds", "1", *options]
        return subprocess.run(command, capture_output=True, text=True, env=variables, check=False)

    result = run()
    assert result.returncode == 0 and "by linear" in result.stdout
    assert all(f"bare/bin/python -m pip install '{each}>=" in result.stderr for each in ("smac", "scikit-surprise"))
    assert "'flaml>=2.3'" in result.stderr and "featquant[" not in result.stderr
    assert "'dask[distributed]>=" in run("--scheduler", "tcp://127.0.0.1:1").stderr


def test_the_version_is_the_same_everywhere():
    version = featquant_command("--version").stdout.split()[-1]
    assert f"version: {version}\n" in (ROOT / "CITATION.cff").read_text()
    assert (ROOT / "CHANGELOG.md").read_text().startswith(f"# Changelog\n\n## {version}\n")
