"""Measures of predictions and of lists. Each class with a `key` in these modules is one that a study can name."""

from collections.abc import Iterable

from featquant.errors import InputError, unknown_name
from featquant.metrics.base import Metric
from featquant.metrics.of_lists import ListMetric
from featquant.metrics.of_ratings import RatingMetric


def rating_metrics() -> list[RatingMetric]:
    return [kind() for kind in RatingMetric.__subclasses__()]


def list_metrics(lengths: Iterable[int]) -> list[Metric]:
    return [kind(length) for length in lengths for kind in ListMetric.__subclasses__()]


def metric_named(name: str) -> Metric:
    """Such as rmse or ndcg@10."""
    length = name.partition("@")[2]
    known = {
        each.name: each for each in [*rating_metrics(), *list_metrics([int(length) if length.isdecimal() else 10])]
    }
    if name not in known:
        raise InputError(unknown_name("metric", name, known))
    return known[name]
