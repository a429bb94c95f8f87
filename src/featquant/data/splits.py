"""The ways to cut rows into training and test rows. Each class with a `type` is one that a study can name."""

from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from featquant.config.document import Strict
from featquant.data.rows import Fold, Rows, deal
from featquant.errors import InputError

MAX_SEED = 2**31 - 1
# A share of unseen users or items below the first is not trained for, and one above the second counts as all.
FEW, NEARLY_ALL = 0.1, 0.9
# Where some users are known, so many training rows at most go without their id.
MAX_HIDDEN = 0.8
# Very many groups are held out in whole percents, and fewer one by one.
PERCENT = 100


class Split(Strict):
    """How the ratings are cut into training and test rows."""

    # Which of the keys that only some splits have this one takes.
    takes: ClassVar[tuple[str, ...]] = ("repeats",)
    # What no test row shares with a training row: "user", "item" or "time".
    unseen: ClassVar[str | None] = None
    # Whom a model that is scored this way serves.
    situation: ClassVar[str]
    # What its test rows are, in a few words.
    tested_on: ClassVar[str]
    # What is dealt into folds, for messages.
    unit: ClassVar[str] = "user-item pairs"
    # Whether it needs `Rows.contexts`.
    reads_contexts: ClassVar[bool] = False

    type: str
    """The kind of split."""
    folds: int = Field(5, ge=1, le=100)
    """How many sets of test rows."""
    repeats: int = Field(1, ge=1, le=20)
    """Deal the folds this many times, each with the next seed. It steadies verdicts on small data."""
    seed: int = Field(0, ge=0, le=MAX_SEED)
    """The seed of the deal."""
    shuffle: bool = True
    """For k-fold. Without it, the folds are consecutive blocks of the rows."""
    column: str | None = None
    """For time and leave-last-out: the date or number to split by."""
    test_share: float = Field(0.2, gt=0, lt=1)
    """For time: the share of the rows that all windows hold together."""
    keep_repeats: bool = False
    """Where a pair can be on both sides: train on its ratings too, or count its repeated interaction as a hit."""
    of_interactions: SkipJsonSchema[bool] = False

    @model_validator(mode="after")
    def _keys_fit_type(self) -> Self:
        for key in ("repeats", "shuffle", "column", "test_share", "keep_repeats"):
            if self.differs(key) and key not in self.takes:
                raise ValueError(f"'{key}' has no effect with 'type: {self.type}'")
        if "repeats" in self.takes and self.folds < 2:
            raise ValueError("'folds' must be 2 or more")
        if self.repeats > 1 and not self.shuffle:
            raise ValueError("'repeats' needs 'shuffle', or every repeat would have the same folds")
        return self

    @property
    def n_folds(self) -> int:
        return self.folds * self.repeats

    def __str__(self) -> str:
        return f"{self.type} split, seed {self.seed}"

    @property
    def lists_repeats(self) -> bool:
        """Whether a list may hold what its user has already chosen."""
        return self.reads_contexts or (self.of_interactions and self.keep_repeats)

    def groups(self, rows: Rows) -> np.ndarray:
        """Rows with the same number always fall on the same side of a cut."""
        return rows.pairs()

    def cut(self, rows: Rows, in_test_file: np.ndarray) -> list[Fold]:
        """The folds, as positions in `rows`."""
        folds = []
        for repeat in range(self.repeats):
            part = deal(self.groups(rows), self.unit, self.folds, self.seed + repeat if self.shuffle else None)
            folds += [self._fold(rows, part == fold) for fold in range(self.folds)]
        return folds

    def validation(self, rows: Rows, share: float, seed: int) -> Fold:
        """Hold out that share of some training rows, in the way that test rows are held out."""
        groups = self.groups(rows)
        n_groups = len(pd.unique(groups))
        parts = PERCENT if n_groups > PERCENT**2 else max(n_groups, 2)
        n_held_out = np.clip(round(share * parts), 1, parts - 1)
        return self._fold(rows, deal(groups, self.unit, parts, seed) < n_held_out)

    def hidden_shares(self, training: Rows) -> dict[str, float]:
        """For the user and the item: the share of training rows that must do without their history, as test rows do."""
        return {self.unseen: 1} if self.unseen else {}

    def trained_as(self, rows: Rows, fold: Fold) -> "Split":
        """The split that this fold's models are trained and tuned for."""
        return self

    def _fold(self, rows: Rows, held_out: np.ndarray) -> Fold:
        return np.flatnonzero(~held_out), np.flatnonzero(held_out)

    def _without_repeats(self, rows: Rows, fold: Fold) -> Fold:
        (train, test), pairs = fold, rows.pairs()
        if self.keep_repeats:
            return fold
        if self.of_interactions:
            # Taking the earlier one away would tell a model which items come back.
            return train, test[~np.isin(pairs[test], pairs[train])]
        return train[~np.isin(pairs[train], pairs[test])], test


class KFold(Split):
    """Test rows are random user-item pairs."""

    takes = ("repeats", "shuffle")
    situation = "known users and items"
    tested_on = "random user-item pairs"
    type: Literal["k-fold"] = "k-fold"

    def __str__(self) -> str:
        return f"split seed {self.seed}" if self.shuffle else "consecutive blocks of rows"


