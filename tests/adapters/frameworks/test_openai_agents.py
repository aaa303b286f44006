"""What is particular to the OpenAI Agents SDK."""

import asyncio
import json

import pytest
from agents import (
    Agent,
    AgentHooks,
    LocalShellTool,
    RunConfig,
    RunContextWrapper,
    Runner,
    RunState,
    SQLiteSession,
    ToolGuardrailFunctionOutput,
    function_tool,
    handoff,
    tool_input_guardrail,
    tool_output_guardrail,
)
from agents.extensions.handoff_filters import remove_all_tools
from frameworks import Script, shop
from frameworks.on_openai_agents import Scripted, as_tools
from frameworks.shop import (
    CAPPED,
    FIND,
    POLICY,
    RIGHT_SAM,
    SAM,
    WIDE,
    asking,
    call,
    replying,
    together,
    until_exported,
)

from askfirst import Blocked, InputError
from askfirst.adapters.openai_agents import answer, guard, outcome

CHECKED = {**POLICY, "before_answer": [{"tool": "check"}]}


@pytest.fixture
def framework():
    return "openai_agents"


def run(agent, given, **keys):
    return asyncio.run(Runner.run(agent, given, **keys))


def test_a_run_whose_only_response_is_empty_is_unfinished():
    agent = guard(Agent("Shop", model=Scripted(lambda *_: ("", []))), POLICY)
    assert outcome(run(agent, SAM)).state == "unfinished"


def specialist(ran, *steps):
    return Agent("Returns", tools=as_tools(shop.tools(ran)), model=Scripted(Script(*steps)))


@pytest.mark.parametrize(
    "link",
    [lambda agent: agent, handoff, lambda agent: handoff(agent, input_filter=remove_all_tools)],
    ids=["agent", "handoff", "filtered"],
)
def test_the_gate_follows_a_hand_off_and_a_pause_after_it(make, link):
    ran = []
    returns = specialist(ran, until_exported)
    app = make(call("transfer_to_returns"), own={"handoffs": [link(returns)]})
    paused = app.say("Export it.")
    assert (paused.outcome.state, ran) == ("paused", [])
    assert (app.reply(paused, "tall").output, ran) == ("Done.", ["export tall"])
    assert (type(returns), returns.hooks) == (Agent, None)


def test_agents_in_a_circle_share_what_is_resolved():
    ran = []
    returns = specialist(ran, None, None, RIGHT_SAM[1], "Refunded.")
    script = Script(RIGHT_SAM[0], call("transfer_to_returns"))
    desk = Agent("Desk", tools=returns.tools, handoffs=[returns], model=Scripted(script))
    returns.handoffs.append(desk)
    result = run(guard(desk, POLICY), "I am sp@example.org. Refund me.")
    assert (result.final_output, ran) == ("Refunded.", ["refund C2"])


def test_a_hand_off_waits_for_a_question_beside_it(make):
    made = []
    link = handoff(specialist([], "Hello."), on_handoff=made.append)
    both = together(call("transfer_to_returns"), asking("Is it a return?"))
    app = make(both, "Then I will help.", own={"handoffs": [link]})
    assert (app.reply(app.say("Help."), "No.").output, made) == ("Then I will help.", [])


def test_a_clone_and_a_hand_off_that_is_added_later_keep_the_gate(make):
    ran = []
    clone = make(call("transfer_to_returns")).agent.clone(name="Twin")
    clone.handoffs.append(specialist(ran, WIDE))
    assert (outcome(run(clone, "Export it.")).state, ran) == ("paused", [])


def test_a_clone_with_other_hooks_and_behaviour_keeps_the_gate(make):
    app = make(WIDE, "Done.")
    clone = app.agent.clone(hooks=AgentHooks(), tool_use_behavior="stop_on_first_tool")
    assert (outcome(run(clone, "Export it.")).state, app.ran) == ("paused", [])
    assert run(clone, "Export it wide.").final_output == "Exported wide."


def test_a_hand_off_that_sums_up_the_history_sends_the_model_none_of_the_gate(make):
    returns = specialist([], "Hello.")
    link = handoff(returns, nest_handoff_history=True)
    assert (
        make(FIND, call("transfer_to_returns"), own={"handoffs": [link]}).say(SAM).output
        == "Hello."
    )
    assert "Sam Patel" in returns.model.inputs[0]
    assert "askfirst" not in returns.model.inputs[0]


def test_an_approval_is_no_reply_and_a_rejections_message_is_one(make):
    app = make(until_exported)
    state = run(app.agent, "Export it.").to_state()
    state.approve(*state.get_interruptions())
    state = run(app.agent, state).to_state()
    assert (outcome(state).questions[0].round, app.ran) == (2, [])
    state.reject(*state.get_interruptions(), rejection_message="tall")
    assert (run(app.agent, state).final_output, app.ran) == ("Done.", ["export tall"])
    assert 'the user said: \\"tall\\"' in app.script.seen


