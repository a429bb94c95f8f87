"""Every key of a study and every parameter of the Python interface says what it is for."""

import inspect
import json
import re

import featquant
from featquant.api import AblateOptions, RunOptions
from featquant.study.json_schema import study_schema


def keys_of(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", {}).items()
    if isinstance(schema, dict | list):
        for inner in schema.values() if isinstance(schema, dict) else schema:
            yield from keys_of(inner)


def test_every_key_in_the_schema_has_a_description():
    keys = list(keys_of(json.loads(study_schema())))
    assert len(keys) > 232 and [name for name, key in keys if not key.get("description")] == []


def test_every_public_function_documents_its_parameters():
    public = [getattr(featquant, name) for name in featquant.__all__]
    public += [each for name, each in vars(featquant.Results).items() if not name.startswith("_")]
    further = {"run": set(RunOptions.__annotations__), "ablate": {"options", *AblateOptions.__annotations__}}
    further["ablate"] -= further["run"]
    for function in filter(inspect.isfunction, public):
        names = set(inspect.signature(function).parameters) - {"self", "options"} | further.get(
            function.__name__, set()
        )
        assert names <= set(re.findall(r"(?m)^    (\w+): ", inspect.getdoc(function))), function


def test_an_entry_that_extends_linear_may_replace_its_class_and_its_step(study):
    steps = {"scale": {"class": "sklearn.preprocessing.PolynomialFeatures"}}
    entry = {"name": "mine", "extends": "linear", "class": "sklearn.tree.ExtraTreeRegressor", "steps": steps}
    assert featquant.run(study(algorithms=[entry]), folds=1, feature_sets="ids").ok
