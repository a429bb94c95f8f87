"""How the ratings are cut into training and test rows."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from featquant.config.document import Strict

MAX_SEED = 2**31 - 1


class Split(Strict):
    """How the ratings are cut into training and test rows."""

    type: Literal["k-fold", "new-users", "new-items", "time", "given"] = "k-fold"
    folds: int = Field(5, ge=1, le=100)
    seed: int = Field(0, ge=0, le=MAX_SEED)
    # Without it, the folds are consecutive blocks of the rows.
    shuffle: bool = True
    column: str | None = None
    test_share: float = Field(0.2, gt=0, lt=1)
    # In a given or time split, train on earlier ratings of a test pair too.
    keep_repeats: bool = False

    @model_validator(mode="before")
    @classmethod
    def _one_fold_by_default(cls, content: Any) -> Any:
        single = isinstance(content, dict) and content.get("type") in ("time", "given")
        return {"folds": 1} | content if single else content

    @model_validator(mode="after")
    def _keys_fit_type(self) -> Self:
        if (self.type == "time") != (self.column is not None):
            raise ValueError("'column' goes with 'type: time', which needs it")
        if self.type == "given" and self.folds > 1:
            raise ValueError("a given split has one fold")
        if self.type not in ("given", "time"):
            if self.folds < 2:
                raise ValueError("'folds' must be 2 or more")
            if self.keep_repeats:
                raise ValueError("'keep_repeats' goes with a given or time split")
        if self.type != "k-fold" and not self.shuffle:
            raise ValueError("'shuffle' goes with 'type: k-fold'")
        if self.type != "time" and self.test_share != Split.model_fields["test_share"].default:
            raise ValueError("'test_share' goes with 'type: time'")
        return self

    def __str__(self) -> str:
        if not self.shuffle:
            return "consecutive blocks of rows"
        named = {"time": f"split by {self.column}", "given": "given test file", "k-fold": f"split seed {self.seed}"}
        return named.get(self.type, f"{self.type} split, seed {self.seed}")
