import asyncio
import json
import traceback

import pytest
from model_server import Cut, Drop, Fail, Hang, ModelServer, Raw, Say, in_turn

from askfirst._errors import InputError
from askfirst._language.agent import turn_kind
from askfirst._messages import Call, Message, ToolSpec
from askfirst._models import UNREADABLE_ARGS, ModelError, open_model
from askfirst._models.parts import REFUSAL

KEY = "dummy-key-0123456789"
START = [Message("system", "Be brief."), Message("user", "Revenue?")]
TOOLS = [ToolSpec("report", "Sales.", {"type": "object", "properties": {"n": {"type": "number"}}})]

pytestmark = pytest.mark.usefixtures("waits")


@pytest.fixture(params=["openai", "anthropic"])
def provider(request, monkeypatch, no_real_provider):
    monkeypatch.setenv(f"{request.param.upper()}_API_KEY", KEY)
    return request.param


@pytest.fixture
def server():
    with ModelServer(in_turn("Done.")) as running:
        yield running


@pytest.fixture
def ask(provider, server):
    def ask(*steps, messages=START, tools=TOOLS, name="scripted", **settings):
        server.script = in_turn(*steps)
        model = open_model(f"{provider}:{name}", **{"base_url": server.url, **settings})

        async def once():
            try:
                return await model.complete(messages, tools)
            finally:
                await model.close()

        return asyncio.run(once())

    return ask


def test_a_reply_has_its_text_calls_and_token_counts(ask, capfd):
    reply = ask(Say("Looking.", [("report", {"n": 1}), ("report", {"n": 2})]))
    calls = (Call("report", {"n": 1}), Call("report", {"n": 2}))
    assert reply.message == Message("assistant", "Looking.", calls)
    assert (reply.prompt_tokens, reply.cached_tokens, reply.output_tokens) == (30, 20, 5)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("provider", ["anthropic"])
def test_anthropic_is_asked_to_cache_the_prefix_and_a_conversation_that_will_go_on(ask, server):
    ask("Done.")
    ask("Done.", tools=[])
    agent, judge = server.requests
    last = agent["tools"][-1], agent["system"][-1], agent["messages"][-1]["content"][-1]
    assert all(block["cache_control"]["type"] == "ephemeral" for block in last)
    assert "cache_control" in judge["system"][-1]
    assert "cache_control" not in json.dumps(judge["messages"])


@pytest.mark.parametrize("provider", ["openai"])
@pytest.mark.parametrize("name", ["scripted", "gpt-5.6"])
def test_a_server_with_openais_api_gets_no_cache_settings(ask, server, name):
    ask("Done.", name=name)
    assert "cache" not in json.dumps(server.requests)


@pytest.mark.parametrize("provider", ["openai"])
@pytest.mark.parametrize("name", ["gpt-5", "o3"])
def test_a_reasoning_model_behind_a_proxy_gets_its_limit_under_the_newer_name(ask, server, name):
    ask("Done.", name=name, max_tokens=7)
    [body] = server.requests
    assert (body["max_completion_tokens"], "max_tokens" in body) == (7, False)


def test_settings_go_out_as_compatible_servers_know_them(ask, server):
    ask("Done.", tools=[], temperature=0, max_tokens=7)
    [body] = server.requests
    assert (body["temperature"], body["max_tokens"]) == (0, 7)
    assert not {"tools", "tool_choice", "max_completion_tokens"} & set(body)


@pytest.mark.parametrize("provider", ["anthropic"])
def test_a_temperature_that_anthropic_refuses_is_found_before_any_call(ask):
    with pytest.raises(InputError, match="from 0 to 1"):
        ask("Done.", temperature=1.5)


def test_results_are_paired_with_their_calls_and_no_message_is_empty(ask, server, provider):
    one, two = Call("report", {"n": 1}), Call("report", {"n": 2})
    history = [
        *START,
        Message("assistant"),
        Message("user", "Well?"),
        Message("assistant", "Looking.", (one, two)),
        Message("tool", "10", answers=one),
        Message("tool", "", answers=two),
        Message("user", "Thanks."),
    ]
    ask("Done.", messages=history)
    sent = server.requests[0]["messages"]
    assert all(message["content"] for message in sent)
    if provider == "openai":
        asked = [call["id"] for call in sent[-4]["tool_calls"]]
        answered = [message["tool_call_id"] for message in sent[-3:-1]]
    else:
        asked = [block["id"] for block in sent[-2]["content"][1:]]
        answered = [block["tool_use_id"] for block in sent[-1]["content"][:2]]
    assert asked == answered
    assert len(set(asked)) == 2