class NewUsers(Split):
    """Test rows are all ratings of random users."""

    unseen = "user"
    situation = "new users"
    tested_on = "users who are not in the training rows"
    unit = "users"
    type: Literal["new-users"] = "new-users"

    def groups(self, rows: Rows) -> np.ndarray:
        return rows.users


class NewItems(Split):
    """Test rows are all ratings of random items."""

    unseen = "item"
    situation = "new items"
    tested_on = "items that are not in the training rows"
    unit = "items"
    type: Literal["new-items"] = "new-items"

    def groups(self, rows: Rows) -> np.ndarray:
        return rows.items


class NewContext(Split):
    """Test rows are user-item pairs that training has in another context."""

    situation = "a known pair in a new context"
    tested_on = "pairs that training has in another context"
    unit = "pairs in a context"
    reads_contexts = True
    type: Literal["new-context"] = "new-context"

    def groups(self, rows: Rows) -> np.ndarray:
        assert rows.contexts is not None
        return pd.factorize(rows.pairs())[0].astype(np.int64) << 32 | rows.contexts

    def _fold(self, rows: Rows, held_out: np.ndarray) -> Fold:
        pairs = rows.pairs()
        return np.flatnonzero(~held_out), np.flatnonzero(held_out & np.isin(pairs, pairs[~held_out]))


class ByTime(Split):
    """Test rows are the latest, in consecutive windows. Each window is predicted from all before it."""

    takes = ("column", "test_share", "keep_repeats")
    unseen = "time"
    situation = "a later time"
    tested_on = "the latest rows, after training on earlier ones"
    type: Literal["time"] = "time"
    folds: int = Field(1, ge=1, le=100)
    column: str

    def __str__(self) -> str:
        return f"split by {self.column}"

    def cut(self, rows: Rows, in_test_file: np.ndarray) -> list[Fold]:
        return self._windows(rows, self.test_share, self.folds)

    def validation(self, rows: Rows, share: float, seed: int) -> Fold:
        return self._windows(rows, share, 1)[0]

    def hidden_shares(self, training: Rows) -> dict[str, float]:
        latest = self.validation(training, self.test_share / self.folds, self.seed)
        shares = {owner: training.unseen_share(latest, owner) for owner in ("user", "item")}
        return {owner: min(share, MAX_HIDDEN) for owner, share in shares.items() if share >= FEW}

    def _windows(self, rows: Rows, share: float, count: int) -> list[Fold]:
        """No cut divides a moment."""
        times = np.asarray(rows.times, float)
        if missing := np.isnan(times).sum():
            cure = f"Drop them with 'rows: {{require: [{self.column}]}}'."
            raise InputError(f"{missing:,} ratings have no {self.column} to split by. {cure}")
        starts = np.quantile(times, np.linspace(1 - share, 1, count + 1)[:-1], method="higher")
        folds = [
            (np.flatnonzero(times < start), np.flatnonzero((start <= times) & (times < end)))
            for start, end in zip(starts, [*starts[1:], np.inf], strict=True)
        ]
        return [self._without_repeats(rows, fold) for fold in folds]


class LeaveLastOut(Split):
    """Test rows are each user's latest, by `column` or else by the order of the rows. A user keeps at least one."""

    takes = ("column", "keep_repeats")
    situation = "each user's next choice"
    tested_on = "each user's latest row"
    type: Literal["leave-last-out"] = "leave-last-out"
    folds: int = Field(1, ge=1, le=1)

    def __str__(self) -> str:
        return "each user's last row left out"

    def cut(self, rows: Rows, in_test_file: np.ndarray) -> list[Fold]:
        return [self.validation(rows, 1, self.seed)]

    def validation(self, rows: Rows, share: float, seed: int) -> Fold:
        # Rows of one moment are in a random order, since a file often sorts them by item.
        order = np.arange(len(rows))
        if self.column and rows.times is not None:
            order = np.random.default_rng(self.seed).permutation(len(rows))
            order = order[np.argsort(np.nan_to_num(rows.times[order], nan=-np.inf), kind="stable")]
        last, held_out = np.zeros(rows.users.max() + 1, int), np.zeros(len(rows), bool)
        last[rows.users[order]] = order
        held_out[last[np.bincount(rows.users) > 1]] = True
        return self._without_repeats(rows, self._fold(rows, held_out))


class Given(Split):
    """Test rows are those of the file under `data: test`."""

    takes = ("keep_repeats",)
    situation = "the given test rows"
    tested_on = "the rows of the test file"
    type: Literal["given"] = "given"
    folds: int = Field(1, ge=1, le=1)

    def __str__(self) -> str:
        return "given test file"

    def cut(self, rows: Rows, in_test_file: np.ndarray) -> list[Fold]:
        return [self._without_repeats(rows, self._fold(rows, in_test_file))]

    def trained_as(self, rows: Rows, fold: Fold) -> Split:
        """A test file of new users or items states a situation, as the name of a split does."""
        for split in (NewUsers(of_interactions=self.of_interactions), NewItems(of_interactions=self.of_interactions)):
            if rows.unseen_share(fold, str(split.unseen)) >= NEARLY_ALL:
                return split
        return self


SPLITS: dict[str, type[Split]] = {kind.model_fields["type"].default: kind for kind in Split.__subclasses__()}
