"""Text as the vectors of a sentence-transformers model."""

from typing import Literal

import numpy as np
import pandas as pd
from filelock import FileLock

from featquant.errors import InputError, UnavailableError
from featquant.features.base import Columns, SideFeature
from featquant.features.columns import joined_texts, vector_block
from featquant.features.inputs import Block
from featquant.support.extras import missing_extras
from featquant.support.files import cache_folder, replacing
from featquant.support.hashing import digest


class EmbeddingFeature(SideFeature):
    """What a pretrained model makes of some text. The vectors are computed once, and kept in the cache folder."""

    accepts = ("text", "labels")
    typical_columns = 200
    type: Literal["embedding"]
    column: Columns
    """One column of text or labels, or several."""
    model: str
    """The name of a sentence-transformers model on Hugging Face, or its folder."""
    revision: str | None = None
    """The model's commit. A key covers the name and this, not the weights."""

    def encode_table(self, name: str, owner: str, table: pd.DataFrame, training: np.ndarray) -> Block:
        texts = joined_texts(table[self.column])
        codes, distinct = pd.factorize(texts)
        vectors = self._vectors(list(distinct))[codes]
        return vector_block(name, owner, np.where((texts == "").to_numpy()[:, None], np.nan, vectors), training)

    def _vectors(self, texts: list[str]) -> np.ndarray:
        path = cache_folder() / "vectors" / f"{digest(self.model, self.revision, texts)}.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                vectors = self._embed(texts)
                with replacing(path) as draft, draft.open("wb") as file:
                    np.save(file, vectors)
        return np.load(path)

    def _embed(self, texts: list[str]) -> np.ndarray:
        if cure := missing_extras(["sentence_transformers"]):
            raise UnavailableError(cure)
        from sentence_transformers import SentenceTransformer

        try:
            model = SentenceTransformer(self.model, revision=self.revision, device="cpu")
        except (OSError, ValueError) as error:
            raise InputError(f"the model '{self.model}' cannot be loaded: {error}") from error
        return model.encode(texts, show_progress_bar=False)
