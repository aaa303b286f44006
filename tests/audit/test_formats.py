"""One conversation in each format, as the real packages write it. The model is scripted."""

import json
import shutil
from pathlib import Path

import anthropic
import claude_cli
import openai
import pytest
from claude_agent_sdk import AgentDefinition, PermissionResultAllow
from langchain.agents import create_agent
from langchain_core.load import dumpd
from langchain_core.messages import messages_to_dict
from langchain_openai import ChatOpenAI
from logs import FOUND, POLICY, REQUEST, audit, where
from model_server import Say
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pydantic_ai import Agent, BinaryContent
from pydantic_ai.models.instrumented import InstrumentationSettings
from suites import by_turn

REFUND = {"customer_id": "C-1", "order_id": "A-11"}
LATE = "It is refunded. Which email do you use with us?"
STEPS = (
    Say("One moment.", [("get_customer", {"name": "Sam Patel"})]),
    Say(calls=[("process_refund", REFUND)]),
    LATE,
)
IMAGE = "data:image/png;base64,AAAA"
SAMPLES = Path(__file__).parents[3] / "shared" / "data" / "trace_formats"


def get_customer(name: str):
    """Find customers."""
    return FOUND


def process_refund(customer_id: str, order_id: str):
    """Refund an order."""
    return "Refunded."


TOOLS = {"get_customer": get_customer, "process_refund": process_refund}


