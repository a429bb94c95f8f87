"""Test a paper's claims against our scores."""

from collections.abc import Callable

import pandas as pd

from featquant.analysis.summary import Summary
from featquant.config.published import Claim, Published

# In percentage points: papers round such figures to whole percents.
TOLERANCE = 1
Finding = tuple[bool, str]


class _MissingError(Exception):
    """A result that the claim is about has not been computed."""


class _Evidence:
    """Our results for the paper's algorithms and sets. Those a user added do not bear on its claims."""

    def __init__(self, summary: Summary, published: Published) -> None:
        self.summary = summary
        self.algorithms = list(published.rmse)
        self.sets = list(dict.fromkeys(name for results in published.rmse.values() for name in results))
        absent = [name for name in self.algorithms if name not in summary.specs]
        if absent := absent + [name for name in self.sets if name not in summary.sizes]:
            raise _MissingError(f"the study lacks {', '.join(absent)}")
        self.sets.sort(key=summary.sizes.__getitem__)

    def curve(self, who: list[str], sets: list[str] | None = None) -> pd.Series:
        """The mean RMSE of the named algorithms and categories on each set."""
        members = [name for name in self.algorithms if name in who or self.summary.specs[name].category in who]
        for name in sets or self.sets:
            if missing := [each for each in members or who if not members or self.summary.mean(each, name) is None]:
                raise _MissingError(f"no result yet for {missing[0]} on {name}")
        return self.summary.curve(members, sets or self.sets)


def _drop(claim: Claim, evidence: _Evidence) -> Finding:
    fewest, most = evidence.curve(claim.who, [evidence.sets[0], evidence.sets[-1]]).iloc[[0, -1]]
    percent = 100 * (1 - most / fewest)
    held = percent > 0 and abs(percent - claim.percent) <= TOLERANCE
    return held, f"{abs(percent):.2f}% {'lower' if percent > 0 else 'higher'} ({fewest:.4f} to {most:.4f})"


def _beats(claim: Claim, evidence: _Evidence) -> Finding:
    wins = int((evidence.curve(claim.who) < evidence.curve(claim.other)).sum())
    return 2 * wins > len(evidence.sets), f"better on {wins} of {len(evidence.sets)} sets"


def _best(claim: Claim, evidence: _Evidence) -> Finding:
    winners = pd.DataFrame({name: evidence.curve([name]) for name in evidence.algorithms}).idxmin(axis=1)
    others = "".join(f"; {winner} on {name}" for name, winner in winners.items() if winner not in claim.who)
    return not others, f"best on {winners.isin(claim.who).sum()} of {len(winners)} sets{others}"


def _not_monotonic(claim: Claim, evidence: _Evidence) -> Finding:
    rises = {who: evidence.curve([who]).diff().fillna(0) for who in claim.who}
    sizes = evidence.summary.sizes
    words = [
        f"{who} rises by {rise.max():.4f} at {sizes[rise.idxmax()]} features"
        if rise.max() > 0
        else f"{who} never rises"
        for who, rise in rises.items()
    ]
    return all(rise.max() > 0 for rise in rises.values()), "; ".join(words)


_TESTS: dict[str, Callable[[Claim, _Evidence], Finding]] = {
    "drop": _drop,
    "beats": _beats,
    "best": _best,
    "not-monotonic": _not_monotonic,
}


def judge_claims(summary: Summary, published: Published) -> pd.DataFrame:
    rows = []
    for claim in published.claims:
        try:
            held, ours = _TESTS[claim.test](claim, _Evidence(summary, published))
            verdict = "held" if held else "not held"
        except _MissingError as missing:
            verdict, ours = "not tested", str(missing)
        rows.append({"claim": claim.text, "verdict": verdict, "ours": ours})
    return pd.DataFrame(rows, columns=["claim", "verdict", "ours"])
