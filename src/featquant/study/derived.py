"""The studies that `ablate` and `curve` derive from one feature set. Every derived set has that set's rows."""

import random
from collections.abc import Sequence
from typing import Any

from featquant.config.algorithm import AlgorithmSpec
from featquant.config.sets import FeatureSet
from featquant.data.splits import Split
from featquant.errors import InputError, unknown_name
from featquant.features.base import Feature, SideFeature
from featquant.study.designs import IDS, WHOLE, Ablation, Contrast, Curve
from featquant.study.model import POPULAR, Study

# With one fold, only further seeds can show how much of a difference is a model's own noise.
SEEDS_FOR_ONE_FOLD = 3
SEED_STEP = 1000
CURVE_COUNTS = (1, 2, 3, 5, 8, 12, 18, 27, 40, 60, 90)


class _Whole:
    """The set to take apart, by default the largest; the algorithms that can use it; and the sets derived so far."""

    def __init__(self, study: Study, name: str | None, command: str) -> None:
        sets = study.feature_sets
        self.study, self.name = study, name or max(sets, key=lambda each: len(sets[each].features))
        if self.name not in sets:
            raise InputError(unknown_name("feature set", self.name, sets))
        self.leaks = {each: why for each, why in study.design.leaks.items() if each in sets[self.name].features}
        self.features: dict[str, Feature] = {
            each: study.features[each] for each in sets[self.name].features if each not in self.leaks
        }
        self.all = list(self.features)
        self.ids = [each for each in self.all if self.features[each].type == "id"]
        self.others = [each for each in self.all if each not in self.ids]
        if not (self.ids and self.others):
            raise InputError(
                f"{command} needs a feature set with an id and another feature, which '{self.name}' is not."
                + "".join(f" '{each}' is left out: {why}." for each, why in self.leaks.items())
            )
        self.specs = [s.model_copy(update={"sweep": {}}) for s in study.algorithms if s.uses_features and not s.point]
        if not self.specs:
            raise InputError(f"{command} needs an algorithm that uses features.")
        self._sets = {tuple(self.ids): IDS, tuple(self.all): WHOLE}

    def ids_and(self, others: list[str]) -> list[str]:
        return [each for each in self.all if each in self.ids or each in others]

    def named(self, features: list[str], label: str) -> str:
        """Add a set, unless it is there under another name."""
        return self._sets.setdefault(tuple(features), label)

    def variant(self, name: str, label: str, **changes: Any) -> str:
        """Add a changed copy of a feature."""
        if (copy := f"{name} ({label})") in self.all:
            raise InputError(f"the feature name '{copy}' is needed for a copy of '{name}'; rename that feature.")
        self.features[copy] = self.features[name].model_copy(update=changes)
        return copy

    def contrast(self, members: list[str], having: list[str], label: str, placebo: bool) -> dict[str, Any]:
        """The sets with and without the members. With `placebo`, the second has shuffled copies of them."""
        lacking = [each for each in having if each not in members]
        if placebo:
            copies = {each: self.variant(each, "placebo", shuffle=self.others.index(each)) for each in members}
            lacking = [copies.get(each, each) for each in having]
        return {
            "with_set": self.named(having, label),
            "without_set": self.named(lacking, f"{label} (placebo)" if placebo else label),
            "shuffled": [] if placebo else members,
        }

    def derive(self, entries: dict[str, list[AlgorithmSpec]], **changes: Any) -> Study:
        rows = self.study.feature_sets[self.name].rows
        if changes.get("top_n", self.study.top_n):
            entries = entries | {POPULAR: [spec for spec in self.study.algorithms if spec.name == POPULAR]}
        changes |= dict.fromkeys(("importance", "published", "baseline_algorithm")) | {
            "features": self.features,
            "feature_sets": {name: FeatureSet(features=list(each), rows=rows) for each, name in self._sets.items()},
            "baseline_set": IDS,
            "algorithms": [spec for specs in entries.values() for spec in specs],
            "clip": [spec.name for name, specs in entries.items() if self.study.clips(name) for spec in specs],
        }
        derived = self.study.model_copy(update=changes)
        if problem := derived.size_problem():
            raise InputError(problem)
        return derived


