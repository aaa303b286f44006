"""Taking up a conversation: a new one, one from a framework's history, or one from the inbox."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from askfirst._errors import InputError
from askfirst._gate import Gate
from askfirst._inbox.inbox import Inbox
from askfirst.adapters._deferral import Resume, written
from askfirst.adapters._frameworks.journal import Journal
from askfirst.adapters._frameworks.measuring import measured_session
from askfirst.adapters._frameworks.memory import Memory, dump, load, pack, unpack
from askfirst.adapters._frameworks.session import Session
from askfirst.adapters._frameworks.setup import Setup
from askfirst.adapters._recording import harmless
from askfirst.adapters._replies import replied
from askfirst.adapters._turn import Turn


def open_session(setup: Setup, packed: object, source: object = None) -> Session:
    """`packed` is the latest that the history holds. A run's start gives `context=` a `source`."""
    if session := measured_session(setup, packed):
        return session
    if setup.recording.enforce:
        return _open(setup, packed, source)
    with harmless("Opening a conversation"):
        return _open(setup, packed, source)
    return Session(setup, Gate(setup.policy), Memory(), None)


def is_resume(packed: object) -> bool:
    """Whether `packed` stands for a resume that this process holds, and not for a saved gate."""
    return packed is not None and "resume" in unpack(packed)


def _open(setup: Setup, packed: object, source: object) -> Session:
    known = {} if source is None else setup.context_in(source)
    if packed is None:
        return Session(setup, Gate(setup.policy, context=known), Memory(), None)
    data = unpack(packed)
    if isinstance(data, dict) and "resume" in data:
        data = unpack(_journal(setup, data["resume"]).begin())
    memory, saved = load(data)
    gate = Gate.restore(setup.policy, saved)
    gate._ledger.state.context |= known  # The day changes, and a user may sign in on the way.
    journal = _journal(setup, memory.resumes) if memory.resumes else None
    return Session(setup, gate, memory, journal)


def _journal(setup: Setup, id: str) -> Journal:
    if id not in setup.journals:
        raise InputError(
            f"This conversation goes on from entry {id} of the inbox. Run the agent inside a "
            "`with` block that resumes that entry, so that no write runs twice."
        )
    return setup.journals[id]


class Resumed(NamedTuple):
    history: Any
    """What the adapter gave to `last_words`."""
    opening: str
    """The message that tells the model of the replies."""
    packed: str
    """For that message to carry."""


@contextmanager
def resuming(setup: Setup, id: str) -> Iterator[Resumed]:
    """Hold an entry, and finish it if the block ends with an answer or a hand-off."""
    if not (isinstance(setup.ask, Inbox) and setup.recording.enforce):
        raise InputError("`resume` needs an adapter that enforces, and has `ask=inbox`.")
    with Resume(setup.ask, id, setup.adapter, setup.policy) as resume:
        stored, asked = unpack(resume.payload), list(resume.entry.questions)
        Turn(questions=asked).answer(resume.gate, setup.policy, resume.replies)
        memory = Memory(id=stored["id"], resumes=id, handoff=resume.handoff)
        memory.state = "handed_over" if resume.handoff else "working"
        done = ", ".join(written(each.call) for each in resume.earlier if not each.error)
        # A run has yet to deliver even a hand-off, so the journal starts with no outcome.
        journal = setup.journals[id] = Journal(resume, Memory(), dump(memory, resume.gate.save()))
        try:
            opening = replied(asked, resume.replies, done)
            yield Resumed(stored["history"], opening, pack({"resume": id}))
        finally:
            del setup.journals[id]
        if journal.memory.state in ("answered", "handed_over"):
            resume.finish(text=journal.memory.text, handoff=journal.memory.handoff)
