"""The feature types and splits that a study can choose among, gathered from where each is declared."""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field

from featquant.data.splits import SPLITS, Split
from featquant.features.base import Feature
from featquant.features.types import feature_types


def _with_default_type(content: Any) -> Any:
    return {"type": "k-fold"} | content if isinstance(content, dict) else content


if TYPE_CHECKING:
    AnyFeature = Feature
    AnySplit = Split
else:
    AnyFeature = Annotated[reduce(or_, feature_types()), Field(discriminator="type")]
    AnySplit = Annotated[reduce(or_, SPLITS.values()), Field(discriminator="type"), BeforeValidator(_with_default_type)]
