"""The splits under which `ablate` answers."""

from collections.abc import Sequence

from featquant.data.splits import SPLITS, Split
from featquant.errors import InputError, unknown_name
from featquant.study.model import Study

DEFAULT_FOLDS = 5


def split_named(name: str, study: Study) -> Split:
    """The study's own split of that type, or else one with the folds and seed of its `split`."""
    if name not in SPLITS:
        raise InputError(unknown_name("split", name, SPLITS))
    if stated := [split for split in (*study.splits, study.split) if split.type == name]:
        return stated[0]
    kind, own = SPLITS[name], study.split
    settings = {"seed": own.seed, "of_interactions": own.of_interactions}
    if name == "leave-last-out":
        return kind.model_validate(settings | {"column": study.time_column})
    settings["folds"] = own.folds if own.folds > 1 else DEFAULT_FOLDS
    if "repeats" in kind.takes:
        return kind.model_validate(settings | {"repeats": own.repeats})
    if "column" not in kind.takes:
        raise InputError(f"a {name} split needs a 'test' file under 'data'.")
    if study.time_column is None:
        raise InputError(f"a {name} split needs a date among the ratings' columns, or its 'column' under 'splits'.")
    return kind.model_validate(settings | {"column": study.time_column})


def situations(study: Study, chosen: Sequence[str] | None) -> list[Split]:
    """Those chosen; or else the study's `split`, and then its further `splits`."""
    if chosen is not None and not chosen:
        raise InputError("no split is chosen.")
    names = chosen or [study.split.type, *(split.type for split in study.splits)]
    return [split_named(name, study) for name in dict.fromkeys(names)]
