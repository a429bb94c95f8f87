"""What a run was made with: versions, seeds, hashes and hardware."""

import json
import os
import platform
import re
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

from featquant.analysis.stored import StoredCell, StoredRun
from featquant.cells.plan import Plan
from featquant.cells.software import software_of, software_of_feature, version
from featquant.config import catalogue
from featquant.config.dataset import OWNERS
from featquant.support.hashing import digest


def provenance(plan: Plan, budget: str) -> dict[str, Any]:
    data = plan.dataset
    libraries = {name: version(name) for name in ("pandas", "pyarrow")}
    training = [*map(software_of, plan.study.algorithms)]
    for each in training:
        libraries |= each.versions
    training += map(software_of_feature, plan.study.features.values())
    return {
        "featquant": metadata.version("featquant"),
        "code": digest(sorted({each.digest for each in training})),
        "budget": budget,
        "budget_description": catalogue.budget(budget).description,
        "seeds": {"split": plan.study.split.seed, "model": f"{plan.study.model_seed} + fold"},
        "data": data.spec.name,
        "data_size": {"rows": len(data.ratings)} | {f"{owner}s": len(data.tables[owner]) for owner in OWNERS},
        "data_sha256": data.checksums,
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


def manifest(run: StoredRun) -> dict[str, Any]:
    def label(cell: StoredCell) -> str:
        place = f"{cell.algorithm} / {cell.feature_set} / {cell.fold}"
        return f"{place} / {cell.split}" if len(run.situations) > 1 else place

    keys = {label(cell): cell.key for cell in run.cells}
    return run.provenance | {"runs": run.store.load_runs(), "study": run.index["study"], "cell_keys": keys}


def read_manifest(folder: Path) -> dict[str, Any]:
    """Empty if it is absent or damaged."""
    try:
        return json.loads((folder / "manifest.json").read_bytes())
    except (OSError, ValueError):
        return {}
