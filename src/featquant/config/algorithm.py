"""How an algorithm, its search space and its budget are described."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from featquant.config.document import Strict
from featquant.config.plugins import Plugin, Sources
from featquant.config.ranking import Rerank
from featquant.config.sweep import SweepPoint, SweepValues

MAX_SWEPT = 20


class Dimension(Strict):
    integers: tuple[int, int] | None = Field(None, alias="int")
    """The lowest and highest whole number."""
    reals: tuple[float, float] | None = Field(None, alias="float")
    """The lowest and highest number."""
    choice: list[Any] | None = Field(None, min_length=1)
    """The values to choose among."""
    log: bool = False
    """Search on a logarithmic scale."""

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
    """How trials are chosen."""
    trials: int = Field(20, ge=1)
    """How many settings to try. The first is the entry's own."""
    space: dict[str, Dimension] = Field(min_length=1)
    """The parameters to search, each with its range."""
    validation_share: float = Field(0.1, gt=0, lt=1)
    """The share of the training rows that trials are scored on."""
    trial_params: dict[str, Any] = {}
    """Cheaper settings for the trials, such as fewer trees. The final fit does not use them."""


class Environment(Strict):
    python: str | None = Field(None, pattern=r"^3\.(9|\d\d)$")
    """Such as "3.9". By default, the Python that featquant runs on."""
    requirements: list[str]
    """What pip installs there. Pin them, since a cell's key covers them as written."""


class LargeData(Strict):
    """What changes from `from_rows` training rows on."""

    from_rows: int = Field(ge=0)
    """The number of training rows from which this applies."""
    params: dict[str, Any] = {}
    """Parameters laid over the entry's own."""
    seconds_for_rows: int | None = Field(None, gt=0)
    """Beyond this many training rows, `seconds` grows in proportion."""


class AlgorithmSpec(Strict):
    name: str = Field(min_length=1)
    """Its name in tables. A name from the catalogue starts from that entry."""
    description: str = ""
    """One line for `featquant list`."""
    category: str = "Other"
    """Averages are taken within a category."""
    target: str | None = Field(None, alias="class")
    """A regressor, a ranker, a Surprise algorithm or a LensKit scorer, as module.Name."""
    adapter: str = "estimator"
    """The code that runs it. By default this follows from `class`."""
    sources: SkipJsonSchema[Sources] = {}
    files: list[str] = []
    """Data files beside the study that it reads, as paths or patterns. They join its key and travel with it."""
    uses_features: bool = True
    """If false, it runs once for all feature sets."""
    view: Literal["matrix", "frame"] = "matrix"
    """What a regressor is given: a NumPy matrix, or a data frame with named columns."""
    ids: Literal["numbers", "categories", "one-hot"] = "numbers"
    """How it is given ids and sittings: as numbers, as a data frame's categories, or as a sparse matrix's columns."""
    params: dict[str, Any] = {}
    """The arguments of its class or adapter."""
    steps: dict[str, Plugin] = {}
    """scikit-learn transformers that run before the regressor, in this order."""
    monotone: str | None = None
    """The regressor's parameter for monotone constraints. A higher mean rating then never lowers a prediction."""
    tune: Tuning | None = None
    """A search on validation rows. null turns a catalogue entry's search off."""
    sweep: dict[str, SweepValues] = {}
    """For each parameter, values to try one at a time. They describe; only `tune` chooses."""
    point: SkipJsonSchema[SweepPoint | None] = None
    rerank: Rerank | None = None
    """Re-rank its lists for diversity."""
    environment: Environment | None = None
    """Run it in a Python environment of its own."""
    gpu: bool = False
    """Let it see the GPU. A `device` parameter that names one does so too."""
    seconds: float | None = Field(None, gt=0)
    """An AutoML tool's search time."""
    seed_offset: int = Field(0, ge=0, le=10**6)
    """Added to the seed, to run one algorithm under several."""
    large: LargeData | None = None
    """What changes on large data."""
    time_limit: float = Field(3600, gt=0)
    """A cell is killed after this many seconds."""
    memory_limit: float | None = Field(None, gt=0)
    """A cell is killed once its processes hold this many gigabytes."""
    cost: float = Field(10, gt=0)
    """Seconds a fit takes on 80,000 training rows. It orders the cells and feeds the time left."""

    @model_validator(mode="before")
    @classmethod
    def _few_sweeps(cls, content: Any) -> Any:
        if isinstance(content, dict) and isinstance(content.get("sweep"), dict) and len(content["sweep"]) > MAX_SWEPT:
            raise ValueError(f"an entry may sweep up to {MAX_SWEPT} parameters")
        return content

    @model_validator(mode="after")
    def _ids_fit_view(self) -> Self:
        if self.ids != "numbers" and (self.environment or not self.uses_features):
            raise ValueError(f"'ids: {self.ids}' needs an algorithm that uses features and has no 'environment'")
        if self.monotone and (self.steps or self.environment or self.ids == "one-hot"):
            raise ValueError("'monotone' cannot go with 'steps', 'environment' or 'ids: one-hot'")
        if self.ids == "one-hot" and self.view == "frame":
            raise ValueError("'ids: one-hot' gives a sparse matrix, so it cannot go with 'view: frame'")
        return self

    @property
    def uses_gpu(self) -> bool:
        return self.gpu or str(self.params.get("device")).startswith(("cuda", "gpu", "auto"))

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

    def plugins(self) -> list[Plugin]:
        """The classes that it names: its own first, if it has one, and then its steps'."""
        steps = list(self.steps.values())
        if self.target is None:
            return steps
        own = Plugin.model_construct(target=self.target, params=self.params, files=self.files, sources=self.sources)
        return [own, *steps]


class Budget(Strict):
    description: str
    time_limit: float
    # Keys laid over the catalogue entry of the same name.
    algorithms: dict[str, dict[str, Any]]
