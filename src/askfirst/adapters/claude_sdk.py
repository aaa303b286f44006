"""The gate in an agent on the Claude Agent SDK."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from askfirst._drafting.claude_code import CODING_POLICY, with_built_ins
from askfirst._errors import InputError
from askfirst._inbox import Inbox, Resume
from askfirst._session import Ask, Outcome, PolicySource, Session, Setup, as_policy, replied
from askfirst.adapters._claude import files
from askfirst.adapters._claude.options import GatedOptions, checked, forked, install
from askfirst.adapters._terminal import ask_in_terminal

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
    conversation_id: str | None = None,
) -> GatedOptions:
    """A copy of `options` with the gate in place. Each conversation on it gets a gate of its own.

    `context` is what is known of the user, and `ask` reaches them. With `enforce=False` the gate
    only records what it would do. `log_content` adds arguments and text to the records.
    `conversation_id` is by default the SDK's session id.
    """
    policy, ask = with_built_ins(as_policy(policy)), ask_in_terminal if ask is None else ask
    setup = Setup(
        files.ADAPTER,
        policy,
        dict(context or {}),
        ask,
        enforce,
        log_content,
        conversation_id=conversation_id,
    )
    Session(setup)  # A bad context is an error here, and not in a hook.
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
        Resume(inbox, id, files.ADAPTER) as held,
        TemporaryDirectory(prefix="askfirst-") as folder,
    ):
        session = Session.resumed(sessions.setup, files.load(held.payload, f"Entry {id}"), held)
        (path := Path(folder, "deferred.jsonl")).write_bytes(held.payload["transcript"].encode())
        prompt = replied(held.entry.questions, held.replies, held.earlier)
        # A fork, so that each attempt starts from the question, whatever an earlier one added.
        resumed = forked(options, path, session, prompt)
        try:
            yield prompt, resumed
            if session.memory.state == "handed_over":
                session.deliver()
        finally:
            sessions.release(str(resumed.session_id))
