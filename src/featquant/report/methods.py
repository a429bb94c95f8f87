"""A paragraph of methods for a manuscript, written from the study."""

from collections.abc import Iterator

from featquant.analysis.verdicts import ERROR_RATE
from featquant.analysis.whole import Analysis
from featquant.config.algorithm import AlgorithmSpec
from featquant.data.splits import Split
from featquant.report.wording import and_list, counted, smallest_effect
from featquant.study.designs import WHOLE, Ablation, Curve


def methods(analysis: Analysis) -> str:
    """It names only what has a result."""
    if not analysis.run.finished:
        return ""
    parts = (_data, _splits, _features, _algorithms, _metrics, _tests)
    version = f"All results were computed with featquant {analysis.run.provenance['featquant']}."
    return " ".join([*(sentence for part in parts for sentence in part(analysis)), version])


def _names(analysis: Analysis, names: list[str]) -> str:
    return and_list(list(map(analysis.study.display, names)), 40)


def _data(analysis: Analysis) -> Iterator[str]:
    study, size = analysis.study, analysis.run.provenance.get("data_size")
    data, counts = study.data, ""
    if size:
        counts = f", with {size['rows']:,} {data.feedback} by {size['users']:,} users of {size['items']:,} items"
    scale = "" if data.interactions else f", on a scale of {data.scale[0]:g} to {data.scale[1]:g}"
    yield f"We used the data set {study.display(data.name)}{counts}{scale}. {data.caveat}".strip()
    if data.interactions and data.interactions.liked_from is not None:
        yield f"Ratings of {data.interactions.liked_from:g} or more count as interactions."
    if data.interactions and data.interactions.core > 1:
        yield f"Users and items with fewer than {data.interactions.core} interactions were removed iteratively."
    if study.rows.require:
        yield f"Rows without {and_list(study.rows.require)} were removed."
    for required in dict.fromkeys(tuple(study.feature_sets[name].rows.require) for name in analysis.summary.sets):
        sets = [name for name in analysis.summary.sets if tuple(study.feature_sets[name].rows.require) == required]
        if required:
            which = "" if len(sets) == len(analysis.summary.sets) else f" for {_names(analysis, sets)}"
            yield f"Rows without {and_list(list(required))} were removed{which}."


def _splits(analysis: Analysis) -> Iterator[str]:
    ways = [
        _split(analysis.run.situations[name].split, len(summary.folds))
        for name, summary in analysis.summaries.items()
        if summary.folds
    ]
    yield f"Models were tested on {'; on '.join(ways)}."


def _split(split: Split, n_run: int) -> str:
    facts = [counted(split.folds, "window" if split.unseen == "time" else "fold")] if split.folds > 1 else []
    if split.repeats > 1:
        facts.append(f"dealt {split.repeats} times")
    if n_run < split.n_folds:
        facts.append(f"of which {n_run} ran")
    if "test_share" in split.takes:
        facts.append(f"{100 * split.test_share:g}% of all rows")
    if "repeats" in split.takes and split.shuffle:
        facts.append(f"seed {split.seed}")
    tested = split.tested_on if split.shuffle else "consecutive blocks of rows"
    return f"{tested} ({', '.join(facts)})" if facts else tested


def _features(analysis: Analysis) -> Iterator[str]:
    study, summary, design = analysis.study, analysis.summary, analysis.study.design
    if isinstance(design, Ablation | Curve):
        others = [name for name in study.feature_sets[WHOLE].features if name not in study.ids]
        yield f"Beside the ids, we used {counted(len(others), 'feature')}: {_names(analysis, others)}."
    if isinstance(design, Ablation):
        instead = ", where a shuffled copy took its place" if design.placebo else ""
        yield f"Each was added to the ids alone, and removed from the whole set{instead}."
    elif isinstance(design, Curve):
        orders = counted(len(design.orders), "random order")
        yield f"They were added in the order of a forward selection on each fold's validation rows, and in {orders}."
    elif summary.sets:
        sets = [f"{study.display(name)} ({counted(summary.sizes[name], 'feature')})" for name in summary.sets]
        yield f"The feature sets were {and_list(sets, 40)}."
    if design.leaks:
        fate = "were kept" if design.kind == "run" else "were left out"
        yield f"Features that appear to be computed from the test rows {fate}: {_names(analysis, list(design.leaks))}."
    yield "Features were encoded from the training rows alone."
    if any(study.features[name].type == "statistic" for on in summary.sets for name in study.feature_sets[on].features):
        own = "include a training row's own rating" if study.statistics == "in-sample" else "were computed out of fold"
        yield f"Statistics of ratings {own}."


def _algorithms(analysis: Analysis) -> Iterator[str]:
    study, scored = analysis.study, {cell.algorithm for cell in analysis.run.finished}
    repeats = study.design.further_seeds
    specs = [spec for spec in study.algorithms if spec.name in scored - repeats and not spec.point]
    for uses_features, how in ((True, "With features"), (False, "Without features")):
        if names := [spec.name for spec in specs if spec.uses_features == uses_features]:
            yield f"{how}, we ran {_names(analysis, names)}."
    if repeats:
        n_seeds = max(map(len, study.design.seeds.values()))
        yield f"Where there was one fold, each model was trained with {n_seeds} seeds."
    if searches := [f"{study.display(spec.name)} ({_search(spec)})" for spec in specs if spec.tune or spec.seconds]:
        yield f"Settings were searched within each fold's training rows for {and_list(searches, 40)}."
    clipped = [spec.name for spec in specs if study.clips(spec.name)]
    if clipped and not study.data.interactions:
        whose = "" if len(clipped) == len(specs) else f" of {_names(analysis, clipped)}"
        yield f"The predictions{whose} were clipped to the scale."


def _search(spec: AlgorithmSpec) -> str:
    if spec.tune:
        return counted(spec.tune.trials, "SMAC trial" if spec.tune.method == "smac" else "random trial")
    grows = ", or more on large data" if spec.large and spec.large.seconds_for_rows else ""
    return f"{spec.seconds:g} s{grows}"


def _metrics(analysis: Analysis) -> Iterator[str]:
    study, top_n = analysis.study, analysis.study.top_n
    yield f"We report {analysis.metric.label}."
    if top_n:
        whom = f"a sample of up to {top_n.users:,} test users" if top_n.users else "every test user"
        among = "all items" if study.split.lists_repeats else "the items that the user lacks in training"
        new = "; new items are ranked among themselves" if "new-items" in study.situations else ""
        yield f"Lists were made for {whom} from {among}, with no sampled negatives{new}."
        discount = "log2(rank + 1)" if top_n.discount == "standard" else "log2(max(rank, 2))"
        relevant = "" if study.data.interactions else f", and a rating of {study.relevant_from:g} or more is relevant"
        yield f"NDCG discounts a hit by {discount}{relevant}."


def _tests(analysis: Analysis) -> Iterator[str]:
    effects, study = analysis.effects, analysis.study
    if not effects.ci_low.notna().any():
        return
    days = ", and by day under the time split" if "time" in study.situations else ""
    yield (
        f"Differences are paired on the same test rows, with standard errors that are clustered by user and by item"
        f"{days}, and that include the variation between fits."
    )
    yield f"Holm's rule bounds the error rate at {ERROR_RATE:.1%} in each family of comparisons."
    yield f"A change below {smallest_effect(study, effects.smallest_effect)} counts as negligible."
    if analysis.run.index.get("placebo_cells"):
        yield "Where a feature could act as a further id, its effect also had to exceed that of a shuffled copy."
