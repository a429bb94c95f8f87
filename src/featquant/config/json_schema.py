"""The JSON Schema of a study as people write it, shorthands included."""

import json
from typing import Any

from featquant.config import catalogue
from featquant.config.study import Study


def study_schema() -> str:
    schema = Study.model_json_schema()
    definitions: dict[str, Any] = schema["$defs"]
    schema["required"] = [key for key in schema["required"] if key not in ("name", "baseline_set")]
    schema["properties"]["extends"] = {"type": "string"}
    schema["anyOf"] = [{"required": schema.pop("required")}, {"required": ["extends"]}]
    # An entry may give only the keys in which it differs from the catalogue's.
    definitions["AlgorithmSpec"]["properties"]["extends"] = {"enum": catalogue.names("algorithm")}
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
