"""Judge a family of differences together."""

from dataclasses import dataclass, replace

import numpy as np

from featquant.analysis.intervals import Difference, with_pooled_noise
from featquant.metrics.base import Metric

# The chance of any wrong verdict in one family. A feature stands in two, add and drop, which makes 5%.
ERROR_RATE = 0.025
FINDINGS = ("helps", "hurts")


@dataclass(frozen=True)
class Judgement:
    delta: float
    ci_low: float
    ci_high: float
    verdict: str
    smallest_effect: float
    # For the claims that there is a difference, and that it is below the smallest effect. Both are adjusted.
    p_adjusted: float
    p_equivalence: float
    # What stood on the other side: the feature's absence, or a placebo.
    against: str = "absent"


def judge(differences: list[Difference], smallest_effects: list[float], metric: Metric) -> list[Judgement]:
    """Each estimate suggests one claim: an effect, or none worth having. Holm's rule tests them, the surest first."""
    differences = with_pooled_noise(differences)
    sizes, smallest = np.abs([each.delta for each in differences]), np.array(smallest_effects)
    is_large = (sizes >= smallest) & (sizes > 0)
    p_effect = np.array([min(1, 2 * each.tail(size)) for each, size in zip(differences, sizes, strict=True)])
    p_none = np.array([each.tail(room) for each, room in zip(differences, smallest - sizes, strict=True)])
    p_claim = np.where(is_large, p_effect, p_none)
    judged, remaining, highest = {}, len(differences), 0.0
    for at in np.argsort(p_claim, kind="stable"):
        each, adjusted = differences[at], remaining * p_claim[at]
        holds, verdict = bool(adjusted < ERROR_RATE), "unclear"
        if holds and is_large[at]:
            verdict = "helps" if metric.as_loss(each.delta) < 0 else "hurts"
        elif holds:
            verdict = "negligible"
        # The interval is the one that the claim was tested with. That of no effect needs only one side.
        reach = each.reach(ERROR_RATE / remaining / (2 if is_large[at] else 1))
        effect, none = (float(np.clip(remaining * p[at], highest, 1)) for p in (p_effect, p_none))
        low, high = each.delta - reach, each.delta + reach
        judged[at] = Judgement(each.delta, low, high, verdict, float(smallest[at]), effect, none)
        if holds:
            remaining, highest = remaining - 1, max(highest, adjusted)
    return [judged[at] for at in range(len(differences))]


def after_placebo(finding: Judgement, control: Judgement | None) -> Judgement:
    """A finding stands only if the feature also differs from a shuffled copy. If not, that test takes its place."""
    if control is None:
        return replace(finding, verdict="unclear", against="absent; no placebo")
    if control.verdict in (finding.verdict, "helps"):
        return finding
    verdict = "negligible" if control.verdict == "negligible" else "unclear"
    return replace(control, verdict=verdict, against="placebo")
