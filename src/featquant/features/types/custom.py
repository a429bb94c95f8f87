"""A feature from a user's class with fit and transform."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from featquant.config.plugins import Plugin
from featquant.errors import InputError
from featquant.features.base import Columns, Feature
from featquant.features.encoding import Encoding
from featquant.features.inputs import Block
from featquant.guest.construction import construct


class CustomFeature(Feature, Plugin):
    """Your own class with fit(rows, ratings) and transform(rows)."""

    accepts = ("id", "number", "text", "date", "labels")
    type: Literal["custom"]
    column: Columns
    """The columns that it is given. They may include user and item."""
    uses_ratings: bool = False
    """Give it the training ratings, and fit it out of fold like a statistic."""

    def encode(self, name: str, encoding: Encoding) -> Block:
        rows = encoding.by_row(self.column, encoding.lookups)
        columns, values = _encoded(name, self, rows, encoding.problem.ratings, encoding.parts)
        return Block(name, "number", "rating", columns, values, from_ratings=self.uses_ratings, is_of_pairs=True)

    def for_pairs(self, block: Block, encoding: Encoding, pairs: dict[str, np.ndarray]) -> Block:
        if self.shuffle is not None:
            return super().for_pairs(block, encoding, pairs)
        positions = {owner: np.append(encoding.training(owner), new) for owner, new in pairs.items()}
        _, values = _encoded(block.name, self, encoding.by_row(self.column, positions), encoding.problem.ratings, None)
        return replace(block, values=values[encoding.n_train :])


def _encoded(
    name: str, feature: CustomFeature, rows: pd.DataFrame, ratings: np.ndarray, parts: np.ndarray | None
) -> tuple[list[str], np.ndarray]:
    """`rows` begins with the training rows. Given their `parts`, each is encoded by a fit on the other parts."""

    def encode(fit_on: np.ndarray, apply_to: np.ndarray) -> pd.DataFrame:
        try:
            transformer = construct(feature.target, feature.params, seed=0, methods=("fit", "transform"))
            transformer.fit(rows.iloc[fit_on].reset_index(drop=True), ratings[fit_on] if feature.uses_ratings else None)
            result = transformer.transform(rows.iloc[apply_to].reset_index(drop=True))
            encoded = pd.DataFrame(result.toarray() if hasattr(result, "toarray") else result).astype(float)
        except Exception as error:
            raise InputError(f"the feature '{name}': {type(error).__name__}: {error}") from error
        if len(encoded) != len(apply_to) or not np.isfinite(encoded.to_numpy()).all():
            raise InputError(f"the feature '{name}': transform must give each row finite numbers, with no gaps.")
        return encoded

    training = np.arange(len(ratings))
    whole = encode(training, np.arange(len(rows)))
    values = whole.to_numpy(copy=True)
    if parts is not None and feature.uses_ratings:
        for part in np.unique(parts):
            encoded = encode(training[parts != part], training[parts == part])
            if list(encoded) != list(whole):
                raise InputError(f"the feature '{name}' uses ratings, so every fit must give the same columns.")
            values[training[parts == part]] = encoded.to_numpy()
    return [name] if values.shape[1] == 1 else [f"{name}:{column}" for column in whole], values
