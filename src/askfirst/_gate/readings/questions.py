"""The questions that follow from a reading. A tap answers each, and needs no further reading."""

from collections.abc import Sequence

from askfirst._gate.arguments import Argument
from askfirst._gate.entities.identifiers import label_of, which_of_these
from askfirst._gate.ledger import Ledger
from askfirst._gate.questions import called, choice_labels, question_for, yes_or_no
from askfirst._gate.readings.agreement import read_arguments
from askfirst._gate.readings.stored import Asked, CallValues
from askfirst._gate.state import RecordQuestion
from askfirst._language import name_words
from askfirst._messages import as_text
from askfirst._policy import rules_for

_LONGEST_ACTION = 80


def about_value(
    ledger: Ledger, argument: Argument, asked: Asked, values: Sequence[object] = ()
) -> RecordQuestion:
    """With no `values`, it is the question that the rules would ask."""
    voice = ledger.voice
    plain = question_for(voice, argument)
    # In an order of their own, so that the first is neither the agent's nor the reader's.
    options = {_label(ledger, argument, each): each for each in sorted(values, key=as_text)}
    if book := ledger.books.get(argument.rule.entity or ""):
        text = which_of_these(voice, book)
    elif values:
        own = voice.own(argument.rule.question)
        text = own or voice.say("which_choice", name=called(voice, argument.fact))
    else:
        text, options = plain.text, {**choice_labels(voice, argument)} if plain.options else {}
    return RecordQuestion(
        fact=argument.fact,
        text=text,
        options=list(options),
        purposes=[],
        charged=not book,
        asked=Asked(kind="value", tool=asked.tool, base=asked.base, values=options),
    )


def about_call(ledger: Ledger, fact: str, asked: Asked) -> RecordQuestion:
    """Like the agent's own request for a go-ahead, it costs no round."""
    voice, described = ledger.voice, rules_for(ledger.policy, asked.tool).description or ""
    words = name_words(asked.tool)
    is_short = 0 < len(described) <= _LONGEST_ACTION
    action = voice.names.get(words) or (described.strip().rstrip(".") if is_short else words)
    values = "; ".join(filter(None, (_in_words(ledger, asked.tool, row) for row in asked.rows)))
    text = voice.say("confirm_call" if values else "confirm_action", action=action, values=values)
    return _yes_or_no(ledger, fact, text, asked)


def about_person(ledger: Ledger, tool: str) -> RecordQuestion:
    asked = Asked(kind="person", tool=tool)
    return _yes_or_no(ledger, "person", ledger.voice.say("offer_person"), asked)


def _yes_or_no(ledger: Ledger, fact: str, text: str, asked: Asked) -> RecordQuestion:
    options = yes_or_no(ledger.voice)
    return RecordQuestion(fact=fact, text=text, options=options, purposes=[], asked=asked)


def _in_words(ledger: Ledger, tool: str, row: CallValues) -> str:
    voice = ledger.voice
    return voice.listed(
        f"{called(voice, each.rule.entity or each.fact)}: " + _label(ledger, each, row[each.fact])
        for each in read_arguments(ledger, tool)
    )


def _label(ledger: Ledger, argument: Argument, value: object) -> str:
    if value is None:
        return ledger.voice.say("default_value")
    if book := ledger.books.get(argument.rule.entity or ""):
        return label_of(book, book.known_as(value))
    shown = {
        own: label for label, own in choice_labels(ledger.voice, argument).items() if own != label
    }
    return shown.get(str(value)) or " ".join(as_text(value).split())
