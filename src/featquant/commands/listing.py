"""What ships with featquant, and what is missing to run it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from featquant.cells.software import missing_prerequisite
from featquant.config import catalogue
from featquant.config.dataset import DataSpec
from featquant.data.sources import find_file
from featquant.errors import InputError
from featquant.study.entries import catalogue_algorithm
from featquant.study.loading import load_study


def list_catalogue() -> Iterator[str]:
    yield "Algorithms"
    for name in catalogue.names("algorithm"):
        spec = catalogue_algorithm(name)
        yield _entry(name, f"{spec.category}: {spec.description}. For {_feedback(name)}", missing_prerequisite(spec))
    yield "\nData sets"
    for name in catalogue.names("data set"):
        data = catalogue.dataset(name)
        yield _entry(name, data.description, _missing_files(data))
    yield "\nStudies"
    for name in catalogue.names("study"):
        study = load_study(name)
        blocked = [spec.name for spec in study.algorithms if missing_prerequisite(spec)]
        needs = [_missing_files(study.data), blocked and f"What {', '.join(blocked)} need: see above."]
        yield _entry(name, study.description, " ".join(need for need in needs if need))


def _feedback(algorithm: str) -> str:
    kinds = []
    for feedback in ("ratings", "interactions"):
        with suppress(InputError):
            catalogue_algorithm(algorithm, feedback=feedback)
            kinds.append(feedback)
    return " or ".join(kinds)


def _missing_files(data: DataSpec) -> str | None:
    absent = [table for table in data.tables() if data.synthetic_seed is None and not find_file(table, Path())]
    cure = "downloaded on first use" if all(table.download for table in absent) else "put under data/"
    return f"{', '.join(table.path for table in absent)} ({cure}). {data.source}".strip() if absent else None


def _entry(name: str, description: str, missing: str | None) -> str:
    return f"  {name:<24} {description}" + (f"\n  {'':<24} Missing: {missing}" if missing else "")
