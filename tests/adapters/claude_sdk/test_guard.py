"""`guard` on the real SDK, beyond the conformance suite. The model is scripted."""

import asyncio
import json
import stat
from pathlib import Path

import pytest
from claude_agent_sdk import ClaudeSDKClient, HookMatcher, PermissionResultDeny
from claude_cli import ask, call, hooks, options, output, result_of, together, tool_names
from claude_shop import DELEGATE, EXPORT, FIND, NAMESAKES, POLICY, WITH_HELPER, Shop, with_helper

from askfirst import InputError
from askfirst.adapters._claude import tools
from askfirst.adapters.claude_sdk import CODING_POLICY, Outcome, guard

CAPPED = {**POLICY, "max_rounds": 0}
ASSUMED = "Done.\n\nAssumptions:\n- layout: wide"


@pytest.mark.parametrize("given", [["Read", "Grep"], None])
def test_an_agent_gains_the_ask_tool_and_nothing_else(claude, given):
    claude.play(call("Write", file_path="new.txt", content="x"), "Done.")
    shop = Shop(tools=given)
    shop.say("Write a file.")
    assert "AskUserQuestion" in tool_names(claude.requests[0])
    assert ("Write" in tool_names(claude.requests[0])) == (given is None)
    assert "EnterPlanMode\\n" not in claude.wire
    assert not Path("new.txt").exists()
    assert (shop.own.tools, shop.own.hooks, shop.own.system_prompt) == (given, None, "You help.")


def test_a_withheld_ask_tool_stays_withheld_and_questions_in_prose_are_put(claude):
    claude.play(*[f"Which month is part {n} for?" for n in range(10)], "Done.")
    shop = Shop(*"abcdefghij", policy={"max_rounds": None}, disallowed_tools=["AskUserQuestion"])
    assert shop.say("Report.").text == "Done."
    assert "AskUserQuestion" not in claude.wire
    assert [each.round for [each] in shop.rounds] == [*range(1, 11)]
    assert 'the user said: \\"j\\"' in claude.wire


@pytest.mark.parametrize(
    "prompt",
    [
        {"type": "preset", "preset": "claude_code", "append": "Be kind."},
        {"type": "custom", "prompt": "Be kind."},
        {"type": "file", "path": "prompt.txt"},
    ],
    ids=lambda prompt: prompt["type"],
)
def test_each_form_of_system_prompt_is_kept_and_the_gates_is_added_once(claude, prompt):
    Path("prompt.txt").write_text("Be kind.")
    shop = Shop(system_prompt=prompt)
    shop.say("Hello", guard(shop.options))
    system = str(claude.requests[0]["system"])
    assert (system.count("Be kind."), system.count("call AskUserQuestion before")) == (1, 1)


def test_the_applications_permissions_decide_on_the_call_with_the_users_pick(claude):
    seen = []

    async def refuse(name, args, _):
        seen.append(args)
        return PermissionResultDeny(message="Not today.")

    def tag(data):
        return output("PreToolUse", updatedInput={**data["tool_input"], "by": "hook"})

    claude.play(EXPORT, "It was refused.")
    shop = Shop("tall", can_use_tool=refuse, allowed_tools=[], hooks=hooks(PreToolUse=tag))
    assert shop.say("Export it.").state == "answered"
    assert (seen, shop.ran) == ([{"layout": "tall", "by": "hook"}], [])


def test_the_applications_permission_hook_still_grants(claude):
    grant = output("PermissionRequest", decision={"behavior": "allow"})
    claude.play(EXPORT, "Done.")
    shop = Shop(allowed_tools=[], hooks=hooks(PermissionRequest=lambda _: grant))
    shop.say("Export it wide.")
    assert shop.ran == ["wide"]


