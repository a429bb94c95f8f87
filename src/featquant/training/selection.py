"""Order features best first, on validation rows."""

from featquant.config.algorithm import AlgorithmSpec
from featquant.training.validation import Validation

VALIDATION_SHARE = 0.2
RETRIED_A_STEP = 3


def best_first(spec: AlgorithmSpec, validation: Validation, ids: list[str], others: list[str]) -> list[str]:
    """The other features, in the order in which each improves the study's metric most.

    Trying every feature at every step would take a number of fits that grows with the square.
    So after the first step only the features that gained most when last tried are tried again.
    """

    def loss(features: list[str]) -> float:
        return validation.goal.metric.as_loss(validation.score(spec, [*ids, *features]))

    gains = dict.fromkeys(others, 0.0)
    order: list[str] = []
    so_far = loss([])
    while len(gains) > 1:
        tried = sorted(gains, key=lambda name: -gains[name])[: RETRIED_A_STEP if order else None]
        gains |= {name: so_far - loss([*order, name]) for name in tried}
        order.append(max(tried, key=gains.__getitem__))
        so_far -= gains.pop(order[-1])
    return [*order, *gains]
