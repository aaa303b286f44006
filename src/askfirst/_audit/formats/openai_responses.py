"""OpenAI's Responses API, whose items the OpenAI Agents SDK keeps too."""

import re
from collections.abc import Iterator

from askfirst._audit.content import blocks, call_of, first, has_block, result_of, spoken
from askfirst._audit.transcript import Json, LogEntry

NAME = "openai-responses"
_CALLS = ("function_call", "custom_tool_call", "mcp_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_OTHERS = ("reasoning", "item_reference", "compaction", "mcp_list_tools")
_ENDINGS = ("_call", "_call_output", "_approval_request", "_approval_response")
_CODEX_NOTE = re.compile(r"\s*<(environment_context|user_instructions)>.*", re.S)
_CODEX_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.M)


def recognises(item: Json) -> bool:
    if "role" in item:
        return has_block(item, ("input_text", "output_text", "input_image", "input_file"))
    kind = item.get("type")
    return isinstance(kind, str) and (kind in _OTHERS or kind.endswith(_ENDINGS))


def entries(item: Json, note: re.Pattern[str] = _CODEX_NOTE) -> Iterator[LogEntry]:
    """The provider's own tools, such as web search, never meet the gate and are left out."""
    kind, id = item.get("type"), first(item, "call_id", "callId", "id")
    if item.get("role") == "user":
        yield from _from_user(blocks(item["content"]), note)
    elif "role" in item:
        yield from spoken(item["role"], item["content"])
    elif kind == "local_shell_call":
        yield LogEntry("assistant", calls=[call_of("local_shell", item.get("action"), id)])
    elif kind in _CALLS:
        args = {"input": item["input"]} if "input" in item else item.get("arguments")
        yield LogEntry("assistant", calls=[call_of(item["name"], args, id)])
    if kind in _OUTPUTS or kind == "mcp_call":
        yield result_of(id, first(item, "output", "error"), error=bool(item.get("error")))


def _from_user(content: list[Json], note: re.Pattern[str]) -> Iterator[LogEntry]:
    """Codex sends AGENTS.md, its environment and the editor's open files under the user's role."""
    own = []
    for block in content:
        if not isinstance(text := block.get("text"), str):
            own.append(block)
        elif text.startswith("# AGENTS.md instructions") or note.fullmatch(text):
            yield LogEntry("system", text)
        else:
            own.append(block | {"text": _CODEX_REQUEST.split(text, 1)[-1]})
    if own:
        yield from spoken("user", own)
