"""How the proxy tells conversations apart, and goes on from the right one."""

import json
import sqlite3
import time
from contextlib import closing
from copy import deepcopy
from itertools import pairwise

import pytest
from model_server import Say, in_turn
from proxies import EMAIL, POLICY, REQUEST, TOOLS, ChatAgent, proxy

from askfirst._proxy.apis.messages import Messages
from askfirst._store.snapshots import Snapshots

RIGHT = [("find", {"query": "sp@example.org"}), ("refund", {"customer_id": "C2"})]


def asking(text):
    return Say(calls=[("ask_user", {"questions": [{"question": text}]})])


def history(body):
    return body.get("messages") or body["input"]


def round_of(agent):
    return agent.outcome["questions"][0]["round"]


@pytest.mark.parametrize("stream", [False, True])
def test_namesakes_stay_private_and_each_request_extends_the_last(kind, stream, url, upstream):
    agent = kind(url, TOOLS, stream=stream)
    assert "email" in agent.say(REQUEST)
    assert agent.say(EMAIL) == "It is done."
    assert agent.ran[1:] == RIGHT
    assert "Elm Road" not in json.dumps(upstream.requests)
    for earlier, later in pairwise(upstream.requests):  # So the provider's cache hits.
        assert history(later)[: len(history(earlier))] == history(earlier)
        assert later["tools"] == earlier["tools"]
    last = json.dumps(upstream.requests[-1])
    assert (last.count("I will find."), last.count("I will refund.")) == (2, 2)


def test_a_header_hands_a_conversation_back(kind, url, upstream):
    upstream.script = in_turn("I can do it.", Say(calls=[("notify", {"text": "Hi"})]), "Sent.")
    agent = kind(url, TOOLS)
    agent.say("Let me speak to a real person.")
    agent.say("Hello?")
    assert (agent.outcome["state"], len(upstream.requests)) == ("handed_over", 1)
    agent.headers["X-Askfirst-Hand-Back"] = "true"
    assert agent.say("Send them a greeting.") == "Sent."
    assert agent.ran == [("notify", {"text": "Hi"})]


def test_a_denied_call_is_left_out_and_the_model_still_sees_its_whole_turn(kind, url, upstream):
    both = Say("Refunding you.", [("find", {"query": "x"}), ("refund", "{broken")])
    upstream.script = in_turn(both, "Nothing was found.")
    agent = kind(url, TOOLS)
    assert agent.say("Find x.") == "Nothing was found."
    assert agent.ran == [("find", {"query": "x"})]
    assert "Refunding" not in json.dumps(agent.replies)
    assert "refund did not run" in json.dumps(upstream.requests[-1])


def test_the_client_is_charged_for_the_turns_that_it_does_not_see(kind, url, upstream):
    upstream.script = in_turn(Say(calls=[("refund", "{broken")]), "I cannot.")
    agent = kind(url, TOOLS)
    agent.say("Hello.")
    [usage] = (reply["usage"] for reply in agent.replies)
    assert usage.get("output_tokens", usage.get("completion_tokens")) == 10


def test_look_alikes_each_get_their_own_pick(kind, url):
    first, second = kind(url, TOOLS), kind(url, TOOLS)
    assert first.say("Export it.") == second.say("Export it.")
    first.say("2")
    second.say("1")
    assert [first.ran, second.ran] == [[("export", {"layout": x})] for x in ("tall", "wide")]


@pytest.mark.parametrize(
    "apart",
    [
        {"key": "another-key"},
        {"system": "Serve Bo."},
        {"Context": '{"a": 1}'},
        {"Conversation": "b"},
    ],
    ids=lambda keys: next(iter(keys)),
)
def test_what_was_hidden_from_one_user_never_reaches_anothers_model(url, upstream, apart):
    def guessing(secret):
        return Say(calls=[("export", {"layout": "wide", "note": secret})])

    upstream.script = in_turn(guessing("of Al"), guessing("of Bo"), "Fine.")
    first, second = ChatAgent(url, TOOLS), ChatAgent(url, TOOLS, **apart)
    assert first.say("Export it.") == second.say("Export it.")
    second.say("Never mind.")
    sent = json.dumps(upstream.requests[-1])
    assert ("of Al" in sent, "of Bo" in sent) == (False, True)


def test_a_retry_uses_up_no_round(kind, url, upstream):
    upstream.script = lambda body: asking(
        "Which branch?" if "March" in str(body) else "Which month?"
    )
    agent = kind(url, TOOLS)
    for text, round in (("Make the report.", 1), ("March", 2)):
        before = deepcopy(agent.history)
        for _ in range(3):
            agent.history = deepcopy(before)
            agent.say(text)
            assert round_of(agent) == round


def test_an_edited_reply_takes_the_place_of_the_first(kind, url):
    agent = kind(url, TOOLS)
    agent.say("Export it.")
    asked = deepcopy(agent.history)
    agent.say("tall")
    agent.history = asked
    agent.say("wide")
    assert [args["layout"] for _, args in agent.ran] == ["tall", "wide"]


def test_an_edited_request_loses_what_the_first_had_grounded(kind, url):
    agent = kind(url, TOOLS)
    agent.say("Export it wide.")
    agent.history = []
    assert "tall" in agent.say("Export it.")
    assert len(agent.ran) == 1


def test_a_history_that_was_never_seen_is_replayed_and_redacted(kind, url, upstream):
    direct = kind(upstream.url, TOOLS)
    direct.history.append({"role": "user", "content": REQUEST})
    direct.step()
    agent = kind(url, TOOLS)
    agent.history = direct.history
    assert "email" in agent.step()[0]
    assert "Elm Road" not in json.dumps(upstream.requests)
    agent.system = "The time has changed, and so the history is replayed again."
    agent.say(EMAIL)
    assert agent.ran == RIGHT
    assert "Elm Road" not in json.dumps(upstream.requests)


