"""What a run was made with: versions, seeds, hashes and hardware."""

import os
import platform
import re
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

from featquant.algorithms.registry import library_versions, version
from featquant.cells.plan import Plan
from featquant.config import catalogue
from featquant.hashing import digest
from featquant.predictions import StoredRun


def provenance(plan: Plan, budget: str) -> dict[str, Any]:
    libraries = {name: version(name) for name in ("pandas", "pyarrow")}
    for spec in plan.study.algorithms:
        libraries |= library_versions(spec)
    return {
        "featquant": metadata.version("featquant"),
        "code": digest([file.read_bytes() for file in sorted(Path(__file__).parents[1].rglob("*.py"))]),
        "budget": budget,
        "budget_description": catalogue.budget(budget).description,
        "seeds": {"split": plan.study.split.seed, "model": f"{plan.study.model_seed} + fold"},
        "data": plan.dataset.spec.name,
        "data_sha256": plan.dataset.checksums,
        "python": platform.python_version(),
        "libraries": dict(sorted(libraries.items())),
    }


def hardware() -> dict[str, Any]:
    described = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", described.read_text() if described.exists() else "")
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "processor": model[1] if model else platform.machine(),
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9),
    }


def cell_label(algorithm: str, feature_set: str, fold: int) -> str:
    return f"{algorithm} / {feature_set} / {fold}"


def manifest(run: StoredRun) -> dict[str, Any]:
    keys = {cell_label(cell.algorithm, cell.feature_set, cell.fold): cell.key for cell in run.cells}
    return run.provenance | {"runs": run.store.load_runs(), "study": run.index["study"], "cell_keys": keys}
