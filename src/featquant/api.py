"""The Python interface, which the command line also uses."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np

from featquant.analysis.folders import read_folder
from featquant.analysis.stored import StoredRun
from featquant.analysis.whole import Analysis
from featquant.cells.plan import Plan
from featquant.cells.store import Store
from featquant.commands import comparing, exporting, sharing
from featquant.commands.checking import check_study
from featquant.commands.custom_metrics import try_custom_metrics
from featquant.commands.execution import Execution
from featquant.commands.preparing import Prepared, prepare
from featquant.commands.situations import allowed_splits
from featquant.config import catalogue
from featquant.errors import InputError, MissingDataError, unknown_name
from featquant.results import Compared, Results
from featquant.study.derived import ablation_study, curve_study
from featquant.study.loading import Config
from featquant.study.model import POPULAR, Study
from featquant.study.situations import situations

log = logging.getLogger(__name__)
Names = str | Sequence[str] | None
# What `ablate` uses alone, if the study lists it and no algorithm is chosen.
PROBE = "probe"


class RunOptions(TypedDict, total=False):
    algorithms: Names
    feature_sets: Names
    folds: int | Sequence[int] | None
    budget: str
    seed: int | None
    top_n: int | Sequence[int] | None
    jobs: int | None
    scheduler: str | None
    out: str | Path | None
    require_all: bool


class AblateOptions(RunOptions, total=False):
    splits: Names
    placebo: bool


@overload
def run(config: Config, *, dry_run: Literal[False] = False, **options: Unpack[RunOptions]) -> Results: ...
@overload
def run(config: Config, *, dry_run: bool, **options: Unpack[RunOptions]) -> Results | None: ...
def run(config: Config, *, dry_run: bool = False, **options: Unpack[RunOptions]) -> Results | None:
    """Compute the study's missing cells and write its report.

    Args:
        config: A study's path, the name of one that ships, or a dictionary such as `init` returns.
        dry_run: Print the plan and its estimated time and memory, and return None.
        algorithms: Run only these. One that the study does not list is taken from the catalogue.
        feature_sets: Run only these.
        folds: Run only these, counted from 1.
        budget: "standard", or "paper" for the paper's trials and hours.
        seed: Replaces the split's seed.
        top_n: Also make and judge lists of these lengths.
        jobs: How many cells run at once. By default, one for each core that this process may use.
        scheduler: The address of a Dask cluster to run on.
        out: The results folder. By default, results/STUDY.
        require_all: Count a skipped cell as failed.
    """
    prepared = _prepare(config, options, RunOptions)
    return _run(prepared.plan(), Path("results", prepared.path.stem), dry_run, options)


@overload
def ablate(config: Config, *, dry_run: Literal[False] = False, **options: Unpack[AblateOptions]) -> Results: ...
@overload
def ablate(config: Config, *, dry_run: bool, **options: Unpack[AblateOptions]) -> Results | None: ...
def ablate(config: Config, *, dry_run: bool = False, **options: Unpack[AblateOptions]) -> Results | None:
    """Add each feature to the ids and drop each from the whole. The results have `advice` and `effects`.

    Args:
        config: As for `run`.
        dry_run: As for `run`.
        splits: The situations to answer for, such as "k-fold" or "new-items". By default, the study's.
        placebo: Compare each feature only with a shuffled copy of itself, and never with its absence.
        options: Those of `run`. `feature_sets` names the whole, by default the largest set. Without
            `algorithms`, the probe is used alone if the study lists it.
    """
    return _ablate(_prepare(config, options, AblateOptions), dry_run, options)


def _ablate(prepared: Prepared, dry_run: bool, options: AblateOptions) -> Results | None:
    study = _narrowed(prepared.study, options)
    splits, folds = situations(study, _listed(options.get("splits"))), _listed(options.get("folds"))
    derived = ablation_study(study, _whole_set(options), splits, folds, options.get("placebo", False))
    return _run_derived(prepared, derived, dry_run, options)


@overload
def curve(config: Config, *, dry_run: Literal[False] = False, **options: Unpack[RunOptions]) -> Results: ...
@overload
def curve(config: Config, *, dry_run: bool, **options: Unpack[RunOptions]) -> Results | None: ...
def curve(config: Config, *, dry_run: bool = False, **options: Unpack[RunOptions]) -> Results | None:
    """The study's metric against the number of features, best first and in random orders, and against their coverage.

    Args:
        config: As for `run`.
        dry_run: As for `run`.
        options: Those of `run` but `top_n`. `feature_sets` and `algorithms` are as for `ablate`.
    """
    if options.get("top_n"):
        raise InputError("curve judges by the study's metric alone. For lists, give the study 'metric: ndcg@10'.")
    prepared = _prepare(config, options, RunOptions)
    derived = curve_study(_narrowed(prepared.study, options), _whole_set(options))
    return _run_derived(prepared, derived, dry_run, options)


def check(config: Config) -> None:
    """Print what was read, joined and dropped, and raise InputError if the study cannot run. Trains nothing.

    Args:
        config: As for `run`.
    """
    for line in check_study(plan_study(config)):
        print(line, flush=True)


def export_features(config: Config, feature_set: str, fold: int, out: str | Path) -> None:
    """Write train.parquet and test.parquet: user, item and rating, then the encoded columns.

    Args:
        config: As for `run`.
        feature_set: The set to encode.
        fold: The fold, counted from 1.
        out: The folder to write to.
    """
    exporting.export_features(plan_study(config), feature_set, fold, Path(out))


def load_results(folder: str | Path) -> Results:
    """Open stored results. This needs neither the data nor the study's code.

    Args:
        folder: A results folder with its store.
    """
    return Results(Analysis(StoredRun(Path(folder))))


def compare(folders: Sequence[str | Path], out: str | Path) -> Compared:
    """Set results side by side: other seeds, budgets, splits or data sets. They need no store.

    Args:
        folders: Two or more results folders.
        out: The folder for the tables, the figure and the page.
    """
    read = comparing.read_folders([Path(each) for each in _listed(folders) or ()])
    return Compared(comparing.write_comparison(read, Path(out)), Path(out))


def share(folder: str | Path, out: str | Path, with_values: bool = False) -> None:
    """Write the report again without what could give ratings, ids or paths away.

    Args:
        folder: A results folder with its store.
        out: A new folder.
        with_values: Keep the values that say what a feature does, such as the genres that raise a rating.
    """
    sharing.share(Path(folder), Path(out), with_values)


def survey(data: Names = None, out: str | Path = "results/survey", jobs: int | None = None) -> Compared:
    """Ablate ten public data sets in every situation that each allows, and compare them. A missing one is skipped.

    Args:
        data: Only these data sets.
        out: The folder. It gets a results folder for each data set.
        jobs: As for `run`.
    """
    comparing.check_free(out := Path(out))
    studies = {name: catalogue.entry("survey", name).path for name in _listed(data) or catalogue.names("survey")}
    folders, ok = [], True
    for name, path in studies.items():
        log.info("Survey: %s", name)
        try:
            prepared = prepare(path)
        except MissingDataError as error:
            log.warning("%s is skipped: %s", name, error)
            continue
        splits = allowed_splits(prepared.study, prepared.dataset)
        algorithms = list(prepared.study.entries_by_algorithm())
        results = _ablate(
            prepared, False, {"splits": splits, "algorithms": algorithms, "jobs": jobs, "out": out / name}
        )
        ok &= bool(results and results.ok)
        folders.append(read_folder(out / name, name, data=name))
    if not folders:
        raise InputError("none of the survey's data sets is here.")
    return Compared(comparing.write_comparison(folders, out, "survey"), out, ok)


def plan_study(config: Config, budget: str = "standard", seed: int | None = None) -> Plan:
    """The study's cells, none of them computed.

    Args:
        config: As for `run`.
        budget: As for `run`.
        seed: As for `run`.
    """
    return prepare(config, budget, seed).plan()


def _prepare(config: Config, options: RunOptions, valid: type) -> Prepared:
    if unknown := set(options) - set(valid.__annotations__):
        raise InputError(unknown_name("option", min(unknown), valid.__annotations__))
    if (jobs := options.get("jobs")) is not None and jobs < 1:
        raise InputError("jobs must be 1 or more.")
    lengths, algorithms = _listed(options.get("top_n")), _listed(options.get("algorithms"))
    return prepare(config, options.get("budget", "standard"), _plain(options.get("seed")), lengths, algorithms or ())


def _narrowed(study: Study, options: RunOptions) -> Study:
    """To the probe, if that is to be used alone."""
    if options.get("algorithms") is not None or PROBE not in [spec.name for spec in study.algorithms]:
        return study
    return study.model_copy(update={"algorithms": [s for s in study.algorithms if s.name in (PROBE, POPULAR)]})


def _whole_set(options: RunOptions) -> str | None:
    whole = _listed(options.get("feature_sets"))
    if whole is not None and len(whole) != 1:
        raise InputError("ablate and curve take one feature set.")
    return whole[0] if whole else None


def _run_derived(prepared: Prepared, study: Study, dry_run: bool, options: RunOptions) -> Results | None:
    chosen, entries = _listed(options.get("algorithms")), study.entries_by_algorithm()
    if unknown := set(chosen or ()) - set(entries):
        raise InputError(unknown_name("algorithm that uses features", min(unknown), entries))
    options = options | {
        "algorithms": chosen and [each for name in chosen for each in entries[name]],
        "feature_sets": None,
    }
    return _run(prepared.plan(study), Path("results", f"{prepared.path.stem}-{study.design.kind}"), dry_run, options)


def _run(plan: Plan, default_folder: Path, dry_run: bool, options: RunOptions) -> Results | None:
    cells = plan.select(*(_listed(options.get(name)) for name in ("algorithms", "feature_sets", "folds")))
    try_custom_metrics(plan)
    store, budget = Store(Path(options.get("out") or default_folder)), options.get("budget", "standard")
    where = _plain(options.get("jobs")), options.get("scheduler")
    if dry_run:
        execution = Execution(plan, cells, store, *where)
        print(f"{plan.study.name} at the {budget} budget", *execution.problems(), *execution.describe(), sep="\n")
        return None
    with store.writing():
        execution = Execution(plan, cells, store, *where)
        analysis = execution.run(budget)
    for problem in execution.problems():
        log.warning("%s", problem)
    allowed = {"ok"} if options.get("require_all") else {"ok", "skipped"}
    return Results(analysis, ok=all(outcome.status in allowed for outcome in execution.outcomes.values()))


def _listed(choice: Any) -> list[Any] | None:
    """One value, or several."""
    if choice is None:
        return None
    several = choice if isinstance(choice, Iterable) and not isinstance(choice, str) else [choice]
    return list(map(_plain, several))


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
