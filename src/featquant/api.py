"""The Python interface, which the command line also uses."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, cast, overload

import pandas as pd

from featquant.analysis.scores import store_custom_metrics
from featquant.cells.plan import Plan
from featquant.cells.store import Store
from featquant.checking import check_study, try_metrics
from featquant.config.derived import ablation_study, curve_study
from featquant.config.loading import Config, find_study, load_study
from featquant.config.study import Study
from featquant.data.dataset import load_dataset
from featquant.errors import InputError, unknown_name
from featquant.execution import Execution
from featquant.files import replacing
from featquant.predictions import StoredRun
from featquant.report.writing import write_report
from featquant.results import Results

log = logging.getLogger(__name__)


def load_results(folder: str | Path) -> Results:
    return Results(Path(folder))


class RunOptions(TypedDict, total=False):
    algorithms: str | Sequence[str] | None
    feature_sets: str | Sequence[str] | None
    folds: int | Sequence[int] | None
    budget: str
    seed: int | None
    top_n: int | Sequence[int] | None
    jobs: int | None
    scheduler: str | None
    out: str | Path | None
    require_all: bool


@overload
def run(config: Config, *, dry_run: Literal[False] = False, **options: Unpack[RunOptions]) -> Results: ...
@overload
def run(config: Config, *, dry_run: bool, **options: Unpack[RunOptions]) -> Results | None: ...
def run(config: Config, *, dry_run: bool = False, **options: Unpack[RunOptions]) -> Results | None:
    """Compute the study's missing cells and write its report. A dry run prints the plan and returns None."""
    study = _load(config, options)
    return _run(study, find_study(config), dry_run=dry_run, **cast(Any, options))


@overload
def ablate(
    config: Config, *, placebo: bool = False, dry_run: Literal[False] = False, **options: Unpack[RunOptions]
) -> Results: ...
@overload
def ablate(
    config: Config, *, placebo: bool = False, dry_run: bool, **options: Unpack[RunOptions]
) -> Results | None: ...
def ablate(
    config: Config, *, placebo: bool = False, dry_run: bool = False, **options: Unpack[RunOptions]
) -> Results | None:
    """Add each feature to the ids and drop each from the whole; the verdicts are in the results' `effects`.

    `feature_sets` names the whole, by default the largest set. With `placebo`, a feature is
    compared with a shuffled copy of itself rather than with its absence.
    """
    whole, study = _whole_set(options), _load(config, options)
    folds = _listed(options.get("folds"))
    derived = ablation_study(study, whole, len(set(folds)) if folds else study.split.folds, placebo)
    assert derived.ablation
    return _run_derived(derived, derived.ablation.repeats, config, "ablation", dry_run, options)


@overload
def curve(config: Config, *, dry_run: Literal[False] = False, **options: Unpack[RunOptions]) -> Results: ...
@overload
def curve(config: Config, *, dry_run: bool, **options: Unpack[RunOptions]) -> Results | None: ...
def curve(config: Config, *, dry_run: bool = False, **options: Unpack[RunOptions]) -> Results | None:
    """RMSE against the number of features, best first and in random orders, and against each one's coverage.

    `feature_sets` names the whole, by default the largest set.
    """
    if options.get("top_n"):
        raise InputError("curve judges by RMSE alone, so it makes no top-N lists.")
    whole, study = _whole_set(options), _load(config, options)
    derived = curve_study(study, whole)
    return _run_derived(derived, {s.name: [s.name] for s in derived.algorithms}, config, "curve", dry_run, options)


def _whole_set(options: RunOptions) -> str | None:
    whole = _listed(options.pop("feature_sets", None))
    if whole is not None and len(whole) != 1:
        raise InputError("ablate and curve take one feature set.")
    return whole[0] if whole else None


def _run_derived(
    study: Study, entries: dict[str, list[str]], config: Config, suffix: str, dry_run: bool, options: RunOptions
) -> Results | None:
    """`entries` has the derived study's names for each algorithm that the user can choose."""
    chosen, path = _listed(options.get("algorithms")), find_study(config)
    if unknown := set(chosen or ()) - set(entries):
        raise InputError(unknown_name("algorithm that uses features", min(unknown), entries))
    options["algorithms"] = chosen and [each for name in chosen for each in entries[name]]
    options["out"] = options.get("out") or Path("results", f"{path.stem}-{suffix}")
    return _run(study, path, dry_run=dry_run, **cast(Any, options))


def _run(
    study: Study,
    path: Path,
    *,
    algorithms: str | Sequence[str] | None = None,
    feature_sets: str | Sequence[str] | None = None,
    folds: int | Sequence[int] | None = None,
    budget: str = "standard",
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    dry_run: bool = False,
    require_all: bool = False,
) -> Results | None:
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be 1 or more.")
    plan = Plan(study, load_dataset(study.data, path.parent))
    cells = plan.select(_listed(algorithms), _listed(feature_sets), _listed(folds))
    try_metrics(plan)
    store = Store(Path(out) if out else Path("results", path.stem))
    if dry_run:
        execution = Execution(plan, cells, store, jobs, scheduler)
        print(f"{plan.study.name} at the {budget} budget", *execution.problems(), *execution.describe(), sep="\n")
        return None
    with store.writing():
        execution = Execution(plan, cells, store, jobs, scheduler)
        execution.run(budget)
        if plan.study.metrics:
            store_custom_metrics(StoredRun(store.folder))
        results = Results(store.folder)
        write_report(results.analysis)
    for problem in execution.problems():
        log.warning("%s", problem)
    allowed = {"ok"} if require_all else {"ok", "skipped"}
    results.ok = all(outcome.status in allowed for outcome in execution.outcomes.values())
    return results


def _load(config: Config, options: RunOptions) -> Study:
    """Takes the seed and the list lengths out of the options, since the study then holds them."""
    if unknown := set(options) - set(RunOptions.__annotations__):
        raise InputError(unknown_name("option", min(unknown), RunOptions.__annotations__))
    lengths = _listed(options.pop("top_n", None))
    return load_study(config, options.get("budget", "standard"), options.pop("seed", None), lengths)


def check(config: Config) -> None:
    """Print what was read, joined and dropped, and raise if anything is wrong. Trains nothing."""
    for line in check_study(plan_study(config)):
        print(line, flush=True)


def export_features(config: Config, feature_set: str, fold: int, out: str | Path) -> None:
    """Write train.parquet and test.parquet: user, item and rating, then the encoded columns."""
    plan = plan_study(config)
    plan.select(None, [feature_set], [fold])
    if cure := plan.missing_data(feature_set):
        raise InputError(cure)
    for name, inputs in zip(("train", "test"), plan.problem(feature_set, fold).encode(), strict=True):
        truth = plan.truth(feature_set, fold, training=name == "train")
        columns = [f"feature:{column}" if column in truth else column for column in inputs.columns]
        with replacing(Path(out, f"{name}.parquet")) as draft:
            truth.join(pd.DataFrame(inputs.matrix(), columns=columns)).to_parquet(draft, index=False)


def plan_study(config: Config, budget: str = "standard", seed: int | None = None) -> Plan:
    study = load_study(config, budget, seed)
    return Plan(study, load_dataset(study.data, find_study(config).parent))


def _listed(choice: Any) -> list[Any] | None:
    if choice is None:
        return None
    return [choice] if isinstance(choice, str | int) else list(choice)
