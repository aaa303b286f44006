"""What a span's attributes say, in the GenAI conventions and in those of each instrumentation."""

from collections.abc import Iterable
from typing import Any

from askfirst._audit.content import first, label
from askfirst._audit.formats.traces.span import Kind, Span, decoded, object_in, present, thread_in
from askfirst._audit.transcript import Json

_ADK = "gcp.vertex.agent"
# In each row the GenAI conventions come first, and then OpenLLMetry, OpenInference, Google's ADK,
# Vercel's AI SDK, Logfire and Langfuse, where they have a name of their own.
_KIND = (
    *("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind"),
    *("langsmith.span.kind", "langfuse.observation.type", "llm.request.type"),
)
_CONVERSATION = (
    *("gen_ai.conversation.id", "traceloop.association.properties.thread_id"),
    *("traceloop.association.properties.session_id", "session.id", f"{_ADK}.session_id"),
    *("langfuse.session.id", "langsmith.metadata.thread_id", "langsmith.metadata.session_id"),
)
_PROMPT = (
    *("gen_ai.input.messages", "gen_ai.prompt", f"{_ADK}.llm_request"),
    *("ai.prompt.messages", "ai.prompt"),
)
_REPLY = ("gen_ai.output.messages", "gen_ai.completion", f"{_ADK}.llm_response")
_INPUT = (
    *("gen_ai.input.content", "traceloop.entity.input", "input.value"),
    "langfuse.observation.input",
)
_OUTPUT = (
    *("gen_ai.output.content", "traceloop.entity.output", "output.value"),
    "langfuse.observation.output",
)
_TOOL = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name")
_CALL_ID = ("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id")
_ARGUMENTS = (
    *("gen_ai.tool.call.arguments", "gen_ai.tool.input", f"{_ADK}.tool_call_args"),
    *("ai.toolCall.args", "tool_arguments"),
)
_RESULT = (
    "gen_ai.tool.call.result",
    "gen_ai.tool.output",
    "ai.toolCall.result",
    "tool_response",
    f"{_ADK}.tool_response",
)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["llm", "chat", "generate_content", "generation", "completion"], "model"),
    **dict.fromkeys(["text_completion", "chat.completions"], "model"),
    **dict.fromkeys(["tool", "execute_tool"], "tool"),
    **dict.fromkeys(["agent", "chain", "workflow", "task", "span"], "run"),
    **dict.fromkeys(["invoke_agent", "invoke_workflow"], "run"),
}


def kind_of(name: object) -> Kind:
    return _KINDS.get(label(name).lower(), "other")


def span_of(values: Json, name: str, events: Iterable[tuple[str, Json]] = ()) -> Span:
    """`events` are names with their fields."""
    sent, replied = [], []
    logged = decoded(values.get("events"))  # Logfire keeps them in an attribute.
    if isinstance(logged, list):
        events = [*events, *((label(object_in(e).get("event.name")), object_in(e)) for e in logged)]
    for event, fields in events:
        if event == "gen_ai.choice":  # The older conventions have an event for each message.
            replied.append(_from_event("assistant", fields))
        elif event.startswith("gen_ai.") and event.endswith(".message"):
            sent.append(_from_event(event.split(".")[1], fields))
        elif event.startswith("gen_ai."):
            values = fields | values
    span = Span(kind_of(named := first(values, *_KIND)), failed="error.type" in values)
    span.wraps_results = any(key.startswith(_ADK) for key in values)
    span.conversation = label(first(values, *_CONVERSATION))
    span.conversation = span.conversation or thread_in(object_in(values.get("metadata")))
    if (tool := first(values, *_TOOL)) or span.kind == "tool":
        span.name = label(tool or values.get("traceloop.entity.name")) or name
        span.kind = "other" if span.name.startswith("(merged") else "tool"  # ADK's sum of several.
        span.call_id = label(first(values, *_CALL_ID))
        span.inputs = present(first(values, *_ARGUMENTS, *_INPUT), *(e["content"] for e in sent))
        span.outputs = present(first(values, *_RESULT), first(values, *_OUTPUT))
        return span
    span.inputs = present(first(values, *_PROMPT), sent, *_listed(values, "prompt", "input"))
    span.outputs = present(
        first(values, *_REPLY), replied, *_listed(values, "completion", "output")
    )
    if (text := values.get("ai.response.text")) or "ai.response.toolCalls" in values:
        span.outputs.append({"content": text, "tool_calls": values.get("ai.response.toolCalls")})
    if span.kind == "other" and (span.inputs or span.outputs) and "embed" not in str(named).lower():
        span.kind = "model"
    span.inputs += present(first(values, *_INPUT))
    span.outputs += present(first(values, *_OUTPUT))
    span.system, span.tools = decoded(values.get("gen_ai.system_instructions")), _tools(values)
    return span


def _from_event(role: str, fields: Json) -> Json:
    message = decoded(fields.get("message"))
    if not isinstance(message, dict):
        message = fields | ({"content": fields["message"]} if message else {})
    return {"content": None, **message, "role": role, "tool_call_id": message.get("id")}


def _listed(values: Json, older: str, side: str) -> list[list[Json]]:
    """The messages that OpenLLMetry and OpenInference spell out, as OpenAI's chat messages."""
    role = "user" if side == "input" else "assistant"
    return [
        [
            one
            for each in _numbered(values, prefix, inner)
            for one in _messages({"role": role} | each)
        ]
        for prefix, inner in [(f"gen_ai.{older}.", ""), (f"llm.{side}_messages.", "message.")]
    ]


def _messages(fields: Json) -> list[Json]:
    if results := _numbered(fields, "function."):  # AutoGen has a turn's results in one message.
        return [object_in(each.get("")) | {"role": "tool"} for each in results]
    calls = [
        {key.removeprefix("function."): value for key, value in each.items()}
        for each in _numbered(fields, "tool_calls.", "tool_call.")
    ]
    if name := fields.get("function_call_name"):
        calls.append({"name": name, "arguments": fields.get("function_call_arguments_json")})
    parts = _numbered(fields, "contents.", "message_content.")
    texts = [each.get("text") for each in parts if each.get("type", "text") == "text"]
    texts += [each.get("") for each in _numbered(fields, "content.")]
    content = "\n\n".join(map(str, present(fields.get("content")) or present(*texts)))
    role = "tool" if fields.get("tool_call_id") and not calls else fields["role"]
    return [fields | {"role": role, "content": content, "tool_calls": calls}]


def _tools(values: Json) -> list[Any]:
    given = decoded(first(values, "gen_ai.tool.definitions", "ai.prompt.tools"))
    if isinstance(given, list):
        return given
    older = _numbered(values, "llm.request.functions.")
    return [each | {"parameters": decoded(each.get("parameters"))} for each in older] or [
        each.get("json_schema") for each in _numbered(values, "llm.tools.", "tool.")
    ]


def _numbered(values: Json, prefix: str, inner: str = "") -> list[Json]:
    """A list that is spelt out as `prefix.0.inner.role`, `prefix.0.inner.content` and so on."""
    items: dict[int, Json] = {}
    for key, value in values.items():
        if key.startswith(prefix):
            number, _, field = key.removeprefix(prefix).partition(".")
            if number.isdecimal():
                items.setdefault(int(number), {})[field.removeprefix(inner)] = value
    return [items[number] for number in sorted(items)]
