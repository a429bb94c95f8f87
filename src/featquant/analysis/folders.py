"""A results folder as far as comparing needs it. Its published files will do, so it need not have a store."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from featquant.analysis.advice import COLUMNS
from featquant.analysis.stored import StoredRun
from featquant.analysis.summary import Summary
from featquant.analysis.whole import Analysis
from featquant.errors import InputError
from featquant.study.migration import migrated
from featquant.study.model import Study

NAMES = ("algorithm", "feature_set", "feature", "replaced_by", "split")


@dataclass(frozen=True, eq=False)
class Folder:
    # What tables call it, and its data.
    label: str
    data: str
    study: Study
    provenance: dict[str, Any]
    scores: pd.DataFrame
    advice: pd.DataFrame

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        """By situation, where anything has a score. Of an algorithm's several seeds, the first."""
        scores = self.scores[~self.scores.algorithm.isin(self.study.design.further_seeds)]
        splits = scores.get("split", pd.Series(self.study.split.type, scores.index))
        found = {name: Summary(self.study, scores[splits == name]) for name in self.study.situations}
        return {name: summary for name, summary in found.items() if summary.means}


def read_folder(path: Path, label: str, data: str | None = None) -> Folder:
    if (path / "scores.csv").is_file() and (path / "manifest.json").is_file():
        try:
            provenance = json.loads((path / "manifest.json").read_bytes())
            study, scores = Study.model_validate(migrated(provenance["study"])), _read_csv(path / "scores.csv")
            advice = (
                _read_csv(path / "advice.csv") if (path / "advice.csv").is_file() else pd.DataFrame(columns=COLUMNS)
            )
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"{path} is not the folder of a run, or is damaged. Try `featquant report`.") from error
    else:
        analysis = Analysis(StoredRun(path))
        study, provenance, scores, advice = analysis.study, analysis.run.provenance, analysis.scores, analysis.advice
    folder = Folder(label, data or study.data.name, study, provenance, scores, advice)
    if not folder.summaries:
        raise InputError(f"{path} has no complete result.")
    return folder


def _read_csv(path: Path) -> pd.DataFrame:
    """Without the apostrophe that keeps a spreadsheet from running a name."""
    frame = pd.read_csv(path, dtype=dict.fromkeys(NAMES, str), keep_default_na=False, na_values=[""])
    defused = r"^'(?=[=+\-@\t\r])"
    return frame.assign(**{name: frame[name].str.replace(defused, "", regex=True) for name in NAMES if name in frame})