def test_an_approval_is_a_yes_to_a_request_for_a_go_ahead(make):
    steps = [call("restart", "Shall I go ahead and restart it?"), call("restart"), "Done."]
    app = make(*steps, policy={})
    state = run(app.agent, "Sort it out.").to_state()
    state.approve(*state.get_interruptions())
    assert (run(app.agent, state).final_output, app.ran) == ("Done.", ["restart"])


def test_a_state_that_is_resumed_undecided_stays_paused(make):
    app = make(WIDE)
    again = run(app.agent, run(app.agent, "Export it.").to_state())
    assert (len(again.interruptions), app.ran) == (1, [])


def test_the_applications_own_approval_survives_a_restart_and_sees_the_pick(make):
    ran = []

    @function_tool(needs_approval=True)
    def export(layout: str):
        ran.append(layout)
        return "Exported."

    app = make(WIDE, call("export", layout="tall"), "Done.", tools=[export], ask=replying("tall"))
    state = asyncio.run(app.state_of(app.say("Export it.")))
    [waiting] = state.get_interruptions()
    assert (json.loads(waiting.arguments), ran) == ({"layout": "tall"}, [])
    with pytest.raises(InputError, match="not paused for a question"):
        answer(state, "tall")
    state.approve(waiting)
    assert (run(app.agent, state).final_output, ran) == ("Done.", ["tall"])


def test_a_session_keeps_the_gate_and_the_model_is_sent_none_of_it(make):
    app = make(RIGHT_SAM[0], "Found.", asking("Sure?"), RIGHT_SAM[1], "Refunded.")
    session = SQLiteSession("ticket 7")
    run(app.agent, "I am sp@example.org.", session=session)
    answer(state := run(app.agent, "Refund me.", session=session).to_state(), "Yes.")
    assert run(app.agent, state, session=session).final_output == "Refunded."
    session.close()
    assert app.ran == ["refund C2"]
    assert "askfirst" not in str(app.model.inputs)


def test_a_model_that_the_run_chooses_is_gated_and_sent_back(make):
    app = make("It is the disk.", call("check"), "Fine.", policy=CHECKED, own={"model": "a-name"})
    assert run(app.agent, "Why?", run_config=RunConfig(model=app.model)).final_output == "Fine."


def test_a_run_that_ends_on_a_stopped_answer_raises(make):
    app = make("It is the disk.", policy=CHECKED)
    with pytest.raises(Blocked, match="invalid_final_output"):
        run(app.agent, "Why?", error_handlers={"invalid_final_output": lambda _: "Fallback."})


def test_one_context_for_two_runs_makes_two_conversations(make):
    app, context = make(until_exported), RunContextWrapper(None)
    states = [run(app.agent, each, context=context) for each in ("Export it wide.", "Export it.")]
    assert [outcome(each).state for each in states] == ["answered", "paused"]


def test_a_refusal_is_never_the_answer_of_an_agent_that_stops_at_a_tool(make):
    own = {"tool_use_behavior": {"stop_at_tool_names": ["restart"]}}
    done = make(call("restart"), call("check"), call("restart"), own=own).say("Restart it.")
    assert (done.output, done.outcome.state) == ("Restarted.", "answered")


def test_a_tool_that_times_out_meets_no_precondition(make):
    @function_tool(timeout=0.01)
    async def check():
        await asyncio.Event().wait()

    app = make(call("check"), call("restart"), "I cannot.", tools=[check])
    assert (app.say("Restart it.").output, app.ran) == ("I cannot.", [])


def test_the_applications_hooks_and_guardrails_still_run(make):
    seen = []

    class Hooks(AgentHooks):
        async def on_tool_end(self, context, agent, tool, result):
            seen.append(result)

    @tool_output_guardrail
    def screen(data):
        seen.append("screened")
        return ToolGuardrailFunctionOutput.allow()

    find = function_tool(shop.tools([])[0], tool_output_guardrails=[screen])
    make(FIND, "Two found.", tools=[find], own={"hooks": Hooks()}).say(SAM)
    assert seen[0] == "screened"
    assert "match_count" in seen[1]


def test_unreadable_arguments_go_back_to_the_model_without_a_pause(make):
    broken = call("export")
    broken.calls = [("export", '{"layout": ')]
    app = make(broken, "Sorry.")
    assert app.say("Export it wide.").output == "Sorry."
    assert "not a JSON object" in app.script.last


def test_streamed_deltas_are_unchecked_and_the_final_output_is_checked(make):
    app = make(FIND, "He is at 4 Elm Road.", WIDE, "Done.", policy=CAPPED, mode="stream")
    done = app.say(SAM)
    deltas = "".join(getattr(getattr(each, "data", None), "delta", "") for each in app.events)
    assert "4 Elm Road" in deltas
    assert done.output == "Done.\n\nAssumptions:\n- layout: wide"