def test_missing_ids_are_filled_in_the_same_way_each_time(ask):
    say = Say(calls=[("report", {}), ("report", {})], ids=False)
    first, second = ([call.id for call in ask(say).message.calls] for _ in range(2))
    assert first == second
    assert len(set(first) - {""}) == 2


@pytest.mark.parametrize("raw", ['{"n": ', "[1]"])
def test_unreadable_arguments_are_kept_and_can_be_sent_back(ask, server, raw):
    message = ask(Say(calls=[("report", raw)], cut_off=True)).message
    assert message.calls == (Call("report", {UNREADABLE_ARGS: raw}),)
    ask("Done.", messages=[*START, message, Message("tool", "Error", answers=message.calls[0])])
    assert UNREADABLE_ARGS in json.dumps(server.requests[-1])


@pytest.mark.parametrize("say", [Say("The total is", cut_off=True), Say()])
def test_a_cut_off_or_empty_reply_is_returned_as_it_is(ask, say):
    assert ask(say).message == Message("assistant", say.text)


def test_a_reply_that_spent_its_tokens_on_thinking_is_an_error(ask):
    with pytest.raises(ModelError, match="Raise max_tokens"):
        ask(Say(thinking="Perhaps net, or", cut_off=True))


@pytest.mark.parametrize("provider", ["anthropic"])
def test_a_full_context_window_is_not_blamed_on_max_tokens(ask):
    with pytest.raises(ModelError, match="Shorten the prompt"):
        ask(Say(reason="model_context_window_exceeded"))


@pytest.mark.parametrize("provider", ["openai"])
def test_a_servers_own_word_for_an_ending_is_understood(ask):
    assert ask(Say("Done.", reason="eos_token")).message.text == "Done."
    blocked = Say("First", [("report", {})], reason="content_filter: PROHIBITED_CONTENT")
    assert ask(blocked).message == Message("assistant", REFUSAL)
    with pytest.raises(ModelError, match="Raise max_tokens"):
        ask(Say(reason="model_length"))


def test_a_call_that_was_cut_off_never_passes_for_a_whole_one(ask, provider):
    cut = {"anthropic": {}, "openai": ""}[provider]
    whole, last = ask(
        Say(calls=[("report", {"n": 1}), ("report", cut)], cut_off=True)
    ).message.calls
    assert (whole.args, list(last.args)) == ({"n": 1}, [UNREADABLE_ARGS])


def test_a_refusal_reads_as_one_and_its_calls_are_void(ask):
    message = ask(Say("First", [("report", {})], refusal="I cannot help with that.")).message
    assert (turn_kind(message.text), message.calls) == ("refusal", ())


@pytest.mark.parametrize("name", ["<lambda>", "größe", "n" * 129])
def test_a_tools_name_that_the_provider_refuses_stops_the_run(ask, server, name):
    with pytest.raises(InputError, match="ASCII letters"):
        ask("Done.", tools=[ToolSpec(name, "", {"type": "object"})])
    assert server.requests == []


@pytest.mark.parametrize("thinking", ["", "Both at once."])
def test_a_name_that_the_model_made_up_goes_back_in_a_form_that_is_taken(ask, server, thinking):
    message = ask(Say(calls=[("multi.parallel", {})], thinking=thinking)).message
    ask("Done.", messages=[*START, message, Message("tool", "Error", answers=message.calls[0])])
    assert message.calls[0].name == "multi.parallel"
    assert '"name": "multi_parallel"' in json.dumps(server.requests[-1])


@pytest.mark.parametrize("provider", ["openai"])
def test_a_model_that_takes_no_tools_in_chat_completions_gets_the_responses_api(ask, server):
    reply = ask(Say(calls=[("report", {"n": 1})], thinking="sealed"), name="gpt-5.6")
    [call] = reply.message.calls
    assert (call, reply.cached_tokens) == (Call("report", {"n": 1}), 20)
    history = [*START, reply.message, Message("tool", "10", answers=call)]
    assert ask("Done.", messages=history, name="gpt-5.6").message.text == "Done."
    thought, called, result = server.requests[-1]["input"][-3:]
    assert (thought["encrypted_content"], called["call_id"]) == ("sealed", result["call_id"])
    assert server.requests[-1]["store"] is False


def test_thinking_goes_back_as_it_came(ask, server, provider):
    say = Say(calls=[("report", {})], thinking="Perhaps net.")
    message = ask(say).message
    assert message.text == ""
    assert message.native == ask(say).message.native
    ask("Done.", messages=[*START, message, Message("tool", "10", answers=message.calls[0])])
    wanted = {"anthropic": '"signature": "signed"', "openai": '"reasoning_content": "Perhaps net."'}
    assert wanted[provider] in json.dumps(server.requests[-1])


