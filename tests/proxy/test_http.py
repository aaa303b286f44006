"""What the proxy passes on, what it refuses, and the shape of its errors."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import anthropic
import httpx2
import openai
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from model_server import Cut, Drop, Fail, Raw, Say, in_turn
from model_streams import streamed
from proxies import EMAIL, POLICY, REQUEST, TOOLS, ChatAgent, MessagesAgent, find, proxy

from askfirst import Gate
from askfirst._proxy import Upstream
from askfirst._proxy.app import LARGEST_BODY
from askfirst._store.snapshots import Snapshots

HELLO = [{"role": "user", "content": "Export it."}]
CHAT = {"model": "m", "messages": HELLO, "tools": [{"type": "function", "function": {"name": "a"}}]}
RESPONSES = {"model": "m", "input": HELLO, "tools": [{"type": "function", "name": "a"}]}
MESSAGES = {"model": "m", "messages": HELLO, "tools": [{"name": "a"}]}
BODIES = {"chat/completions": CHAT, "responses": RESPONSES, "messages": MESSAGES}
MARK = {"cache_control": {"type": "ephemeral"}}
ERRORS = (openai.APIStatusError, anthropic.APIStatusError)
SSE = "text/event-stream"


def post(url, path, body, **headers):
    return httpx2.post(f"{url}/v1/{path}", json=body, headers=headers, timeout=60)


@pytest.mark.parametrize(
    ("path", "keys", "name"),
    [
        ("chat/completions", {"n": 2}, "n"),
        ("chat/completions", {"functions": [{"name": "export"}]}, "functions"),
        ("chat/completions", {"web_search_options": {}}, "web_search"),
        ("responses", {"previous_response_id": "resp_1"}, "previous_response_id"),
        ("responses", {"background": True}, "background"),
        ("responses", {"tools": [{"type": "mcp", "server_label": "shop"}]}, "mcp"),
        ("messages", {"tools": [{"type": "web_search_20250305", "name": "s"}]}, "web_search"),
    ],
)
def test_what_would_pass_the_gate_is_refused_until_it_is_allowed(
    url, upstream, tmp_path, path, keys, name
):
    upstream.script = in_turn("Hello.")
    refused = post(url, path, BODIES[path] | keys)
    assert (refused.status_code, upstream.requests) == (400, [])
    assert refused.json()["error"]["message"].endswith(f"--allow {name}")
    with proxy(POLICY, upstream.url, tmp_path / "other.db", allowed=[name]) as lenient:
        assert post(lenient, path, BODIES[path] | keys).status_code == 200


def test_a_request_with_an_allowed_tool_is_still_governed(upstream, tmp_path):
    tools = [{"type": "web_search_20250305", "name": "search"}, {"name": "export"}]
    with proxy(POLICY, upstream.url, tmp_path / "a.db", allowed=["web_search"]) as url:
        reply = post(url, "messages", MESSAGES | {"tools": tools}).json()
    assert reply["askfirst"]["questions"][0]["options"] == ["wide", "tall"]


def test_only_harmless_or_allowed_paths_are_passed_on(upstream, tmp_path):
    upstream.script, upstream.strict = in_turn(Raw(b'{"data": []}')), False
    paths = ["embeddings", "files/a", "batches", "completions", "files/%2e%2e/batches", "filesx"]
    with proxy(POLICY, upstream.url, tmp_path / "a.db", allowed=["/v1/files"]) as url:
        assert [post(url, path, {}).status_code for path in paths] == [200, 200, *[404] * 4]
        assert httpx2.get(f"{url}/health").json() == {"status": "ok"}
    assert upstream.paths == ["/v1/embeddings", "/v1/files/a"]


@pytest.mark.parametrize(
    ("base", "chat", "messages"),
    [
        ("", "/v1/chat/completions", "/v1/messages"),
        ("/v1/", "/v1/chat/completions", "/v1/messages"),
        ("/beta/openai", "/beta/openai/chat/completions", "/beta/openai/v1/messages"),
    ],
)
def test_the_upstream_is_the_base_url_that_the_client_had(upstream, tmp_path, base, chat, messages):
    with proxy(POLICY, upstream.url + base, tmp_path / "a.db") as url:
        post(url, "chat/completions", CHAT)
        post(url, "messages?beta=true", MESSAGES)
    assert upstream.paths == [chat, f"{messages}?beta=true"]


@pytest.mark.parametrize("bad", ["api.example.com", "ftp://a", "http://me:sk-1@a", "http://a:b"])
def test_an_upstream_that_is_no_plain_url_is_refused_unquoted(bad):
    with pytest.raises(ValueError, match="must be an http") as raised:
        Upstream(bad)
    assert bad not in str(raised.value)


def test_a_count_of_tokens_is_redacted_too(url, upstream):
    agent = MessagesAgent(url, TOOLS)
    agent.history.append({"role": "user", "content": REQUEST})
    agent.step()
    upstream.script = in_turn(Raw(b'{"input_tokens": 7}'))
    counted = post(url, "messages/count_tokens", MESSAGES | {"messages": agent.history})
    assert counted.json() == {"input_tokens": 7}
    assert "C2" in json.dumps(upstream.requests[-1])
    assert "Elm Road" not in json.dumps(upstream.requests[-1])


def test_signatures_and_cache_marks_arrive_intact_and_moving_a_mark_forks_nothing(url, upstream):
    class Caching(MessagesAgent):
        def create(self, client):
            plain, last = self.history, self.history[-1]["content"]
            *rest, block = [{"type": "text", "text": last}] if isinstance(last, str) else last
            self.history = [*plain[:-1], {"role": "user", "content": [*rest, block | MARK]}]
            reply, self.history = super().create(client), plain
            return reply

    system = [{"type": "text", "text": "Be brief.", **MARK}]
    agent = Caching(url, TOOLS, stream=True, system=system)
    agent.say(REQUEST)
    agent.say(EMAIL)
    for body in upstream.requests:
        assert body["system"][0] == system[0]
        assert MARK.items() <= body["messages"][-1]["content"][-1].items()
    blocks = [
        b for each in body["messages"] if each["role"] == "assistant" for b in each["content"]
    ]
    assert [each["signature"] for each in blocks if each["type"] == "thinking"] == ["signed"] * 4


def test_an_item_that_is_only_named_is_read_from_the_store_of_the_same_key(url, upstream):
    upstream.script = in_turn(Say(calls=[("find", {"query": "Sam Patel"})]), "Hello.")
    [call] = post(url, "responses", RESPONSES, authorization="a").json()["output"]
    result = {"call_id": call["call_id"], "output": json.dumps(find("Sam Patel"))}
    items = [
        {"type": "item_reference", "id": call["id"]},
        {"type": "function_call_output", **result},
    ]
    body = RESPONSES | {"input": [*HELLO, *items]}
    assert post(url, "responses", body, authorization="a").status_code == 200
    assert "Elm Road" not in json.dumps(upstream.requests)
    assert "store: false" in post(url, "responses", body, authorization="b").text


def test_a_first_request_with_no_tools_is_an_aside_and_may_bring_no_call(url, upstream):
    upstream.script = in_turn("A request for a person?", Say(calls=[("export", {})]))
    body = {"model": "m", "messages": [{"role": "user", "content": "Let me speak to a person."}]}
    assert "A request for a person?" in post(url, "chat/completions", body).text
    assert upstream.requests == [body]
    assert post(url, "chat/completions", body).status_code == 502


def test_a_structured_answer_stays_json_with_its_assumptions_beside_it(upstream, tmp_path):
    question = Say(calls=[("ask_user", {"questions": [{"question": "Which month?"}]})])
    upstream.script = in_turn(question, '{"note": "Which is best?"}')
    with proxy({"max_rounds": 0}, upstream.url, tmp_path / "a.db") as url:
        typed = CHAT | {"response_format": {"type": "json_object"}}
        reply = post(url, "chat/completions", typed).json()
    assert json.loads(reply["choices"][0]["message"]["content"]) == {"note": "Which is best?"}
    assert "Which month?" in reply["askfirst"]["assumptions"][0]


@pytest.mark.parametrize("stream", [False, True])
def test_text_that_leaks_a_candidate_never_reaches_the_client(kind, stream, url, upstream):
    lookup = Say(calls=[("find", {"query": "Sam Patel"})])
    upstream.script = in_turn(lookup, "You live at 4 Elm Road.", "I need to know more.")
    agent = kind(url, TOOLS, stream=stream)
    assert agent.say(REQUEST) == "I need to know more."
    assert "Elm Road" not in json.dumps(agent.replies)


def test_calls_that_all_stream_under_one_index_stay_apart(url, upstream):
    def chunk(id, reason):
        call = {"index": 0, "id": id, "function": {"name": "notify", "arguments": '{"text": "a"}'}}
        choice = {"delta": {"tool_calls": [call | {"type": "function"}]}, "finish_reason": reason}
        return f"data: {json.dumps({'id': 'c', 'choices': [choice]})}\r\n\r\n"

    upstream.script = in_turn(Raw((chunk("a", None) + chunk("b", "stop")).encode(), SSE))
    calls = post(url, "chat/completions", CHAT).json()["choices"][0]["message"]["tool_calls"]
    assert [(each["id"], each["function"]["name"]) for each in calls] == [
        ("a", "notify"),
        ("b", "notify"),
    ]


def test_the_providers_error_comes_as_it_was_given(kind, url, upstream):
    upstream.script = in_turn(Fail(429, "Slow down.", {"Retry-After": "7"}))
    with pytest.raises(ERRORS, match="Slow down") as raised:
        kind(url, TOOLS, stream=True).say("Hello.")
    assert (raised.value.status_code, raised.value.response.headers["retry-after"]) == (429, "7")


HALF = streamed({"id": "m", "content": [], "stop_reason": None, "usage": {"output_tokens": 1}})[
    :-50
]


@pytest.mark.parametrize(
    "fault",
    [
        Drop(),
        Cut(),
        Raw(b"<html>"),
        Raw(b"{}"),
        Raw(HALF, SSE),
        Raw(b'data: {"type": "error", "error": {"message": "Overloaded"}}\n\n', SSE),
        Fail(307, headers={"Location": "/elsewhere"}),
    ],
    ids=["dropped", "cut", "html", "empty", "half a stream", "error event", "redirect"],
)
def test_a_broken_reply_is_an_error_that_can_be_retried(kind, url, upstream, fault):
    upstream.script = in_turn(fault, "Hello.")
    agent = kind(url, TOOLS)
    with pytest.raises(ERRORS) as raised:
        agent.say("Hello.")
    error = raised.value.response.json()
    assert raised.value.status_code == 502
    assert error["error"]["type"] == ("api_error" if kind is MessagesAgent else "server_error")
    assert agent.step()[0] == "Hello."


def test_a_body_past_the_limit_is_refused_before_it_is_sent(url):
    head = f"POST /v1/messages HTTP/1.1\r\nHost: a\r\nContent-Length: {LARGEST_BODY + 1}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(url).port), timeout=60) as connection:
        connection.sendall(head.encode())
        assert connection.recv(12) == b"HTTP/1.1 413"
    endless = (b" " * 2**20 for _ in range(33))
    refused = httpx2.post(f"{url}/v1/messages", content=endless, timeout=60)
    assert refused.json()["error"]["type"] == "request_too_large"


def test_a_context_that_is_no_object_and_a_policy_that_does_not_fit_are_named(url):
    assert (
        "X-Askfirst-Context"
        in post(url, "messages", MESSAGES, **{"X-Askfirst-Context": "[1]"}).text
    )
    misfit = post(url, "messages", MESSAGES | {"tools": [{"name": "mcp__shop__refund"}]})
    assert (misfit.status_code, "the tool is named mcp__shop__refund" in misfit.text) == (400, True)


KEYS = st.sampled_from(["role", "content", "type", "text", "id", "name", "tool_calls", "output"])
WORDS = st.sampled_from(["user", "assistant", "tool", "text", "tool_result", "function_call", ""])
JUNK = st.recursive(
    st.none() | st.integers() | WORDS, lambda x: st.lists(x, max_size=3) | st.dictionaries(KEYS, x)
)


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.sampled_from([*BODIES]), st.sampled_from(["messages", "input", "tools", "system"]), JUNK)
def test_a_malformed_request_is_the_clients_error(url, upstream, path, key, junk):
    upstream.script, upstream.strict = in_turn(Fail(400)), False
    assert post(url, path, BODIES[path] | {key: junk}).status_code == 400


@pytest.mark.parametrize("stream", [False, True])
def test_a_proxy_that_watches_sends_the_same_request_as_the_client(
    kind, stream, upstream, tmp_path
):
    with proxy(POLICY, upstream.url, tmp_path / "a.db", enforce=False) as url:
        for base in (url, upstream.url):
            assert kind(base, TOOLS, stream=stream).say("Export it.") == "It is done."
    assert upstream.requests[:2] == upstream.requests[2:]


def test_a_store_that_fails_stops_the_request_before_any_call_is_given(url, monkeypatch):
    def broken(*_):
        raise ValueError("The disk is full.")

    monkeypatch.setattr(Snapshots, "put", broken)
    agent = ChatAgent(url, TOOLS)
    with pytest.raises(openai.InternalServerError):
        agent.say("Export it wide.")
    assert agent.ran == []


def test_a_long_message_holds_up_nobody_else_and_an_endless_one_is_refused(url, monkeypatch):
    hear, reading, served = Gate.hear, threading.Event(), threading.Event()

    def slowly(gate, text):
        if len(text) > 100:
            reading.set()
            assert served.wait(120)
        hear(gate, text[:15])

    monkeypatch.setattr(Gate, "hear", slowly)
    with ThreadPoolExecutor() as pool:
        long = pool.submit(ChatAgent(url, TOOLS).say, "Export it wide." + " Thanks." * 5000)
        assert reading.wait(120)
        assert ChatAgent(url, TOOLS).say("Export it wide.") == "It is done."
        served.set()
        assert long.result() == "It is done."
    endless = [{"role": "user", "content": "a" * 1_000_001}]
    assert post(url, "messages", MESSAGES | {"messages": endless}).status_code == 413


def test_each_providers_key_goes_only_to_its_own_upstream():
    both = Upstream("http://127.0.0.1:1/v1", "http://127.0.0.1:2")
    assert both.url_for("/models", []) == "http://127.0.0.1:1/v1/models"
    assert both.url_for("/models", [(b"anthropic-version", b"1")]) == "http://127.0.0.1:2/v1/models"