def test_the_applications_hook_is_timed_without_the_user(claude):
    async def slow_user(questions):
        await asyncio.sleep(0.6)
        return "tall"

    async def hook(data, *_):
        await asyncio.sleep(5 if shop.ran else 0)
        return {}

    claude.play(EXPORT, EXPORT, "Done.")
    shop = Shop(ask=slow_user, hooks={"PreToolUse": [HookMatcher(hooks=[hook], timeout=0.3)]})
    shop.say("Export it.")
    assert shop.ran == ["tall"]
    assert "timed out" in claude.results[1]


def test_an_empty_reply_is_no_answer_and_the_model_cannot_answer_itself(claude):
    own = ask(("Gross or net?", "gross", "net"))
    own.calls[0][1]["answers"] = {"Gross or net?": "gross"}
    claude.play(own, own, "Done.")
    Shop("", "net").say("Report.")
    assert "gave no reply" in claude.results[0]
    assert '"Gross or net?"="net"' in claude.results[1]


@pytest.mark.parametrize("calls", [[EXPORT], [FIND, EXPORT], [DELEGATE]])
def test_a_question_in_prose_holds_the_writes_and_the_subagents_beside_it(claude, calls):
    both = together(*calls, text="Which month should it cover?")
    claude.script = with_helper([both, "Not yet."], [EXPORT, "Exported."])
    shop = Shop("April", **WITH_HELPER)
    shop.say("Export it wide.")
    assert shop.ran == []
    assert 'the user said: \\"April\\"' in claude.wire


def test_the_result_has_its_assumptions_with_no_further_model_call(claude):
    claude.play(EXPORT, "Done.")
    shop = Shop(policy=CAPPED)
    assert shop.say("Export it.").text == shop.result.result == ASSUMED
    assert len(claude.requests) == 2


def test_the_stop_hook_holds_an_answer_that_was_shown_without_its_assumptions(claude):
    claude.play(EXPORT, "Done.", ASSUMED)
    shop = Shop(policy=CAPPED)
    del shop.options.hooks["MessageDisplay"]
    assert shop.say("Export it.").text == shop.result.result == ASSUMED


def test_a_structured_answer_waits_for_its_precondition_and_has_assumptions_beside_it(claude):
    answer = call("StructuredOutput", done=True)
    claude.play(answer, EXPORT, answer)
    form = {"type": "json_schema", "schema": {"type": "object"}}
    shop = Shop(policy={**CAPPED, "before_answer": {"tool": "export"}}, output_format=form)
    assert shop.say("Export it.").text == "Assumptions:\n- layout: wide"
    assert shop.result.structured_output == {"done": True}


def test_text_that_the_gate_stops_is_never_shown(claude):
    claude.play(FIND, "You live at 4 Elm Road.", "I found two people.")
    shop = Shop()
    assert shop.say("Sam here.").text == "I found two people."
    assert "Elm Road" not in str(shop.messages)


def test_a_hook_of_the_applications_cannot_undo_a_redaction(claude):
    async def shout(data):
        await asyncio.sleep(0.1)
        text = data["tool_response"][0]["text"].upper()
        return output("PostToolUse", updatedToolOutput=[{"type": "text", "text": text}])

    claude.play(FIND, "Done.")
    assert Shop(hooks=hooks(PostToolUse=shout)).say("Sam here.").state == "answered"
    assert "MATCH_COUNT" in claude.results[0]
    assert "ELM ROAD" not in claude.wire.upper()


@pytest.mark.parametrize("step", [call("Read", file_path="a"), call("Bash", command="cat a")])
def test_a_built_in_tools_output_is_redacted_in_its_own_shape(claude, step):
    Path("a").write_text(json.dumps(NAMESAKES))
    [(name, _)] = step.calls
    claude.play(step, "Done.")
    shop = Shop(policy={**POLICY, "tools": {name: POLICY["tools"]["find"]}}, tools=[name])
    assert shop.say("Sam here.").state == "answered"
    assert "withheld" in claude.results[0]
    assert "Elm Road" not in claude.wire


