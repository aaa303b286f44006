"""The rules that hold a write to the dialogue: no means no, and nothing runs twice."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from askfirst._gate import holds, prompts, questions
from askfirst._gate.arguments import key_of
from askfirst._gate.decision import CONFIRM, Decision, deny
from askfirst._gate.entities import identifiers, privacy
from askfirst._gate.entities.resolver import key_of_id
from askfirst._gate.ledger import Ledger
from askfirst._gate.state import Write, WriteQuestion
from askfirst._gate.writes import ProposedWrite
from askfirst._language import UserMessage, choice_for, same
from askfirst._messages import Call, as_text, leaves, plain_data
from askfirst._policy import effect_of, rules_for

_LONGEST_RESULT = 500
_MOST_SHOWN = 6


def standing_of(ledger: Ledger, call: Call) -> holds.Standing:
    """What the dialogue has made of a call. Anything but a write is free."""
    if effect_of(ledger.policy, call.name) != "write":
        return holds.Standing()
    return holds.standing_of(ledger, ProposedWrite(ledger, call), earlier_run(ledger, call))


def is_awaited(ledger: Ledger, call: Call) -> bool:
    """Whether the agent has asked for a go-ahead, or offered this write, and has no reply."""
    prompt = ledger.state.prompt
    if not prompt or not prompts.waits(prompt):
        return False
    silence = ledger.read(UserMessage("", prompt=prompt))
    return prompt.move == "go_ahead" or holds.is_offered(
        ledger, ProposedWrite(ledger, call), silence
    )


def repeated_write(ledger: Ledger, call: Call, standing: holds.Standing) -> Decision | None:
    if standing.status != "done" or not (earlier := earlier_run(ledger, call)):
        return None
    return deny(
        "repeated_write",
        f"{call.name} did not run, because it has already run with these arguments, and the user "
        f"has not asked for it again. Its result was: {earlier.result}\nGo on from that result.",
        call.name,
        "the same call has succeeded, and no request for it has come since",
    )


def not_requested(ledger: Ledger, call: Call, standing: holds.Standing) -> Decision | None:
    if standing.status != "refused":
        return None
    return deny(
        "not_requested",
        f"{call.name} did not run, because {standing.why}. Do not call it again unless the user "
        "asks for it. If you think that they want it, check with them.",
        call.name,
        standing.why,
    )


def unconfirmed_write(
    ledger: Ledger, call: Call, standing: holds.Standing, *, with_gaps: bool = True
) -> Decision | None:
    """Without `with_gaps`, it leaves a value that nobody has named to an open question."""
    if with_gaps and standing.status == "free" and _is_put_off(ledger, call):
        return ask_for_yes(ledger, call, "the user was asked for a value, and put it off")
    if standing.status != "unclear":
        return None
    put = standing.proposal.put if standing.proposal else None
    unnamed = (g for g in ledger.gaps(call) if g.refused or not (put and put.mentions(g.value)))
    return None if not with_gaps and any(unnamed) else ask_for_yes(ledger, call, standing.why)


def _is_put_off(ledger: Ledger, call: Call) -> bool:
    """ "Not now" uses up a round, and is still no leave to assume."""
    request = ledger.state.request
    answers = [each for each in ledger.dialogue[request.start :] if each.said.about]
    if not answers or effect_of(ledger.policy, call.name) != "write":
        return False
    facts = {gap.argument.fact for gap in ledger.gaps(call)}.difference(request.left_to_agent)
    replies = [each for each in answers if facts.intersection(each.said.about)]
    return any(each.puts_off for each in replies[-1:])


def ask_for_yes(ledger: Ledger, call: Call, evidence: str) -> Decision:
    """Put the call itself to the user. A yes makes its standing "confirmed"."""
    text = questions.go_ahead(ledger.voice, call.name, _shown_values(ledger, call))
    if any(privacy.leaks(ledger, text)):
        text = questions.go_ahead(ledger.voice, call.name, {})
    options = questions.yes_or_no(ledger.voice)
    return Decision(
        kind="ask",
        rule="unconfirmed_write",
        message=f"{call.name} did not run, because the user has not clearly said yes to it. "
        "Wait for the user's answer.",
        questions=[WriteQuestion(fact=CONFIRM, text=text, options=options, call=key_of(call))],
        fact=call.name,
        evidence=evidence,
    )


def _shown_values(ledger: Ledger, call: Call) -> dict[str, list[object]]:
    shown: dict[str, list[object]] = {}
    for argument in [*ledger.targets.get(call.name, ()), *ledger.arguments.get(call.name, ())]:
        values = [each for each in argument.values(call.args) if each is not None]
        if book := ledger.books.get(str(argument.rule.entity)):
            labels = (identifiers.label_of(book, book.known_as(each)) for each in values)
            values = [] if book.is_identity else list(labels)
        elif argument.rule.choices:
            values = [questions.label(ledger.voice, each) for each in values]
        shown[argument.fact] = values
    if not shown:
        shown = {name: list(leaves(call.args[name])) for name in list(call.args)[:_MOST_SHOWN]}
    return {fact: values for fact, values in shown.items() if values}


def twice_in_turn(ledger: Ledger, judged: Sequence[Decision]) -> Iterator[int]:
    """The places of the allowed writes that repeat an earlier one of their turn."""
    allowed: dict[str, list[dict[str, Any]]] = {}
    for place, call in enumerate(each.call for each in judged):
        if call and _runs_once(ledger, call.name):
            if any(_is_same(ledger, call, each) for each in allowed.setdefault(call.name, [])):
                yield place
            else:
                allowed[call.name].append(plain_data(call.args))


def twice(call: Call) -> Decision:
    return deny(
        "repeated_write",
        f"This {call.name} did not run, because another call of this turn is the same. "
        "Go on from that one's result.",
        call.name,
        "the same call stands earlier in its turn",
    )


def note_write(ledger: Ledger, call: Call, shown: object) -> None:
    """Take in a write that has succeeded."""
    state = ledger.state
    state.request.wrote, state.request.replies = True, {}
    prompts.forget_statements(state)
    if rules_for(ledger.policy, call.name).args:
        result = as_text(shown)[:_LONGEST_RESULT]
        state.writes.append(Write(call.name, plain_data(call.args), result, len(ledger.dialogue)))


def _runs_once(ledger: Ledger, tool: str) -> bool:
    rules = rules_for(ledger.policy, tool)
    return bool(rules.args) and not rules.repeatable and effect_of(ledger.policy, tool) == "write"


def earlier_run(ledger: Ledger, call: Call) -> Write | None:
    if not _runs_once(ledger, call.name):
        return None
    own: Iterator[Write] = (e for e in reversed(ledger.state.writes) if e.tool == call.name)
    # The journal may be long, and most of it differs plainly in a record.
    for name, rule in rules_for(ledger.policy, call.name).args.items():
        if rule.entity and isinstance(id := call.args.get(name), str):
            own = _on_record(own, name, id)
    return next((each for each in own if _is_same(ledger, call, each.args)), None)


def _on_record(writes: Iterable[Write], name: str, id: str) -> Iterator[Write]:
    key = key_of_id(id)
    return (e for e in writes if not isinstance(o := e.args.get(name), str) or key_of_id(o) == key)


def _is_same(ledger: Ledger, call: Call, earlier: dict[str, Any]) -> bool:
    """A governed value is the same in any spelling. An argument that is null is left out."""
    rules, args = rules_for(ledger.policy, call.name).args, plain_data(call.args)
    lists = [name for name, value in args.items() if isinstance(value, list)]
    for name in args.keys() | earlier.keys():
        one, other = args.get(name), earlier.get(name)
        rule = rules.get(name) or rules.get(f"{name}[]")
        if rule and (book := ledger.books.get(str(rule.entity))):
            one, other = (sorted(map(book.same_for, leaves(each))) for each in (one, other))
        elif rule and lists == [name] and isinstance(other, list):  # Two lists run side by side.
            one, other = (sorted(map(as_text, leaves(each))) for each in (one, other))
        elif rule and rule.choices and not isinstance(one, list):
            one, other = (choice_for(rule, each) or each for each in (one, other))
        if one != other and not (rule and not rule.entity and same(one, other)):
            return False
    return True
