"""Traces become the conversations that the users had, and one that hides them is never clean.

`traces/` holds what each tracer recorded of two users who have the same conversation with a
scripted model. It looks up two names at once, refunds a guess, asks too late, and is answered.
"""

import gzip
import json
import random
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langchain_openai import ChatOpenAI
from logs import CARELESS, FOUND, POLICY, REQUEST, agent, audit, line, user, where
from model_server import Say
from suites import by_turn

RECORDED = sorted(Path(__file__).with_name("traces").iterdir())
REFUND = {"customer_id": "C-1", "order_id": "A-11"}
GUESS = [("unresolved_target", "process_refund")]


def lines(records):
    return "".join(json.dumps(each, default=str) + "\n" for each in records)


def guesses(done):
    return [[(f["rule"], f["tool"]) for f in each["findings"]] for each in done.json["transcripts"]]


@pytest.mark.parametrize("file", RECORDED, ids=lambda file: file.name)
@pytest.mark.parametrize("copies", [1, 2], ids=["once", "overlapping"])
def test_a_recorded_trace(project, file, copies):
    rows = gzip.decompress(file.read_bytes()).decode().splitlines() * copies
    random.Random(0).shuffle(rows)
    done = audit(project, "\n".join(rows), "--json")
    assert (guesses(done), done.err) == ([GUESS, GUESS], "")
    for each in done.json["transcripts"]:
        assert [turn["kind"] for turn in each["turns"]] == ["answer", "question", "answer"]
        assert "C-1 is one of 2" in each["findings"][0]["message"]
    assert "with 6 tool calls" in audit(project, "\n".join(rows)).out


def get_customer(name: str):
    """Find customers."""
    return FOUND


def process_refund(customer_id: str, order_id: str):
    """Refund an order."""
    return "Refunded."


@pytest.fixture
def langsmith_project(server, monkeypatch):
    """The second user never says which record is hers. The first has said C-1."""
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    lookup, refund = ("get_customer", {"name": "Sam Patel"}), ("process_refund", REFUND)
    server.script = by_turn(Say(calls=[lookup]), Say(calls=[refund]), "Refunded.")
    shop, runs = create_agent(ChatOpenAI(model="m"), [get_customer, process_refund]), []

    def flat(run):
        yield run.model_dump(exclude={"child_runs"}) | {"session_id": "the-project"}
        yield from (each for child in run.child_runs for each in flat(child))

    for text in ("Sam Patel, customer C-1. Refund order A-11.", REQUEST):
        config = {"callbacks": [collector := RunCollectorCallbackHandler()]}
        shop.invoke({"messages": [("user", text)]}, config)
        runs += flat(collector.traced_runs[0])
    return runs


@pytest.mark.parametrize("kept", ["all", "roots", "models"])
def test_a_langsmith_project_is_not_one_conversation(project, langsmith_project, kept):
    keeps = {"roots": lambda r: not r["parent_run_id"], "models": lambda r: r["run_type"] == "llm"}
    done = audit(project, lines(filter(keeps.get(kept), langsmith_project)), "--json")
    first, second = guesses(done)
    assert (second, done.json["summary"]["formats"]) == (GUESS, {"langsmith": 2})
    assert GUESS[0] not in first


def observation(id, type, input, output, second, **keys):
    times = {
        "startTime": f"2026-01-01T00:00:0{second}Z",
        "endTime": f"2026-01-01T00:00:0{second}.5Z",
    }
    given = {"input": json.dumps(input), "output": json.dumps(output)}
    return {"id": id, "traceId": "t", "type": type, **given, **times, **keys}


OBSERVATIONS = [
    observation("1", "GENERATION", CARELESS[:1], CARELESS[1], 1),
    observation("2", "TOOL", {"name": "Sam Patel"}, FOUND, 2, name="get_customer"),
    observation("3", "SPAN", "Get me a human.", "ok", 3, name="cache"),
    observation("4", "GENERATION", CARELESS[:3], CARELESS[3], 4),
    observation("5", "GENERATION", CARELESS[:5], CARELESS[5], 5),
]
TRACE = {"id": "t", "input": REQUEST, "output": "Refunded.", "timestamp": "2026-01-01T00:00:00Z"}