def test_replayed_questions_count_against_the_cap(url, upstream):
    agent = ChatAgent(url, TOOLS)
    upstream.script = in_turn("Which month?", "Which branch?", "Which day?", "Here it is.")
    for number, text in enumerate(["Make the report.", "March", "North"]):
        agent.system = f"It is {number} o'clock."
        reply = agent.say(text)
    assert reply.startswith("Here it is.")
    assert "Which day?" in reply.partition("Assumptions")[2]


def test_a_named_conversation_outlasts_a_new_prompt_and_a_trimmed_history(url, upstream):
    find, refund = (Say(calls=[each]) for each in RIGHT)
    upstream.script = in_turn(find, "I have found you.", refund, "It is done.")
    agent = ChatAgent(url, TOOLS, Conversation="chat-1")
    agent.say("I am sp@example.org")
    agent.history, agent.system = [agent.history[0], agent.history[-1]], "It is noon."
    assert agent.say("Refund me.") == "It is done."
    assert agent.ran == RIGHT


def test_a_named_conversation_outlasts_a_window_with_no_earlier_user_message(url, upstream):
    find, refund = (Say(calls=[each]) for each in RIGHT)
    upstream.script = in_turn(find, "I have found you.", refund, "It is done.")
    agent = ChatAgent(url, TOOLS, Conversation="chat-1")
    agent.say("I am sp@example.org")
    agent.history = agent.history[-1:]
    assert agent.say("Refund me.") == "It is done."
    assert agent.ran == RIGHT


def test_a_failed_check_stays_failed_when_the_client_clears_its_result(upstream, tmp_path):
    def check(text):
        return "Error: the list is down"

    policy = {"tools": {"check": {"effect": "read"}, "notify": {"after": [{"tool": "check"}]}}}
    checks, notifies = (Say(calls=[(name, {"text": "Hi"})]) for name in ("check", "notify"))
    upstream.script = in_turn(checks, "That failed.", notifies, "I cannot.")
    with proxy(policy, upstream.url, tmp_path / "own.db") as url:
        agent = ChatAgent(url, [check, *TOOLS], Conversation="chat-1")
        agent.say("Check the list.")
        agent.history[2]["content"] = "[cleared]"
        assert agent.say("Send a greeting.") == "I cannot."
    assert [name for name, _ in agent.ran] == ["check"]


def test_a_result_that_the_client_cuts_short_stays_redacted(url, upstream):
    agent = ChatAgent(url, TOOLS, Conversation="chat-1")
    assert "email" in agent.say(REQUEST)
    [result] = (each for each in agent.history if each["role"] == "tool")
    result["content"] = result["content"][:-20]
    assert agent.say(EMAIL) == "It is done."
    assert "Elm Road" not in json.dumps(upstream.requests)


def test_the_context_grounds_a_value_and_the_model_is_told_it(url, upstream):
    agent = ChatAgent(url, TOOLS, Context=json.dumps({"layout": "wide", "town": "Malmö"}))
    assert agent.say("Export it.") == "It is done."
    assert "Malmö" in upstream.requests[0]["messages"][0]["content"]
    assert not [name for name in upstream.headers[0] if "askfirst" in name]


def test_the_key_goes_upstream_and_is_never_stored(kind, url, upstream, tmp_path):
    kind(url, TOOLS, key="sk-very-secret").say(REQUEST)
    assert "sk-very-secret" in str(upstream.headers[-1])
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("proxy.db*"))
    assert b"Sam Patel" in stored
    assert b"very-secret" not in stored


def test_an_expired_conversation_is_deleted_and_goes_on_by_replay(upstream, tmp_path):
    with proxy(POLICY, upstream.url, store := tmp_path / "short.db", keep=0.001) as url:
        agent = ChatAgent(url, TOOLS)
        agent.say(REQUEST)
        time.sleep(0.01)
        agent.say(EMAIL)
    assert agent.ran[1:] == RIGHT
    assert "The user is being asked" not in json.dumps(upstream.requests[-1])
    with Snapshots(str(store), 60) as snapshots, closing(sqlite3.connect(store)) as file:
        snapshots.put({"recent": 1}, {})
        snapshots.sweep()
        assert file.execute("SELECT key FROM snapshots").fetchall() == [("recent",)]


@pytest.mark.parametrize("failed", [False, True])
def test_a_failed_mcp_check_meets_no_precondition(kind, upstream, tmp_path, failed):
    def check():
        return {"content": [{"type": "text", "text": "Service unreachable"}], "isError": failed}

    def restart():
        return "Restarted."

    upstream.script = in_turn(Say(calls=[("check", {})]), Say(calls=[("restart", {})]), "Done.")
    policy = {"tools": {"check": {"effect": "read"}, "restart": {"after": [{"tool": "check"}]}}}
    with proxy(policy, upstream.url, tmp_path / "a.db") as url:
        (agent := kind(url, [check, restart])).say("Restart it.")
    assert (("restart", {}) in agent.ran) is not failed


def test_a_held_call_does_not_reach_the_client_under_an_allowed_calls_id():
    api = Messages()
    uses = [{"type": "tool_use", "id": "a", "name": n, "input": {}} for n in ("refund", "find")]
    reply = api.blank("m") | {"content": uses, "stop_reason": "tool_use"}
    turn = api.read(reply, 0)
    assert api.rewritten(reply, turn, "", turn.calls[1:])["content"] == uses[1:]
