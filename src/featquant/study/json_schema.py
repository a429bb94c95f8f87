"""The JSON Schema of a study as people write it, shorthands included."""

import ast
import inspect
import json
import sys
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from featquant.algorithms.registry import adapter_names
from featquant.config import catalogue
from featquant.data.splits import SPLITS
from featquant.study.model import Study
from featquant.support.code import is_docstring


class _Described(GenerateJsonSchema):
    """Gives each key the docstring under its field. Pydantic can too, but would read the source on every start."""

    def model_schema(self, schema: Any) -> dict[str, Any]:
        described, model = super().model_schema(schema), schema["cls"]
        docstrings: dict[str, str] = {}
        for base in reversed(model.__mro__):
            if base.__module__.startswith("featquant."):
                docstrings |= _field_docstrings(base.__module__).get(base.__name__, {})
        for name, field in model.model_fields.items():
            if name in docstrings and (key := field.alias or name) in described["properties"]:
                described["properties"][key]["description"] = docstrings[name]
        return described


@cache
def _field_docstrings(module: str) -> dict[str, dict[str, str]]:
    """By class and field."""
    return {
        node.name: {
            ast.unparse(field.target): inspect.cleandoc(ast.literal_eval(ast.unparse(following)))
            for field, following in pairwise(node.body)
            if isinstance(field, ast.AnnAssign) and is_docstring(following)
        }
        for node in ast.parse(inspect.getsource(sys.modules[module])).body
        if isinstance(node, ast.ClassDef)
    }


def study_schema() -> str:
    schema = Study.model_json_schema(schema_generator=_Described)
    definitions: dict[str, Any] = schema["$defs"]
    schema["required"] = [key for key in schema["required"] if key not in ("name", "baseline_set")]
    schema["properties"]["extends"] = {
        "type": "string",
        "description": "A study that ships, or a file in this folder, that supplies the top-level keys this one lacks.",
    }
    splits = schema["properties"]["splits"]
    splits["items"] = {"anyOf": [{"enum": list(SPLITS)}, splits["items"]]}
    for name in (kind.__name__ for key, kind in SPLITS.items() if key != "k-fold"):
        definitions[name]["required"] = ["type", *definitions[name].get("required", [])]
    schema["anyOf"] = [{"required": schema.pop("required")}, {"required": ["extends"]}]
    # An entry may give only the keys in which it differs from the catalogue's.
    entry = definitions["AlgorithmSpec"]["properties"]
    entry["extends"] = {"enum": catalogue.names("algorithm"), "description": "The catalogue entry to start from."}
    entry["adapter"]["enum"] = adapter_names()
    data = definitions["DataSpec"]
    data["properties"]["extends"] = {"enum": catalogue.names("data set"), "description": "The data set to start from."}
    data["anyOf"] = [{"required": data.pop("required")}, {"required": ["extends"]}]
    for partial in ("Tuning", "Environment", "LargeData", "Plugin"):
        del definitions[partial]["required"]
    shorthands = {
        "AlgorithmSpec": {"enum": catalogue.names("algorithm")},
        "DataSpec": {"enum": catalogue.names("data set")},
        "Column": definitions["Column"]["properties"]["type"],
        "FeatureSet": definitions["FeatureSet"]["properties"]["features"],
        **{name: {"type": "string"} for name in ("Published", "TestFile", "Plugin")},
    }
    for name, shorthand in shorthands.items():
        definitions[name] = {"anyOf": [shorthand, definitions[name]]}
    for definition in definitions.values():
        for form in definition.get("anyOf", [definition]):
            for key in {"missing", "unrated"} & set(form.get("properties", {})):
                form["properties"][key]["items"] = {"type": ["string", "number"]}
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema, indent=1)