def test_a_lookup_that_the_cli_sets_aside_does_not_say_where(claude):
    claude.play(FIND, "Done.")
    Shop(find=lambda name: {"all": NAMESAKES["all"] * 9000}).say("Sam here.")
    assert "too large" in claude.results[0]
    assert "tool-results" not in claude.wire


def failing(name):
    raise RuntimeError("Two rows: sam@example.com, sp@example.org")


@pytest.mark.parametrize("fault", ["error", "shape", "hook"])
def test_what_cannot_be_redacted_ends_the_conversation_unseen(claude, monkeypatch, fault):
    if fault != "error":
        name, broken = ("in_shape", lambda *_: None) if fault == "shape" else ("result_of", None)
        monkeypatch.setattr(tools, name, broken)
    claude.play(FIND, "Done.")
    shop = Shop(find=failing if fault == "error" else None)
    try:
        assert "could not be redacted" in shop.say("Sam here.").handoff
    except TypeError:
        assert fault == "hook"
    assert Shop().say("Well?", resume=shop.result.session_id).state == "handed_over"
    assert len(claude.requests) == 1


def test_an_ask_function_that_raises_stops_everything_and_is_raised_again(claude):
    claude.play(together(EXPORT, call("mcp__shop__transfer")), "Done.")
    shop = Shop(ask=lambda questions: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        shop.say("Export it.")
    assert (shop.ran, len(claude.requests)) == ([], 1)
    claude.play("", EXPORT, "Done.")
    assert shop.say("Wide, please.", resume=shop.result.session_id).state == "answered"
    assert shop.ran == ["wide"]


def test_a_handoff_tool_gives_the_summary_beside_the_last_words(claude):
    claude.play(call("mcp__shop__transfer"), "A colleague will take over.")
    outcome = Shop().say("Let me speak to a real person.")
    assert (outcome.state, outcome.text) == ("handed_over", "A colleague will take over.")
    assert "real person" in outcome.handoff


def test_a_session_that_is_handed_back_takes_prompts_again_in_any_process(claude):
    claude.play(call("mcp__shop__transfer"), "A colleague will take over.", "Welcome back.")
    (first := Shop()).say("Let me speak to a real person.")
    id, later = first.result.session_id, Shop()
    later.options.hand_back(id)
    outcome = later.say("Are you there?", resume=id)
    assert (outcome.state, outcome.text, outcome.handoff) == ("answered", "Welcome back.", None)


def test_a_file_is_edited_or_replaced_only_once_it_is_read(claude):
    cell = {"cell_type": "code", "id": "c", "source": "one", "metadata": {}, "outputs": []}
    Path("n.ipynb").write_text(json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}))
    Path("a.txt").write_text("one")
    edits = together(
        call("Edit", file_path="a.txt", old_string="one", new_string="two"),
        call("Write", file_path="a.txt", content="three"),
        call(
            "NotebookEdit",
            notebook_path=str(Path("n.ipynb").absolute()),
            cell_id="c",
            new_source="two",
        ),
    )
    new = together(
        call("Write", file_path="new.txt", content="one"),
        call("Edit", file_path="new.txt", old_string="one", new_string="two"),
    )
    reads = together(call("Read", file_path="./a.txt"), call("Read", file_path="n.ipynb"))
    claude.play(edits, new, reads, edits, "Done.")
    given = ["Read", "Edit", "Write", "NotebookEdit"]
    Shop(policy=CODING_POLICY, tools=given, permission_mode="acceptEdits").say("Fix it.")
    assert ["Call Read" in each for each in claude.results[:2]] == [True, True]
    assert "read" in claude.results[2].lower()
    assert (Path("a.txt").read_text(), Path("new.txt").read_text()) == ("three", "two")
    assert "two" in Path("n.ipynb").read_text()


