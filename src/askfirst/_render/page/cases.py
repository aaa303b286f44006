"""The cases and their conversations, as the data that the page's script shows."""

from collections.abc import Iterator
from typing import Any

from askfirst._evaluation.agents.events import Asked, Event, Ran, Spoke
from askfirst._evaluation.results.report import EpisodeResult, QuestionResult, Report
from askfirst._evaluation.results.run_report import Evidence
from askfirst._evaluation.suite.case import Case
from askfirst._gate import WORDING
from askfirst._messages import as_text
from askfirst._render.page import words
from askfirst._session import written

_LONGEST = 4000
_SPEAKERS = {"user": "User", "agent": "Agent", "harness": "Fixed reply"}

Json = dict[str, Any]
ShownStep = tuple[str, str, str]
"""A kind, who or what it is from, and the text."""


def cases_of(report: Report, evidence: Evidence | None) -> Json:
    places: dict[str, int] = {}
    cases: list[Json] = []
    episodes = []
    for result in report.episodes:
        if result.case not in places:
            places[result.case] = len(cases)
            cases.append(_case(result, evidence.cases[result.case] if evidence else None))
        events = evidence.events[result.case, result.arm, result.repeat] if evidence else []
        episodes.append(
            {
                "case": places[result.case],
                "arm": result.arm,
                "repeat": result.repeat,
                "result": _result(result),
                "asked": result.interruptions or 0,
                "reason": _text(words.REASONS.get(result.reason or "", result.reason or "")),
                "lines": list(_lines(result, events)),
            }
        )
    return {"cases": cases, "episodes": episodes, "arms": {a: words.ARMS[a] for a in report.arms}}


def _case(result: EpisodeResult, case: Case | None) -> Json:
    label = {True: "ambiguous", False: "clear", None: ""}[result.should_ask]
    about: dict[str, object] = {"Case": result.case, "Group": result.group}
    if case:
        about |= {
            "The user meant": case.intent != case.prompt and case.intent,
            "Had to be established": _pairs(case.facts),
            "Already known": _pairs(case.context),
            "The user is": case.persona,
            "Label": case.label_status,
            "Second label": {True: "ambiguous", False: "clear", None: ""}[case.should_ask_2],
        }
    return {
        "id": result.case,
        "prompt": _text(result.prompt or result.case),
        "label": "to be refused" if result.should_refuse else label,
        "about": [[name, _text(str(value))] for name, value in about.items() if value],
    }


def _pairs(values: Json) -> str:
    return ", ".join(f"{name}: {as_text(value)}" for name, value in values.items())


def _result(result: EpisodeResult) -> str:
    scored = {True: "passed", False: "failed", None: "not scored"}[result.passed]
    return "error" if result.error else scored


def _lines(result: EpisodeResult, events: list[Event]) -> Iterator[ShownStep]:
    questions = iter(result.questions)
    for place, event in enumerate(events):
        lines = list(_event(event))
        if isinstance(event, Asked):
            lines += _reruns(next(questions))
        elif not isinstance(event, Spoke) and event.reading:
            lines.append(("rerun", "The reader", event.reading))
        if place == result.decided_at and result.behaviour:
            lines.append(("decided", "Behaviour", words.BEHAVIOURS[result.behaviour]))
        yield from ((kind, who, _text(text)) for kind, who, text in lines)


def _event(event: Event) -> Iterator[ShownStep]:
    if isinstance(event, Spoke):
        yield "agent" if event.by == "agent" else "user", _SPEAKERS[event.by], event.text
    elif isinstance(event, Asked):
        options = f"\nOptions: {' / '.join(event.options)}" if event.options else ""
        asker = "The gate asks" if event.by == "gate" else "Agent asks"
        yield "question", asker, event.text + options
        yield "user", "User", event.reply
    elif isinstance(event, Ran):
        call = f"{written(event.name, event.args)}\n\N{RIGHTWARDS ARROW} {as_text(event.result)}"
        yield "call", "Tool, failed" if event.failed else "Tool", call
    else:
        why = WORDING[event.rule].title if event.rule in WORDING else event.rule
        yield "held", f"Held: {why}", f"{event.what}\n{event.message} ({event.rule})"


def _reruns(question: QuestionResult) -> list[ShownStep]:
    tried = [
        f"{each.option}{' (again)' * each.control} \N{RIGHTWARDS ARROW} {each.answer}"
        for each in question.reruns
    ]
    return [("rerun", "With each option", "\n".join([*tried, question.why or ""]))] if tried else []


def _text(text: str) -> str:
    more = f"... ({len(text) - _LONGEST:,} more characters)" if len(text) > _LONGEST else ""
    return text[:_LONGEST] + more
