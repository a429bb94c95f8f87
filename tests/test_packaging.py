import subprocess
import sys
import zipfile
from pathlib import Path

from conftest import featquant_command

from featquant.config import catalogue

ROOT = Path(__file__).parents[1]


def test_the_wheel_carries_the_configs_and_runs_outside_the_checkout(tmp_path):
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
    assert len(catalogue.names("algorithm")) == 19
    assert {name for kind in ("algorithm", "data set", "study") for name in catalogue.names(kind)} <= set(listed)
