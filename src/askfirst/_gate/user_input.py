"""Taking in what the user says."""

from collections.abc import Mapping, Sequence

from askfirst._gate.decision import PROSE, Question
from askfirst._gate.entities import replies as record_replies
from askfirst._gate.ledger import Ledger
from askfirst._gate.readings.updates import take_replies
from askfirst._gate.rounds import close as close_round
from askfirst._gate.state import Identifying, Request
from askfirst._language import (
    ParsedMessage,
    RecordMentions,
    UserMessage,
    leaving_choice,
    name_words,
    named_choices,
    pointed_at,
    wants_person,
)


def take_in(ledger: Ledger, replies: Sequence[tuple[str, Sequence[Question]]]) -> None:
    """Record one turn of the user's: each text, with the questions that it replies to."""
    state = ledger.state
    take_replies(ledger, replies)
    accepts = (
        RecordMentions(UserMessage(text), ParsedMessage(text)).says_yes for text, _ in replies
    )
    if state.request.offered and any(accepts):
        state.request.answered = state.request.offered = False
    if state.request.answered:
        state.request = Request(start=len(state.said))
    purposes, named = state.identifying, record_replies.offered(ledger)
    replied = {question.fact for _, questions in replies for question in questions}
    skipped = [each for each in state.open if each.fact not in replied]
    close_round(state)
    state.denials = {}
    for text, questions in replies:
        _take_reply(ledger, text, questions, purposes, named)
    for question in skipped:  # Leaving a question out is an empty reply to it.
        record_replies.take_silence(ledger, [p for p in purposes if p.fact == question.fact])


def _take_reply(
    ledger: Ledger,
    text: str,
    questions: Sequence[Question],
    purposes: list[Identifying],
    named: dict[str, list[str]],
) -> None:
    request = ledger.state.request
    if len(questions) == 1 and questions[0].options:
        text = " and ".join(pointed_at(ParsedMessage(text), questions[0].options)) or text
    about = [fact for question in questions for fact in _facts_of(ledger, question)]
    asked = [each for each in purposes if any(each.fact == q.fact for q in questions)]
    speech = ledger.add(UserMessage(text, about, record_replies.entities_of(ledger, asked), named))
    to_agent = all(each.fact == PROSE for each in questions) and not about
    record_replies.take_reply(ledger, asked, to_agent=to_agent)

    picked = any(text == option for question in questions for option in question.options)
    ledger.state.wants_person |= wants_person(speech) and not (picked and about)
    for remark in leaving_choice(speech, replying=bool(questions)) if ledger.every_argument else ():
        facts = facts_in(ledger, remark, by_choices=False)
        everything = [each.fact for each in ledger.every_argument if each.rule.assume]
        left = facts or about or (everything if questions or not remark else [])
        request.left_to_agent = list(dict.fromkeys([*request.left_to_agent, *left]))
    request.picks = _picks(ledger, request.picks, {question.fact for question in questions})


def _picks(ledger: Ledger, earlier: Mapping[str, object], asked: set[str]) -> dict[str, object]:
    """The options that the user picked from the gate's questions, and has not replaced since."""
    picks: dict[str, object] = {}
    for argument in ledger.every_argument:
        chosen = ledger.chosen(argument)
        if len(chosen) == 1 and (argument.fact in asked or earlier.get(argument.fact) == chosen[0]):
            picks[argument.fact] = chosen[0]
    return picks


def _facts_of(ledger: Ledger, question: Question) -> list[str]:
    """The policy's facts that a question is about, whether the gate or the model asked it."""
    if any(each.fact == question.fact for each in ledger.every_argument):
        return [question.fact]
    return facts_in(ledger, ", ".join([question.text, *question.options]), by_choices=True)


def facts_in(ledger: Ledger, text: str, *, by_choices: bool) -> list[str]:
    speech = ParsedMessage(text)
    return [
        each.fact
        for each in ledger.every_argument
        if speech.mentions(name_words(each.fact))
        or (by_choices and len(named_choices(speech, each.rule, each.fact, replying=False)) > 1)
    ]
