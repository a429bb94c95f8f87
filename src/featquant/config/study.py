"""A study: which data, folds, feature sets and algorithms."""

from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from featquant.config.algorithm import AlgorithmSpec
from featquant.config.dataset import DataSpec
from featquant.config.document import Strict
from featquant.config.feature import Feature, FeatureSet, RowRule
from featquant.config.plugins import Plugin
from featquant.config.ranking import TopN
from featquant.config.split import MAX_SEED, Split

MAX_CELLS = 100_000


class Importance(Strict):
    feature_set: str
    trees: int = Field(100, ge=1)


class Slurm(Strict):
    jobs: int = Field(ge=1)
    cores: int = Field(ge=1)
    memory: str
    # YAML reads an unquoted 24:00:00 as 86400, which SLURM would take for minutes.
    walltime: str = Field(pattern=r"^(\d+-)?\d+:\d\d(:\d\d)?$")
    # Further arguments of dask_jobqueue.SLURMCluster.
    options: dict[str, Any] = {}


class Claim(Strict):
    """A published claim. `drop`: RMSE falls by `percent` from the smallest set to the largest.
    `beats`: `who` beats `other` on most sets. `best`: `who` has the lowest RMSE on every set.
    `not-monotonic`: each category in `who` gets worse at some step to a larger set.
    """

    text: str
    test: Literal["drop", "beats", "best", "not-monotonic"]
    who: list[str] = []
    other: list[str] = []
    percent: float = 0


class Published(Strict):
    source: str
    data: str
    statistics: str
    split_seed: int
    claims: list[Claim] = []
    rmse: dict[str, dict[str, float]] = {}


class Contrast(Strict):
    feature: str
    comparison: Literal["add", "drop"]
    with_set: str
    without_set: str


class Ablation(Strict):
    """What `ablate` records in the study that it derives."""

    whole_set: str
    placebo: bool
    contrasts: list[Contrast]
    # Each algorithm's entries, one for each seed.
    repeats: dict[str, list[str]]


class CurveSettings(Strict):
    # How many features beside the ids. By default about eight counts, closer together at the start.
    counts: list[Annotated[int, Field(ge=1)]] | None = None
    random_orders: int = Field(3, ge=0, le=100)
    known_shares: list[Annotated[float, Field(gt=0, lt=1)]] = [0.1, 0.3, 0.6]


class Curve(Strict):
    """What `curve` records in the study that it derives."""

    whole_set: str
    counts: list[int]
    # For each random order, the set at each count.
    orders: list[list[str]]
    # For each feature, each share and the set of the ids and that much of it.
    coverage: dict[str, list[tuple[float, str]]]


class Study(Strict):
    name: str
    description: str = ""
    data: DataSpec
    rows: RowRule = RowRule()
    split: Split = Split()
    model_seed: int = Field(0, ge=0, le=MAX_SEED // 2)
    statistics: Literal["out-of-fold", "in-sample"] = "out-of-fold"
    clip: bool | list[str] = True
    features: dict[str, Feature] = Field(min_length=1)
    feature_sets: dict[str, FeatureSet] = Field(min_length=1)
    # The set under which algorithms that use no features are listed; by default the first.
    baseline_set: str
    algorithms: list[AlgorithmSpec] = Field(min_length=1)
    # Every other algorithm is tested against this one.
    baseline_algorithm: str | None = None
    top_n: TopN | None = None
    curve: CurveSettings = CurveSettings()
    # Further columns of scores.csv: functions of the true and the predicted ratings.
    metrics: dict[str, Plugin] = {}
    importance: Importance | None = None
    published: Published | None = None
    slurm: Slurm | None = None
    # A change in RMSE below this is negligible.
    smallest_effect: float | None = Field(None, gt=0)
    ablation: SkipJsonSchema[Ablation | None] = None
    quantity_curve: SkipJsonSchema[Curve | None] = None

    @property
    def smallest_effect_size(self) -> float:
        """By default 0.002 on a scale of 1 to 5, and in proportion on others."""
        low, high = self.data.ratings.scale
        return self.smallest_effect or (high - low) / 2000

    def size_problem(self) -> str | None:
        cells = self.split.folds * sum(len(self.feature_sets) if spec.uses_features else 1 for spec in self.algorithms)
        return f"the study has {cells:,} cells, and the limit is {MAX_CELLS:,}." if cells > MAX_CELLS else None

    @property
    def relevant_from(self) -> float:
        low, high = self.data.ratings.scale
        stated = self.top_n.relevant_from if self.top_n else None
        return low + 0.75 * (high - low) if stated is None else stated

    def clips(self, algorithm: str) -> bool:
        if isinstance(self.clip, bool):
            return self.clip
        return next((s.point.of for s in self.algorithms if s.point and s.name == algorithm), algorithm) in self.clip
