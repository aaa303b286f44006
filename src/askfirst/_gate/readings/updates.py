"""How the conversation changes what is kept for the reader."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from askfirst._gate.decision import PROSE, Decision, Question
from askfirst._gate.ledger import Ledger
from askfirst._gate.readings.agreement import AGREED, holder, key_of_rows, rows_of, without
from askfirst._gate.readings.briefs import Brief, note_line, note_told
from askfirst._gate.readings.stored import Asked, Reading, Settled, TranscriptLine
from askfirst._gate.results import has_failed
from askfirst._language import (
    ParsedMessage,
    UserMessage,
    holds,
    is_one_of,
    plain_answer,
    pointed_at,
)
from askfirst._messages import Call, as_text
from askfirst._policy import effect_of, rules_for

_MOST_REMEMBERED = 200

Replies = Sequence[tuple[str, Sequence[Question]]]


def store(ledger: Ledger, brief: Brief, reading: Reading) -> None:
    """A request for a person counts only if the reader has quoted the user's latest words."""
    state, quote = ledger.state, reading.asks_for_person
    is_new = state.reader.person_declined < len(state.said)
    is_quoted = is_new and any(holds(each.text, quote) for each in state.said[-1:])
    if is_quoted and any(holds(quote, each) for each in ledger.languages.words_for_person):
        state.wants_person = True
    state.reader.language = reading.language or state.reader.language
    state.reader.readings[brief.tool] = replace(
        reading, asks_for_person=quote * is_quoted, heard=brief.heard, found=brief.found
    )


def note_decision(ledger: Ledger, call: Call, decision: Decision) -> None:
    kept = ledger.state.reader
    if decision.rule == "not_requested" and ledger.state.enforce:
        key = key_of_rows(call.name, rows_of(ledger, call))
        kept.denied[key] = [*kept.denied.pop(key, [])[-1:], len(ledger.state.said)]
        kept.denied = dict(list(kept.denied.items())[-_MOST_REMEMBERED:])
    elif decision.evidence == AGREED and effect_of(ledger.policy, call.name) == "read":
        values = (str(value) for row in rows_of(ledger, call) for value in row.values())
        kept.searched = list(dict.fromkeys([*kept.searched, *values]))[-_MOST_REMEMBERED:]


def note_ran(ledger: Ledger, call: Call, result: object, *, error: bool) -> None:
    """Strike a write that has succeeded from what the user has asked for."""
    kept, tool = ledger.state.reader, call.name
    if effect_of(ledger.policy, tool) != "write" or error:
        return
    for row in () if has_failed(rules_for(ledger.policy, tool), result) else rows_of(ledger, call):
        note_line(ledger, TranscriptLine("ran", f"{tool} {as_text(row)}", len(ledger.state.said)))
        own = [each for each in kept.settled if each.tool == tool and each.wanted]
        rest = [each.row for each in own]
        if (match := row if row in rest else holder(ledger, tool, rest, row)) is not None:
            kept.settled.remove(own[rest.index(match)])
        elif reading := kept.readings.get(tool):
            left = without(ledger, tool, reading.calls, [row])
            # One that ran on an assumption has met a request that left a value open.
            reading.calls = left if left != reading.calls else [r for r in left if all(r.values())]


