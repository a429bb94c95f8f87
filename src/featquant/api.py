"""The Python interface, which the command line also uses."""

import logging
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any, Literal, TypedDict, TypeVar, Unpack, overload

import pandas as pd

from featquant.analysis.scores import METRICS, prediction_table, score_table, store_custom_metrics
from featquant.analysis.summary import Summary
from featquant.cells.plan import Plan
from featquant.cells.store import Store
from featquant.checking import check_study, try_metrics
from featquant.config.loading import Config, find_study, load_study
from featquant.data.dataset import load_dataset
from featquant.errors import InputError, unknown_name
from featquant.execution import Execution
from featquant.files import replacing
from featquant.predictions import StoredRun
from featquant.report import wording
from featquant.report.writing import write_report

log = logging.getLogger(__name__)
T = TypeVar("T")


class Results:
    """A results folder. `scores` has one row a cell."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._run = StoredRun(folder)
        self.scores: pd.DataFrame = score_table(self._run)
        # False if the run that returned these results had a failed cell, or a skipped one with `require_all`.
        self.ok = True

    def predictions(self, algorithm: str, feature_set: str) -> pd.DataFrame:
        """Columns user, item, fold, rating and prediction; clipped if the study clips."""
        return prediction_table(self._run, algorithm, feature_set)

    def details(self, algorithm: str, feature_set: str, fold: int) -> dict[str, Any]:
        """A cell's chosen settings, its trials and its log."""
        for cell in self._run.cells:
            if (cell.algorithm, cell.feature_set, cell.fold) == (algorithm, feature_set, fold):
                return cell.outcome.details | {"log": cell.outcome.log}
        raise InputError(f"there is no cell for {algorithm} on {feature_set}, fold {fold}.")

    def findings(self) -> list[str]:
        """The main results in sentences, after the conditions they hold under."""
        summary = Summary(self._run.study, self.scores)
        return [wording.conditions(self._run, summary), *wording.findings(summary)]

    def table(self, metric: str = "rmse") -> pd.DataFrame:
        """The metric's mean by algorithm and feature set, for the results that have every fold."""
        summary = Summary(self._run.study, self.scores)
        if metric not in (valid := [*METRICS, *summary.study.metrics]):
            raise InputError(unknown_name("metric", metric, valid))
        means = summary.mean_of([metric])[metric]
        return means.unstack().reindex(index=means.index.unique(0), columns=means.index.unique(1))

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(line)}</p>" for line in self.findings()) + self.table().round(4).to_html(na_rep="")

    def __repr__(self) -> str:
        return f"<Results in {self.folder}: {self.scores.status.value_counts().to_dict()}>"


def load_results(folder: str | Path) -> Results:
    return Results(Path(folder))


class RunOptions(TypedDict, total=False):
    algorithms: str | Sequence[str] | None
    feature_sets: str | Sequence[str] | None
    folds: int | Sequence[int] | None
    budget: str
    seed: int | None
    jobs: int | None
    scheduler: str | None
    out: str | Path | None
    require_all: bool


@overload
def run(config: Config, *, dry_run: Literal[False] = False, **options: Unpack[RunOptions]) -> Results: ...
@overload
def run(config: Config, *, dry_run: bool, **options: Unpack[RunOptions]) -> Results | None: ...
def run(
    config: Config,
    *,
    algorithms: str | Sequence[str] | None = None,
    feature_sets: str | Sequence[str] | None = None,
    folds: int | Sequence[int] | None = None,
    budget: str = "standard",
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    dry_run: bool = False,
    require_all: bool = False,
) -> Results | None:
    """Compute the study's missing cells and write its report. A dry run prints the plan and returns None."""
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be 1 or more.")
    plan = plan_study(config, budget, seed)
    cells = plan.select(_listed(algorithms), _listed(feature_sets), _listed(folds))
    try_metrics(plan)
    store = Store(Path(out) if out else Path("results", find_study(config).stem))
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
        write_report(results._run, results.scores)
    for problem in execution.problems():
        log.warning("%s", problem)
    allowed = {"ok"} if require_all else {"ok", "skipped"}
    results.ok = all(outcome.status in allowed for outcome in execution.outcomes.values())
    return results


def check(config: Config) -> None:
    """Print what was read, joined and dropped, and raise if anything is wrong. Trains nothing."""
    for line in check_study(plan_study(config)):
        print(line, flush=True)


def report(folder: str | Path) -> Results:
    """Write the tables, figures and page again from stored predictions."""
    results = load_results(folder)
    with results._run.store.writing():
        write_report(results._run, results.scores, force=True)
    return results


def export_features(config: Config, feature_set: str, fold: int, out: Path) -> None:
    """Write train.parquet and test.parquet: user, item and rating, then the encoded columns."""
    plan = plan_study(config)
    plan.select(None, [feature_set], [fold])
    if cure := plan.missing_data(feature_set):
        raise InputError(cure)
    for name, inputs in zip(("train", "test"), plan.problem(feature_set, fold).encode(), strict=True):
        truth = plan.truth(feature_set, fold, training=name == "train")
        columns = [f"feature:{column}" if column in truth else column for column in inputs.columns]
        with replacing(out / f"{name}.parquet") as draft:
            truth.join(pd.DataFrame(inputs.matrix(), columns=columns)).to_parquet(draft, index=False)


def plan_study(config: Config, budget: str = "standard", seed: int | None = None) -> Plan:
    study = load_study(config, budget, seed)
    return Plan(study, load_dataset(study.data, find_study(config).parent))


def _listed(choice: T | Sequence[T] | None) -> list[T] | None:
    if choice is None:
        return None
    return [choice] if isinstance(choice, str | int) else list(choice)  # type: ignore[arg-type]
