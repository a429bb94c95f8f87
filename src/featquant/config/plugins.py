"""Code and data files beside a study. A cell's key covers them, and they travel with its job."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from featquant.config.document import Strict
from featquant.errors import InputError
from featquant.support.files import is_file

Sources = dict[str, str]
# File contents by their path from the study's folder.
Files = dict[str, bytes]
# Where a job unpacks them, inside its scratch folder.
PLUGIN_FOLDER = "plugins"


class Plugin(Strict):
    """A class or function, named as module.Name, and the arguments it gets."""

    target: str = Field(alias="class")
    """The class or function, as module.Name. The module may be a file beside the study."""
    params: dict[str, Any] = {}
    """Its arguments."""
    files: list[str] = []
    """Data files beside the study that it reads, as paths or patterns. They join its key and travel with it."""
    sources: SkipJsonSchema[Sources] = {}


def with_sources(entry: Any, folder: Path) -> Any:
    """Add the text of the file that the entry's class is in, if it lies in `folder`, and of those it imports there."""
    if not isinstance(entry, dict):
        return entry
    if hasattr(given := entry.get("class", ""), "__qualname__"):
        entry = entry | {"class": f"{given.__module__}.{given.__qualname__}"}
    if not isinstance(entry.get("class"), str):
        return entry
    if entry["class"].startswith("__main__.") or "<" in entry["class"]:
        name = entry["class"].rpartition(".")[2]
        cure = f"Save it in a file in the working folder, and name it as my_file.{name}."
        raise InputError(f"{name} is defined in a notebook, script or function, where no worker can import it. {cure}")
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


@cache
def _imports(text: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(text)))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module and not node.level]
    return {module.partition(".")[0] for module in modules}


def _modules(sources: Sources) -> set[str]:
    return {Path(name).parts[0].removesuffix(".py") for name in sources}


def imported_libraries(plugin: Plugin) -> set[str]:
    """The installed packages that its class and `{import: ...}` parameters come from, or that its files import."""
    imported = [each["import"] for each in plugin.params.values() if isinstance(each, dict) and "import" in each]
    names = {str(target).partition(".")[0] for target in (plugin.target, *imported)}
    return names.union(*map(_imports, plugin.sources.values())) - _modules(plugin.sources) - sys.stdlib_module_names


def plugin_files(plugin: Plugin, folder: Path) -> Files:
    """Its code, the files that it declares, and those in `folder` that a parameter of the user's own class names."""
    paths = [folder / text for text in _texts(plugin.params) if plugin.sources and _is_inside(text)]
    for pattern in plugin.files:
        matches = [path for path in folder.glob(pattern) if path.is_file()] if _is_inside(pattern) else []
        if not matches:
            raise InputError(f"{plugin.target}: 'files' has '{pattern}', which is no file in {folder.absolute()}.")
        paths += matches
    data = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if is_file(path)}
    return data | {name: text.encode() for name, text in plugin.sources.items()}


def mentioned_texts(plugin: Plugin) -> set[str]:
    """The strings in its parameters and its code, any of which may be a file's name."""
    nodes = [node for text in plugin.sources.values() for node in ast.walk(ast.parse(text))]
    return set(_texts([plugin.params, *(node.value for node in nodes if isinstance(node, ast.Constant))]))


def _is_inside(path: str) -> bool:
    return bool(Path(path).parts) and not Path(path).is_absolute() and ".." not in Path(path).parts


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