BROKEN = {
    "dropped": Drop(),
    "cut": Cut(),
    "cut by a proxy": Cut(announced=False),
    "no body": Raw(b""),
    "no reply in it": Raw(b"{}"),
    "an error in it": Raw(b'{"type": "error", "error": {"type": "overloaded_error"}}'),
    "a web page": Raw(b"<h1>Back soon</h1>", "text/html"),
    "an error as its ending": Say("The total is", reason="error"),
    "a malformed call": Say(reason="function_call_filter: MALFORMED_FUNCTION_CALL"),
    "no resources": Say("The total", reason="insufficient_system_resource"),
    "calls to discard": Say(calls=[("report", {})], reason="schema_enforcement_failed"),
    "nothing, for an unknown reason": Say(reason="other"),
    **{str(status): Fail(status) for status in (408, 409, 429, 500, 503, 529)},
}


@pytest.mark.parametrize("fault", BROKEN.values(), ids=BROKEN)
def test_a_passing_fault_is_retried(ask, server, fault):
    assert ask(fault, "Done.").message.text == "Done."
    assert len(server.requests) == 2


def test_retry_after_is_honoured(ask, waits):
    headers = [{"Retry-After": "7"}, {"Retry-After": "300"}, {"retry-after-ms": "9500"}]
    ask(*(Fail(429, headers=each) for each in headers), "Done.")
    assert all(n <= wait <= n * 1.1 for wait, n in zip(waits, (7, 300, 9.5), strict=True))


def test_a_wait_of_hours_stops_the_run(ask):
    with pytest.raises(InputError, match=r"150 minutes.*resumes"):
        ask(Fail(429, headers={"Retry-After": "9000"}))


def test_a_used_up_quota_stops_the_run(ask, provider):
    anthropic, openai = Fail(402, kind="billing_error"), Fail(429, kind="insufficient_quota")
    with pytest.raises(InputError, match="credit"):
        ask(anthropic if provider == "anthropic" else openai)


def test_a_model_that_has_answered_is_given_more_attempts(provider, server):
    model = open_model(f"{provider}:scripted", base_url=server.url)
    server.script = in_turn(*[Fail(500)] * 6, "Done.", Fail(500))

    async def calls():
        with pytest.raises(ModelError, match=r"HTTP 500.*6 attempts"):
            await model.complete(START, [])
        await model.complete(START, [])
        with pytest.raises(ModelError, match=r"HTTP 500.*11 attempts"):
            await model.complete(START, [])
        await model.close()

    asyncio.run(calls())
    assert len(server.requests) == 6 + 1 + 11


def test_each_attempt_has_a_time_out(ask, waits):
    with pytest.raises(ModelError, match="request_timeout"):
        ask(Hang(), timeout=0.05)
    assert len(waits) == 5


@pytest.mark.parametrize(
    ("status", "kind", "cure"),
    [
        (401, InputError, "_API_KEY"),
        (403, InputError, "_API_KEY"),
        (404, InputError, "model's name"),
        (400, ModelError, "Refused"),
    ],
)
def test_a_final_fault_is_not_retried_and_never_shows_the_key(ask, server, status, kind, cure):
    with pytest.raises(kind, match=cure) as caught:
        ask(Fail(status, f"Refused {KEY}, or dummy****6789"))
    assert "6789" not in "".join(traceback.format_exception(caught.value, limit=0))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("says", "cure"),
    [
        ("API key not valid. Please pass a valid API key.", "_API_KEY"),
        ("google/gemini-9 is not a valid model ID", "model's name"),
        ("library/gemma:2b does not support tools", "take tools"),
        (
            "Function tools with reasoning_effort are not supported. Use /v1/responses",
            "-responses:",
        ),
        ("Unsupported value: 'temperature' does not support 0 with this model.", "that setting"),
    ],
)
def test_a_400_that_every_call_would_meet_stops_the_run(ask, says, cure):
    with pytest.raises(InputError, match=cure):
        ask(Fail(400, says))


@pytest.mark.parametrize("provider", ["openai"])
def test_a_403_for_one_flagged_input_ends_only_its_episode(ask):
    with pytest.raises(ModelError, match="flagged"):
        ask(Fail(403, "Your input was flagged", details={"metadata": {"reasons": ["violence"]}}))


def test_a_login_in_the_url_is_never_shown(ask, server):
    url = server.url.replace("//", "//me:hunter2@")
    with pytest.raises(InputError) as caught:
        ask(Fail(401, f"No entry to {url}"), base_url=url)
    assert "hunter2" not in str(caught.value)


def test_a_server_named_in_the_environment_needs_no_key(ask, server, provider, monkeypatch):
    monkeypatch.delenv(f"{provider.upper()}_API_KEY")
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", server.url)
    assert ask("Done.", base_url=None).message.text == "Done."
