"""How an algorithm, its search space and its budget are described."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from featquant.config.document import Strict
from featquant.config.plugins import Plugin, Sources
from featquant.config.ranking import Rerank
from featquant.config.sweep import SweepPoint, SweepValues

AdapterName = Literal[
    "estimator",
    "surprise",
    "lenskit",
    "myfm",
    "stacked-fm",
    "flaml",
    "h2o",
    "auto-sklearn",
    "svdpp-adam",
    "wide-deep",
    "din",
    "neighbours",
    "genre-mf",
    "demographic-hybrid",
    "cluster-reduced-cf",
    "imputed-knn",
]
MAX_SWEPT = 20
FEATURE_BLIND = ("surprise", "lenskit", "svdpp-adam", "neighbours", "imputed-knn")


class Dimension(Strict):
    integers: tuple[int, int] | None = Field(None, alias="int")
    reals: tuple[float, float] | None = Field(None, alias="float")
    choice: list[Any] | None = Field(None, min_length=1)
    log: bool = False

    @model_validator(mode="after")
    def _one_valid_range(self) -> Self:
        if [self.integers, self.reals, self.choice].count(None) != 2:
            raise ValueError("give exactly one of 'int', 'float' and 'choice'")
        bounds = self.integers or self.reals
        if bounds and bounds[0] >= bounds[1]:
            raise ValueError("the lower bound must be below the upper one")
        if self.log and not (bounds and bounds[0] > 0):
            raise ValueError("'log' needs a range above zero")
        return self


class Tuning(Strict):
    method: Literal["smac", "random"] = "random"
    trials: int = Field(20, ge=1)
    space: dict[str, Dimension] = Field(min_length=1)
    validation_share: float = Field(0.1, gt=0, lt=1)
    # Cheaper settings for the trials, such as fewer trees; the final fit does not use them.
    trial_params: dict[str, Any] = {}


class Environment(Strict):
    # By default, the Python that featquant runs on.
    python: str | None = Field(None, pattern=r"^3\.(9|\d\d)$")
    requirements: list[str]


class LargeData(Strict):
    """What changes from `from_rows` training rows on."""

    from_rows: int = Field(ge=0)
    params: dict[str, Any] = {}
    # Beyond this many training rows, `seconds` grows in proportion.
    seconds_for_rows: int | None = Field(None, gt=0)


class AlgorithmSpec(Strict):
    name: str = Field(min_length=1)
    description: str = ""
    category: str = "Other"
    target: str | None = Field(None, alias="class")
    adapter: AdapterName = "estimator"
    sources: SkipJsonSchema[Sources] = {}
    uses_features: bool = True
    # What a regressor is given: a NumPy matrix, or a data frame with named columns.
    view: Literal["matrix", "frame"] = "matrix"
    # How it is given ids and sittings: as numbers, as a data frame's categories, or as a sparse matrix's columns.
    ids: Literal["numbers", "categories", "one-hot"] = "numbers"
    params: dict[str, Any] = {}
    # scikit-learn transformers that run before the regressor.
    steps: dict[str, Plugin] = {}
    tune: Tuning | None = None
    # For each parameter, values to try one at a time. They describe; only `tune` chooses.
    sweep: dict[str, SweepValues] = {}
    point: SkipJsonSchema[SweepPoint | None] = None
    rerank: Rerank | None = None
    environment: Environment | None = None
    # An AutoML tool's search time.
    seconds: float | None = Field(None, gt=0)
    # Added to the seed, to run one algorithm under several.
    seed_offset: int = Field(0, ge=0, le=10**6)
    large: LargeData | None = None
    # A cell is killed after this many seconds.
    time_limit: float = Field(3600, gt=0)
    # A cell is killed once its processes hold this many gigabytes.
    memory_limit: float | None = Field(None, gt=0)
    # Seconds a cell takes on 80,000 training rows. It orders the cells and feeds the time left.
    cost: float = Field(10, gt=0)

    @model_validator(mode="before")
    @classmethod
    def _infer_adapter(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        if isinstance(content.get("sweep"), dict) and len(content["sweep"]) > MAX_SWEPT:
            raise ValueError(f"an entry may sweep up to {MAX_SWEPT} parameters")
        library = str(content.get("class")).partition(".")[0]
        adapter = content.get("adapter", library if library in ("surprise", "lenskit") else "estimator")
        return {"adapter": adapter, "uses_features": adapter not in FEATURE_BLIND} | content

    @model_validator(mode="after")
    def _keys_fit_adapter(self) -> Self:
        def needed_only_by(key: str, value: Any, adapters: tuple[str, ...], optional: bool = False) -> None:
            if value and self.adapter not in adapters:
                raise ValueError(f"'{key}' has no effect with the {self.adapter} adapter")
            if not value and not optional and self.adapter in adapters:
                raise ValueError(f"'{self.name}' needs the key '{key}'")

        needed_only_by("class", self.target, ("estimator", "surprise", "lenskit"))
        needed_only_by("view", self.view == "frame", ("estimator",), optional=True)
        needed_only_by("steps", self.steps, ("estimator",), optional=True)
        needed_only_by("seconds", self.seconds, ("flaml", "h2o", "auto-sklearn"))
        needed_only_by("environment", self.environment, ("auto-sklearn", "estimator"), self.adapter == "estimator")
        needed_only_by("ids: categories", self.ids == "categories", ("estimator", "flaml"), optional=True)
        needed_only_by("ids: one-hot", self.ids == "one-hot", ("estimator",), optional=True)
        if self.ids != "numbers" and (self.environment or not self.uses_features):
            raise ValueError(f"'ids: {self.ids}' needs an algorithm that uses features and has no 'environment'")
        if self.ids == "one-hot" and self.view == "frame":
            raise ValueError("'ids: one-hot' gives a sparse matrix, so it cannot go with 'view: frame'")
        if self.uses_features and self.adapter in FEATURE_BLIND:
            raise ValueError(f"the {self.adapter} adapter cannot use features")
        return self

    def for_rows(self, n_train: int) -> Self:
        """The entry as it applies to this many training rows."""
        changes: dict[str, Any] = {"large": None}
        if self.large and n_train >= self.large.from_rows:
            changes["params"] = self.params | self.large.params
            if self.seconds and self.large.seconds_for_rows:
                growth = max(1, n_train / self.large.seconds_for_rows)
                changes |= {"seconds": self.seconds * growth, "time_limit": self.time_limit * growth}
        return self.model_copy(update=changes)

    def with_params(self, params: dict[str, Any]) -> Self:
        return self.model_copy(update={"params": self.params | params})

    def sweep_points(self) -> list[dict[str, Any]]:
        """An entry for each swept value, with no search. A dotted name reaches inside a parameter, or into `rerank`."""
        entries = []
        for parameter, values in self.sweep.items():
            for value in values:
                point = {"of": self.name, "parameter": parameter, "value": value}
                name = f"{self.name} ({parameter}={value})"
                entry: dict[str, Any] = self.plain() | {"name": name, "tune": None, "sweep": {}, "point": point}
                *outer, key = parameter.split(".")
                place = entry
                for step in outer if outer == ["rerank"] else ["params", *outer]:
                    if not isinstance(place.get(step), dict):
                        place[step] = {}
                    place = place[step]
                place[key] = value
                if entry["large"]:
                    # The swept value holds at every size.
                    entry["large"]["params"].pop(parameter.partition(".")[0], None)
                entries.append(entry)
        return entries

    def all_sources(self) -> Sources:
        return self.sources | {name: text for step in self.steps.values() for name, text in step.sources.items()}

    def settings(self) -> dict[str, Any]:
        """What can change a prediction."""
        labels = {"name", "description", "category", "time_limit", "memory_limit", "cost", "sweep", "point"}
        # Steps run in the order given, which a hash of sorted keys would not see.
        return {key: value for key, value in self.plain().items() if key not in labels} | {"order": list(self.steps)}


class Budget(Strict):
    description: str
    time_limit: float
    # Keys laid over the catalogue entry of the same name.
    algorithms: dict[str, dict[str, Any]]
