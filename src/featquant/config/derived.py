"""The studies that `ablate` and `curve` derive from one feature set. Every derived set has that set's rows."""

import random
from typing import Any, Literal

from featquant.config.algorithm import AlgorithmSpec
from featquant.config.feature import Feature, FeatureSet, SideFeature
from featquant.config.study import Ablation, Contrast, Curve, Study
from featquant.errors import InputError, unknown_name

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
        self.features: dict[str, Feature] = {each: study.features[each] for each in sets[self.name].features}
        self.all = list(self.features)
        self.ids = [each for each in self.all if self.features[each].type == "id"]
        self.others = [each for each in self.all if each not in self.ids]
        if not (self.ids and self.others):
            raise InputError(
                f"{command} needs a feature set with an id and another feature, which '{self.name}' is not."
            )
        self.specs = [s.model_copy(update={"sweep": {}}) for s in study.algorithms if s.uses_features and not s.point]
        if not self.specs:
            raise InputError(f"{command} needs an algorithm that uses features.")
        self._sets = {tuple(self.ids): "ids", tuple(self.all): "all"}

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

    def derive(self, entries: dict[str, list[AlgorithmSpec]], **changes: Any) -> Study:
        rows = self.study.feature_sets[self.name].rows
        changes |= dict.fromkeys(("importance", "published", "baseline_algorithm")) | {
            "features": self.features,
            "feature_sets": {name: FeatureSet(features=list(each), rows=rows) for each, name in self._sets.items()},
            "baseline_set": "ids",
            "algorithms": [spec for specs in entries.values() for spec in specs],
            "clip": [spec.name for name, specs in entries.items() if self.study.clips(name) for spec in specs],
        }
        derived = self.study.model_copy(update=changes)
        if problem := derived.size_problem():
            raise InputError(problem)
        return derived


def ablation_study(study: Study, whole_set: str | None, n_folds: int, placebo: bool) -> Study:
    """Each feature added to the ids and dropped from the whole. Every algorithm keeps its budget."""
    whole, contrasts = _Whole(study, whole_set, "ablate"), []
    for position, name in enumerate(whole.others):
        stand_in = [whole.variant(name, "placebo", shuffle=position)] if placebo else []
        comparisons: dict[Literal["add", "drop"], list[str]] = {"add": whole.ids_and([name]), "drop": whole.all}
        for comparison, having in comparisons.items():
            lacking = [each for kept in having for each in (stand_in if kept == name else [kept])]
            label = f"ids + {name}" if comparison == "add" else f"all - {name}"
            with_set, without_set = whole.named(having, label), whole.named(lacking, label + " (placebo)" * placebo)
            contrasts.append(Contrast(feature=name, comparison=comparison, with_set=with_set, without_set=without_set))

    def seeded(spec: AlgorithmSpec, n: int) -> AlgorithmSpec:
        changes = {"name": f"{spec.name} (seed {n + 1})", "seed_offset": spec.seed_offset + n * SEED_STEP}
        return spec.model_copy(update=changes) if n else spec

    entries = {s.name: [seeded(s, n) for n in range(SEEDS_FOR_ONE_FOLD if n_folds == 1 else 1)] for s in whole.specs}
    repeats = {name: [spec.name for spec in specs] for name, specs in entries.items()}
    ablation = Ablation(whole_set=whole.name, placebo=placebo, contrasts=contrasts, repeats=repeats)
    return whole.derive(entries, ablation=ablation)


def curve_study(study: Study, whole_set: str | None) -> Study:
    """Features in random orders, and side features at lower coverage. The cells of `all` find the best order."""
    whole, settings = _Whole(study, whole_set, "curve"), study.curve
    counts = sorted({count for count in settings.counts or CURVE_COUNTS if count < len(whole.others)})
    coverage = {}
    for name in whole.others if settings.known_shares else ():
        if isinstance(whole.features[name], SideFeature):
            full, points = whole.ids_and([name]), []
            for share in sorted(set(settings.known_shares)):
                partial = whole.variant(name, f"{100 * share:g}% known", known_share=share)
                points.append(
                    (share, whole.named([partial if each == name else each for each in full], f"ids + {partial}"))
                )
            coverage[name] = [*points, (1.0, whole.named(full, f"ids + {name}"))]
    orders = []
    for number in range(1, settings.random_orders + 1):
        order = random.Random(number).sample(whole.others, len(whole.others))
        orders.append([whole.named(whole.ids_and(order[:n]), f"random order {number}, first {n}") for n in counts])
    curve = Curve(whole_set=whole.name, counts=counts, orders=orders, coverage=coverage)
    entries = {spec.name: [spec.model_copy(update={"rerank": None})] for spec in whole.specs}
    return whole.derive(entries, quantity_curve=curve, top_n=None)
