"""Order features best first, on validation rows."""

from featquant.algorithms.base import Context
from featquant.config.algorithm import AlgorithmSpec
from featquant.features.problem import Problem
from featquant.fitting import Validation

VALIDATION_SHARE = 0.2
RETRIED_A_STEP = 3


def best_first(spec: AlgorithmSpec, problem: Problem, context: Context) -> tuple[list[str], list[str]]:
    """The ids, and the other features in the order in which each lowers the RMSE most.

    Trying every feature at every step would take a number of fits that grows with the square.
    So after the first step only the features that gained most when last tried are tried again.
    """
    validation = Validation(problem, VALIDATION_SHARE, context)
    ids = [name for name, feature in problem.features.items() if feature.type == "id"]
    gains = {name: 0.0 for name in problem.features if name not in ids}
    order: list[str] = []
    rmse = validation.rmse(spec, ids)
    while len(gains) > 1:
        tried = sorted(gains, key=lambda name: -gains[name])[: RETRIED_A_STEP if order else None]
        gains |= {name: rmse - validation.rmse(spec, [*ids, *order, name]) for name in tried}
        order.append(max(tried, key=gains.__getitem__))
        rmse -= gains.pop(order[-1])
    return ids, [*order, *gains]
