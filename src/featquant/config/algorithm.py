"""How an algorithm, its search space and its budget are described."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from featquant.config.document import Strict
from featquant.config.plugins import Plugin, Sources

AdapterName = Literal[
    "estimator", "surprise", "lenskit", "myfm", "flaml", "h2o", "auto-sklearn", "svdpp-adam", "wide-deep", "din"
]
BudgetName = Literal["standard", "paper"]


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
    params: dict[str, Any] = {}
    # scikit-learn transformers that run before the regressor.
    steps: dict[str, Plugin] = {}
    tune: Tuning | None = None
    environment: Environment | None = None
    # An AutoML tool's search time.
    seconds: float | None = Field(None, gt=0)
    # Added to the seed, to run one algorithm under several.
    seed_offset: int = Field(0, ge=0, le=10**6)
    large: LargeData | None = None
    # A cell is killed after this many seconds.
    time_limit: float = Field(3600, gt=0)
    # Seconds a cell takes on 80,000 training rows. It orders the cells and feeds the time left.
    cost: float = Field(10, gt=0)

    @model_validator(mode="before")
    @classmethod
    def _infer_adapter(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        library = str(content.get("class")).partition(".")[0]
        adapter = content.get("adapter", library if library in ("surprise", "lenskit") else "estimator")
        return {"adapter": adapter, "uses_features": adapter not in ("surprise", "lenskit", "svdpp-adam")} | content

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
        if self.uses_features and self.adapter in ("surprise", "lenskit", "svdpp-adam"):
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

    def all_sources(self) -> Sources:
        return self.sources | {name: text for step in self.steps.values() for name, text in step.sources.items()}

    def settings(self) -> dict[str, Any]:
        """What can change a prediction."""
        labels = {"name", "description", "category", "time_limit", "cost"}
        # Steps run in the order given, which a hash of sorted keys would not see.
        return {key: value for key, value in self.plain().items() if key not in labels} | {"order": list(self.steps)}


class Budget(Strict):
    description: str
    time_limit: float
    # Keys laid over the catalogue entry of the same name.
    algorithms: dict[str, dict[str, Any]]
