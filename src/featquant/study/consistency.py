"""Check that the parts of a valid study fit together."""

from featquant.config import catalogue
from featquant.config.dataset import OWNERS
from featquant.config.document import Document
from featquant.errors import InputError
from featquant.metrics import rating_metrics
from featquant.study.model import Study

SCORE_COLUMNS = ("algorithm", "category", "feature_set", "fold", "status", "n_test", "seconds", "budget", "message")
# Columns of scores.csv that only some studies have. The metrics of lists have an @ in their names.
OPTIONAL_COLUMNS = ("split", "caveat")
SWEEP_COLUMNS = [f"train_{metric.name}" for metric in rating_metrics()]


def check_consistency(document: Document, study: Study) -> None:
    for check in (_check_features, _check_split, _check_names, _check_lists, _check_metric):
        check(document, study)


def _check_features(document: Document, study: Study) -> None:
    types = dict.fromkeys(OWNERS, "id") | study.data.column_types()
    document.require(["rows"], "column", study.rows.columns(), types)
    for name, feature in study.features.items():
        document.require(["features", name], "column", feature.columns(), types)
        accepted = feature.accepted_types()
        for column in feature.columns():
            if types[column] not in accepted:
                message = f"'{name}' needs a {' or '.join(accepted)} column, but '{column}' holds {types[column]}."
                raise document.error(["features", name], message)
    for name, feature_set in study.feature_sets.items():
        document.require(["feature_sets", name], "feature", feature_set.features, study.features)
        document.require(["feature_sets", name, "rows"], "column", feature_set.rows.columns(), types)
    for name, members in study.groups.items():
        document.require(["groups", name], "feature", members, set(study.features) - set(study.ids))
        if name in study.features:
            raise document.error(["groups", name], f"'{name}' is already the name of a feature.")


def _check_split(document: Document, study: Study) -> None:
    if (study.split.type == "given") != (study.data.test is not None):
        raise document.error(["split"], "a given split and a 'test' file under 'data' go together.")
    times = [name for name, kind in study.data.column_types().items() if kind in ("date", "number")]
    document.require(["split", "column"], "date or number column", filter(None, [study.split.column]), times)
    document.require(["splits"], "date or number column", [each.column for each in study.splits if each.column], times)
    if len({each.type for each in study.splits}) < len(study.splits):
        raise document.error(["splits"], "a type of split is listed twice.")
    if problem := study.size_problem():
        raise document.error(["algorithms"], problem)


def _check_lists(document: Document, study: Study) -> None:
    if study.top_n is None:
        if name := next((spec.name for spec in study.algorithms if spec.rerank), None):
            raise document.error(["algorithms"], f"'{name}' re-ranks lists, so the study needs a 'top_n' block.")
        return
    if study.top_n.time:
        times = [name for name, each in study.data.ratings.columns.items() if each.type in ("date", "number")]
        document.require(["top_n", "time"], "date or number column of the ratings", [study.top_n.time], times)
    document.require(["top_n", "context"], "column of the ratings", study.top_n.context, study.data.ratings.columns)
    if study.relevant_from > study.data.scale[1]:
        raise document.error(["top_n", "relevant_from"], "'relevant_from' is above the scale, so nothing is relevant.")


def _check_metric(document: Document, study: Study) -> None:
    try:
        metric = study.main_metric
    except InputError as error:
        raise document.error(["metric"], str(error)) from None
    if study.data.interactions:
        for key, is_of_ratings in {
            "metric": not metric.length,
            "importance": study.importance,
            "metrics": study.metrics,
        }.items():
            if is_of_ratings:
                raise document.error([key], f"this '{key}' needs ratings, and the study has interactions.")
    if not metric.has_shares:
        raise document.error(["metric"], f"{metric.name} has no paired test, so it cannot be the study's metric.")


def _check_names(document: Document, study: Study) -> None:
    taken = [*SCORE_COLUMNS, *OPTIONAL_COLUMNS, *(metric.name for metric in study.built_in_metrics)]
    if any(spec.point for spec in study.algorithms):
        taken += SWEEP_COLUMNS
    for name in study.metrics:
        if name in taken or (study.top_n and "@" in name):
            raise document.error(["metrics", name], f"scores.csv already has a column '{name}'.")
    document.require(["baseline_set"], "feature set", [study.baseline_set], study.feature_sets)
    if study.importance:
        document.require(["importance"], "feature set", [study.importance.feature_set], study.feature_sets)
    if study.data.substitute:
        document.require(["data", "substitute"], "data set", [study.data.substitute], catalogue.names("data set"))
    names = [algorithm.name for algorithm in study.algorithms]
    first: dict[str, int] = {}
    for position, name in enumerate(names):
        if first.setdefault(name, position) < position:
            raise document.error(["algorithms", position], f"the algorithm '{name}' is listed twice.")
    if study.baseline_algorithm:
        entries = [spec.name for spec in study.algorithms if not spec.point]
        document.require(["baseline_algorithm"], "algorithm", [study.baseline_algorithm], entries)
    if isinstance(study.clip, list):
        document.require(["clip"], "algorithm", study.clip, [*names, *catalogue.names("algorithm")])
