"""The question that a command asks of a study: which results are held against which."""

from collections.abc import Mapping
from itertools import combinations
from typing import Annotated, Any, ClassVar, Literal

import pandas as pd
from pydantic import Field

from featquant.config.document import Strict
from featquant.config.sets import FeatureSet
from featquant.study.choices import AnySplit

Sets = Mapping[str, FeatureSet]
# The smallest and the largest set of a derived study.
IDS, WHOLE = "ids", "all"


class Contrast(Strict):
    """One feature set against another."""

    # The columns that name it in a table.
    labels: dict[str, Any]
    # Contrasts of one family are corrected for one another.
    family: str = ""
    with_set: str
    without_set: str
    # The features that are shuffled in both sets for its placebo. Without any, it has no placebo.
    shuffled: list[str] = []

    def of_sets(self) -> "Contrast":
        """The same, named by its sets."""
        return self.model_copy(update={"labels": {"feature_set": self.with_set, "against": self.without_set}})

    def placebo_sets(self, sets: Sets) -> dict[str, tuple[str, list[str]]]:
        """By name, what stands for each of the two sets: that set, and those of its features which are shuffled."""
        found = {}
        for name in (self.with_set, self.without_set):
            own = [feature for feature in sets[name].features if feature in self.shuffled]
            found[f"{name}, with shuffled {', '.join(own)}" if own else name] = name, own
        return found


def between_sets(larger: str, smaller: str, sets: Sets, ids: list[str]) -> Contrast:
    shuffled = [name for name in dict.fromkeys(sets[larger].features + sets[smaller].features) if name not in ids]
    return Contrast(labels={}, with_set=larger, without_set=smaller, shuffled=shuffled).of_sets()


def by_size(sets: Sets) -> list[str]:
    return sorted(sets, key=lambda name: len(sets[name].features))


class Design(Strict):
    # The columns that name a contrast.
    labels: ClassVar[tuple[str, ...]]
    # Whether a contrast is listed even when one fold and one seed give it no interval.
    shows_estimates: ClassVar[bool] = False

    kind: str
    # The situations, where there are others than the study's split.
    splits: list[AnySplit] = []
    # An algorithm's entries, where it has one for each of several seeds.
    seeds: dict[str, list[str]] = {}
    # The situations whose folds are enough to show a model's noise, so that the first seed serves.
    with_one_seed: list[str] = []
    # Features that give the test ratings away, each with the reason.
    leaks: dict[str, str] = {}

    @property
    def further_seeds(self) -> set[str]:
        return {name for entries in self.seeds.values() for name in entries[1:]}

    def runs(self, entry: str, split: str) -> bool:
        return not (split in self.with_one_seed and entry in self.further_seeds)

    def contrasts(self, sets: Sets, ids: list[str]) -> list[Contrast]:
        """Those that get a verdict. `ids` names the features that are ids."""
        raise NotImplementedError

    def breakdowns(self, sets: Sets, ids: list[str]) -> list[Contrast]:
        """Those that are also judged by the length of a history. The first has the most features against the fewest."""
        return [between_sets(WHOLE, IDS, sets, ids)]

    def requests(self, feature_set: str) -> dict[str, Any]:
        """What this set's cells are asked for besides predictions."""
        return {}

    def completed(self, effects: pd.DataFrame, budget: str) -> pd.DataFrame:
        """The table of its verdicts, as users get it."""
        return effects


class Comparison(Design):
    """`run`: each pair of feature sets."""

    labels = ("feature_set", "against")
    kind: Literal["run"] = "run"

    def contrasts(self, sets: Sets, ids: list[str]) -> list[Contrast]:
        pairs = combinations(by_size(sets), 2)
        return [between_sets(b, a, sets, ids) for a, b in pairs if sets[a].rows == sets[b].rows]

    def breakdowns(self, sets: Sets, ids: list[str]) -> list[Contrast]:
        smallest = by_size(sets)[0]
        return [each for each in self.contrasts(sets, ids) if each.without_set == smallest][-1:]


class Derived(Design):
    """A design that takes one feature set apart."""

    whole_set: str
    listed: list[Contrast]

    def contrasts(self, sets: Sets, ids: list[str]) -> list[Contrast]:
        return self.listed


class Ablation(Derived):
    """`ablate`: each feature added to the ids, and dropped from the whole."""

    labels = ("feature", "comparison")
    kind: Literal["ablation"] = "ablation"
    # Whether the side without a feature has a shuffled copy of it.
    placebo: bool = False

    def breakdowns(self, sets: Sets, ids: list[str]) -> list[Contrast]:
        added = [each.of_sets() for each in self.listed if each.family == "add" and each.with_set != WHOLE]
        return [*super().breakdowns(sets, ids), *added]

    def requests(self, feature_set: str) -> dict[str, Any]:
        return {"describe": feature_set == WHOLE}

    def completed(self, effects: pd.DataFrame, budget: str) -> pd.DataFrame:
        effects = effects.assign(against="placebo") if self.placebo else effects.copy()
        effects.insert(list(effects).index("against") + 1, "budget", budget)
        return effects


class Curve(Derived):
    """`curve`: more and more features, and side features that more and more owners have."""

    labels = ("feature", "known_share")
    shows_estimates = True
    kind: Literal["curve"] = "curve"
    counts: list[int]
    # For each random order, the set at each count.
    orders: list[list[str]]

    def requests(self, feature_set: str) -> dict[str, Any]:
        return {"best_counts": tuple(self.counts)} if feature_set == WHOLE else {}

    def completed(self, effects: pd.DataFrame, budget: str) -> pd.DataFrame:
        """Features without a lower coverage were only judged to complete their family."""
        return effects[effects.feature.isin(effects.feature[effects.known_share < 1])].reset_index(drop=True)


AnyDesign = Annotated[Comparison | Ablation | Curve, Field(discriminator="kind")]
