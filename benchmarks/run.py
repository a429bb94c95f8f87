"""Measure featquant beside the plain way, and rewrite the tables in docs/performance.md.

Usage: python benchmarks/run.py [NAME ...]. Run it on a quiet machine.
"""

import os
import re
import sys
from pathlib import Path

from featquant.cells.worker import VARIABLES

# Like a cell, each measurement gets one thread. The libraries read this when they load.
if not VARIABLES.items() <= os.environ.items():
    os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | VARIABLES)

import commands
import large
import models
import rankers
import scaling
import stages
import verdicts
from timing import markdown

from featquant.report.manifest import hardware

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
BENCHMARKS = {
    "study": commands.whole_study,
    "make": commands.make_targets,
    "commands": commands.every_command,
    "stages": stages.against_the_plain_way,
    "networks": models.networks,
    "fm": models.factorisation_machine,
    "neighbours": models.neighbours,
    "lists": models.lists,
    "rankers": rankers.against_lenskit,
    "outside": rankers.outside_figures,
    "probe": models.probe,
    "advice": commands.advice,
    "growth": scaling.growth,
    "ten-million": large.ten_million,
    "wide": large.wide,
    "verdicts": verdicts.error_rates,
    "ranking-verdicts": verdicts.ranking_error_rates,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(f"Unknown benchmark {min(unknown)}. Valid: {', '.join(BENCHMARKS)}.")
    machine = "{processor}, {cores} cores, {memory_gb} GB".format(**hardware())
    for name in names or BENCHMARKS:
        table = f"{markdown(BENCHMARKS[name]())}\n`make bench ONLY={name}` on {machine}.\n"
        print(table, flush=True)
        before, _, after = re.split(rf"(?s)(?<=<!-- {name} -->\n)(.*?)(?=<!-- end -->)", PAGE.read_text(), maxsplit=1)
        PAGE.write_text(before + table + after)


if __name__ == "__main__":
    main(sys.argv[1:])
