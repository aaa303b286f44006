"""The tools that a model is offered, and its calls that could never run."""

from collections.abc import Collection, Mapping
from typing import Any

from askfirst._drafting.check import check_policy, slip_for
from askfirst._errors import InputError
from askfirst._messages import Call, ToolSpec, as_text
from askfirst._models import UNREADABLE_ARGS
from askfirst._policy import ASK_TOOL, Policy, rules_for
from askfirst.adapters._turn import Slot


def check_tools(policy: Policy, offered: Mapping[str, Any]) -> None:
    """A slip in the policy would switch rules off unseen. `offered` has each tool's JSON Schema."""
    unruled = {*offered} - {*policy.tools, ASK_TOOL}
    missing = sorted(policy.tools.keys() - offered.keys() - {ASK_TOOL})
    for name in missing:
        if close := slip_for(name, unruled) or _prefixed(policy, name, missing, unruled):
            raise InputError(
                f"The policy has rules for {name}, and the tool is named {close}. Mend the "
                f"name, or if they are two tools, list {close} in the policy too."
            )
    specs = [ToolSpec(name, "", offered[name] or {}) for name in offered if name in policy.tools]
    for problem in check_policy(policy, specs, others=[*offered, *missing], complete=False):
        if problem.certain:  # A pick would be written beside the model's guess, which would run.
            raise InputError(f"The policy does not fit the tools: {problem.message}")


def _prefixed(policy: Policy, name: str, missing: list[str], unruled: set[str]) -> str | None:
    """The tool that is `name` with or without the prefix of a server or a toolset."""
    for tool in sorted(unruled):
        if tool.endswith((f"__{name}", f".{name}")) or name.endswith((f"__{tool}", f".{tool}")):
            return tool
        if tool.endswith(f"_{name}"):  # By itself, check_refund may well be another than refund.
            alike = sum(tool.removesuffix(name) + each in unruled for each in missing)
            if alike >= min(2, len(policy.tools)):
                return tool
    return None


def check_in_sight(policy: Policy, hidden: Collection[str], what: str, cure: str) -> None:
    """`hidden` names what the model can run, by a way that does not pass the gate."""
    for name in sorted(hidden):
        if (rules := rules_for(policy, name)).args or rules.after or rules.finds:
            raise InputError(
                f"The policy has rules for {name}, which cannot hold, since it is {what}. {cure}"
            )


def slot_for(call: Call, *, cut_off: bool, offered: Collection[str] | None = None) -> Slot:
    """A call that could never run is kept from the gate, which might ask the user about it."""
    slot = Slot(call)
    if offered is not None and call.name not in offered:
        cure = f"There is no such tool. The tools are: {', '.join(offered)}."
    elif cut_off:
        cure = "The turn was cut off before its end. Make the call again."
    elif UNREADABLE_ARGS in call.args:
        cure = "Its arguments are not a JSON object. Mend the call and try again."
    else:
        return slot
    slot.end(f"{call.name} did not run. {cure}", error=True)
    return slot


def introduction(context: Mapping[str, Any]) -> str:
    """What is known of the user, for the model."""
    facts = ", ".join(f"{key}: {as_text(value)}" for key, value in context.items())
    return facts and f"Known about this user: {facts}"
