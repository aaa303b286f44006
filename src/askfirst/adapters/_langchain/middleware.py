"""The middleware. It holds no conversation: each hook reads one from the state and writes it back.

A turn is reviewed in the step that makes it, and only its questions wait in `after_model`. That
hook starts again on every resume, from the same state, so no round is counted twice.
"""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from langchain.agents.middleware import (
    AgentMiddleware,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    hook_config,
)
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    RemoveMessage,
    ToolMessage,
    messages_from_dict,
    messages_to_dict,
)
from langchain_core.tools import BaseTool
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command, interrupt

from askfirst._errors import InputError
from askfirst._gate import Question, Replies, checked
from askfirst._messages import Call, as_text, plain_data
from askfirst._session import (
    Ask,
    Context,
    ConversationId,
    HostedSession,
    PolicySource,
    Setup,
)
from askfirst.adapters._frameworks import KEY, Conversations, is_resume, payload, save
from askfirst.adapters._langchain import messages, tools
from askfirst.adapters._langchain.state import (
    ADAPTER,
    SAVED,
    State,
    Update,
    has_checkpointer,
    outcome_update,
    thread_id,
)

_Request = ModelRequest[Any]
_Response = ModelResponse[Any]
_NOT_GIVEN = "This answer was not given to the user."


class AskFirstMiddleware(AgentMiddleware[State, Any, Any]):
    """The gate, as middleware. Each thread has a gate of its own, which the checkpointer keeps.

    `context` is what is known of the user, or a function from the `Runtime` to that. Without
    `ask`, questions pause the run with `interrupt`. With `enforce=False` the gate only records
    what it would do, and `log_content` adds arguments and text to the records.
    `conversation_id` is given like `context`, and is by default the thread's.
    """

    state_schema = State

    def __init__(
        self,
        policy: PolicySource = None,
        *,
        context: Context = None,
        ask: Ask = None,
        enforce: bool = True,
        log_content: bool = False,
        conversation_id: ConversationId = None,
    ) -> None:
        setup = Setup(
            ADAPTER,
            policy,
            context,
            ask,
            enforce,
            log_content,
            conversation_id=conversation_id or thread_id,
        )
        self._conversations = Conversations(setup)

    @contextmanager
    def resume(self, id: str) -> Iterator[dict[str, Any]]:
        """The agent's input that goes on from an answered or expired entry of the inbox.

        Raises `AlreadyResumed` if another has. The entry is finished when the block ends with the
        work done, so run the agent and deliver the answer inside it.
        """
        with self._conversations.resuming(id) as resumed:
            opening = HumanMessage(resumed.opening, response_metadata={KEY: resumed.packed})
            # Each attempt starts from the question, whatever an earlier one left in the thread.
            yield {"messages": _replacing([*messages_from_dict(resumed.history), opening])}

    def before_agent(self, state: State, runtime: Any) -> Update:
        history: list[BaseMessage] = list(state["messages"])
        resumed = bool(history) and is_resume(messages.carried(history[-1]))
        # A thread's messages may come from a client, which must not be able to forge a gate.
        trusted = history if resumed or not has_checkpointer() else []
        carried = next(filter(None, map(messages.carried, reversed(trusted))), None)
        session = self._conversations.open(carried or state.get(SAVED), runtime)
        changed = tools.take_in(session, history)
        changed += [messages.with_metadata(each, KEY, None) for each in history[-1:] if resumed]
        said = messages.unheard(history, session.memory.mark)
        left = None if resumed else session.catch_up(said)
        if left and session.enforce:
            answered = {each.tool_call_id for each in history if isinstance(each, ToolMessage)}
            missing = [messages.result_for(s) for s in left.slots if s.call.id not in answered]
            if missing:  # A provider takes no message between a call and its result.
                place, by_id = messages.last_turn(history) + 1, {each.id: each for each in changed}
                history = [by_id.get(each.id, each) for each in history]
                changed = _replacing([*history[:place], *missing, *history[place:]])
        return _update(session, history, messages=changed) | outcome_update(session)

    def before_model(self, state: State, runtime: Any) -> Update | None:
        session = self._open(state)
        if not session.memory.turn:
            return None
        changed = tools.take_in(session, state["messages"])
        turn = session.end_turn()
        added = _follow_up(turn.follow_up if turn else "")
        return _update(session, [*state["messages"], *added], messages=[*changed, *added])

    def wrap_model_call(self, request: _Request, handler: Callable[[_Request], _Response]) -> Any:
        session = self._open(request.state)
        if session.ending:
            return _ending(session, request)
        response = handler(_prepared(session, request))
        session.read(*_turn_in(response))
        return _saving(session, _reviewed(session, response))

    async def awrap_model_call(
        self, request: _Request, handler: Callable[[_Request], Awaitable[_Response]]
    ) -> Any:
        session = self._open(request.state)
        if session.ending:
            return _ending(session, request)
        response = await handler(_prepared(session, request))
        await session.aread(*_turn_in(response))
        return _saving(session, _reviewed(session, response))

    @hook_config(can_jump_to=["model"])
    def after_model(self, state: State, runtime: Any) -> Update | None:
        session = self._open(state)
        checked_text = _text_of(session)
        session.put_blocking(session.memory.turn)
        return _decided(session, state, checked_text)

    @hook_config(can_jump_to=["model"])
    async def aafter_model(self, state: State, runtime: Any) -> Update | None:
        session = self._open(state)
        checked_text = _text_of(session)
        await session.put(session.memory.turn)
        return _decided(session, state, checked_text)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        passage = tools.Passage(self._open(request.state), request)
        return passage.refusal or passage.checked(handler(request))

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        passage = tools.Passage(self._open(request.state), request)
        return passage.refusal or passage.checked(await handler(request))

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: State, runtime: Any) -> Update:
        session, history = self._open(state), state["messages"]
        turn, changed = session.memory.turn, []
        if turn and history and isinstance(history[-1], ToolMessage):  # A tool ended the run.
            refused = session.enforce and any(slot.refused for slot in turn.slots)
            if refused or turn.follow_up:  # What the gate tells the model is no answer.
                return {"jump_to": "model"}
            changed = tools.take_in(session, history)
            session.end_turn()
            if not turn.final:
                session.conclude(str(history[-1].text))
        update = _update(session, history, messages=changed) | outcome_update(session)
        if history and not has_checkpointer():  # The caller's messages are all that is kept.
            last = next((each for each in changed if each.id == history[-1].id), history[-1])
            update["messages"] = [*changed, messages.with_metadata(last, KEY, update[SAVED])]
        return update

    # These do no I/O, so they need no thread of the executor's.
    async def abefore_agent(self, state: State, runtime: Any) -> Update:
        return self.before_agent(state, runtime)

    async def abefore_model(self, state: State, runtime: Any) -> Update | None:
        return self.before_model(state, runtime)

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: State, runtime: Any) -> Update:
        return self.after_agent(state, runtime)

    def _open(self, state: Mapping[str, Any]) -> HostedSession:
        return self._conversations.open(state.get(SAVED))