def take_replies(ledger: Ledger, replies: Replies) -> None:
    """Take in one turn of the user's, before it is added to what they have said."""
    state, kept = ledger.state, ledger.state.reader
    for question in (each for each in state.watched + state.open if each.fact != PROSE):
        note_told(ledger, " / ".join([question.text, *question.options]))
    asked, kept.asked = kept.asked, {}
    taps = [
        (asked[question.fact], question.fact, tap)
        for text, questions in replies
        for question in questions
        if question.fact in asked
        and (tap := _tapped(ledger, text, asked[question.fact], len(questions))) is not None
    ]
    only_taps = bool(taps) and len(taps) == sum(len(each) or 1 for _, each in replies)
    if not only_taps:
        kept.latest = len(state.said)
        # Whatever else they said may change anything, in words that only the reader understands.
        agreed = bool(kept.settled) and all(plain_reply(ledger, text) for text, _ in replies)
        kept.settled = [each for each in kept.settled if agreed and each.wanted]
        kept.settled += _turned_down(ledger, asked, replies)
        return
    heard = len(state.said)
    for reading in kept.readings.values():
        reading.heard += len(replies) * (reading.heard == heard and not reading.failure)
    _take_picks(ledger, [each for each in taps if each[0].kind == "value"])
    for subject, _, tap in taps:
        if subject.kind == "call":
            _take_confirmation(ledger, subject, wanted=bool(tap))
        elif subject.kind == "person":
            state.wants_person |= bool(tap)
            drop_person(ledger, heard + len(replies))


def _turned_down(ledger: Ledger, asked: dict[str, Asked], replies: Replies) -> Iterator[Settled]:
    """ "No, the wet food" is no tap, and is still a no to the one call that it answers."""
    for text, questions in replies:
        subject = asked.get(questions[0].fact) if len(questions) == 1 else None
        if subject and subject.kind == "call" and ledger.read(UserMessage(text)).acts.refuses:
            yield from (Settled(subject.tool, row, wanted=False) for row in subject.rows)


def drop_person(ledger: Ledger, heard: int) -> None:
    """What the reader makes of a request for a person in these messages has been dealt with."""
    ledger.state.reader.person_declined = heard
    for reading in ledger.state.reader.readings.values():
        reading.asks_for_person = ""


def _tapped(ledger: Ledger, text: str, asked: Asked, questions: int) -> object:
    """The value of the option that a reply picks, or nothing if it says anything else."""
    if asked.kind != "value":
        return plain_reply(ledger, text)
    options = list(asked.values)
    named = [each for each in options if each == text.strip()] or [
        each for each in options if is_one_of(text, [each, as_text(asked.values[each])])
    ]
    picked = named or (pointed_at(ParsedMessage(text), options) if questions == 1 else [])
    return asked.values[picked[0]] if len(picked) == 1 else None


def plain_reply(ledger: Ledger, text: str) -> bool | None:
    own = ledger.languages.answers(ledger.voice.language).whole(text)
    return plain_answer(text) if own is None else own


def _take_picks(ledger: Ledger, picks: Sequence[tuple[Asked, str, object]]) -> None:
    rows: list[tuple[Asked, Settled]] = []
    for asked, fact, value in picks:
        same = (
            each for first, each in rows if (first.tool, first.base) == (asked.tool, asked.base)
        )
        if not (settled := next(same, None)):
            earlier = _withdraw(ledger, asked)
            rows.append((asked, settled := Settled(asked.tool, dict(asked.base or {}), earlier)))
        settled.row[fact] = value
        settled.picked.append(fact)
    ledger.state.reader.settled += [settled for _, settled in rows]


def _take_confirmation(ledger: Ledger, asked: Asked, *, wanted: bool) -> None:
    kept = ledger.state.reader
    kept.denied.pop(key_of_rows(asked.tool, asked.rows), None)
    if wanted:
        _withdraw(ledger, asked)
    if reading := kept.readings.get(asked.tool):
        reading.calls = without(ledger, asked.tool, reading.calls, asked.rows)
    others = [s for s in kept.settled if s.tool != asked.tool or s.row not in asked.rows]
    kept.settled = others + [Settled(asked.tool, row, wanted=wanted) for row in asked.rows]


def _withdraw(ledger: Ledger, asked: Asked) -> list[str]:
    """Remove the row that a reply takes the place of, and give the facts picked in it so far."""
    kept = ledger.state.reader
    for each in kept.settled:
        if (each.tool, each.row) == (asked.tool, asked.base):
            kept.settled.remove(each)
            return list(each.picked)
    if (reading := kept.readings.get(asked.tool)) and asked.base in reading.calls:
        reading.calls.remove(asked.base)
    return []
