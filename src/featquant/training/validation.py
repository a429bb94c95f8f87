"""Score a model on rows held out from the training rows."""

from dataclasses import replace

from featquant.algorithms.base import Context
from featquant.config.algorithm import AlgorithmSpec
from featquant.errors import CellError
from featquant.features.encoding import Encoding
from featquant.features.problem import Problem
from featquant.metrics.base import Answers
from featquant.training.fitting import fitted
from featquant.training.goal import Goal, ListRequest
from featquant.training.lists import recommend


class Validation:
    """A share of a problem's training rows, held out as its test rows are. Features are refitted without them."""

    def __init__(self, problem: Problem, goal: Goal, share: float, context: Context) -> None:
        inner = problem.split.validation(problem.training_rows, share, context.seed)
        if not all(map(len, inner)):
            raise CellError(f"the training rows are too few for a {problem.split.type} split of validation rows.")
        self.goal, self.context = goal, replace(context, shared={})
        self.encoding, self.truth = Encoding(problem.within_training(inner)), problem.ratings[inner[1]]

    def score(self, spec: AlgorithmSpec, features: list[str]) -> float:
        """The goal's metric for a model with these features."""
        encoding, goal, lists = self.encoding, self.goal, {}
        train, rows = encoding.train.only(features), encoding.test.only(features)
        with fitted(spec, self.context, train, encoding.problem.ratings) as model:
            predictions = model.predict(rows)
            if length := goal.metric.length:
                lists = recommend(model, encoding, train, ListRequest((length,), goal.max_users), spec.rerank)
        askers, rules = encoding.problem.rows.askers()[len(train) :], (goal.relevant_from, goal.discount)
        answers = Answers(askers, rows.items, self.truth, predictions, lists, rows.n_items, *rules)
        if not goal.metric.applies_to(answers):
            raise CellError(f"it predicts no rating, so {goal.metric.name} cannot choose its settings or features.")
        return goal.metric.score(answers)
