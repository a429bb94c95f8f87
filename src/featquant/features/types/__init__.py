"""The feature types. Each module here declares one or two: their settings, and how they are encoded."""

import pkgutil
from importlib import import_module

from featquant.features.base import Feature


def feature_types() -> list[type[Feature]]:
    modules = [import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    return [
        kind
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, Feature) and kind.__module__ == module.__name__
    ]