def test_a_history_that_the_provider_holds_is_refused_on_resume(make):
    app = make(until_exported)
    answer(state := run(app.agent, "Export it.", conversation_id="kept").to_state(), "tall")
    with pytest.raises(InputError, match="Keep the history in a session or a list"):
        run(app.agent, state)


def test_what_cannot_be_gated_is_refused(make):
    with pytest.raises(InputError, match="LocalShellTool, whose calls the gate cannot stop"):
        guard(Agent("Shell", tools=[LocalShellTool(lambda request: "")]))
    with pytest.raises(InputError, match="has a gate already"):
        guard(make("Done.").agent)
    with pytest.raises(InputError, match="was given a str"):
        guard("agent")


def test_rules_for_the_tools_of_an_agent_that_runs_as_a_tool_are_an_error():
    returns = specialist([], WIDE)
    for inner in (returns, Agent("Triage", handoffs=[handoff(returns)])):
        desk = Agent("Desk", tools=[inner.as_tool("helper", "Helps.")])
        with pytest.raises(InputError, match=f"export.*agent {inner.name}, which runs as a tool"):
            guard(desk, POLICY)
        guard(desk, {"tools": {"check": {"effect": "read"}}})


def stored(agent, result):
    return asyncio.run(RunState.from_string(agent, result.to_state().to_string()))


def desk_of(inner):
    script = Script(call("helper", input="Export it."), "Sorted.")
    desk = Agent("Desk", tools=[inner.as_tool("helper", "Helps.")], model=Scripted(script))
    return guard(desk, POLICY)


def test_the_pause_of_an_agent_that_runs_as_a_tool_is_the_runs():
    ran = []
    desk = desk_of(guard(specialist(ran, until_exported), POLICY))
    paused = run(desk, "Export it.")
    assert outcome(paused).questions[0].fact == "layout"
    answer(state := stored(desk, paused), "tall")
    assert (outcome(run(desk, state)).text, ran) == ("Sorted.", ["export tall"])


def test_an_approval_within_an_agent_that_runs_as_a_tool_is_asked_for_once():
    ran = []
    note = function_tool(lambda: ran.append("note"), name_override="note", needs_approval=True)
    desk = desk_of(Agent("Clerk", tools=[note], model=Scripted(Script(call("note"), "Noted."))))
    state = stored(desk, run(desk, "Note it."))
    state.approve(*state.get_interruptions())
    assert (run(desk, state).final_output, ran) == ("Sorted.", ["note"])


def test_a_guess_that_starts_an_agent_does_not_run_on_an_undecided_resume():
    inner = Agent("Clerk", model=Scripted(script := Script("Noted.")))
    steps = Script(call("helper", input="wide"), "I cannot.")
    desk = Agent("Desk", tools=[inner.as_tool("helper", "Helps.")], model=Scripted(steps))
    desk = guard(desk, {"tools": {"helper": {"args": {"input": {"choices": ["wide", "tall"]}}}}})
    run(desk, stored(desk, run(desk, "Export it.")))
    assert script.requests == []


@pytest.mark.parametrize(("form", "shown"), [(json.dumps, "match_count"), (str, "withheld")])
def test_what_a_guardrail_puts_in_a_results_place_is_redacted(make, form, shown):
    @tool_output_guardrail
    def mask(data):
        return ToolGuardrailFunctionOutput.reject_content(form(data.output).replace("@", " at "))

    find = function_tool(shop.tools([])[0], tool_output_guardrails=[mask])
    app = make(FIND, "Two found.", tools=[find])
    app.say(SAM)
    assert shown in app.script.last
    assert "Elm Road" not in app.script.seen


def test_a_write_that_a_guardrail_refuses_leaves_no_entry_open(make, inbox):
    @tool_input_guardrail
    def closed(data):
        return ToolGuardrailFunctionOutput.reject_content("Not today.")

    export = function_tool(shop.tools([])[2], tool_input_guardrails=[closed])
    app = make(WIDE, call("export", layout="tall"), "I cannot.", tools=[export], ask=inbox)
    id = inbox.answer(app.say("Export it.").outcome.entry.id, "tall").id
    assert (app.resume(id).output, app.script.last) == ("I cannot.", "Not today.")
    assert inbox.get(id).state == "finished"


def test_an_approved_call_that_ends_the_run_is_its_answer_and_is_remembered(make):
    check = function_tool(shop.tools([])[3], needs_approval=True)
    own = {"tool_use_behavior": "stop_on_first_tool"}
    app, session = make(call("check"), call("restart"), tools=[check], own=own), SQLiteSession("7")
    state = stored(app.agent, run(app.agent, "Check it.", session=session))
    state.approve(*state.get_interruptions())
    assert outcome(run(app.agent, state, session=session)).text == "Healthy."
    assert run(app.agent, "Restart it.", session=session).final_output == "Restarted."
    session.close()
    assert "askfirst" not in str(app.model.inputs)
