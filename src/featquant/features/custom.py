"""A feature from a user's class with fit and transform."""

import numpy as np
import pandas as pd

from featquant.config.feature import CustomFeature
from featquant.config.plugins import activate
from featquant.errors import InputError
from featquant.guest.construction import construct


def encode_custom(
    name: str, feature: CustomFeature, rows: pd.DataFrame, ratings: np.ndarray, parts: np.ndarray | None
) -> tuple[list[str], np.ndarray]:
    """`rows` begins with the training rows. Given their `parts`, each is encoded by a fit on the other parts."""
    activate(feature.sources)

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
