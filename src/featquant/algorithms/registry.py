"""Find adapters. The adapter `a-b` is the class with `traits` in the module `a_b` of one of the families."""

import ast
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

from featquant.algorithms.base import Algorithm, Context
from featquant.algorithms.traits import Traits
from featquant.config.algorithm import AlgorithmSpec


@dataclass(frozen=True)
class Adapter:
    module: str
    class_name: str
    traits: Traits


@cache
def adapter_named(name: str) -> Adapter | None:
    file = _family_files().get(name)
    for node in ast.parse(file.read_bytes()).body if file else ():
        for statement in node.body if isinstance(node, ast.ClassDef) else ():
            match statement:
                case ast.Assign(targets=[ast.Name("traits")], value=ast.Call(keywords=keywords)):
                    assert file and isinstance(node, ast.ClassDef)
                    traits = Traits(**{str(each.arg): ast.literal_eval(each.value) for each in keywords})
                    return Adapter(f"{__package__}.{file.parent.name}.{file.stem}", node.name, traits)
    return None


def adapter_names() -> list[str]:
    return sorted(filter(adapter_named, _family_files()))


def adapter_of(spec: AlgorithmSpec) -> Adapter:
    adapter = adapter_named(spec.adapter)
    assert adapter, "loading a study checks its adapters"
    return adapter


def create(spec: AlgorithmSpec, context: Context) -> Algorithm:
    adapter = adapter_of(spec)
    return getattr(import_module(adapter.module), adapter.class_name)(spec, context)


@cache
def _family_files() -> dict[str, Path]:
    return {file.stem.replace("_", "-"): file for file in Path(__file__).parent.glob("*/*.py")}
