"""Values that mean the same and are typed differently."""

import unicodedata
from collections.abc import Iterable

import pandas as pd


def _plain(value: str) -> str:
    """A code, which has digits or one letter, may mean something by its case."""
    value = " ".join(unicodedata.normalize("NFKC", value).split())
    return value if len(value) < 2 or any(map(str.isdigit, value)) else value.casefold().rstrip(".")


def respellings(values: Iterable[str]) -> dict[str, str]:
    """From each rarer spelling to the commonest."""
    commonest: dict[str, str] = {}
    by_count = pd.Series(list(values), dtype=object).value_counts().index
    return {value: usual for value in by_count if (usual := commonest.setdefault(_plain(value), value)) != value}
