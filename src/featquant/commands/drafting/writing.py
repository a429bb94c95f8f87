"""Write a drafted study as commented YAML."""

import json
from pathlib import Path
from typing import Any

import yaml

from featquant.errors import InputError

SCHEMA_FILE = "featquant.schema.json"


class _Dumper(yaml.SafeDumper):
    """Puts lists of plain values, and whatever has a type, on one line."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, not any(isinstance(each, dict) for each in sequence))

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        return super().represent_mapping(tag, mapping, isinstance(mapping.get("type"), str) and len(mapping) > 1)


def to_yaml(study: dict[str, Any], comments: dict[str, str], folder: Path) -> str:
    def portable(value: object) -> str:
        if not isinstance(value, Path):
            raise InputError("a study of data frames cannot be written to a file. Save them, and pass their paths.")
        path = value.absolute()
        return str(path.relative_to(folder) if path.is_relative_to(folder) else path)

    def block(key: str, value: Any, comment: str, indent: str = "") -> str:
        text = yaml.dump({key: value}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)
        lines = [*(f"# {line}" for line in comment.splitlines()), *text.splitlines()]
        return "".join(f"{indent}{line}\n" for line in lines)

    blocks = [f"# yaml-language-server: $schema={SCHEMA_FILE}\n# Drafted by `featquant init`.\n"]
    for key, value in json.loads(json.dumps(study, default=portable)).items():
        if key == "features":
            each = (block(name, feature, comments.get(f"features {name}", ""), "  ") for name, feature in value.items())
            blocks.append("features:\n" + "".join(each))
        elif key == "algorithms":
            blocks.append(f"# {comments[key]}\n" + yaml.safe_dump({key: value}, sort_keys=False))
        else:
            blocks.append(block(key, value, comments[key]))
    return "\n".join(blocks)
