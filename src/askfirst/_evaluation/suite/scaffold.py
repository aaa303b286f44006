"""A first suite for a user's own tools, with sample cases to replace."""

from collections.abc import Sequence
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
tools: {tools}
{writes}
agent:
  model: local  # Or anthropic:NAME or openai:NAME. For your own agent, only `python: agent.py:run`.
  system: You help the user, with the tools that you have.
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


def first_suite(reference: str, policy: Policy, specs: Sequence[ToolSpec]) -> dict[str, str]:
    """The text of each file, by its name."""
    writes = any(effect_of(policy, spec.name) == "write" for spec in specs)
    entries = (
        "- " + "  ".join(f"{key}: {flow(value)}\n" for key, value in case.items())
        for case in _cases(policy, [Profile(spec) for spec in specs])
    )
    return {
        "askfirst.yaml": _SUITE.format(tools=flow(reference), writes=_WRITES if writes else ""),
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
