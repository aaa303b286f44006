"""The tools that a model is offered, and its calls that could never run."""

from collections.abc import Collection, Mapping
from typing import Any

from askfirst._errors import InputError
from askfirst._gate.values import as_text
from askfirst._models import UNREADABLE_ARGS
from askfirst._policy import ASK_TOOL, Policy
from askfirst._toolset.check import slip_for
from askfirst._transcript import Call
from askfirst.adapters._turn import Slot


def check_spelling(policy: Policy, offered: Collection[str]) -> None:
    """A slip in the policy would switch a tool's rules off unseen."""
    unruled = {*offered} - {*policy.tools, ASK_TOOL}
    for name in policy.tools.keys() - offered:
        if close := slip_for(name, unruled):
            raise InputError(
                f"The policy has rules for {name}, and the tool is named {close}. Mend the "
                f"name, or if they are two tools, list {close} in the policy too."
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
