"""Words."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from featquant.features.base import Columns, SideFeature
from featquant.features.columns import joined_texts
from featquant.features.inputs import MISSING, Block

# Two or more letters, and the same with digits too.
WORD, WORD_OR_NUMBER = r"\b[^\W\d]{2,}\b", r"\b\w\w+\b"


class TextFeature(SideFeature):
    """TF-IDF of the commonest words. Each user's or item's text counts once, however many ratings it has."""

    accepts = ("text", "labels")
    typical_columns = 50
    type: Literal["text"]
    column: Columns
    """One column of text or labels, or several."""
    otherwise: list[str] = []
    """Columns that are read where every one of `column` is a gap."""
    max_terms: int = Field(50, ge=1, le=100_000)
    """How many of the commonest words get a column."""
    stop_words: Literal["english"] | None = "english"
    """The language whose commonest words are left out, or null."""
    numbers: bool = True
    """Whether a number, such as a year, counts as a word."""

    def columns(self) -> list[str]:
        return [*self.column, *self.otherwise]

    def encode_table(self, name: str, owner: str, table: pd.DataFrame, training: np.ndarray) -> Block:
        from scipy import sparse
        from sklearn.feature_extraction.text import TfidfVectorizer

        texts = joined_texts(table[self.column])
        if self.otherwise:
            texts = texts.where(texts != "", joined_texts(table[self.otherwise]))
        seen, missing = texts.iloc[np.unique(training)], (texts == "").to_numpy(np.float32)
        columns, parts = [], []
        vectoriser = TfidfVectorizer(
            max_features=self.max_terms,
            stop_words=self.stop_words,
            token_pattern=WORD_OR_NUMBER if self.numbers else WORD,
            dtype=np.float32,
        )
        known, words = seen[seen != ""], vectoriser.build_analyzer()
        if any(words(text) for text in known):
            columns += [f"{name}={word}" for word in vectoriser.fit(known).get_feature_names_out()]
            parts.append(vectoriser.transform(texts))
        if len(known) < len(seen) or not parts:
            columns.append(f"{name}={MISSING}")
            parts.append(sparse.csr_array(missing[:, None]))
        return Block(name, "text", owner, columns, sparse.csr_array(sparse.hstack(parts)))
