"""What is particular to the loop on OpenAI's Responses API."""

import pytest
from loops import POLICY, REFUND, RESTOCK, SHOP_TOOLS, ResponsesLoop, replying
from model_server import Say, in_turn

from askfirst.adapters.openai_responses import Conversation


@pytest.fixture
def loop(server):
    server.strict = True
    made = ResponsesLoop(server.url, SHOP_TOOLS)
    with made.client:
        yield made


def test_reasoning_goes_back_with_its_call_after_a_save(loop, server):
    server.script = in_turn(Say(calls=[REFUND], thinking="sealed"), "Done.")
    chat = loop.work(loop.start("The lamp has to go back.", ask=replying("voucher")))
    chat = Conversation.restore(POLICY, chat.save())
    chat.hear("Thanks.")
    loop.work(chat)
    _, thought, call, result, *_ = server.requests[-1]["input"]
    assert (thought["encrypted_content"], call["call_id"]) == ("sealed", result["call_id"])
    assert loop.ran == [("refund", {"method": "voucher"})]


@pytest.mark.parametrize("lost", [{"calls": [RESTOCK]}, {"thinking": "sealed"}])
def test_a_turn_that_is_cut_off_runs_nothing_and_leaves_no_lone_reasoning(loop, server, lost):
    server.script = in_turn(Say(**lost, cut_off=True), "Done.")
    chat = loop.work(loop.start("Restock the lamp."))
    assert (loop.ran, chat.text) == ([], "Done.")
    assert "sealed" not in str(server.requests[-1])


def test_a_custom_tool_gets_its_own_kind_of_result_and_blocks_are_heard():
    chat = Conversation(context={"branch": "North"})
    chat.hear([{"type": "input_text", "text": "Run it."}])
    item = {"type": "custom_tool_call", "call_id": "c1", "name": "sql", "input": "SELECT 1"}
    for call in chat.tool_use({"output": [item]}):
        chat.tool_result(call, call.args["input"])
    said, _, result = chat.messages
    assert [part["type"] for part in said["content"]] == ["input_text"] * 2
    assert result == {"type": "custom_tool_call_output", "call_id": "c1", "output": "SELECT 1"}
