"""Policies and suites as data that can say where each value came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from askfirst._errors import InputError
from askfirst._files.problems import explain, refusal
from askfirst._files.text import read_text
from askfirst._files.versions import refuse_newer
from askfirst._files.yaml_tree import Node, parse_yaml

M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class Document:
    data: Any
    source: str
    tree: Node | None = field(default=None, repr=False)

    def where(self, *loc: str | int) -> str:
        """The source, with the nearest known line for this path of keys."""
        if (node := self.tree) is None:
            return self.source
        for part in loc:
            if part not in node.children:
                break
            node = node.children[part]
        return f"{self.source}, line {node.line}"

    def validate(self, model: type[M]) -> M:
        data = {} if self.data is None else self.data
        self._check_version(model)
        try:
            return model.model_validate(data)
        except ValidationError as error:
            problems = explain(error, model, data)
        raise refusal([f"{self.where(*loc)}: {message}" for loc, message in problems])

    def _check_version(self, model: type[BaseModel]) -> None:
        """First, since a newer format's keys would be reported as slips."""
        version = self.data.get("version") if isinstance(self.data, dict) else None
        known = model.model_fields.get("version")
        if known and isinstance(version, int | float):
            refuse_newer(f"{self.where('version')}: this", version, known.default)


def read_yaml(path: Path) -> Document:
    if not (text := read_text(path)).strip():  # As a policy, it would switch every rule off.
        raise InputError(f"{path} is empty, as after a failed save. Write its content again.")
    tree = parse_yaml(text, str(path))
    return Document(tree.value, str(path), tree)
