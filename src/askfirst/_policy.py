"""A policy: what each tool does, and which of its arguments must not be guessed."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    WithJsonSchema,
    field_validator,
    model_validator,
)
from pydantic_core import InitErrorDetails

from askfirst._errors import nearest
from askfirst._files.documents import Document, read_yaml
from askfirst._files.limits import MAX_DEPTH, MAX_PATH_CHARS
from askfirst._sentences import fault_in, language_tag, voice, yes_and_no

ASK_TOOL = "ask_user"
ASK_TOOLS = (ASK_TOOL, "AskUserQuestion")
_TOO_DEEP = f"this path is nested over {MAX_DEPTH} levels deep. Simplify it"
_MOST_FAULTS = 20  # Each costs a search for the nearest name.

Effect = Literal["read", "write", "ask", "handoff"]
Choice = str | bool | int | float


def _check_path(path: str) -> str:
    if len(path) > MAX_PATH_CHARS:
        raise ValueError(
            f"this path is over the limit of {MAX_PATH_CHARS:,} characters. Shorten it"
        )
    try:
        tree = jmespath.compile(path).parsed
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except JMESPathError:
        raise ValueError(
            f"{path!r} is not a JMESPath. Write a path such as user.timezone or items[].id, "
            "and put a name with other punctuation in double quotes"
        ) from None
    _check_node(tree, 0)
    return path


def _check_node(node: Any, depth: int) -> None:
    """Refuse the slips that JMESPath would take, and that might let a check pass."""
    if depth > MAX_DEPTH:
        raise ValueError(_TOO_DEEP)
    children = [each for each in node.get("children", ()) if isinstance(each, dict)]
    known = Functions.FUNCTION_TABLE
    if node["type"] == "function_expression" and (name := node["value"]) not in known:
        close = nearest(name, known)
        cure = f"Did you mean {close}()?" if close else "See jmespath.org for the list."
        raise ValueError(f"JMESPath has no function {name}(). {cure}")
    for child in children:
        word = str(child.get("value")).lower() if child["type"] == "field" else ""
        if node["type"] == "comparator" and word in ("true", "false", "null"):
            raise ValueError(
                f"a bare {word} is read as a field's name. Write `{word}` in backticks"
            )
        _check_node(child, depth + 1)


def _check_name(name: str) -> str:
    return _check_path(name) if is_path(name) else name


def _check_language(given: str) -> str:
    if not (tag := language_tag(given)):
        raise ValueError(f"{given!r} is no language. Write its code, such as es, ja or pt-BR")
    return tag


def _check_question(given: object) -> object:
    """One error, where a union would give one for each of its forms."""
    if isinstance(given, Mapping) and all(isinstance(each, str) for each in given.values()):
        return {_check_language(str(language)): text for language, text in given.items()}
    if given is not None and not isinstance(given, str):
        raise ValueError("write the question as text, or one for each language: {en: ..., es: ...}")
    return given


def _listed(given: object) -> object:
    return [given] if isinstance(given, str | Mapping | BaseModel) else given


_T = TypeVar("_T")
Many = Annotated[tuple[_T, ...], BeforeValidator(_listed)]
JsonPath = Annotated[str, AfterValidator(_check_path)]
Name = Annotated[str, AfterValidator(_check_name)]
"""The name of a field or an argument, or a path to one."""
Language = Annotated[str, AfterValidator(_check_language)]
OwnQuestion = Annotated[str | dict[str, str] | None, BeforeValidator(_check_question)]
_IF_GIVEN = Field(exclude_if=lambda value: not value)
"""A run resumes only if its policy is written out as it was when it began, perhaps by a release
that did not have this key."""


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _may_be_empty(cls, keys: object) -> object:
        return {} if keys is None else keys


class Entity(_Section):
    ask_for: Many[str] = ()
    private: Many[Name] = ()
    match_on: Many[JsonPath] = ()
    confirm: bool = False
    question: Annotated[OwnQuestion, _IF_GIVEN] = None

    @model_validator(mode="after")
    def _an_identity_is_never_guessed(self) -> Self:
        if self.private and (self.match_on or self.confirm):
            key = "match_on" if self.match_on else "confirm"
            raise ValueError(
                f"`private` makes this an identity, which only a lookup may resolve. Remove `{key}`"
            )
        return self


class Finds(_Section):
    entity: str
    records: JsonPath | None = None
    id: JsonPath | None = None
    total: JsonPath | None = None
    by: Many[Name] | None = None


class Precondition(_Section):
    tool: str
    same: Many[Name] = ()
    when: JsonPath | None = None


class ArgRule(_Section):
    entity: str | None = None
    choices: dict[Choice, tuple[str, ...]] = {}
    stated: bool = False
    assume: bool = True
    question: OwnQuestion = None

    @field_validator("choices", mode="before")
    @classmethod
    def _with_aliases(cls, choices: object) -> object:
        if isinstance(choices, list | tuple) and all(isinstance(c, Choice) for c in choices):
            return dict.fromkeys(choices, ())
        if not isinstance(choices, Mapping):
            raise ValueError("write a list of values, or a mapping from each value to its aliases")
        return {value: _as_texts(aliases) for value, aliases in choices.items()}

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.entity) + bool(self.choices) + self.stated != 1:
            raise ValueError("give one of `entity`, `choices` and `stated: true`")
        if self.entity and (self.question or not self.assume):
            raise ValueError(
                "an `entity` is never assumed, and its question stands under `entities`. "
                "Remove `assume` and `question`"
            )
        return self


def _as_texts(aliases: object) -> list[object]:
    listed = aliases if isinstance(aliases, list | tuple) else [aliases]
    return [str(a) if isinstance(a, Choice) else a for a in listed if a is not None]


class ToolRules(_Section):
    effect: Effect | None = None
    description: Annotated[str | None, _IF_GIVEN] = None
    failed: JsonPath | None = None
    provides: dict[str, JsonPath] = {}
    finds: Many[Finds] = ()
    args: dict[Name, ArgRule] = {}
    after: Many[Precondition] = ()
    repeatable: Annotated[bool, _IF_GIVEN] = False
    enforce: Annotated[bool | None, Field(strict=True), _IF_GIVEN] = None


def _model_name(model: Any) -> str:
    return model if isinstance(model, str) else f"{model.system}:{model.model_name}"


def is_path(arg: str) -> bool:
    """Whether a key of `args` is a path into the arguments, and not just one's name."""
    return "." in arg or "[" in arg


