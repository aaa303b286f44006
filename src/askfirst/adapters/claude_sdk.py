"""The gate in an agent on the Claude Agent SDK."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from askfirst._drafting.claude_code import CODING_POLICY, with_built_ins
from askfirst._errors import InputError
from askfirst._gate import Gate
from askfirst._inbox.inbox import Inbox
from askfirst.adapters._asking import Ask, PolicySource, as_policy, way_to_ask
from askfirst.adapters._claude import memory
from askfirst.adapters._claude.options import GatedOptions, checked, forked, install
from askfirst.adapters._claude.session import Session, Setup
from askfirst.adapters._deferral import Resume
from askfirst.adapters._outcome import Outcome
from askfirst.adapters._recording import Recording

if TYPE_CHECKING:  # Without the extra, the import above says how to install it.
    from claude_agent_sdk import ClaudeAgentOptions

__all__ = ["CODING_POLICY", "GatedOptions", "Outcome", "guard", "resume"]


def guard(
    options: "ClaudeAgentOptions",
    policy: PolicySource = None,
    *,
    context: Mapping[str, Any] | None = None,
    ask: Ask = None,
    enforce: bool = True,
    log_content: bool = False,
) -> GatedOptions:
    """A copy of `options` with the gate in place. Each conversation on it gets a gate of its own.

    `context` is what is known of the user, and `ask` reaches them. With `enforce=False` the gate
    only records what it would do. `log_content` adds arguments and text to the records.
    """
    setup = Setup(
        with_built_ins(as_policy(policy)),
        way_to_ask(ask),
        dict(context or {}),
        recording=Recording(enforce, log_content),
    )
    Gate(setup.policy, context=setup.context)  # A bad context is an error here, and not in a hook.
    return install(checked(options), setup)


@contextmanager
def resume(options: GatedOptions, id: str) -> Iterator[tuple[str, GatedOptions]]:
    """The prompt and the options that go on from an answered or expired entry.

    Raises `AlreadyResumed` if another has. The entry is finished when the block ends with the work
    done, so deliver the answer in it.
    """
    sessions = options._installed.sessions if isinstance(options, GatedOptions) else None
    if not (sessions and isinstance(inbox := sessions.setup.ask, Inbox)):
        raise InputError("`resume` takes the options that `guard(..., ask=inbox)` returned.")
    if not sessions.setup.enforce:
        raise InputError("A deferred question needs the gate. Resume it with `enforce=True`.")
    with (
        Resume(inbox, id, memory.ADAPTER, sessions.setup.policy) as held,
        TemporaryDirectory(prefix="askfirst-") as folder,
    ):
        known, transcript = memory.load(held.payload, "transcript", f"Entry {id}")
        (path := Path(folder, "deferred.jsonl")).write_bytes(transcript.encode())
        session = Session(sessions.setup)
        prompt = session.take_up(held, known)
        # A fork, so that each attempt starts from the question, whatever an earlier one added.
        resumed = forked(options, path, session)
        try:
            yield prompt, resumed
        finally:
            sessions.release(str(resumed.session_id))
        if known.state in ("answered", "handed_over"):
            held.finish(text=known.text, handoff=known.handoff)
