"""YAML files whose errors name the file and the line."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from featquant.errors import InputError, unknown_name

Location = Sequence[str | int]
MAX_VALUES, MAX_CHARACTERS, MAX_DEPTH = 100_000, 5_000_000, 50


class Strict(BaseModel):
    """A block of YAML in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, content: Any) -> Any:
        valid = {field.alias or name for name, field in cls.model_fields.items()}
        for key in content if isinstance(content, dict) else ():
            if key not in valid:
                context = {"key": key, "text": unknown_name("key", str(key), valid)}
                raise PydanticCustomError("unknown_key", "{text}", context)
        return content

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)

    def differs(self, field: str) -> bool:
        """Whether the field has another value than its default."""
        return getattr(self, field) != type(self).model_fields[field].default


Model = TypeVar("Model", bound=BaseModel)


class _Loader(yaml.CSafeLoader):
    """Reads 1e-3 as a number, as YAML 1.2 does; PyYAML alone would pass it to a model as text."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"^[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
)


class Document:
    """Without `root`, the content came from Python and has no lines."""

    def __init__(self, path: Path, root: yaml.Node | None, content: Any) -> None:
        self.path = path
        self.content = content
        self._root = root

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            if path.stat().st_size > MAX_CHARACTERS:
                raise InputError(f"{path}: more than {MAX_CHARACTERS:,} bytes. Is it a study?")
            _check_depth(path, content := path.read_bytes())
            loader = _Loader(content)
            root = loader.get_single_node()
            if not isinstance(root, yaml.MappingNode):
                raise InputError(f"{path}: expected lines of the form 'key: value'.")
            _check_nodes(path, root)
            return cls(path, root, loader.construct_document(root))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from error
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = " Is it indented with a tab?" if "cannot start any token" in str(error.problem) else ""
            raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}.{hint}") from error
        except (yaml.YAMLError, ValueError) as error:
            raise InputError(f"{path}: not valid YAML: {error}") from error

    def parse(self, model: type[Model], content: Any, at: Location = ()) -> Model:
        """Validate `content`, which stands at `at` in this file."""
        try:
            return model.model_validate(content)
        except ValidationError as invalid:
            first = invalid.errors()[0]
            location = [*at, *first["loc"]]
            if first["type"] == "unknown_key":
                raise self.error([*location, first["ctx"]["key"]], first["msg"]) from None
            name = ".".join(map(str, location))
            message = first["msg"].removeprefix("Value error, ")
            raise self.error(location, f"{name}: {message}." if name else f"{message}.") from None

    def require(self, at: Location, kind: str, used: Iterable[str], valid: Iterable[str]) -> None:
        known = set(valid)
        for name in used:
            if name not in known:
                raise self.error(at, unknown_name(kind, name, known))

    def error(self, location: Location, message: str) -> InputError:
        if self._root is None:
            return InputError(f"the study, at {'.'.join(map(str, location)) or 'its top'}: {message}")
        node, line = self._root, self._root.start_mark.line
        for step in location:
            if isinstance(node, yaml.MappingNode):
                for key, value in node.value:
                    if key.value == str(step):
                        node, line = value, key.start_mark.line
                        break
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.start_mark.line
        return InputError(f"{self.path}, line {line + 1}: {message}")


def _check_depth(path: Path, content: bytes) -> None:
    """Before the tree is built, because libyaml's recursion would crash the process."""
    depth = 0
    for event in yaml.parse(content, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"{path}: nested more than {MAX_DEPTH} deep.")


def _check_nodes(path: Path, root: yaml.Node) -> None:
    """Refuse repeated keys, of which PyYAML would keep only the last, and aliases that explode."""
    pending, values, characters = [(root, 0)], 1, 0
    while pending:
        node, depth = pending.pop()
        children = []
        if isinstance(node, yaml.SequenceNode):
            children = node.value
        elif isinstance(node, yaml.MappingNode):
            children, seen = [value for _, value in node.value], set()
            for key, _ in node.value:
                if not isinstance(key, yaml.ScalarNode):
                    raise InputError(f"{path}, line {key.start_mark.line + 1}: a key must be plain text.")
                if key.value in seen:
                    raise InputError(f"{path}, line {key.start_mark.line + 1}: the key '{key.value}' is repeated.")
                seen.add(key.value)
            characters += sum(map(len, seen))
        else:
            characters += len(node.value)
        values += len(children)
        if values > MAX_VALUES or characters > MAX_CHARACTERS or depth > MAX_DEPTH:
            limits = f"{MAX_VALUES:,} values, {MAX_CHARACTERS:,} characters or {MAX_DEPTH} levels"
            raise InputError(f"{path}: more than {limits} once its aliases are expanded.")
        pending += [(child, depth + 1) for child in children]
