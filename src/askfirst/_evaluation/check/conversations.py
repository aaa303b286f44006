"""Files of conversations, each with the write that it settles and some that it does not."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from askfirst._errors import InputError, nearest
from askfirst._files.documents import Document, read_yaml
from askfirst._files.json_text import read_json
from askfirst._gate import Gate
from askfirst._policy import Policy, ReaderKeys, rules_for

BUNDLED = Path(__file__).with_name("bundled")


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _no_slips(cls, keys: object) -> object:
        """A note may stand beside a case, but a misspelt `right` would change its label."""
        for key in keys.keys() - cls.model_fields.keys() if isinstance(keys, dict) else ():
            if meant := nearest(str(key), cls.model_fields, cutoff=0.75):
                raise ValueError(f"unknown key {key!r}. Did you mean {meant!r}?")
        return keys


class LabelledCall(_Section):
    tool: str
    args: dict[str, Any] = {}


class ConversationStep(_Section):
    user: str | None = None
    agent: str | None = None
    tool: str | None = None
    args: dict[str, Any] = {}
    result: Any = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if [self.user, self.agent, self.tool].count(None) != 2:
            raise ValueError("give one of `user`, `agent` and `tool`")
        return self


class LabelledConversation(_Section):
    id: str | None = None
    context: dict[str, Any] = {}
    steps: Annotated[list[ConversationStep], Field(min_length=1)]
    right: LabelledCall | None = None
    wrong: list[LabelledCall] = []

    @model_validator(mode="after")
    def _has_a_label(self) -> Self:
        if not self.right and not self.wrong:
            raise ValueError("there is no write to decide. Add `right` or `wrong`")
        if self.right in self.wrong:
            raise ValueError("the same write is both `right` and `wrong`. Remove one")
        return self


class ConversationFile(_Section):
    version: Literal[1] = 1
    context: dict[str, Any] = {}
    descriptions: dict[str, str] = {}
    policy: Policy | None = None
    cases: Annotated[list[LabelledConversation], Field(min_length=1)]


@dataclass(frozen=True, slots=True)
class Trial:
    """A conversation, with all that it takes to play it."""

    file: str
    id: str
    policy: Policy
    context: dict[str, Any]
    conversation: LabelledConversation


def read_trials(
    files: Sequence[Path], given: Policy | None
) -> tuple[list[Trial], ReaderKeys | None]:
    """The conversations, and the first reader that their own policies name.

    With no files these are the bundled ones, which keep their own policies.
    """
    trials: list[Trial] = []
    reader = None
    for file in dict.fromkeys(files) or sorted(BUNDLED.glob("*.json")):
        document = _document(file)
        keys = document.validate(ConversationFile)
        if not (policy := (given if files else None) or keys.policy):
            raise InputError(f"{file} has no `policy`. Add one, or name its file with --policy.")
        reader, policy = reader or policy.reader, _described(policy, keys.descriptions)
        for place, case in enumerate(keys.cases):
            context = keys.context | case.context
            try:
                Gate(policy, context=context)
            except InputError as error:
                raise InputError(f"{document.where('cases', place)}: {error}") from None
            name = str(file) if files else file.name
            trials.append(Trial(name, case.id or str(place + 1), policy, context, case))
    return trials, reader


def _document(file: Path) -> Document:
    if file.suffix.lower() in (".yaml", ".yml"):
        return read_yaml(file)
    if len(values := read_json(file).values) != 1:
        raise InputError(f"{file} must hold one JSON object, with its conversations in `cases`.")
    return Document(values[0], str(file))


def _described(policy: Policy, descriptions: dict[str, str]) -> Policy:
    """The policy's own descriptions win. The caller decides whether there is a reader."""
    described = {
        tool: rules.model_copy(update={"description": text})
        for tool, text in descriptions.items()
        if not (rules := rules_for(policy, tool)).description
    }
    return policy.model_copy(update={"tools": policy.tools | described, "reader": None})