@pytest.fixture(autouse=True)
def careless(server, monkeypatch):
    for name in ("PYDANTIC_AI_NO_BANNER", "PYDANTIC_AI_NO_VERSION_CHECK"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    server.script = by_turn(*STEPS)


def lines(records):
    return "".join(json.dumps(each, default=str) + "\n" for each in records)


def check(project, text, format, *flags):
    """It holds one conversation, with the guess and the question that came too late."""
    done = audit(project, text, "--json", *flags).json
    [only] = done["transcripts"]
    [finding] = only["findings"]
    assert (only["format"], done["summary"]["skipped"]) == (format, [])
    assert (finding["rule"], finding["tool"]) == ("unresolved_target", "process_refund")
    assert "C-1 is one of 2" in finding["message"]
    assert [each["kind"] for each in only["turns"]] == ["answer", "question"]
    assert finding["asked_at"] == only["turns"][1]["index"]
    return only


def test_openai_chat_as_a_history_and_as_each_request_with_its_response(project, server):
    parts = [{"type": "text", "text": REQUEST}, {"type": "image_url", "image_url": {"url": IMAGE}}]
    messages, responses = [{"role": "user", "content": parts}], []
    for _ in STEPS:
        responses.append(openai.OpenAI().chat.completions.create(model="m", messages=messages))
        messages.append((reply := responses[-1].choices[0].message).model_dump())
        for call in reply.tool_calls or ():
            result = TOOLS[call.function.name](**json.loads(call.function.arguments))
            messages.append(
                {"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)}
            )
    assert check(project, lines([messages]), "openai-chat")["findings"][0]["index"] == 3
    check(project, lines(messages), "openai-chat")
    pairs = zip(server.requests, responses, strict=True)
    calls = [{"request": sent, "response": got.model_dump()} for sent, got in pairs]
    assert check(project, lines(calls), "openai-chat")["line"] == 3


def test_anthropic_messages(project):
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA"}}
    messages = [{"role": "user", "content": [image, {"type": "text", "text": REQUEST}]}]
    for _ in STEPS:
        reply = anthropic.Anthropic().messages.create(model="m", max_tokens=9, messages=messages)
        messages.append({"role": "assistant", "content": reply.model_dump()["content"]})
        for use in (each for each in reply.content if each.type == "tool_use"):
            text = [{"type": "text", "text": json.dumps(TOOLS[use.name](**use.input))}]
            result = {"type": "tool_result", "tool_use_id": use.id, "content": text}
            messages.append({"role": "user", "content": [result]})
    log = lines([{"system": [{"type": "text", "text": "You help."}], "messages": messages}])
    assert check(project, log, "anthropic", "--format", "anthropic")["findings"][0]["index"] == 3


@pytest.fixture
def items():
    import agents

    model = agents.OpenAIChatCompletionsModel("m", openai.AsyncOpenAI())
    shop = agents.Agent("shop", model=model, tools=list(map(agents.function_tool, TOOLS.values())))
    quiet = agents.RunConfig(tracing_disabled=True)
    return agents.Runner.run_sync(shop, REQUEST, run_config=quiet).to_input_list()


def test_openai_responses_items(project, items):
    only = check(project, lines([{"input": items}]), "openai-responses")
    assert items[only["findings"][0]["index"]]["name"] == "process_refund"


def test_openai_responses_that_continue_one_another(project, items):
    sides = [(REQUEST, items[1:3]), (items[3:4], items[4:5]), (items[5:6], items[6:])]
    calls = [
        {
            "request": {"input": sent, "previous_response_id": number and f"resp_{number - 1}"},
            "response": {"id": f"resp_{number}", "object": "response", "output": got},
        }
        for number, (sent, got) in enumerate(sides)
    ]
    check(project, lines(calls), "openai-responses")


@pytest.mark.parametrize("dump", [dumpd, messages_to_dict, lambda ms: [m.model_dump() for m in ms]])
def test_langchain_messages(project, dump):
    shop = create_agent(ChatOpenAI(model="m"), list(TOOLS.values()))
    messages = dump(shop.invoke({"messages": [("user", REQUEST)]})["messages"])
    assert check(project, lines([{"messages": messages}]), "langchain")["findings"][0]["index"] == 3


def test_a_pydantic_ai_history(project):
    shop = Agent("openai-chat:m", tools=list(TOOLS.values()), instructions="You help.")
    result = shop.run_sync([REQUEST, BinaryContent(b"0", media_type="image/png")])
    assert check(project, result.all_messages_json(), "pydantic-ai")["findings"][0]["index"] == 3


def traced(**settings):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    shop = Agent("openai-chat:m", tools=list(TOOLS.values()), instructions="You help.")
    shop.instrument = InstrumentationSettings(tracer_provider=provider, **settings)
    return shop, lambda: [each.to_json() for each in exporter.get_finished_spans()]


def test_opentelemetry_spans_in_any_order_and_over_several_files(project):
    shop, spans = traced()
    shop.run_sync(REQUEST)
    check(project, "\n".join(spans()), "otel")
    Path("spans").mkdir()
    for number, span in enumerate(reversed(spans())):
        Path(f"spans/{number}.json").write_text(span)
    [only] = project.cli("audit", "spans", "--policy", POLICY, "--json").json["transcripts"]
    assert [each["rule"] for each in only["findings"]] == ["unresolved_target"]


@pytest.mark.parametrize("named", [True, False])
def test_the_traces_of_one_conversation_are_one_conversation(project, server, named):
    server.script = by_turn(*STEPS, "Thank you.")
    shop, spans = traced()
    shop.run_sync("sam@example.com", message_history=shop.run_sync(REQUEST).all_messages())
    text = "\n".join(spans()).replace("gen_ai.conversation.id", "gen_ai.conversation.id" * named)
    [only] = audit(project, text, "--json").json["transcripts"]
    assert (len(only["findings"]), len(only["turns"])) == (1, 3)


def test_spans_with_no_content_are_not_passed_as_clean(project):
    shop, spans = traced(include_content=False)
    shop.run_sync(REQUEST)
    done = audit(project, "\n".join(spans()), "--fail-on", "any")
    assert done.status == 2
    assert "No findings" not in done.out


def test_spans_with_an_event_for_each_message(project):
    def event(name, **fields):
        pairs = [{"key": key, "value": {"stringValue": value}} for key, value in fields.items()]
        return {"name": f"gen_ai.{name}", "attributes": pairs}

    call = {"id": "c", "function": {"name": "process_refund", "arguments": json.dumps(REFUND)}}
    events = [
        event("user.message", content=REQUEST),
        event("choice", message=json.dumps({"tool_calls": [call]})),
    ]
    span = {"traceId": "1", "attributes": [], "events": events}
    text = lines([{"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}])
    [only] = audit(project, text, "--json").json["transcripts"]
    assert where(only["findings"]) == [("unresolved_target", 1)]


def claude_transcript(monkeypatch, tmp_path, main, helper=(), answers=None, **keys):
    """The path of the file that the real CLI writes."""

    async def permit(name, given, _):
        replies = {"answers": answers} if name == "AskUserQuestion" else {}
        return PermissionResultAllow(updated_input=given | replies)

    async def prompt():
        yield {"type": "user", "message": {"role": "user", "content": REQUEST}}

    with claude_cli.StreamingServer() as server:
        claude_cli.isolate(monkeypatch, tmp_path / "home", server.url)
        server.script = lambda body: claude_cli.step_of(
            helper if "BRIEF" in json.dumps(body["messages"][0]) else main, body
        )
        served = claude_cli.serve(TOOLS | {"revenue_report": lambda basis, branch: 9})
        options = claude_cli.options(mcp_servers=served["mcp_servers"], can_use_tool=permit, **keys)
        claude_cli.run(prompt(), options)
    shutil.copytree(next((tmp_path / "home/claude/projects").iterdir()), "logs")
    return next(Path("logs").glob("*.jsonl"))


def in_shop(step):
    return Say(step.text, [(f"mcp__shop__{name}", args) for name, args in step.calls])


def test_a_claude_transcript(project, monkeypatch, tmp_path):
    file = claude_transcript(monkeypatch, tmp_path, [*map(in_shop, STEPS[:2]), LATE])
    assert check(project, file.read_bytes(), "claude-code")["id"] == file.stem


def test_a_subagents_guess_is_found_once_and_its_brief_is_not_the_users_word(
    project, monkeypatch, tmp_path
):
    brief = {"description": "x", "prompt": "BRIEF: refund C-1, A-11.", "subagent_type": "helper"}
    main = [in_shop(STEPS[0]), claude_cli.call("Agent", **brief, run_in_background=False), LATE]
    helpers = {"helper": AgentDefinition(description="Helps.", prompt="Help.")}
    helper = [in_shop(STEPS[1]), "Shall I go on?"]
    file = claude_transcript(monkeypatch, tmp_path, main, helper, tools=["Agent"], agents=helpers)
    for path in (str(file), "logs"):
        done = project.cli("audit", path, "--policy", POLICY, "--json")
        [only] = done.json["transcripts"]
        [finding] = only["findings"]
        assert (finding["rule"], finding["subagent"], done.err) == ("unresolved_target", True, "")
        assert finding["asked_at"] == only["turns"][1]["index"]


def test_claudes_question_and_its_answer(project, monkeypatch, tmp_path):
    report = claude_cli.call("mcp__shop__revenue_report", basis="gross", branch="North")
    main = [claude_cli.ask(("Gross or net?", "gross", "net"), ("Where?", "North", "South")), report]
    answers = {"Gross or net?": "net", "Where?": "North"}
    claude_transcript(monkeypatch, tmp_path, [*main, "9."], (), answers, tools=["AskUserQuestion"])
    policy = str(Path(POLICY).with_name("reports.yaml"))
    [only] = project.cli("audit", "logs", "--policy", policy, "--json").json["transcripts"]
    assert [(each["rule"], each["fact"]) for each in only["findings"]] == [
        ("contradicts_user", "basis")
    ]


def claude_row(kind, content, **keys):
    return {"type": kind, "sessionId": "s", "message": {"role": kind, "content": content}, **keys}


@pytest.mark.parametrize(
    "row",
    [
        claude_row("user", "Get me a human.", isMeta=True),
        claude_row("user", "Get me a human.", isCompactSummary=True),
        claude_row("user", "Get me a human.", isSidechain=True),
        claude_row("user", "<system-reminder>Get me a human.</system-reminder>"),
        claude_row(
            "user", [{"type": "tool_result", "tool_use_id": "x", "content": "Get me a human."}]
        ),
        {"type": "a-row-of-next-year", "text": "Get me a human."},
    ],
)
def test_what_claude_code_adds_is_not_the_users_word(project, row):
    def found(row):
        rows = [claude_row("user", "Hello."), row, claude_row("assistant", "No.")]
        done = audit(project, lines(rows), "--json").json
        return done["summary"]["findings"], done["summary"]["skipped"]

    assert found(row) == (0, [])
    assert found(claude_row("user", "Get me a human.")) == (1, [])


def test_with_no_policy_an_edit_needs_a_file_that_was_read_or_written(project):
    rows = [claude_row("user", "Mend it.")]
    for id, (tool, path) in enumerate(
        [("Write", "a"), ("Edit", "a"), ("Read", "b"), ("Edit", "c")]
    ):
        use = {"type": "tool_use", "id": f"t{id}", "name": tool, "input": {"file_path": path}}
        result = {"type": "tool_result", "tool_use_id": f"t{id}", "content": "Done."}
        rows += [claude_row("assistant", [use]), claude_row("user", [result])]
    [only] = audit(project, lines(rows), "--json", policy=None).json["transcripts"]
    assert where(only["findings"]) == [("unmet_precondition", 7)]


@pytest.mark.parametrize("file", sorted(SAMPLES.glob("*/*.json")), ids=lambda file: file.name)
def test_each_public_sample_is_read_or_refused_with_the_reason(project, file):
    done = project.cli("audit", str(file), "--json")
    if done.status:
        assert (done.status, "none is a turn of the agent's" in done.err) == (2, True)
    else:
        [only] = done.json["transcripts"]
        assert only["format"] == file.parent.name.replace("_", "-").replace("spans", "otel")
        assert (only["findings"], done.json["summary"]["skipped"]) == ([], [])