def _prepared(session: HostedSession, request: _Request) -> _Request:
    own = [t for t in request.tools if not isinstance(t, BaseTool) or session.keeps(t.name)]
    session.offer({t.name: t for t in own if isinstance(t, BaseTool)}, tools.schema_of)
    return request.override(
        tools=[*own, *[tools.ASK] * session.has_ask_tool],
        system_message=messages.with_instructions(request.system_message, session.briefing),
    )


def _turn_in(response: _Response) -> tuple[str, list[Call]]:
    said = response.result[messages.last_turn(response.result)]
    assert isinstance(said, AIMessage)
    return str(said.text), [*map(messages.call_of, said.tool_calls)]


def _reviewed(session: HostedSession, response: _Response) -> _Response:
    """The response as it may enter the state. A structured answer's call comes with its result."""
    place, structured = messages.last_turn(response.result), response.structured_response
    before, [said, *results] = response.result[:place], response.result[place:]
    assert isinstance(said, AIMessage)
    answers = {each.tool_call_id for each in results if isinstance(each, ToolMessage)}
    calls = [messages.call_of(call) for call in said.tool_calls if call["id"] not in answers]
    if answers and structured is None and not calls:  # It is malformed, and the model tries again.
        return response
    text = "" if structured is not None and not answers else str(said.text)
    output = None if structured is None else as_text(structured)
    kept = session.response(text, calls, messages.stop_in(said), output)
    said = said if kept == text else messages.with_text(said, kept)
    if structured is not None and (turn := session.memory.turn) and not turn.final:
        structured = None
        if calls:  # It was written before the gate stopped a call beside it.
            said, results = messages.with_calls(said, calls), []
        elif kept == session.withheld:
            emptied = [replace(messages.call_of(call), args={}) for call in said.tool_calls]
            said = messages.with_calls(messages.with_calls(said, []), emptied)
        refusal = {"content": _NOT_GIVEN, "status": "error"}
        results = [each.model_copy(update=refusal) for each in results]
    return ModelResponse([*before, said, *results], structured)


