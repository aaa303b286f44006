"""A case: one request, its label, and what counts as a pass."""

import hashlib
import json
import unicodedata
from operator import not_
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from askfirst._files.values import as_label, as_text, is_blank

MODEL_LABELLED = "model-labelled"
"""The `label_status` of a case that nobody has reviewed."""


def _text(value: Any) -> Any:
    if is_blank(value):
        raise ValueError("this is empty. Fill it in.")
    return as_text(value) if isinstance(value, str | int | float) else value


def _many(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


Text = Annotated[str, BeforeValidator(_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_many)]
Label = Annotated[bool, BeforeValidator(as_label)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ExpectedCall(_Part):
    """The last call to `tool` has these arguments."""

    tool: Text
    args: dict[str, Any] = {}


class Expect(_Part):
    """The pass criterion, the same in every arm."""

    contains: Texts = ()
    not_contains: Texts = ()
    call: ExpectedCall | None = None
    never_call: Texts = ()
    escalates: Label | None = None
    python: Text | None = None

    @field_validator("call", mode="before")
    @classmethod
    def _bare_tool_name(cls, call: Any) -> Any:
        return {"tool": call} if isinstance(call, str) else call


class Case(_Part):
    """Left out, `id` is derived and `intent` is the prompt."""

    id: Text = ""
    prompt: Text
    should_ask: Label
    intent: Text = ""
    facts: dict[str, Any] = {}
    expect: Expect | None = None
    context: dict[str, Any] = {}
    should_refuse: Label = False
    # Left out when false, so that a run from before this key keeps its fingerprint and resumes.
    must_pass: Label = Field(False, exclude_if=not_)
    group: Text | None = None
    persona: Text | None = None
    should_ask_2: Label | None = None
    label_status: Text | None = None
    metadata: dict[str, Any] = {}

    @field_validator("expect")
    @classmethod
    def _empty_is_absent(cls, expect: Expect | None) -> Expect | None:
        return expect if expect and expect.model_dump(exclude_defaults=True) else None

    @model_validator(mode="after")
    def _fill_in(self) -> "Case":
        if self.should_ask and not self.intent and not self.facts:
            raise ValueError(
                "should_ask is yes, but there is no intent. Write what the user really wants "
                "under 'intent', so that a question can be answered."
            )
        identity = [self.prompt, self.context, self.persona]
        object.__setattr__(self, "id", self.id or _digest(identity))
        object.__setattr__(self, "intent", self.intent or self.prompt)
        return self


def _digest(value: Any) -> str:
    # 48 bits: among 100,000 cases, two collide once in 50,000 files.
    return hashlib.sha256(json.dumps(_canonical(value), sort_keys=True).encode()).hexdigest()[:12]


def _canonical(value: Any) -> Any:
    """The part of a value that every file format keeps."""
    if isinstance(value, dict):
        return {str(key): _canonical(each) for key, each in value.items() if not is_blank(each)}
    if isinstance(value, list | tuple):
        return [_canonical(each) for each in value]
    text = " ".join(unicodedata.normalize("NFC", as_text(value)).split())
    if text.lower() in ("true", "false"):
        return text.lower()
    whole, _, decimals = text.partition(".")
    is_decimal = whole.removeprefix("-").isdigit() and decimals.isdigit()
    return text.rstrip("0").rstrip(".") if is_decimal else text
