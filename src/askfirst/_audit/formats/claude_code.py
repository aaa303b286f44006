"""The transcripts of Claude Code and of the Claude Agent SDK, and their streamed JSON."""

import re
from collections.abc import Iterator
from pathlib import Path

from askfirst._audit.content import day_of, first, label
from askfirst._audit.formats import anthropic
from askfirst._audit.transcript import Json, LogEntry, Part, Transcript
from askfirst._messages import Call

NAME = "claude-code"
_NOT_THE_USER = ("isMeta", "isCompactSummary", "isSynthetic", "isApiErrorMessage")
_KEPT = ("type", "uuid", "parentUuid", "timestamp", "message", "toolUseResult", "agentId")
_INJECTED = re.compile(
    r"<(system-reminder|task-notification|local-command-\w+|bash-std\w+|ide_\w+|command-message)>"
    r".*?(?:</\1>|\Z)|\[Request interrupted by user[^\]]{0,40}\]|</?(?:command|bash)-\w+>",
    re.S,
)


def parts(row: Json, file: str) -> list[Part] | None:
    kind, message = row.get("type"), row.get("message")
    speaks = kind in ("user", "assistant") and isinstance(message, dict)
    streamed = "session_id" in row and ("subtype" in row or "event" in row)
    if not (speaks or (kind and "sessionId" in row and not row.keys() & {"role", "messages"})):
        return [] if streamed or kind in ("summary", "file-history-snapshot") else None
    attachment = row.get("attachment")
    if isinstance(attachment, dict) and attachment.get("commandMode") == "prompt":
        # What the user typed while the agent was at work.
        row, speaks = row | {"type": "user", "message": {"content": attachment["prompt"]}}, True
    if (
        not speaks
        or any(map(row.get, _NOT_THE_USER))
        or row["message"].get("model") == "<synthetic>"
    ):
        return []
    data = {key: row[key] for key in _KEPT if key in row}
    data["toolUseResult"] = first(row, "toolUseResult", "tool_use_result")
    data["subagent"] = bool(row.get("isSidechain") or row.get("parent_tool_use_id"))
    data["session"] = label(first(row, "sessionId", "session_id"))
    return [Part(NAME, data["session"] or file, data)]


def subagent_files(transcript: Path) -> list[Path]:
    return sorted(
        (transcript.parent / transcript.name.partition(".")[0]).glob("subagents/**/*.jsonl")
    )


def assemble(rows: list[Json]) -> Transcript:
    rows = list({label(row.get("uuid")) or place: row for place, row in enumerate(rows)}.values())
    alone = all(row["subagent"] for row in rows)  # Its brief is then the only request there is.
    entries: list[LogEntry] = []
    turns: dict[str, LogEntry] = {}
    calls: dict[str, Call] = {}
    is_tree = any(row.get("parentUuid") for row in rows)
    prompts: dict[str, int] = {}  # By their parent. A second child takes back the first.
    rewinds: dict[int, int] = {}
    for index, row in enumerate(_in_order(rows)):
        for entry in _entries(row, calls):
            entry.index, entry.subagent = index, row["subagent"] and not alone
            turn = label(row["message"].get("id")) if entry.role == "assistant" else ""
            if turn in turns:  # Each block of a message has a row, and results may come between.
                turns[turn].text = "\n\n".join(filter(None, [turns[turn].text, entry.text]))
                turns[turn].calls += entry.calls
            elif entry.role != "user" or (entry.text and not entry.subagent):
                if is_tree and entry.role == "user" and "parentUuid" in row:
                    earlier = prompts.setdefault(label(row["parentUuid"]), len(entries))
                    if earlier < len(entries) and entries[earlier].index != index:
                        rewinds[len(entries)] = earlier
                entries.append(entry)
                turns = {} if entry.role == "user" else turns
                turns |= {turn: entry} if turn else {}
    today = day_of(rows[0].get("timestamp"))
    return Transcript(NAME, entries, rows[0]["session"], today=today, rewinds=rewinds)


def _in_order(rows: list[Json]) -> list[Json]:
    """A subagent's rows come from a file of their own, and belong before its result."""
    own = [row for row in rows if not (row["subagent"] and row.get("agentId"))]
    outputs = ((place, row["toolUseResult"]) for place, row in enumerate(own))
    ends = {label(out.get("agentId")): place for place, out in outputs if isinstance(out, dict)}
    places = {id(row): (place, 1) for place, row in enumerate(own)}
    for row in rows:
        if id(row) not in places:
            if (agent := label(row["agentId"])) not in ends:
                start = label(row.get("timestamp")) or "never"
                later = (p for p, each in enumerate(own) if label(each.get("timestamp")) > start)
                ends[agent] = next(later, len(own))
            places[id(row)] = ends[agent], 0
    return sorted(rows, key=lambda row: places[id(row)])


def _entries(row: Json, calls: dict[str, Call]) -> Iterator[LogEntry]:
    output = row["toolUseResult"] if isinstance(row["toolUseResult"], dict) else {}
    for entry in anthropic.entries(row["message"] | {"role": row["type"]}):
        calls |= {each.id: each for each in entry.calls}
        call = calls.get(entry.call_id) if entry.role == "tool" else None
        if entry.role == "user":
            entry.text = _INJECTED.sub("", entry.text).strip()
        elif call and output and not call.name.startswith("mcp__"):
            entry.result = output  # As a hook sees it, with the answers to a question apart.
        yield entry
        if call and call.name == "Write" and not entry.error:
            # The agent knows a file that it has just written, as well as if it had read it.
            yield LogEntry("tool", calls=[Call("Read", {"file_path": call.args.get("file_path")})])
