"""A turn that the provider ended early is no answer, and its calls do not run."""

import pytest
from langchain_core.messages import AIMessage
from loops import POLICY, REFUND, SHOP_TOOLS, AnthropicLoop, OpenAILoop
from model_server import Say, in_turn

from askfirst.adapters._langchain.messages import stop_in

PROMPT = "Refund the lamp to my card."


@pytest.fixture
def work(server):
    def work(kind, *steps):
        server.script, server.strict = in_turn(*steps), True
        loop = kind(server.url, SHOP_TOOLS)
        with loop.client:
            return loop, loop.work(loop.start(PROMPT, POLICY))

    return work


@pytest.mark.parametrize("reason", ["schema_enforcement_failed", "server_timeout", "a_new_one"])
def test_a_turn_to_discard_runs_nothing_shows_nothing_and_is_made_again(work, reason):
    loop, chat = work(AnthropicLoop, Say("It is refunded.", [REFUND], reason=reason), "Sorry.")
    assert (loop.ran, loop.shown, chat.state) == ([], ["Sorry."], "answered")


def test_the_model_goes_on_after_a_compaction(work):
    _, chat = work(AnthropicLoop, Say("One moment.", reason="compaction"), "Here it is.")
    assert chat.text == "Here it is."


@pytest.mark.parametrize("turn", [{}, {"text": "Sure, first"}, {"calls": [REFUND]}])
@pytest.mark.parametrize(
    ("kind", "reason"), [(AnthropicLoop, "refusal"), (OpenAILoop, "content_filter")]
)
def test_a_refusal_is_handed_over_at_once(work, server, kind, reason, turn):
    loop, chat = work(kind, Say(**turn, reason=reason))
    assert (chat.state, loop.shown, len(server.requests)) == ("handed_over", [], 1)
    assert loop.ran == [("transfer", {})]
    assert "refused" in chat.handoff


@pytest.mark.parametrize("kind", [AnthropicLoop, OpenAILoop])
def test_a_turn_that_was_all_thinking_is_tried_once_more(work, server, kind):
    used_up = Say(thinking="Hmm", cut_off=True)
    assert work(kind, used_up, "Here it is.")[1].text == "Here it is."
    _, chat = work(kind, used_up)
    assert (chat.state, len(server.requests)) == ("handed_over", 4)
    assert "max_tokens" in chat.handoff


@pytest.mark.parametrize(
    ("metadata", "stop"),
    [
        ({"stop_reason": "refusal"}, "refused"),
        ({"stop_reason": "model_context_window_exceeded"}, "cut_off"),
        ({"stopReason": "guardrail_intervened"}, "refused"),
        ({"finish_reason": "MAX_TOKENS"}, "cut_off"),
        ({"status": "incomplete"}, "cut_off"),
        ({"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}, "refused"),
        ({"status": "completed", "finish_reason": "tool_calls"}, "whole"),
    ],
)
def test_each_providers_reason_is_found_in_a_langchain_message(metadata, stop):
    assert stop_in(AIMessage("", response_metadata=metadata)) == stop
