"""Derive from a study the one that adds each feature to the ids and drops each from the whole."""

from typing import Literal

from featquant.config.feature import Feature, FeatureSet
from featquant.config.study import Ablation, Contrast, Study
from featquant.errors import InputError, unknown_name

# With one fold, only further seeds can show how much of a difference is a model's own noise.
SEEDS_FOR_ONE_FOLD = 3
SEED_STEP = 1000


def ablation_study(study: Study, whole_set: str | None, n_folds: int, placebo: bool) -> Study:
    """Every derived set has the whole set's rows, and every algorithm keeps its budget."""
    sets = study.feature_sets
    whole_set = whole_set or max(sets, key=lambda name: len(sets[name].features))
    if whole_set not in sets:
        raise InputError(unknown_name("feature set", whole_set, sets))
    whole = sets[whole_set].features
    ids = [name for name in whole if study.features[name].type == "id"]
    if not ids or ids == whole:
        raise InputError(f"ablate needs a feature set with an id and another feature, which '{whole_set}' is not.")

    features: dict[str, Feature] = {name: study.features[name] for name in whole}
    names = {tuple(ids): "ids", tuple(whole): "all"}
    contrasts = []
    for position, name in enumerate(name for name in whole if name not in ids):
        stand_in = [f"{name} (placebo)"] if placebo else []
        features |= {each: features[name].model_copy(update={"shuffle": position}) for each in stand_in}
        comparisons: dict[Literal["add", "drop"], list[str]] = {
            "add": [each for each in whole if each in ids or each == name],
            "drop": whole,
        }
        for comparison, having in comparisons.items():
            lacking = [each for kept in having for each in (stand_in if kept == name else [kept])]
            label = f"ids + {name}" if comparison == "add" else f"all - {name}"
            with_set = names.setdefault(tuple(having), label)
            without_set = names.setdefault(tuple(lacking), f"{label} (placebo)" if placebo else label)
            contrasts.append(Contrast(feature=name, comparison=comparison, with_set=with_set, without_set=without_set))

    specs = [spec for spec in study.algorithms if spec.uses_features]
    if not specs:
        raise InputError("ablate needs an algorithm that uses features.")
    algorithms, repeats = [], {}
    for spec in specs:
        further = [
            spec.model_copy(
                update={"name": f"{spec.name} (seed {n + 1})", "seed_offset": spec.seed_offset + n * SEED_STEP}
            )
            for n in range(1, SEEDS_FOR_ONE_FOLD if n_folds == 1 else 1)
        ]
        algorithms += [spec, *further]
        repeats[spec.name] = [each.name for each in (spec, *further)]
    return study.model_copy(
        update={
            "features": features,
            "feature_sets": {
                name: FeatureSet(features=list(each), rows=sets[whole_set].rows) for each, name in names.items()
            },
            "baseline_set": "ids",
            "algorithms": algorithms,
            "clip": [name for spec in specs if study.clips(spec.name) for name in repeats[spec.name]],
            "ablation": Ablation(whole_set=whole_set, placebo=placebo, contrasts=contrasts, repeats=repeats),
            "importance": None,
            "published": None,
        }
    )
