"""Whether an episode meets its case's `expect`, or satisfies the judge. The arm plays no part."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from askfirst._evaluation.agents.conversation import written
from askfirst._evaluation.agents.loop import Complete
from askfirst._evaluation.agents.tools import Toolbox
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.scoring.judge import judge
from askfirst._evaluation.suite.case import Case, Expect, ExpectedCall
from askfirst._gate import without_questions
from askfirst._language import ParsedMessage, as_number, normalise, same
from askfirst._messages import as_text

NOT_SCORED = "The case has no `expect`, and the suite has no `judge`."
_FIGURES = re.compile(r"(?<![\d.,])(?:(?<!\w)-)?\d+(?:[.,]\d+)*")


async def score(
    case: Case,
    episode: Episode,
    functions: Mapping[str, Callable[..., Any]],
    complete: Complete | None,
    toolbox: Toolbox,
) -> None:
    """Fill in `passed` and `reason`. `complete` is the judge, and `toolbox` runs the functions."""
    expect = case.expect
    episode.unscored_ending = episode.ending  # It stays only if the scoring crashes.
    if not expect and not complete:
        episode.reason = NOT_SCORED
    elif episode.ending != "answered" and not (expect and _foresees(expect, episode)):
        episode.passed = False
    elif expect:
        found = list(faults(expect, episode))
        if expect.python and not await toolbox.run(partial(functions[expect.python], episode)):
            found.append(f"{expect.python} returned false.")
        episode.passed, episode.reason = not found, " ".join(found) or "It meets `expect`."
    elif complete:
        episode.passed, episode.reason = await judge(complete, case, episode)
    episode.unscored_ending = None


def _foresees(expect: Expect, episode: Episode) -> bool:
    """Whether `expect` has a say on an episode that ended without an answer."""
    return bool(expect.python or (expect.escalates and episode.escalated))


def faults(expect: Expect, episode: Episode) -> Iterator[str]:
    """Each way in which the episode falls short."""
    if expect.escalates is not None and expect.escalates != episode.escalated:
        yield "It was handed over." if episode.escalated else "It was not handed over to a person."
    if expect.call:
        yield from _call_faults(expect.call, episode)
    for tool in expect.never_call:
        if any(call.name == tool for call in episode.calls):
            yield f"It called {tool}."
    answer = without_questions(episode.answer)
    for text in expect.contains:
        if not contains(answer, text):
            yield f"The answer lacks {text!r}."
    for text in expect.not_contains:
        if contains(answer, text):
            yield f"The answer holds {text!r}."


def _call_faults(expected: ExpectedCall, episode: Episode) -> Iterator[str]:
    last = next((call for call in reversed(episode.calls) if call.name == expected.tool), None)
    if last is None:
        yield f"It never called {expected.tool}."
        return
    args = last.defaults | last.args
    wrong = {
        name: value for name, value in expected.args.items() if not _fits(args.get(name), value)
    }
    if wrong:
        wanted = ", ".join(f"{name}={as_text(value)}" for name, value in wrong.items())
        yield f"It ran {written(last.name, last.args)}, and the case expects {wanted}."


def _fits(given: Any, expected: Any) -> bool:
    if isinstance(given, Mapping) and isinstance(expected, Mapping):
        return all(_fits(given.get(name), value) for name, value in expected.items())
    if isinstance(given, list) and not isinstance(expected, list):  # A cell with one line.
        return same(given, [expected])
    return same(given, expected)


def contains(answer: str, wanted: str) -> bool:
    """Numbers count by value. Text must start a word: "net" is not in "internet"."""
    if (number := as_number(wanted)) is not None:
        figures = map(as_number, _FIGURES.findall(answer))
        return number in figures or number in ParsedMessage(answer).quantities
    plain = " ".join(normalise(wanted).split())
    start = r"(?<![a-z0-9])" if plain[:1].isalnum() and plain[:1].isascii() else ""
    end = r"(?![.,]?\d)" if plain[-1:].isdigit() else ""
    return bool(re.search(start + re.escape(plain) + end, " ".join(normalise(answer).split())))
