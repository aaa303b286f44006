"""`askfirst inbox`"""

import re
import shlex
from dataclasses import asdict
from datetime import datetime, timedelta
from json import dumps
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from askfirst._cli import options
from askfirst._errors import InputError, nearest
from askfirst._gate import Question
from askfirst._session import reply_to
from askfirst._text import printable
from askfirst.adapters import Entry, Inbox
from askfirst.adapters._terminal import option_lines

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def command(
    id: Annotated[str | None, Argument(metavar="ID", help="The entry to show or answer.")] = None,
    replies: Annotated[
        list[str] | None,
        Argument(metavar="REPLY", help="The answer, or FACT=REPLY for each question."),
    ] = None,
    *,
    purge: Annotated[
        str | None, Option(metavar="AGE", help="Erase finished entries this old, such as 30d.")
    ] = None,
    unfinished: Annotated[
        bool, Option("--unfinished", help="With --purge, erase old unfinished entries too.")
    ] = False,
    store: options.Store = None,
    json: options.Json = False,
) -> None:
    """List the questions that agents have deferred, or answer one."""
    if unfinished and purge is None:
        raise InputError("--unfinished goes with --purge AGE.")
    if id is not None and purge is not None:
        raise InputError("--purge goes by age, and takes no entry's id. Leave one out.")
    if store is None and id is None and purge is None and not (default := _default()).exists():
        none = f"No question is waiting: no agent has deferred one to {default} yet."
        print(_json({"waiting": [], "ready": []}) if json else none)
        return
    inbox = _existing(store)
    again = options.store_again(store)
    if purge is not None:
        purged = inbox.purge(_age(purge), unfinished=unfinished)
        print(dumps({"purged": purged}) if json else f"Erased {_entries(purged)}.")
    elif id is None:
        _list(inbox, again, as_json=json)
    else:
        entry = inbox.get(id)
        if replies:
            entry = inbox.answer(id, _replies(entry, replies))
        print(_json(asdict(entry)) if json else _described(entry))
        if not json and entry.state == "waiting":
            print(f"\n{_how_to_answer(entry, again)}")


def _default() -> Path:
    from askfirst._store.location import DEFAULT

    return DEFAULT


def _existing(store: str | None) -> Inbox:
    """A slip in the path must not look like an empty inbox, nor alter another program's file."""
    from askfirst._store.entries import Entries
    from askfirst._store.location import locate

    absent = InputError(
        f"There is no inbox at {locate(store)}. An agent makes one when it "
        "first defers. Name its store with --store."
    )
    with Entries(store, absent=absent):
        return Inbox(store)


def _age(text: str) -> timedelta:
    if not (match := re.fullmatch(r"([0-9]{1,5})([smhd])", text)):
        raise InputError(f"--purge {text} is not an age. Write one such as 30d, 12h, 5m or 0s.")
    return timedelta(**{_UNITS[match[2]]: int(match[1])})


def _replies(entry: Entry, words: list[str]) -> str | dict[str, str]:
    facts = [question.fact for question in entry.questions]
    pairs = [word.partition("=") for word in words]
    if len(facts) == 1 and not (pairs[0][1] and pairs[0][0] in facts):
        if entry.state == "waiting":
            _check_slips(entry.questions[0], " ".join(words))
        return " ".join(words)
    replies = {fact: reply for fact, equals, reply in pairs if equals}
    if entry.state == "waiting" and len(replies) < len(words):
        raise InputError(
            f"Give one FACT=REPLY for each of: {', '.join(facts)}. "
            "Put a reply of several words in quotes."
        )
    return replies


def _check_slips(question: Question, reply: str) -> None:
    """The first answer stands, so one that looks like a slip must be given in full."""
    in_full = f"To give that very text, write {shlex.quote(f'{question.fact}={reply}')}."
    name, equals, _ = reply.partition("=")
    if equals and (nearest(name, [question.fact]) or re.fullmatch(r"q\d", name)):
        raise InputError(f"The question is about {question.fact}, not {name}. {in_full}")
    options = question.options
    has_figures = any(map(str.isdigit, "".join(options)))
    numbers = [str(number + 1) for number in range(len(options))]
    if options and reply.isdecimal() and reply not in numbers and not has_figures:
        raise InputError(f"There is no option {reply}: they go up to {len(options)}. {in_full}")


def _list(inbox: Inbox, again: str, *, as_json: bool) -> None:
    waiting, ready = inbox.waiting(), inbox.ready()
    if as_json:
        print(_json({"waiting": list(map(asdict, waiting)), "ready": list(map(asdict, ready))}))
        return
    for entry in waiting:
        print(f"{_described(entry)}\n")
    print(_how_to_answer(waiting[0], again) if waiting else "No question is waiting.")
    if ready:
        print(f"Answered or expired, and still to be resumed: {_entries(len(ready))}.")


def _described(entry: Entry) -> str:
    head = [entry.id, entry.state, f"asked {_time(entry.created)}"]
    if entry.expires and entry.state == "waiting":
        head.append(f"expires {_time(entry.expires)}")
    lines = ["  ".join([*head, _indented(entry.label)]).rstrip()]
    about = {"Conversation": entry.conversation_id, "Request": entry.request}
    lines += (_field(name, text) for name, text in about.items() if text)
    for question in entry.questions:
        lines.append(_field(question.fact, question.text))
        lines += (f"    {n}. {line}" for n, line in enumerate(option_lines(question), 1))
        if isinstance(entry.replies, dict):
            lines.append(f"    Reply: {_indented(reply_to(question, entry.replies))}")
    ending = {
        "Reply": entry.replies if isinstance(entry.replies, str) else None,
        "Answer": entry.text,
        "Hand-off": entry.handoff,
        "Went on as": entry.next,
    }
    return "\n".join([*lines, *(_field(name, text) for name, text in ending.items() if text)])


def _field(name: str, text: str) -> str:
    return f"  {_indented(name)}: {_indented(text)}"


def _indented(text: str) -> str:
    """So that no text can pass for another entry."""
    return printable(text).replace("\n", "\n      ")


def _how_to_answer(entry: Entry, again: str) -> str:
    each = " ".join(shlex.quote(f"{question.fact}=REPLY") for question in entry.questions)
    replies = each if len(entry.questions) > 1 else "REPLY"
    return printable(f"To answer: askfirst inbox {entry.id} {replies}{again}")


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def _entries(count: int) -> str:
    return "1 entry" if count == 1 else f"{count} entries"


def _json(data: object) -> str:
    return dumps(data, indent=2, default=datetime.isoformat)
