"""What the rules found in the user's latest turn, which outranks a reading.

A tap on a question that followed from a reading is no new turn, or any such question would wipe
out the no before it.
"""

from askfirst._gate import consent, holds
from askfirst._gate.arguments import Argument
from askfirst._gate.entities import rules as records
from askfirst._gate.ledger import Ledger
from askfirst._gate.readings.updates import plain_reply
from askfirst._gate.writes import ProposedWrite
from askfirst._language import Exchange, choice_for, named_choices
from askfirst._messages import Call


def turns_down(ledger: Ledger, call: Call) -> bool:
    """A no, a withdrawal, or no reply to a request for a go-ahead."""
    standing = _standing(ledger, call)
    if standing.status == "unclear" and (reply := standing.proposal):
        # Outside English the rules cannot tell whether a change follows the no.
        is_no = reply.acts.refuses and not (reply.changes or reply.said.is_foreign)
        text = reply.said.text
        return is_no or not text.strip() or plain_reply(ledger, text) is False
    return standing.status == "refused"


def confirms(ledger: Ledger, call: Call) -> bool:
    """A plain yes to the rules' own question about this call."""
    replies = (each.said.text for each in _turn(ledger) if each.prompt.calls)
    is_plain = all(plain_reply(ledger, each) for each in replies)
    return is_plain and _standing(ledger, call).status == "confirmed"


def rules_out(ledger: Ledger, call: Call) -> bool:
    """Whether it says "not" of the call's record, or of one of its values."""
    if not any(each.speech.negated for each in _turn(ledger)):
        return False  # The rules also go by verbs, which misleads them on "drop tomorrow's shift".
    since, missing = ledger.state.reader.latest, records.unresolved(ledger, call)
    return any(each.id and each.book.is_taken_back(each.id, since) for each in missing) or any(
        _negates(exchange, gap.argument, gap.value)
        for gap in ledger.gaps(call)
        if gap.refused and gap.value is not None
        for exchange in _turn(ledger)
    )


def follows_run(ledger: Ledger, call: Call) -> bool:
    """Whether it came after this call last ran."""
    earlier = consent.earlier_run(ledger, call)
    return not earlier or earlier.at <= ledger.state.reader.latest < len(ledger.dialogue)


def _turn(ledger: Ledger) -> list[Exchange]:
    return ledger.dialogue[ledger.state.reader.latest :]


def _standing(ledger: Ledger, call: Call) -> holds.Standing:
    return holds.standing_since(ledger, ProposedWrite(ledger, call), ledger.state.reader.latest)


def _negates(exchange: Exchange, argument: Argument, value: object) -> bool:
    if argument.rule.choices:
        named = named_choices(exchange.speech, argument.rule, argument.fact, replying=False)
        mentions = [each for each, choice in named if choice == choice_for(argument.rule, value)]
    else:
        mentions = exchange.speech.mentions(value)
    return any(each.stance == "negated" for each in mentions)
