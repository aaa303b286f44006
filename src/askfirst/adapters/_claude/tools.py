"""The SDK's tools, calls and results, in the gate's terms and back."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from askfirst._drafting.claude_code import SUBAGENT, name_in
from askfirst._messages import Call, as_data, as_text, leaves
from askfirst._policy import Policy, rules_for
from askfirst._results import enveloped

_TAGS = ("type", "mode", "status")
"""The keys by which the CLI tells the forms of a built-in tool's output apart."""
_RESOURCE = re.compile(r"\A\[Resource from \S+ at \S+\] ")
"""What it puts before the text of an embedded resource."""

EMPTY_FILE = {"type": "text", "file": {"content": "", "numLines": 0, "totalLines": 0}}


def call_of(policy: Policy, data: Mapping[str, Any]) -> Call:
    args = dict(data["tool_input"])
    if data["tool_name"] == "NotebookEdit":  # Read has another name for the same path.
        args["file_path"] = args.get("notebook_path")
    return Call(name_in(policy, data["tool_name"]), args, id=data["tool_use_id"])


def input_of(call: Call) -> dict[str, Any]:
    if call.name == "NotebookEdit":
        return {key: value for key, value in call.args.items() if key != "file_path"}
    if call.name in SUBAGENT:  # In the background, its question would outlive the turn.
        return {**call.args, "run_in_background": False}
    return call.args


def empty_read(policy: Policy, call: Call, cwd: str) -> Call | None:
    """For a new file, the `Read` that a policy asks for and that there is nothing to do on."""
    entries = rules_for(policy, call.name).after if call.name == "Write" else ()
    path = call.args.get("file_path")
    if not any(each.tool == "Read" and each.same == ("file_path",) for each in entries):
        return None
    return None if Path(cwd, str(path)).exists() else replace(call, name="Read")


def result_of(tool: str, response: object) -> object:
    """The CLI gives an MCP tool's structured content in place of its blocks, if it has any."""
    if not tool.startswith("mcp__"):
        return response
    if isinstance(response, list):
        return [{**b, "text": _RESOURCE.sub("", b["text"])} if "text" in b else b for b in response]
    data = as_data(response)
    return enveloped(as_text(response), data) if isinstance(data, dict) else response


def was_set_aside(response: object) -> bool:
    """Whether the CLI has put a large result in a file, and gives that file's path instead."""
    return isinstance(response, str) and response.startswith("Error: result (")


def in_shape(response: object, text: str) -> Any:
    """`text` in place of a tool's output. The CLI ignores a replacement of another shape."""
    return _filled(response, text) if isinstance(response, dict) else [_block(text)]


def _block(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def _filled(value: object, text: str) -> Any:
    if isinstance(value, dict):
        return {key: each if key in _TAGS else _filled(each, text) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, text) for each in value[:1]]
    return text if isinstance(value, str) and value else value


def lines_of(response: object) -> list[str]:
    return [line.strip() for leaf in leaves(response) for line in as_text(leaf).splitlines()]
