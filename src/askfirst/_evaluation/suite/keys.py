"""The keys of a suite's file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

_WEEK = 7 * 24 * 3600
Seconds = Annotated[float, Field(gt=0, le=_WEEK)]
_PROXY = ("upstream", "allow", "proxy_host")
OWN_AGENTS = {"python": _PROXY, "claude_sdk": (), "command": _PROXY, "url": ("headers", *_PROXY)}
"""Each kind of agent but the built-in one, and the keys that may stand beside its own."""


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ModelKeys(_Section):
    model: str = "local"
    base_url: str | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    max_tokens: Annotated[int, Field(gt=0)] | None = None
    request_timeout: Seconds = 120

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: object) -> object:
        return {"model": given} if isinstance(given, str) else given


class AgentKeys(ModelKeys):
    python: str | None = None
    claude_sdk: str | None = None
    system: str = ""
    command: list[str] | str | None = None
    url: str | None = None
    headers: dict[str, str] = {}
    upstream: str | None = None
    allow: list[str] = []
    proxy_host: str = "127.0.0.1"

    @field_validator("command", "allow", mode="before")
    @classmethod
    def _as_words(cls, given: object, about: ValidationInfo) -> object:
        if isinstance(given, list):
            return [str(each) if type(each) in (int, float) else each for each in given]
        return [given] if about.field_name == "allow" else given

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = self.model_fields_set
        for kind, keys in OWN_AGENTS.items():
            if getattr(self, kind) is not None:
                if others := sorted(given - {kind, *keys}):
                    raise ValueError(
                        f"an agent of your own takes no `{others[0]}`. Remove that, or `{kind}`"
                    )
                return self
        if others := [key for key in OWN_AGENTS["url"] if key in given]:
            raise ValueError(
                f"`{others[0]}` is for an agent of your own. Add its `command`, `url` or `python`"
            )
        return self


class SuiteFile(_Section):
    version: Literal[1] = 1
    cases: Any
    policy: Any = None
    tools: str | None = None
    run_writes: bool = False
    agent: AgentKeys = AgentKeys()
    user: ModelKeys | None = None
    judge: ModelKeys | None = None
    max_steps: Annotated[int, Field(gt=0)] | None = None
    timeout: Seconds = 600
    concurrency: Annotated[int, Field(gt=0, le=100_000)] = 8

    @field_validator("user", mode="before")
    @classmethod
    def _rules_needs_no_model(cls, given: object) -> object:
        return None if isinstance(given, str) and given.strip().lower() == "rules" else given