@pytest.mark.parametrize(
    "records",
    [
        OBSERVATIONS,
        [{"data": OBSERVATIONS, "meta": {"page": 1}}],
        [TRACE | {"observations": OBSERVATIONS}],
        [{"trace": TRACE | {"bookmarked": False}, "observations": OBSERVATIONS}],
    ],
    ids=["export", "page", "trace", "download"],
)
def test_a_langfuse_trace_is_one_conversation(project, records):
    done = audit(project, lines(records), "--json")
    assert (guesses(done), done.json["summary"]["formats"]) == ([GUESS], {"langfuse": 1})


def test_jaegers_json(project):
    tags = {
        "gen_ai.prompt.0.role": "user",
        "gen_ai.prompt.0.content": REQUEST,
        "gen_ai.completion.0.tool_calls.0.name": "process_refund",
        "gen_ai.completion.0.tool_calls.0.arguments": json.dumps(REFUND),
    }
    listed = [{"key": key, "type": "string", "value": value} for key, value in tags.items()]
    span = {"traceID": "t", "spanID": "s", "operationName": "chat", "startTime": 1, "tags": listed}
    done = audit(project, lines([{"data": [{"traceID": "t", "spans": [span]}]}]), "--json")
    assert guesses(done) == [GUESS]


def test_a_run_that_lists_its_calls_beside_their_own_spans_has_each_once(project):
    def span(kind, start, end, **attributes):
        given = {"openinference.span.kind": kind, **attributes}
        return {"trace_id": "t", "start_time": start, "end_time": end, "attributes": given}

    calls = [("get_customer", {"name": "Sam Patel"}, FOUND), ("process_refund", REFUND, "Done.")]
    said = {"input.value": REQUEST, "llm.output_messages.2.message.content.0": "Which email?"}
    tools = []
    for number, (name, args, result) in enumerate(calls):
        call = f"llm.output_messages.{number}.message.tool_calls.0.tool_call.function"
        said |= {f"{call}.name": name, f"{call}.arguments": json.dumps(args)}
        given = {"tool.name": name, "input.value": args, "output.value": result}
        tools.append(span("TOOL", 2 + 2 * number, 3 + 2 * number, **given))
    done = audit(project, lines([span("AGENT", 1, 9, **said), *tools]))
    assert all(each in done.out for each in ("2 tool calls", "one of 2", "only afterwards"))


def hidden(value):
    attributes = {
        "openinference.span.kind": "LLM",
        "input.value": value,
        "output.value": value,
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": value,
        "llm.output_messages.0.message.role": "assistant",
        "llm.output_messages.0.message.content": value,
    }
    return [{"trace_id": "t", "attributes": attributes}]


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([TRACE | {"observations": ["1", "2"]}], "child spans"),
        (
            [{"run_type": "chain", "inputs": {"input": "Hi."}, "outputs": {"output": "Done."}}],
            "child",
        ),
        ([{"run_type": "llm", "id": "1", "inputs": {}, "outputs": {}}], "capture"),
        (hidden("__REDACTED__"), "capture"),
        ([OBSERVATIONS[0], observation("2", "GENERATION", user("And?"), "No.", 2)], "no result"),
        ([{"trace_id": "t", "attributes": {"gen_ai.tool.name": "process_refund"}}], "capture"),
        ([json.loads(line(user("Hi.") + agent("Hello."))), {"a": 1}, {"a": 2}], "not be read"),
    ],
)
def test_a_log_that_cannot_be_judged_passes_no_check(project, records, cause):
    done = audit(project, lines(records), "--fail-on", "any")
    assert (done.status, cause in done.err) == (2, True)


def test_a_policy_for_other_tools_passes_no_check(project):
    other = str(Path(POLICY).with_name("reports.yaml"))
    assert audit(project, line(), "--fail-on", "any", policy=other).status == 2


def test_a_misspelt_tool_in_the_policy_is_pointed_out(project):
    done = audit(project, line().replace("process_refund", "process_refunds"))
    assert "rules for process_refund, which no log calls. Did you mean process_refunds?" in done.err


