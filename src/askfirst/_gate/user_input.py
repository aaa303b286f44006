"""Taking in what the user says."""

from collections.abc import Mapping, Sequence

from askfirst._gate import assumptions, prompts
from askfirst._gate.decision import CONFIRM, Question
from askfirst._gate.entities import replies as record_replies
from askfirst._gate.forgetting import forget_old_requests
from askfirst._gate.ledger import Ledger
from askfirst._gate.limits import LONGEST_MESSAGE
from askfirst._gate.questions import is_models
from askfirst._gate.readings.updates import take_replies
from askfirst._gate.rounds import close as close_round
from askfirst._gate.rounds import wording_of
from askfirst._gate.state import Identifying, Request
from askfirst._language import (
    Exchange,
    ParsedMessage,
    UserMessage,
    declines,
    leaving_choice,
    name_words,
    named_choices,
    pointed_at,
    wants_person,
)

_LONGEST_REPLY = 300


def take_in(ledger: Ledger, replies: Sequence[tuple[str, Sequence[Question]]]) -> None:
    """Record one turn of the user's: each text, with the questions that it replies to."""
    state, language = ledger.state, ledger.voice.language
    is_too_long = any(len(text) > LONGEST_MESSAGE for text, _ in replies)
    replies = [("" if is_too_long else text, asked) for text, asked in replies]
    turn = [(text, asked, prompts.behind(ledger, asked)) for text, asked in replies]
    turn.sort(key=lambda each: prompts.waits(each[2]))  # A value beside a no does not undo it.
    take_replies(ledger, replies)
    if prompts.waits(state.prompt) and all(each is not state.prompt for *_, each in turn):
        turn.insert(0, ("", [], state.prompt))  # The replies to the rest are no reply to it.
    opens = not state.said
    if state.request.answered:
        heard = [UserMessage(text, prompt=put, language=language) for text, _, put in turn]
        opens = _begin_request(ledger, heard)
    purposes, named = state.identifying, record_replies.offered(ledger)
    replied = {question.fact for _, questions in replies for question in questions}
    skipped = [each for each in state.open if each.fact not in replied]
    turn += [
        ("", [each], put)
        for each in skipped
        if prompts.waits(put := prompts.behind(ledger, [each]))
    ]
    close_round(state)
    state.denials = {}
    for text, questions, prompt in turn:
        said = UserMessage(
            text, offered=named, prompt=prompt, opens_request=opens, language=language
        )
        said.is_too_long = is_too_long
        _take_reply(ledger, said, questions, purposes)
        opens = False
    for question in skipped:  # Leaving a question out is an empty reply to it.
        record_replies.take_silence(ledger, [p for p in purposes if p.fact == question.fact])


def _begin_request(ledger: Ledger, said: list[UserMessage]) -> bool:
    """Start a new request, unless the user takes up an offer with which the last one ended."""
    state, last = ledger.state, ledger.state.request
    exchanges = [ledger.read(each) for each in said]
    if last.offered and any(each.remark.says_yes or each.agrees for each in exchanges):
        last.answered = last.offered = False
        return False
    # After "Shall I?" "Is there a fee?" "No.", the request still waits for "then do it".
    news = (e.kind in ("name", "number") for each in exchanges for e in each.new_details)
    undecided = (
        each.proposes
        and not each.agrees
        and (each.changes or (each.only_inquires and not any(news)))
        for each in ledger.dialogue[-1:]
    )
    goes_on = (
        each.pick is not None or (each.proposes and (each.accepts or each.new_details))
        for each in exchanges
    )
    carried = len(ledger.topic) if not last.wrote and (any(undecided) or any(goes_on)) else 0
    state.request = Request(start=len(state.said), carried=carried)
    forget_old_requests(ledger)
    return True


def _take_reply(
    ledger: Ledger, said: UserMessage, questions: Sequence[Question], purposes: list[Identifying]
) -> None:
    request = ledger.state.request
    asked = [each for each in purposes if any(each.fact == q.fact for q in questions)]
    text = said.text = _spelt_out(ledger, said, questions, asked)
    about = said.about = [fact for question in questions for fact in _facts_of(ledger, question)]
    said.identifies = record_replies.entities_of(ledger, asked)
    exchange = ledger.add(said)
    speech = exchange.speech
    to_agent = all(is_models(each) for each in questions) and not about
    record_replies.take_reply(ledger, asked, to_agent=to_agent)
    for question in questions:
        if is_models(question) and all(each.fact != question.fact for each in asked):
            _note_reply(request, question, exchange, alone=len(questions) == 1)

    picked = any(text == option for question in questions for option in question.options)
    ledger.state.wants_person |= wants_person(speech) and not (picked and about)
    for remark in leaving_choice(speech, replying=bool(questions)) if ledger.every_argument else ():
        facts = facts_in(ledger, remark, by_choices=False)
        everything = [each.fact for each in ledger.every_argument if each.rule.assume]
        left = facts or about or (everything if questions or not remark else [])
        request.left_to_agent = list(dict.fromkeys([*request.left_to_agent, *left]))
    request.picks = _picks(ledger, request.picks, {question.fact for question in questions})


def _spelt_out(
    ledger: Ledger, said: UserMessage, questions: Sequence[Question], asked: list[Identifying]
) -> str:
    """A reply such as "2" as the option that it stands for, and a record's option as its id."""
    among = {label: id for each in asked for label, id in each.among.items()}
    if len(questions) != 1 or not questions[0].options:
        return said.text
    options = questions[0].options
    names = [among.get(each, each) for each in options]
    picks = [said.text] if said.text in options else pointed_at(ParsedMessage(said.text), names)
    if among and not picks:
        exchange = ledger.read(said)
        is_all_it_says = exchange.pick is not None and not exchange.acts.all[1:]
        picks = [options[exchange.pick or 0]] if is_all_it_says and not exchange.new_details else []
    if among and len(picks) > 1:
        return said.text
    return " and ".join(among.get(each, each) for each in picks) or said.text


def _note_reply(request: Request, question: Question, reply: Exchange, *, alone: bool) -> None:
    if not reply.speech.tokens and not reply.said.text.strip():
        assumptions.note_unanswered(request, question.text)
        return
    assumptions.note_answered(request, question.text)
    is_answer = reply.pick is not None or not (declines(reply.speech) or reply.acts.of("inquiry"))
    if alone and is_answer:
        request.replies[wording_of(question)] = reply.said.text[:_LONGEST_REPLY]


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
    if question.fact.startswith(CONFIRM):
        return []
    return facts_in(ledger, ", ".join([question.text, *question.options]), by_choices=True)


def facts_in(ledger: Ledger, text: str, *, by_choices: bool) -> list[str]:
    speech = ParsedMessage(text)
    return [
        each.fact
        for each in ledger.every_argument
        if speech.mentions(name_words(each.fact))
        or (by_choices and len(named_choices(speech, each.rule, each.fact, replying=False)) > 1)
    ]
