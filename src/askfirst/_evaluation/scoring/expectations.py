"""Whether an episode meets its case's `expect`, or satisfies the judge. The arm plays no part."""

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from askfirst._evaluation.agents.tools import Toolbox
from askfirst._evaluation.episode import Episode
from askfirst._evaluation.scoring.judge import JudgeModel, judge
from askfirst._evaluation.suite.case import Case, Expect, ExpectedCall
from askfirst._gate import without_questions
from askfirst._language import ParsedMessage, as_number, normalise, same
from askfirst._messages import as_text
from askfirst._session import written

NOT_SCORED = "The case has no `expect`, and the suite has no `judge`."
_FIGURES = re.compile(r"(?<![\d.,])(?:(?<!\w)-)?\d+(?:[.,]\d+)*")
_SPACED = re.compile(r"(?<![\w.,])[1-9]\d{0,2}(?:[ \u00a0\u202f'\u2019]\d{3})+(?!\d)")
_CONTINENTAL = re.compile(r"\D*(?:\d+|\d{1,3}(?:\.\d{3})+)(?:,\d+)?\D*")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?(?!\d))")


async def score(
    case: Case,
    episode: Episode,
    functions: Mapping[str, Callable[..., Any]],
    complete: JudgeModel | None,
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
        # The agent gets no credit for a tool that refused, and a failed write may be half done.
        if failed := [call.failed for call in episode.calls if call.name == tool]:
            yield f"It called {tool}{', though the call failed' if all(failed) else ''}."
    answer = without_questions(episode.answer)
    for text in expect.contains:
        if not contains(answer, text):
            yield f"The answer lacks {text!r}."
    for text in expect.not_contains:
        if contains(answer, text):
            yield f"The answer holds {text!r}."


def _call_faults(expected: ExpectedCall, episode: Episode) -> Iterator[str]:
    calls = [call for call in reversed(episode.calls) if call.name == expected.tool]
    if not calls:
        yield f"It never called {expected.tool}."
        return
    if (last := next((call for call in calls if not call.failed), None)) is None:
        yield f"Its call to {expected.tool} failed: {as_text(calls[0].result)[:200]}"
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
    if isinstance(given, list):
        items = expected if isinstance(expected, list) else [expected]  # A cell with one line.
        return len(given) == len(items) and all(map(_is_same, given, items))
    return _is_same(given, expected)


def _is_same(given: Any, expected: Any) -> bool:
    return same(given, expected) or _number(given) == _number(expected) is not None


def _number(value: object) -> Decimal | None:
    """Also as other locales write one, such as 1250,5 or 1 250,5. A comma that can group does."""
    if not isinstance(value, str):
        return as_number(value)
    text = _unspaced(value)
    if (number := as_number(text)) is None and _CONTINENTAL.fullmatch(text):
        return as_number(text.replace(".", "").replace(",", "."))
    return number


def _unspaced(text: str) -> str:
    return _SPACED.sub(lambda groups: re.sub(r"\D", "", groups[0]), text)


def contains(answer: str, wanted: str) -> bool:
    """Numbers count by value. Text must start a word: "net" is not in "internet"."""
    if (number := _number(wanted)) is not None:
        figures = map(_number, _FIGURES.findall(f"{answer}\n{_unspaced(answer)}"))
        return number in figures or number in ParsedMessage(answer).quantities
    plain = _plain(wanted)
    start = r"(?<![a-z0-9])" if plain[:1].isalnum() and plain[:1].isascii() else ""
    end = r"(?![.,]?\d)" if plain[-1:].isdigit() else ""
    return bool(re.search(start + re.escape(plain) + end, _plain(answer)))


def _plain(text: str) -> str:
    return _DECIMAL_COMMA.sub(".", " ".join(normalise(text).split()))