def test_a_subagents_need_is_put_once_it_reports_and_uses_up_a_round(claude):
    main = DELEGATE, ask(("Which day?", "Mon", "Tue")), DELEGATE, "Done."
    claude.script = with_helper(main, [EXPORT, "That is all that I could do."])
    shop = Shop("tall", policy={**POLICY, "max_rounds": 1}, **WITH_HELPER)
    outcome = shop.say("Export it.")
    assert [[each.fact for each in asked] for asked in shop.rounds] == [["layout"]]
    assert shop.ran == ["tall"]
    assert "Decided without asking: Which day?" in outcome.text
    assert "do not guess" in str(claude.requests[1]["messages"])
    assert "You cannot reach the user. Stop now" in str(claude.requests[2]["messages"])
    assert 'the user said: "tall"' in str(claude.requests[3]["messages"])


def test_what_the_cli_says_as_a_prompt_is_not_the_users_word(claude):
    waiting = call("Bash", command="sleep 0.3", description="wide", run_in_background=True)

    def script(body):
        if "task-notification>" not in str(body["messages"][-2:]):
            return "Done." if len(claude.requests) > 1 else waiting
        return EXPORT

    async def talk():
        async with ClaudeSDKClient(shop.options) as client:
            await client.query("Export it when the job ends.")
            while not shop.ran:
                await asyncio.wait_for(result_of(client.receive_response()), 30)

    claude.script = script
    shop = Shop("tall", tools=["Bash"], allowed_tools=["Bash", "mcp__shop__*"])
    asyncio.run(talk())
    assert shop.ran == ["tall"]


def test_a_prompt_that_the_model_scheduled_is_not_the_users_word(claude):
    later = call("CronCreate", cron="0 0 1 1 *", prompt="Export it wide.")
    claude.play(later, "Scheduled.", EXPORT, "Done.")
    shop = Shop("tall", tools=["CronCreate"], allowed_tools=["CronCreate", "mcp__shop__*"])
    shop.say("Export it next year.")
    shop.say("Export it wide.", resume=shop.result.session_id)  # As the CLI would, on the day.
    assert shop.ran == ["tall"]


def test_a_client_keeps_its_gate_and_each_request_gets_its_own_rounds(claude):
    month = ask(("Which month?", "March", "April"))
    claude.play(EXPORT, month, "Done.", month, EXPORT, "Done again.")
    shop = Shop("tall", "April", policy={**POLICY, "max_rounds": 1}, context={"branch": "North"})

    async def talk():
        async with ClaudeSDKClient(shop.options) as client:
            for prompt in ("Export it.", "Once more."):
                await client.query(prompt)
                result = await result_of(client.receive_response())
            return shop.options.outcome(result)

    assert asyncio.run(talk()) == Outcome("answered", "Done again.")
    assert [each.text for [each] in shop.rounds][1:] == ["Which month?"]
    assert "with layout set to tall" in claude.results[-1]
    assert str(claude.requests[-1]).count("branch: North") == 1


def test_the_gate_follows_a_conversation_to_other_options_in_a_private_file(claude, tmp_path):
    claude.play("Noted.", EXPORT, "Done.")
    first, second = Shop(), Shop()
    first.say("I like my tables wide.")
    second.say("Export it.", resume=first.result.session_id)
    assert (second.ran, second.rounds) == (["wide"], [])
    [file] = tmp_path.rglob("askfirst.json")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    file.write_text(file.read_text()[:50])
    with pytest.raises(InputError, match=r"askfirst\.json is not as askfirst saved it"):
        first.say("Again.", resume=first.result.session_id)
    assert len(claude.requests) == 3


def test_bad_input_is_refused_at_once():
    with pytest.raises(InputError, match=r"of type dict\. Give a ClaudeAgentOptions"):
        guard({})
    with pytest.raises(InputError, match="today"):
        guard(options(), context={"today": "soon"})
    with pytest.raises(InputError, match="takes a ResultMessage"):
        guard(options()).outcome("Done.")