def _ending(session: HostedSession, request: _Request) -> ExtendedModelResponse[Any]:
    if slot := session.transfer():
        return _saving(session, ModelResponse([messages.with_calls(AIMessage(""), [slot.call])]))
    text = session.last_words(partial(_payload, session, request.state["messages"]))
    return _saving(session, ModelResponse([AIMessage(text)]))


def _saving(session: HostedSession, response: _Response) -> ExtendedModelResponse[Any]:
    last = response.result[-1]
    last.id = last.id or messages.new_id()
    return ExtendedModelResponse(response, Command(update=_update(session, [last])))


def _text_of(session: HostedSession) -> str | None:
    return session.memory.turn.text if session.memory.turn else None


def _decided(session: HostedSession, state: State, checked_text: str | None) -> Update | None:
    """Settle the turn's questions, and say where the graph goes next."""
    history, turn = state["messages"], session.memory.turn
    if not turn or (place := messages.last_turn(history)) < 0:
        return None
    while turn.questions and session.hold(can_pause=bool(turn.slots) and has_checkpointer()):
        session.replies(_interrupt(turn.questions, session.memory.text))
    said = history[place]
    assert isinstance(said, AIMessage)
    if turn.slots:  # A reviewer's middleware must see the user's picks.
        picked = {slot.call.id: slot.picked for slot in turn.slots if slot.picked}
        calls = [picked.get(call.id, call) for call in map(messages.call_of, said.tool_calls)]
        return _update(session, history, messages=[messages.with_calls(said, calls)] * bool(picked))
    session.end_turn()
    if not (turn.final or said.tool_calls) and (slot := session.transfer()):
        calling = messages.with_calls(messages.with_text(said, ""), [slot.call])
        return _update(session, history, messages=[calling])
    if turn.final or (session.ending and not said.tool_calls):
        words = turn.text if turn.final else session.last_words(partial(_payload, session, history))
        same = words in (None, checked_text)  # Other middleware may have edited the message since.
        changed = [] if same else [messages.with_text(said, str(words))]
        return _update(session, history, messages=changed)
    added = _follow_up(turn.follow_up)
    return _update(session, [*history, *added], messages=added) | {"jump_to": "model"}


def _interrupt(questions: Sequence[Question], text: str | None) -> Replies:
    asked = [asdict(each) for each in questions]
    value: dict[str, Any] = {"type": "askfirst", "questions": asked, "text": text}
    while True:
        try:
            return checked(questions, interrupt(value))
        except InputError as error:  # Raising would leave the thread stuck with this value.
            value = {**value, "error": str(error)}


def _follow_up(text: str) -> list[BaseMessage]:
    return [HumanMessage(text, id=messages.new_id())] if text else []


def _update(
    session: HostedSession, history: Sequence[BaseMessage], messages: Sequence[BaseMessage] = ()
) -> Update:
    if history:
        session.memory.mark = history[-1].id or ""
    return {SAVED: save(session), **({"messages": list(messages)} if messages else {})}


def _replacing(history: Sequence[BaseMessage]) -> list[BaseMessage]:
    return [RemoveMessage(id=REMOVE_ALL_MESSAGES), *history]


def _payload(session: HostedSession, history: Sequence[BaseMessage]) -> str:
    return payload(session, plain_data(messages_to_dict(history)))