class ReaderKeys(_Section):
    model: Annotated[Any, WithJsonSchema({"type": "string"}), PlainSerializer(_model_name)]
    """A name, or in Python a pydantic-ai `Model`."""
    base_url: str | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    max_tokens: Annotated[int, Field(gt=0)] | None = None
    request_timeout: Annotated[float, Field(gt=0, le=3600)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_model(cls, given: object) -> object:
        return given if isinstance(given, Mapping | cls) else {"model": given}

    @field_validator("model")
    @classmethod
    def _is_a_model(cls, model: object) -> object:
        if not isinstance(model, str) and not hasattr(model, "model_name"):
            raise ValueError("write a model's name, such as anthropic:NAME")
        return model


class Policy(_Section):
    """The rules that a gate enforces. `Policy()` is valid, and treats every tool as a write."""

    version: Literal[1] = 1
    max_rounds: Annotated[int, Field(ge=0, strict=True)] | None = 2
    entities: dict[str, Entity] = {}
    tools: dict[str, ToolRules] = {}
    before_answer: Many[Precondition] = ()
    reader: Annotated[ReaderKeys | None, _IF_GIVEN] = None
    language: Annotated[Language | None, _IF_GIVEN] = None
    sentences: Annotated[dict[Language, dict[str, str]], _IF_GIVEN] = {}
    names: Annotated[dict[Language, dict[str, Annotated[str, Field(min_length=1)]]], _IF_GIVEN] = {}

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        broken = chain(_broken_references(self), _broken_sentences(self))
        faults = [
            InitErrorDetails(type="value_error", loc=loc, input=None, ctx={"error": fault})
            for loc, fault in islice(broken, _MOST_FAULTS)
        ]
        if faults:  # Unlike a ValueError, this carries each fault's place, and so its line.
            raise ValidationError.from_exception_data("Policy", faults)
        return self

    @classmethod
    def load(cls, source: str | PathLike[str] | Mapping[str, Any]) -> Self:
        """Read a YAML file, or the same structure in Python. Raises `InputError`."""
        if isinstance(source, Mapping):
            return Document(dict(source), source="the policy").validate(cls)
        return read_yaml(Path(source)).validate(cls)


def _broken_references(policy: Policy) -> Iterator[tuple[tuple[str | int, ...], str]]:
    for tool, rules in policy.tools.items():
        named: dict[tuple[str | int, ...], str | None] = {
            ("args", arg): rule.entity for arg, rule in rules.args.items()
        }
        named |= {("finds", place): each.entity for place, each in enumerate(rules.finds)}
        for loc, entity in named.items():
            if entity and entity not in policy.entities:
                close = nearest(entity, policy.entities)
                cure = f"Did you mean {close!r}?" if close else "Add it under `entities`."
                yield ("tools", tool, *loc, "entity"), f"there is no entity {entity!r}. {cure}"
        for place, entry in enumerate(rules.after):
            if entry.tool == tool:
                yield ("tools", tool, "after", place), "it waits for itself. Name another tool."
    for place, entry in enumerate(policy.before_answer):
        if entry.same:
            yield ("before_answer", place, "same"), "an answer has no arguments. Remove `same`."


def _broken_sentences(policy: Policy) -> Iterator[tuple[tuple[str | int, ...], str]]:
    is_sound = True
    for language, own in policy.sentences.items():
        for key, sentence in own.items():
            if fault := fault_in(key, sentence):
                is_sound = False
                yield ("sentences", language, key), fault
    for language in policy.sentences if is_sound else ():
        if word := yes_and_no(voice(language, policy.sentences, {})):
            yield ("sentences", language), f"{word!r} would mean both yes and no. Change one"


_NO_RULES = ToolRules.model_construct()


def rules_for(policy: Policy, tool: str) -> ToolRules:
    return policy.tools.get(tool, _NO_RULES)


def is_governed_write(policy: Policy, tool: str) -> bool:
    return bool(rules_for(policy, tool).args) and effect_of(policy, tool) == "write"


def effect_of(policy: Policy, tool: str) -> Effect:
    return rules_for(policy, tool).effect or ("ask" if tool in ASK_TOOLS else "write")
