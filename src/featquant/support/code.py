"""Which of featquant's own code a piece of work runs, found by following imports. Nothing is imported to find out."""

import ast
import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from featquant.support.hashing import digest

SOURCE_ROOT = Path(__file__).parents[2]
# These only describe, check or carry work. What they pass on is hashed as data.
INERT = ("featquant.config", "featquant.support", "featquant.errors")
# Code that runs in another environment is named in a string, since it cannot be imported here.
GUEST_MODULE = re.compile(r"featquant\.guest\.\w+")


@dataclass(frozen=True)
class Code:
    digest: str
    # Import names of the installed packages that it imports.
    libraries: frozenset[str]
    # The attributes that it reads, which tell the settings it uses from those it does not.
    attributes: frozenset[str]


@dataclass(frozen=True)
class _Module:
    # Without comments, docstrings, layout and its classes' fields.
    digest: str
    # Each field's name and declaration.
    fields: list[tuple[str, str]]
    attributes: set[str]
    imports: set[str]


def code_of(roots: Collection[str], without: Collection[str] = ()) -> Code:
    """These modules and all that they import, less the modules `without` and what only those import."""
    return _code_of(frozenset(roots), frozenset(without))


@cache
def _code_of(roots: frozenset[str], without: frozenset[str]) -> Code:
    for name in without:
        source_file(name)
    modules: dict[str, _Module] = {}
    libraries, pending = set(), list(roots)
    while pending:
        name = pending.pop()
        if name in modules or name in without or name.startswith(INERT):
            continue
        modules[name] = _read(name)
        for imported in modules[name].imports:
            package = imported.partition(".")[0]
            if package == "featquant":
                pending.append(imported)
            elif package not in sys.stdlib_module_names and not GUEST_MODULE.fullmatch(name):
                libraries.add(package)
    attributes = frozenset().union(*(module.attributes for module in modules.values()))
    parts = [
        (module.digest, [declaration for name, declaration in module.fields if name in attributes])
        for module in modules.values()
    ]
    return Code(digest(sorted(parts)), frozenset(libraries), attributes)


def package_digest() -> str:
    """Of every byte of the code and the page's templates."""
    files = [*SOURCE_ROOT.glob("featquant/**/*.py"), *SOURCE_ROOT.glob("featquant/report/templates/*")]
    return digest([file.read_bytes() for file in sorted(files)])


def source_file(module: str) -> Path:
    """Raises if there is no such module, so that a stale name can never drop out of a key."""
    if file := _find(module):
        return file
    raise ModuleNotFoundError(f"featquant has no module {module}", name=module)


def _find(module: str) -> Path | None:
    stem = SOURCE_ROOT.joinpath(*module.split("."))
    return next((file for file in (stem.with_suffix(".py"), stem / "__init__.py") if file.is_file()), None)


@cache
def _read(module: str) -> _Module:
    tree = ast.parse(source_file(module).read_bytes())
    nodes, fields = list(ast.walk(tree)), []
    for node in nodes:
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [each for each in node.body if not is_docstring(each)]
        if isinstance(node, ast.ClassDef):
            declared = [each for each in node.body if isinstance(each, ast.AnnAssign)]
            fields += [(ast.unparse(each.target), f"{node.name} {ast.unparse(each)}") for each in declared]
            node.body = [each for each in node.body if each not in declared]
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    imports = {name for node in nodes for name in _imported_by(node)}
    return _Module(digest(ast.unparse(tree)), fields, attributes, imports)


def is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _imported_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        for alias in node.names:
            inner = f"{node.module}.{alias.name}"
            yield inner if inner.startswith("featquant.") and _find(inner) else node.module
    elif isinstance(node, ast.Constant) and isinstance(node.value, str) and GUEST_MODULE.fullmatch(node.value):
        yield node.value
