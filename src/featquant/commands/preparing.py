"""From a command's arguments to a study and its data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from featquant.cells.plan import Plan
from featquant.config.dataset import OWNERS
from featquant.data.dataset import Dataset, load_dataset
from featquant.data.leaks import leaking_columns
from featquant.errors import InputError
from featquant.study.loading import Config, find_study, load_study
from featquant.study.model import Study


@dataclass(frozen=True)
class Prepared:
    study: Study
    dataset: Dataset
    # The study's file.
    path: Path

    def plan(self, derived: Study | None = None) -> Plan:
        return Plan(derived or self.study, self.dataset, self.path.parent)


def prepare(
    config: Config,
    budget: str = "standard",
    seed: int | None = None,
    top_n: list[int] | None = None,
    algorithms: Sequence[str] = (),
) -> Prepared:
    """Load the study and its data, and note the features that give the test ratings away."""
    study, path = load_study(config, budget, seed, top_n, algorithms), find_study(config)
    data = load_dataset(study.data, path.parent)
    # The data may be a substitute, with fewer columns.
    study = study.model_copy(update={"data": data.spec})
    made_of = {name: set(feature.columns()) for name, feature in study.features.items()}
    if lacking := set().union(*made_of.values()) - {*OWNERS, *data.spec.column_types()}:
        raise InputError(f"{data.spec.name} has no column '{min(lacking)}'. Get the original files.")
    used = {name for each in study.feature_sets.values() for name in each.features}
    reasons = leaking_columns(data, {column for name in used for column in study.features[name].columns()})
    leaks = {
        name: reasons[column]
        for name, feature in study.features.items()
        for column in feature.columns()
        if column in reasons and name in used and feature.shuffle is None
    }
    changes: dict[str, object] = {"design": study.design.model_copy(update={"leaks": leaks})}
    for owner in OWNERS:
        own = set(data.tables[owner])
        changes[f"{owner}_features"] = [name for name, columns in made_of.items() if columns and columns <= own]
    return Prepared(study.model_copy(update=changes), data, path)
