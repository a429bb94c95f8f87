"""Python files beside a study. Their text joins the study, so a cell's key covers it and a cluster gets it."""

import ast
import sys
from importlib import invalidate_caches
from pathlib import Path
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from featquant.config.document import Strict
from featquant.errors import InputError
from featquant.files import cache_folder, write_text
from featquant.hashing import digest

Sources = dict[str, str]


class Plugin(Strict):
    """A class or function, named as module.Name, and the arguments it gets."""

    target: str = Field(alias="class")
    params: dict[str, Any] = {}
    sources: SkipJsonSchema[Sources] = {}


def with_sources(entry: Any, folder: Path) -> Any:
    """Add the text of the file that the entry's class is in, if it lies in `folder`, and of those it imports there."""
    if not (isinstance(entry, dict) and isinstance(entry.get("class"), str)):
        return entry
    target = entry["class"].replace(".py:", ".").replace(":", ".")
    sources: Sources = {}
    _collect(target.partition(".")[0], folder, sources)
    if ".py:" in entry["class"] and not sources:
        raise InputError(f"{entry['class']}: there is no such file beside the study, in {folder.absolute()}.")
    return entry | {"class": target, "sources": sources}


def _collect(module: str, folder: Path, sources: Sources) -> None:
    if not module.isidentifier():
        return
    is_package = (folder / module / "__init__.py").is_file()
    for file in sorted((folder / module).rglob("*.py")) if is_package else [folder / f"{module}.py"]:
        name = file.relative_to(folder).as_posix()
        if name in sources or not file.is_file():
            continue
        try:
            sources[name] = file.read_text(encoding="utf-8-sig")
            imported = _imports(sources[name])
        except (SyntaxError, UnicodeError) as error:
            raise InputError(f"{file} is not valid Python: {error}") from error
        for each in imported:
            _collect(each, folder, sources)


def _imports(text: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(text)))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module and not node.level]
    return {module.partition(".")[0] for module in modules}


def _modules(sources: Sources) -> set[str]:
    return {Path(name).parts[0].removesuffix(".py") for name in sources}


def imported_libraries(target: str | None, sources: Sources) -> set[str]:
    """The installed packages that a class comes from, or that its files import."""
    names = {target.partition(".")[0]} if target else set()
    return names.union(*map(_imports, sources.values())) - _modules(sources) - sys.stdlib_module_names


def unpack(sources: Sources) -> Path:
    """A folder that holds exactly these files."""
    folder = cache_folder() / "plugins" / digest(sources)
    for name, text in sources.items():
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"'{name}' is not a plug-in's file name.")
        if not (folder / name).exists():
            write_text(folder / name, text)
    return folder


def activate(sources: Sources) -> None:
    """Make these files importable, in place of any earlier version of them."""
    if not sources:
        return
    folder = str(unpack(sources))
    if sys.path[0] == folder:
        return
    sys.path[:] = [folder, *(entry for entry in sys.path if entry != folder)]
    modules = _modules(sources)
    for loaded in [name for name in sys.modules if name.partition(".")[0] in modules]:
        del sys.modules[loaded]
    invalidate_caches()
