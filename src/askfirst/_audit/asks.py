"""A logged call of an ask tool, and the user's own words in its result."""

import re
from collections.abc import Sequence
from dataclasses import replace

from askfirst._audit.content import first
from askfirst._audit.transcript import Json
from askfirst._messages import Call, as_data, as_text, leaves
from askfirst._policy import ASK_TOOLS

_ANSWERS = ("answers", "answer", "responses", "response", "reply", "user_response")


def in_standard_form(call: Call) -> Call:
    """A team's own ask tool need not have the arguments of askfirst's, and that is no mistake."""
    given = call.args.get("questions")
    if isinstance(given, list):
        listed = [{"question": each} if isinstance(each, str) else each for each in given]
        if call.name not in ASK_TOOLS:
            listed = [_question(each) if isinstance(each, dict) else each for each in listed]
        return replace(call, args={"questions": listed})
    entry = _question(call.args)
    return replace(call, args={"questions": [entry]}) if entry["question"] else call


def _question(args: Json) -> Json:
    texts = [each for each in args.values() if isinstance(each, str)]
    likeliest = max(texts, key=lambda each: ("?" in each, len(each)), default=None)
    options = first(args, "options", "choices")
    fits = isinstance(options, list) and 2 <= len(options) <= 4
    return {"question": args.get("question") or likeliest, "options": options if fits else []}


def questions_of(call: Call) -> list[str]:
    given = in_standard_form(call).args.get("questions")
    entries = (each for each in given if isinstance(each, dict)) if isinstance(given, list) else ()
    return [as_text(each.get("question") or "") for each in entries]


def replies_in(result: object, questions: Sequence[str]) -> list[str]:
    """One reply for each question, or one for all. An echo of a question would ground its words."""
    data = as_data(result)
    if isinstance(data, dict):
        data = next((data[key] for key in _ANSWERS if key in data), data)
    if isinstance(data, dict) and any(each in data for each in questions):
        return [_joined(data.get(each)) for each in questions]
    if isinstance(data, list) and len(data) == len(questions):
        return [replies_in(each, [asked])[0] for each, asked in zip(data, questions, strict=True)]
    if isinstance(data, dict):
        data = {key: each for key, each in data.items() if key not in ("question", "options")}
    text = _joined(data)
    quoted = [re.search(rf'"{re.escape(each)}"[^"]{{1,40}}"([^"]*)"', text) for each in questions]
    if any(quoted):
        return [found[1] if found else "" for found in quoted]
    for each in filter(None, questions):
        text = text.replace(each, " ")
    return [text.strip()]


def _joined(reply: object) -> str:
    return " and ".join(map(as_text, leaves(reply)))
