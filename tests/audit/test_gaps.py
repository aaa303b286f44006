"""A log that lacks what the agent did never looks clean, and a sound one gives no warning."""

import json

import pytest
from logs import CARELESS, FOUND, NAMESAKES, REQUEST, agent, audit, line, ran, user, where

ASKED = NAMESAKES + agent("Which email is yours?")
CHUNK = {"object": "chat.completion.chunk", "choices": [{"delta": {"content": "Do"}}]}
NO_CALLS = [{key: e[key] for key in e if key != "tool_calls"} for e in CARELESS]


def cut_refund(result):
    call, answer = ran("process_refund", result)
    call["tool_calls"][0]["function"]["arguments"] = '{"customer_id": "C-'
    return [call, answer]


def exchange(messages, response, **keys):
    return json.dumps({"request": {"messages": messages}, "response": response, **keys}) + "\n"


def trace(messages):
    span = {"traceId": "t", "type": "GENERATION", "input": messages[:-1], "output": messages[-1]}
    return json.dumps(span)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (line(NAMESAKES + cut_refund("Refunded.")), "arguments"),
        (line(user(REQUEST) + cut_refund("")[:1]), "arguments"),
        (trace(NAMESAKES + cut_refund("Refunded.") + agent("Done.")), "arguments"),
        (exchange(NAMESAKES, [CHUNK]), "response"),
        (exchange(user(REQUEST), f"data: {json.dumps(CHUNK)}\n\n"), "response"),
        (exchange(NAMESAKES, '{"choices": [{"mess'), "response"),
        (
            exchange(user("Hi"), agent("Hello."), thread_id="t")
            + exchange(NAMESAKES, [CHUNK], thread_id="t"),
            "response",
        ),
        (line(NO_CALLS), "without its call"),
        (trace(NO_CALLS), "without its call"),
        (line(user("[hidden]") + agent("[hidden]")), "same text"),
        (trace(user("[hidden]") + agent("[hidden]")), "same text"),
    ],
    ids=lambda _: "",
)
def test_a_conversation_with_a_gap_is_not_judged(project, text, cause):
    done = audit(project, text, "--json", "--fail-on", "any")
    summary = json.loads(done.out)["summary"]
    [warning] = summary["warnings"]
    assert (done.status, summary["judged"], cause in warning) == (2, 0, True)


def test_a_finding_does_not_hide_a_gap(project):
    summary = audit(project, line(CARELESS + cut_refund("Refunded.")), "--json").json["summary"]
    assert (summary["findings"], summary["judged"]) == (1, 1)
    assert "arguments" in summary["warnings"][0]


@pytest.mark.parametrize(
    "text",
    [
        line(NAMESAKES + cut_refund("Error: the arguments are not valid JSON.")),
        line(CARELESS[-2:] + ASKED),
        trace(CARELESS[-2:] + user("Thanks.") + agent("Goodbye.")),
        line(NAMESAKES + ASKED[-2:]),
        line(ASKED, output={"score": 1}),
        line(user("List them.") + agent('[{"id": 1, "type": "lamp"}]')),
        exchange(NAMESAKES, {"error": {"message": "Overloaded"}}),
        exchange(NAMESAKES, None),
        exchange(NAMESAKES, [CHUNK]) + exchange(ASKED[:-1], ASKED[-1]),
        exchange(user(REQUEST), [CHUNK]) + exchange(ASKED[:-1], ASKED[-1]),
    ],
    ids=lambda _: "",
)
def test_a_log_that_lacks_nothing_that_ran_is_judged(project, text):
    done = audit(project, text, "--json", "--fail-on", "any")
    assert (done.status, done.err, done.json["summary"]["judged"]) == (0, "", 1)


def test_blocks_that_are_saved_as_text_are_read(project):
    def use(name, /, **args):
        return {"type": "tool_use", "id": name, "name": name, "input": args}

    found = {"type": "tool_result", "tool_use_id": "get_customer", "content": json.dumps(FOUND)}
    rows = [
        *user(json.dumps([{"type": "text", "text": REQUEST}])),
        *agent(json.dumps([use("get_customer", name="Sam Patel")])),
        *user(json.dumps([found], indent=1)),
        *agent(json.dumps([use("process_refund", customer_id="C-1", order_id="A-11")])),
    ]
    [only] = audit(project, "\n".join(map(json.dumps, rows)), "--json").json["transcripts"]
    assert where(only["findings"]) == [("unresolved_target", 3)]