def ablation_study(
    study: Study, whole_set: str | None, splits: list[Split], folds: Sequence[int] | None, placebo: bool
) -> Study:
    """Each feature and group added to the ids and dropped from the whole. Every algorithm keeps its budget."""
    whole, contrasts = _Whole(study, whole_set, "ablate"), []
    judged = {name: [name] for name in whole.others}
    judged |= {name: [each for each in whole.others if each in group] for name, group in study.groups.items()}
    for name, members in judged.items():
        comparisons = {"add": (whole.ids_and(members), f"{IDS} + {name}"), "drop": (whole.all, f"{WHOLE} - {name}")}
        for comparison, (having, label) in comparisons.items() if members else ():
            sets = whole.contrast(members, having, label, placebo)
            family = f"{comparison} a group" if name in study.groups else comparison
            contrasts.append(Contrast(labels={"feature": name, "comparison": comparison}, family=family, **sets))

    def seeded(spec: AlgorithmSpec, n: int) -> AlgorithmSpec:
        changes = {"name": f"{spec.name} (seed {n + 1})", "seed_offset": spec.seed_offset + n * SEED_STEP}
        return spec.model_copy(update=changes) if n else spec

    several = [split.type for split in splits if sum(not folds or n + 1 in folds for n in range(split.n_folds)) > 1]
    n_seeds = 1 if len(several) == len(splits) else SEEDS_FOR_ONE_FOLD
    entries = {spec.name: [seeded(spec, n) for n in range(n_seeds)] for spec in whole.specs}
    seeds = {name: [spec.name for spec in specs] for name, specs in entries.items()}
    design = Ablation(
        whole_set=whole.name,
        placebo=placebo,
        listed=contrasts,
        seeds=seeds,
        with_one_seed=several,
        splits=splits,
        leaks=whole.leaks,
    )
    return whole.derive(entries, design=design, split=splits[0], splits=[*study.splits, study.split])


def curve_study(study: Study, whole_set: str | None) -> Study:
    """Features in random orders, and side features at lower coverage. The cells of the whole find the best order."""
    whole, settings = _Whole(study, whole_set, "curve"), study.curve
    counts = sorted({count for count in settings.counts or CURVE_COUNTS if count < len(whole.others)})
    contrasts = []
    # At full coverage these are the contrasts that `ablate` calls "add", so the two give the same verdicts.
    for name in whole.others if settings.known_shares else ():
        full = whole.ids_and([name])
        feature = whole.features[name]
        # A log has the time of every row, and in a part of it the probe would find no moods.
        can_have_gaps = isinstance(feature, SideFeature) and feature.columns() != [study.time_column]
        shares = sorted(set(settings.known_shares)) if can_have_gaps else []
        for share in [*shares, 1.0]:
            partial = whole.variant(name, f"{100 * share:g}% known", known_share=share) if share < 1 else name
            having = [partial if each == name else each for each in full]
            sets = whole.contrast([partial], having, f"{IDS} + {partial}", placebo=False)
            labels = {"feature": name, "known_share": share}
            contrasts.append(Contrast(labels=labels, family="add" if share == 1 else "add a share", **sets))
    orders = []
    for number in range(1, settings.random_orders + 1):
        order = random.Random(number).sample(whole.others, len(whole.others))
        orders.append([whole.named(whole.ids_and(order[:n]), f"random order {number}, first {n}") for n in counts])
    design = Curve(whole_set=whole.name, counts=counts, orders=orders, listed=contrasts, leaks=whole.leaks)
    entries = {spec.name: [spec.model_copy(update={"rerank": None})] for spec in whole.specs}
    length, top_n = study.main_metric.length, study.top_n
    return whole.derive(
        entries, design=design, top_n=top_n.model_copy(update={"lengths": [length]}) if top_n and length else None
    )
