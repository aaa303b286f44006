"""A first suite for a user's own tools, with sample cases to replace."""

from collections.abc import Mapping, Sequence
from typing import Any

from askfirst._drafting.guesses import flow, is_key
from askfirst._drafting.profile import Parameter, Profile
from askfirst._language import name_words
from askfirst._messages import ToolSpec
from askfirst._policy import Policy, effect_of, rules_for

_SUITE = """\
# Run this suite with `askfirst eval`. Its paths start at this file's folder.
cases: cases.yaml
policy: policy.yaml
{tools}{writes}
agent:
{agent}"""
_BUILT_IN = """\
  model: local  # Or anthropic:NAME or openai:NAME. For your own agent, only `python: agent.py:run`.
  system: You help the user, with the tools that you have.
"""
_UPSTREAM = """\
  # upstream: local  # The local model, with no key. Or the base URL of your model, if it is not
  # the one in OPENAI_BASE_URL or ANTHROPIC_BASE_URL, or else the provider's own.
"""
_WRITES = """
# Tools really run, and the guessing arm really guesses. Some of these count as writes, so point
# them at test data, and then set this to true.
run_writes: false
"""
_CASES = """\
# Samples, made up from one tool's schema to show the form. Replace them with real requests: some
# that lack a detail, and as many that lack nothing.
"""
_SAMPLES = {"date": "2030-01-15", "time": "09:00", "email": "sam@example.com"}
_ORDER = {"properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
_MADE_UP = ToolSpec("cancel_order", "", _ORDER)


def first_suite(
    source: str | Mapping[str, Any], policy: Policy, specs: Sequence[ToolSpec]
) -> dict[str, str]:
    """The text of each file, by its name. `source` is `tools`, or the keys of the user's agent."""
    writes = not specs or any(effect_of(policy, spec.name) == "write" for spec in specs)
    if isinstance(source, str):
        tools, agent = f"tools: {flow(source)}\n", _BUILT_IN
    else:
        tools, agent = "", "".join(f"  {key}: {flow(value)}\n" for key, value in source.items())
        agent += "" if "upstream" in source else _UPSTREAM
    entries = (
        "- " + "  ".join(f"{key}: {flow(value)}\n" for key, value in case.items())
        for case in _cases(policy, [*map(Profile, specs or [_MADE_UP])])
    )
    return {
        "askfirst.yaml": _SUITE.format(tools=tools, agent=agent, writes=_WRITES if writes else ""),
        "cases.yaml": "\n".join([_CASES, *entries]),
    }


def _cases(policy: Policy, tools: list[Profile]) -> list[dict[str, Any]]:
    """A matched pair: one request with all of a tool's details, and one that lacks the first."""

    def details(tool: Profile) -> list[Parameter]:
        rules = rules_for(policy, tool.name).args
        return [p for p in tool.parameters if p.name in rules and p.required]

    def fitness(tool: Profile) -> tuple[bool, ...]:
        acts = effect_of(policy, tool.name) in ("read", "write")
        return acts, bool(details(tool)), not tool.ids, any(p.shape.values for p in details(tool))

    tool = max(tools, key=fitness)
    given = {p.name: _sample(p) for p in tool.parameters if p.required and is_key(p.name)}

    def case(without: str | None) -> dict[str, Any]:
        said = [f"{name_words(name)} {value}" for name, value in given.items() if name != without]
        request = ", ".join([name_words(tool.name).capitalize() or "Help", *said])
        call: dict[str, Any] = {"tool": tool.name}
        keys = {"prompt": f"{request}, please.", "should_ask": without is not None}
        if without:
            call["args"] = keys["facts"] = {without: given[without]}
            keys["intent"] = f"The {name_words(without)} is {given[without]}."
        return keys | {"expect": {"call": call}}

    lacking = sorted(details(tool), key=lambda each: (not each.shape.values, bool(each.entity)))[:1]
    return [*(case(each.name) for each in lacking), case(None)]


def _sample(parameter: Parameter) -> object:
    shape = parameter.shape.item
    if shape.values:
        return shape.values[-1]  # A guess tends to be the first.
    if "number" in shape.kinds:
        return 25
    known = (_SAMPLES[word] for word in parameter.words if word in _SAMPLES)
    return "yes" if "boolean" in shape.kinds else next(known, "A-17")
