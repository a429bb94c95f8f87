"""The studies, data sets, algorithms and budgets that ship with featquant."""

from pathlib import Path

from featquant.config.algorithm import Budget
from featquant.config.dataset import DataSpec
from featquant.config.document import Document
from featquant.errors import InputError, unknown_name

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the configs inside the package; a checkout keeps them at its top.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parents[1] / "configs"
_FOLDERS = {"study": ".", "data set": "datasets", "algorithm": "algorithms", "budget": "budgets", "survey": "survey"}


def names(kind: str) -> list[str]:
    return sorted(file.stem for file in (CONFIGS / _FOLDERS[kind]).glob("*.yaml"))


def entry(kind: str, name: str) -> Document:
    if name not in names(kind):
        raise InputError(unknown_name(kind, name, names(kind)))
    return Document.read(CONFIGS / _FOLDERS[kind] / f"{name}.yaml")


def dataset(name: str) -> DataSpec:
    document = entry("data set", name)
    return document.parse(DataSpec, {"name": name} | document.content)


def budget(name: str) -> Budget:
    document = entry("budget", name)
    return document.parse(Budget, document.content)
