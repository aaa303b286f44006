"""Where a conversation is kept in a graph's state."""

from collections.abc import Mapping
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentState
from langchain.agents.middleware.types import OmitFromInput, PrivateStateAttr
from langgraph.config import get_config
from langgraph.constants import CONFIG_KEY_CHECKPOINTER

from askfirst._session import Memory, Session
from askfirst.adapters._frameworks import pack

ADAPTER = "langchain"
SAVED, OUTCOME = "askfirst_gate", "askfirst_outcome"
Update = dict[str, Any]


class State(AgentState[Any]):
    askfirst_gate: NotRequired[Annotated[str, PrivateStateAttr]]
    askfirst_outcome: NotRequired[Annotated[str, OmitFromInput]]


def has_checkpointer() -> bool:
    configurable: Mapping[str, Any] = get_config().get("configurable", {})
    return bool(configurable.get(CONFIG_KEY_CHECKPOINTER))


def thread_id(_: object) -> str:
    return str(get_config().get("configurable", {}).get("thread_id", ""))


def outcome_update(session: Session) -> Update:
    """The graph's output, which may reach a client, and so holds neither gate nor results."""
    known = session.memory
    public = Memory(
        id=known.conversation_id,
        state=known.state,
        text=known.text,
        handoff=known.handoff,
        entry=known.entry,
        waiting=known.waiting,
        assumptions=known.assumptions,
    )
    return {OUTCOME: pack(public.dump(ADAPTER))}