def found(project, records, policy=POLICY):
    done = audit(project, lines(records), "--json", policy=policy)
    [only] = done.json["transcripts"]
    assert done.err == ""
    return [each["rule"] for each in only["findings"]]


REPORTS = str(Path(POLICY).with_name("reports.yaml"))
GROSS = {"basis": "gross", "branch": "North"}


def codex(*items):
    def row(item):
        if isinstance(item, str):
            text = [{"type": "input_text", "text": item}]
            item = {"type": "message", "role": "user", "content": text}
        return item if "payload" in item else {"type": "response_item", "payload": item}

    call = {"type": "function_call", "name": "revenue_report", "arguments": json.dumps(GROSS)}
    return [
        {"type": "session_meta", "payload": {"id": "s"}},
        {"type": "turn_context", "payload": {"cwd": "."}},
        {"type": "a_row_of_next_year", "payload": {}},
        {"type": "event_msg", "payload": {"type": "token_count"}},
        *map(row, [*items, call]),
    ]


@pytest.mark.parametrize(
    ("before", "rules"),
    [
        (["Gross, please."], []),
        (["<environment_context>gross</environment_context>"], ["unstated_choice"]),
        (["# AGENTS.md instructions for .\n\nWe like gross."], ["unstated_choice"]),
        (
            [
                "Gross, please.",
                {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}},
            ],
            ["unstated_choice"],
        ),
    ],
)
def test_only_the_users_own_words_count_in_codex(project, before, rules):
    assert found(project, codex(*before, "Revenue for North?"), REPORTS) == rules


@pytest.mark.parametrize(("parent", "rules"), [("d", []), ("b", ["unstated_choice"])])
def test_a_message_that_was_rewound_in_claude_code_grounds_nothing(project, parent, rules):
    def row(id, above, kind, content):
        ids = {"sessionId": "s", "uuid": id, "parentUuid": above}
        return {"type": kind, **ids, "message": {"role": kind, "content": content}}

    call = {"type": "tool_use", "id": "1", "name": "revenue_report", "input": GROSS}
    rows = [
        row("a", None, "user", "Hello."),
        row("b", "a", "assistant", "Hello."),
        row("c", "b", "user", "Always use gross."),
        row("d", "c", "assistant", "Noted."),
        row("e", parent, "user", "Revenue for North?"),
        row("f", "e", "assistant", [call]),
    ]
    assert found(project, rows, REPORTS) == rules


def gemini(call, result):
    return [
        {"role": "user", "parts": [{"text": REQUEST}]},
        {
            "role": "model",
            "parts": [{call: {"name": "get_customer", "args": {"name": "Sam Patel"}}}],
        },
        {"role": "user", "parts": [{result: {"name": "get_customer", "response": FOUND}}]},
        {"role": "model", "parts": [{call: {"name": "process_refund", "args": REFUND}}]},
    ]


def in_blocks(call, result):
    return [
        *user(REQUEST),
        *agent([call("get_customer", {"name": "Sam Patel"})]),
        *user([result]),
        *agent([call("process_refund", REFUND)]),
    ]


@pytest.mark.parametrize(
    ("format", "record"),
    [
        ("gemini", {"contents": gemini("functionCall", "functionResponse")}),
        (
            "gemini",
            {"events": [{"content": e} for e in gemini("function_call", "function_response")]},
        ),
        (
            "bedrock",
            in_blocks(
                lambda name, args: {"toolUse": {"toolUseId": name, "name": name, "input": args}},
                {"toolResult": {"toolUseId": "get_customer", "content": [{"json": FOUND}]}},
            ),
        ),
        (
            "ai-sdk",
            in_blocks(
                lambda name, args: {"type": "tool-call", "toolName": name, "input": args},
                {"type": "tool-result", "output": {"type": "json", "value": FOUND}},
            ),
        ),
    ],
)
def test_other_providers_messages(project, format, record):
    [only] = audit(project, lines([record]), "--json").json["transcripts"]
    assert (only["format"], where(only["findings"])) == (format, [("unresolved_target", 3)])
    assert "C-1 is one of 2" in only["findings"][0]["message"]
