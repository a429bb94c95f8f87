"""A study: which data, folds, feature sets and algorithms."""

from typing import Annotated, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from featquant.config.algorithm import AlgorithmSpec
from featquant.config.cluster import Slurm
from featquant.config.dataset import DataSpec
from featquant.config.document import Strict
from featquant.config.plugins import Plugin
from featquant.config.published import Published
from featquant.config.ranking import TopN
from featquant.config.sets import FeatureSet, RowRule
from featquant.data.splits import MAX_SEED, KFold, Split
from featquant.metrics import list_metrics, metric_named, rating_metrics
from featquant.metrics.base import Metric
from featquant.study.choices import AnyFeature, AnySplit
from featquant.study.designs import AnyDesign, Comparison, Contrast

MAX_CELLS = 100_000
POPULAR = "popular"


class Importance(Strict):
    feature_set: str
    """The set that the forest is fitted on."""
    trees: int = Field(100, ge=1)
    """How many trees."""


class CurveSettings(Strict):
    counts: list[Annotated[int, Field(ge=1)]] | None = None
    """How many features beside the ids. By default about eight counts, closer together at the start."""
    random_orders: int = Field(3, ge=0, le=100)
    """How many random orders to set beside the best."""
    known_shares: list[Annotated[float, Field(gt=0, lt=1)]] = [0.1, 0.3, 0.6]
    """The shares of users or items that are given each side feature."""


class Study(Strict):
    name: str
    """Its name in reports. By default, the file's."""
    description: str = ""
    """One line for the report and for `featquant list`."""
    data: DataSpec
    """The files, or the name of a data set in the catalogue."""
    rows: RowRule = RowRule()
    """Which ratings are used, and in which order."""
    split: AnySplit = KFold()
    """How the ratings are cut into training and test rows."""
    splits: list[AnySplit] = []
    """Further situations that `ablate` answers for. A bare name takes the folds and seed of `split`."""
    model_seed: int = Field(0, ge=0, le=MAX_SEED // 2)
    """A model's seed is this plus the fold's number."""
    statistics: Literal["out-of-fold", "in-sample"] = "out-of-fold"
    """With in-sample, a training row's statistics include its own rating."""
    clip: bool | list[str] = True
    """Clip predictions to the scale before scoring: for all algorithms, for none, or for those listed."""
    features: dict[str, AnyFeature] = Field(min_length=1)
    """The features, by name."""
    feature_sets: dict[str, FeatureSet] = Field(min_length=1)
    """Named lists of features."""
    groups: dict[str, Annotated[list[str], Field(min_length=1)]] = {}
    """Named lists of features that `ablate` also judges as one."""
    baseline_set: str
    """The set under which algorithms that use no features are listed. By default, the first."""
    algorithms: list[AlgorithmSpec] = Field(min_length=1)
    """Names from the catalogue, or entries of your own."""
    baseline_algorithm: str | None = None
    """Every other algorithm is tested against this one."""
    top_n: TopN | None = None
    """Also make and judge top-N lists."""
    curve: CurveSettings = CurveSettings()
    """What `featquant curve` measures."""
    metric: str = "rmse"
    """The metric that tuning, selection and verdicts go by: rmse, mae, or ndcg@10 as for interactions."""
    metrics: dict[str, Plugin] = {}
    """Further columns of scores.csv: functions of the true and the predicted ratings."""
    importance: Importance | None = None
    """Also measure a random forest's Gini and permutation importance."""
    published: Published | None = None
    """Published results and claims to compare with, or the file that holds them."""
    slurm: Slurm | None = None
    """Run the cells on a SLURM cluster."""
    smallest_effect: float | None = Field(None, gt=0)
    """A change in the study's metric below this is negligible."""
    placebos: bool = True
    """Hold each finding on features against shuffled copies of them before calling it one."""
    display_names: dict[str, str] = {}
    """What figures, LaTeX tables and the methods call an algorithm, a feature, a feature set or the data."""
    design: SkipJsonSchema[AnyDesign] = Comparison()
    # Those made of users' columns alone, and of items'. Only the data can tell.
    user_features: SkipJsonSchema[list[str]] = []
    item_features: SkipJsonSchema[list[str]] = []

    @property
    def situations(self) -> dict[str, Split]:
        """The splits that its cells are computed under, by type."""
        return {split.type: split for split in self.design.splits or [self.split]}

    @property
    def ids(self) -> list[str]:
        return [name for name, feature in self.features.items() if feature.type == "id"]

    @property
    def main_metric(self) -> Metric:
        return metric_named(self.metric)

    @property
    def list_metrics(self) -> list[Metric]:
        return list_metrics(self.top_n.lengths if self.top_n else [])

    @property
    def built_in_metrics(self) -> list[Metric]:
        return [*rating_metrics(), *self.list_metrics]

    @property
    def relevant_from(self) -> float:
        low, high = self.data.scale
        if self.data.interactions:
            return 0
        stated = self.top_n.relevant_from if self.top_n else None
        return low + 0.75 * (high - low) if stated is None else stated

    @property
    def time_column(self) -> str | None:
        """The column that says when a rating was given."""
        stated = [split.column for split in (self.split, *self.splits)] + [self.top_n.time if self.top_n else None]
        return next(filter(None, stated), self.data.ratings.time_column())

    def display(self, name: str) -> str:
        return self.display_names.get(name, name)

    def contrasts(self) -> list[Contrast]:
        return self.design.contrasts(self.feature_sets, self.ids)

    def breakdowns(self) -> list[Contrast]:
        return self.design.breakdowns(self.feature_sets, self.ids)

    def entries_by_algorithm(self) -> dict[str, list[str]]:
        """The algorithms that use features, each with its entries: one, or one for each seed."""
        return self.design.seeds or {s.name: [s.name] for s in self.algorithms if s.uses_features and not s.point}

    def smallest_effect_on(self, metric: Metric, reference: float) -> float:
        """The change below which a difference is negligible, where the side without the feature scores `reference`."""
        if self.smallest_effect and metric.name == self.metric:
            return self.smallest_effect
        share = self.top_n.smallest_share if self.top_n else 0
        return metric.smallest_effect(self.data.scale, share * reference)

    @property
    def n_cells(self) -> int:
        folds = sum(split.n_folds for split in self.situations.values())
        return folds * sum(len(self.feature_sets) if spec.uses_features else 1 for spec in self.algorithms)

    def size_problem(self) -> str | None:
        cells = self.n_cells
        return f"the study has {cells:,} cells, and the limit is {MAX_CELLS:,}." if cells > MAX_CELLS else None

    def clips(self, algorithm: str) -> bool:
        if isinstance(self.clip, bool):
            return self.clip
        return next((s.point.of for s in self.algorithms if s.point and s.name == algorithm), algorithm) in self.clip
