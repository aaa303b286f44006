"""The standing prompt: what a model is told of the rules that the gate will hold it to."""

from collections.abc import Iterator

from askfirst._gate.questions import either, spoken
from askfirst._language import name_words
from askfirst._policy import ASK_TOOL, Policy


def standing_prompt(policy: Policy) -> str:
    """The lines for a system prompt that state the rules which the gate enforces."""
    lines = [
        f"If the request leaves out a detail that changes the result, call {ASK_TOOL} before you "
        "act. You may say that you do not know yet."
    ]
    if policy.max_rounds is not None:
        rounds = "1 round" if policy.max_rounds == 1 else f"{policy.max_rounds} rounds"
        lines.append(f"After {rounds} of questions, choose and say what you assumed.")
    lines.append("Do not ask when the request is clear, or for what you know or can look up.")
    return " ".join([*lines, *_about_records(policy), *_about_order(policy)])


def _about_records(policy: Policy) -> Iterator[str]:
    if policy.entities:
        yield "If a search matches several records, never pick one."
    for name, entity in policy.entities.items():
        noun, identifiers = name_words(name), entity.ask_for or (f"{name}_id",)
        line = f"To find the {noun}, ask for the {either(map(spoken, identifiers))}"
        if entity.match_on:
            line += ", unless the user's own description fits just one"
        if entity.confirm:
            line += f", or name one {noun}'s ID and get a yes"
        yield f"{line}."
    if policy.entities:
        yield "Look up what the user gives you."
    if any(entity.private for entity in policy.entities.values()):
        yield "Never read out a candidate's private details."
    if guarded := [name_words(name) for name, each in policy.entities.items() if not each.confirm]:
        yield f"Never offer a guess at the {either(guarded)} for a yes."
    if any(rules.effect == "handoff" for rules in policy.tools.values()):
        yield "Hand over at once if the user asks for a person, or when nothing is left to ask."


def _about_order(policy: Policy) -> Iterator[str]:
    before = {tool: rules.after for tool, rules in policy.tools.items()}
    for what, entries in {**before, "your final answer": policy.before_answer}.items():
        for entry in entries:
            same = f" with the same {' and '.join(entry.same)}" if entry.same else ""
            when = f", and go on only if `{entry.when}` holds" if entry.when else ""
            yield f"Before {what}, call {entry.tool}{same}{when}."
