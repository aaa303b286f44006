"""What is particular to each client's format."""

import json

import httpx2
import pytest
from anthropic import Anthropic
from anthropic.types import Message
from loops import POLICY, REFUND, RESTOCK, SHOP_TOOLS, AnthropicLoop, OpenAILoop, turn
from model_server import Say
from openai import OpenAI
from suites import by_turn

from askfirst.adapters import anthropic, openai

IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AA=="}}


def history(kind, server, *steps, tools=SHOP_TOOLS):
    server.script, server.strict = by_turn(*steps, "Done."), True
    loop = kind(server.url, tools)
    with loop.client:
        loop.work(loop.start("Take it back as a voucher."))
    return server.requests[-1]["messages"]


def test_thinking_goes_back_signed_and_a_denial_is_an_error(server):
    _, said, results = history(AnthropicLoop, server, Say(calls=[REFUND, RESTOCK], thinking="Hm"))
    assert said["content"][0] == {"type": "thinking", "thinking": "Hm", "signature": "signed"}
    assert [block["is_error"] for block in results["content"]] == [True, False]


@pytest.mark.parametrize(
    ("result", "content", "is_error"),
    [
        ([IMAGE], [IMAGE], False),
        ([{"type": "text", "id": 1}], '[{"type": "text", "id": 1}]', False),
        ("Error: no shelf", "Error: no shelf", True),
        (None, "null", False),
    ],
)
def test_a_result_is_text_unless_it_is_content_blocks(server, result, content, is_error):
    def restock(item):
        return result

    [block] = history(AnthropicLoop, server, turn(RESTOCK), tools=[restock])[-1]["content"]
    assert (block["content"], block["is_error"]) == (content, is_error)


def test_a_system_prompt_in_blocks_keeps_its_cache_mark_and_an_own_ask_tool_gives_way():
    chat, block = anthropic.Conversation(), {"type": "text", "text": "Hi", "cache_control": {}}
    own, added = chat.system([block])
    assert own == block
    assert "ask_user" in added["text"]
    tools = chat.tools([{"name": "ask_user"}, {"type": "web_search", "name": "web_search"}])
    assert [tool["name"] for tool in tools] == ["web_search", "ask_user"]
    assert "input_schema" in tools[1]


def test_a_paused_turn_is_no_answer_and_an_empty_one_stays_out_of_the_history():
    chat = anthropic.Conversation()
    chat.hear("Look it up.")
    blocks = [{"type": "text", "text": "Searching."}]
    chat.tool_use(Message.construct(content=blocks, stop_reason="pause_turn"))
    assert chat.state == "working"
    chat.tool_use(Message.construct(content=[], stop_reason="end_turn"))
    assert chat.state == "answered"
    assert chat.messages[1:] == [{"role": "assistant", "content": blocks}]


def test_broken_arguments_and_missing_ids_leave_a_history_that_servers_accept(server):
    step = Say(calls=[("refund", '{"method": '), RESTOCK], ids=False, thinking="Hm")
    _, _, said, broken, sound = history(OpenAILoop, server, step)
    assert said["reasoning_content"] == "Hm"
    assert said["tool_calls"][0]["function"]["arguments"] == "{}"
    assert broken["tool_call_id"] != sound["tool_call_id"]
    assert "not a JSON object" in broken["content"]
    assert sound["content"] == '{"restocked": "lamp"}'


def test_a_custom_tool_is_reviewed_and_a_refusal_is_the_answer():
    chat = openai.Conversation(POLICY)
    chat.hear("Tidy up.")
    custom = {"id": "c1", "type": "custom", "custom": {"name": "sql", "input": "VACUUM"}}
    [call] = chat.tool_use({"choices": [{"message": {"tool_calls": [custom]}}]})
    assert (call.name, call.args) == ("sql", {"input": "VACUUM"})
    chat.tool_result(call, "ok")
    chat.tool_use({"choices": [{"message": {"refusal": "I cannot do that."}}]})
    assert (chat.state, chat.text) == ("answered", "I cannot do that.")


def streaming(maker, *events):
    """A real client, whose every request gets these server-sent events."""
    body = "".join(f"event: {e.get('type', 'message')}\ndata: {json.dumps(e)}\n\n" for e in events)
    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, text=body))
    http = httpx2.Client(transport=transport)
    return maker(base_url="http://127.0.0.1", api_key="dummy-key", http_client=http)


def test_the_final_message_of_a_stream_is_taken():
    usage = {"input_tokens": 1, "output_tokens": 1}
    text, use = {"type": "text", "text": "Hm."}, {"type": "tool_use", "id": "t1", "name": "restock"}
    piece = {"type": "input_json_delta", "partial_json": '{"item": "lamp"}'}
    client = streaming(
        Anthropic,
        {"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": text},
        {"type": "content_block_stop", "index": 0},
        {"type": "content_block_start", "index": 1, "content_block": use | {"input": {}}},
        {"type": "content_block_delta", "index": 1, "delta": piece},
        {"type": "content_block_stop", "index": 1},
    )
    chat = anthropic.Conversation()
    chat.hear("Restock it.")
    with client.messages.stream(model="scripted", max_tokens=9, messages=chat.messages) as stream:
        [call] = chat.tool_use(stream.get_final_message())
    chat.tool_result(call, "ok")
    assert chat.messages[1]["content"] == [text, use | {"input": {"item": "lamp"}}]


def test_the_final_completion_of_a_stream_is_taken():
    function = {"name": "restock", "arguments": '{"item": "lamp"}'}
    entry = {"id": "c1", "type": "function", "function": function}
    delta = {"role": "assistant", "tool_calls": [entry | {"index": 0}]}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls"}
    client = streaming(OpenAI, {"object": "chat.completion.chunk", "choices": [choice]})
    chat = openai.Conversation()
    chat.hear("Restock it.")
    with client.chat.completions.stream(model="scripted", messages=chat.messages) as stream:
        [call] = chat.tool_use(stream.get_final_completion())
    chat.tool_result(call, "ok")
    assert chat.messages[1] == {"role": "assistant", "content": None, "tool_calls": [entry]}


def test_a_toolsets_call_runs_and_search_results_go_back_as_blocks():
    chat = anthropic.Conversation({})
    chat.hear("Look it up.")
    chat.tools([{"type": "computer_toolset_20260801"}])
    use = {"type": "tool_use", "id": "1", "name": "screenshot", "input": {}}
    [call] = chat.tool_use({"content": [use]})
    found = [{"type": "search_result", "source": "a", "title": "A", "content": []}]
    chat.tool_result(call, found)
    assert chat.messages[-1]["content"][0]["content"] == found
