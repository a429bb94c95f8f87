"""How a data set is described."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from featquant.config.document import Strict

Checksum = Annotated[str, Field(pattern=r"^(md5:[0-9a-f]{32}|sha256:[0-9a-f]{64})$")]


class Download(Strict):
    """A file at a URL or a wheel on the package index; `member` names a file inside it."""

    url: str | None = None
    package: str | None = Field(None, pattern=r"^\w[\w.-]*==[\w.]+$")
    checksum: Checksum
    member: str | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.url is None) == (self.package is None):
            raise ValueError("give either 'url' or 'package'")
        return self


class Column(Strict):
    type: Literal["number", "text", "date", "labels"]
    source: str | None = Field(None, alias="from")
    format: str = "ISO8601"
    separator: str = Field("|", min_length=1)
    flags: list[str] = []

    @model_validator(mode="before")
    @classmethod
    def _from_type_name(cls, content: Any) -> Any:
        return {"type": content} if isinstance(content, str) else content


class Table(Strict):
    path: str
    checksum: Checksum | None = None
    download: Download | None = None
    separator: str | None = Field(None, min_length=1)
    encoding: str = "utf-8-sig"
    decimal: Literal[".", ","] = "."
    header: list[str] | None = None
    missing: list[str] = []
    columns: dict[str, Column] = {}


class RatingTable(Table):
    user: str = "user"
    item: str = "item"
    rating: str = "rating"
    scale: tuple[float, float]

    @model_validator(mode="after")
    def _rating_is_no_feature(self) -> Self:
        for name, column in self.columns.items():
            if (column.source or name).casefold() == self.rating.casefold():
                raise ValueError(f"the column '{name}' is the rating itself, so it cannot be a feature")
        return self


class SideTable(Table):
    key: str


class Lookup(SideTable):
    join_on: str
    key_type: Literal["text", "integer"] = "text"


class DataSpec(Strict):
    name: str = "data"
    description: str = ""
    # Printed on every table and figure made from this data.
    caveat: str = ""
    ratings: RatingTable
    users: SideTable | None = None
    items: SideTable | None = None
    lookups: list[Lookup] = []
    # The catalogue entry to use when this data cannot be downloaded.
    substitute: str | None = None
    # Write the tables from this seed rather than look for them.
    synthetic_seed: int | None = None

    @model_validator(mode="after")
    def _columns_are_unambiguous(self) -> Self:
        seen = {"user", "item", "rating"}
        for table in self.tables():
            if isinstance(table, Lookup) and table.join_on not in seen - {"user", "item", "rating"}:
                raise ValueError(f"{table.path} is joined on '{table.join_on}', which no earlier table declares")
            if taken := seen & set(table.columns):
                raise ValueError(f"the column name '{min(taken)}' of {table.path} is taken; rename it with 'from'")
            seen |= set(table.columns)
        return self

    def tables(self) -> list[Table]:
        return [table for table in (self.ratings, self.users, self.items, *self.lookups) if table]

    def column_types(self) -> dict[str, str]:
        return {name: column.type for table in self.tables() for name, column in table.columns.items()}
