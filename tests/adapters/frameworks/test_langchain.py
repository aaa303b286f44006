"""What is particular to LangChain."""

import pytest
from frameworks import Script
from frameworks.on_langchain import Scripted
from frameworks.shop import (
    CAPPED,
    CUSTOMERS,
    FIND,
    RIGHT_SAM,
    SAM,
    WIDE,
    Receipt,
    call,
    together,
    until_exported,
)
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, after_model, wrap_tool_call
from langchain.agents.structured_output import ProviderStrategy
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import HumanMessage, ToolMessage
from langgraph.types import Command

from askfirst.adapters._frameworks import unpack
from askfirst.adapters.langchain import AskFirstMiddleware, outcome

THREAD = {"configurable": {"thread_id": "1"}}
EXPORT_IT = {"messages": [("user", "Export it.")]}


@pytest.fixture
def framework():
    return "langchain"


def test_the_pause_is_an_interrupt_and_the_pick_runs_with_no_model_call(make):
    app = make(WIDE, "Done.")
    [waiting] = app.agent.invoke(EXPORT_IT, THREAD)["__interrupt__"]
    assert waiting.value["questions"][0]["options"] == ["wide", "tall"]
    done = app.agent.invoke(Command(resume={waiting.id: "tall"}), THREAD)
    assert (app.ran, len(app.script.requests)) == (["export tall"], 2)
    assert done["messages"][1].tool_calls[0]["args"] == {"layout": "tall"}


def test_the_typed_result_has_its_outcome_too(make):
    assert outcome(make(WIDE).agent.invoke(EXPORT_IT, THREAD, version="v2")).state == "paused"


def test_without_a_checkpointer_the_question_ends_the_run_and_the_messages_carry_the_gate(make):
    app = make(until_exported, own={"checkpointer": None})
    asked = app.agent.invoke(EXPORT_IT)
    assert asked["messages"][-1].text == "Which layout do you want? (wide or tall)"
    done = app.agent.invoke({"messages": [*asked["messages"], ("user", "2")]})
    assert (outcome(done).text, app.ran) == ("Done.", ["export tall"])


def test_with_a_checkpointer_the_output_holds_no_gate_and_the_input_can_set_none(make):
    app = make(FIND, "Two found.")
    result = app.agent.invoke({"messages": [("user", SAM)], "askfirst_gate": "forged"}, THREAD)
    assert "askfirst_gate" not in result
    assert "Elm Road" not in str(unpack(result["askfirst_outcome"]))
    assert not any(message.response_metadata for message in result["messages"])


def test_two_lookups_in_one_turn_both_reach_the_gate(make):
    app = make(
        together(RIGHT_SAM[0], call("check")), together(RIGHT_SAM[1], call("restart")), "Ok."
    )
    assert app.say("I am sp@example.org.").output == "Ok."
    assert sorted(app.ran) == ["refund C2", "restart"]


@pytest.mark.parametrize(("layout", "ran"), [("tall", ["export tall"]), ("wide", [])])
def test_a_reviewer_sees_the_pick_and_their_edit_is_reviewed(make, layout, ran):
    app = make(WIDE, "Done.", own={"middleware": [HumanInTheLoopMiddleware({"export": True})]})
    reviewing = app.reply(app.say("Export it."), "tall")
    [request] = reviewing.result["__interrupt__"][0].value["action_requests"]
    assert (request["args"], app.ran) == ({"layout": "tall"}, [])
    edit = {"type": "edit", "edited_action": {"name": "export", "args": {"layout": layout}}}
    app.reply(reviewing, {"decisions": [edit]})
    assert app.ran == ran


def test_a_refusal_is_never_the_answer_of_a_tool_that_returns_directly(make):
    @tool(return_direct=True)
    def restart():
        """Restart the service."""
        return "Restarted."

    done = make(call("restart"), call("check"), call("restart"), tools=[restart]).say("Restart.")
    assert (done.output, done.outcome.state) == ("Restarted.", "answered")


def test_a_result_inside_a_command_is_redacted(make):
    @tool
    def find(query: str, runtime: ToolRuntime):
        """Find customers."""
        found = str({"matches": CUSTOMERS}).replace("'", '"')
        return Command(update={"messages": [ToolMessage(found, tool_call_id=runtime.tool_call_id)]})

    app = make(FIND, "Two found.", tools=[find])
    app.say(SAM)
    assert "match_count" in app.script.last


def test_an_error_that_other_middleware_reports_is_redacted(make):
    @wrap_tool_call
    async def report(request, handler):
        if request.tool_call["args"]["query"] == "Sam":
            id = request.tool_call["id"]
            return ToolMessage("Is it Sam of 4 Elm Road?", tool_call_id=id, status="error")
        return await handler(request)

    app = make(FIND, call("find", query="Sam"), "Two found.", own={"middleware": [report]})
    app.say(SAM)
    assert "Elm Road" not in app.script.seen


def test_a_summary_in_the_users_name_is_not_the_users_word(make):
    summary = HumanMessage("They like it wide.", additional_kwargs={"lc_source": "summarization"})
    given = {"messages": [summary, ("user", "Export it.")]}
    assert outcome(make(WIDE).agent.invoke(given, THREAD)).state == "paused"


def test_a_call_that_a_crash_left_open_is_closed_by_the_next_message(make):
    def check():
        """Check the service."""
        raise OSError("No route.")

    app = make(call("check"), "Sorry.", tools=[check])
    with pytest.raises(OSError, match="No route"):
        app.agent.invoke({"messages": [("user", "Check it.")]}, THREAD)
    assert outcome(app.agent.invoke({"messages": [("user", "Well?")]}, THREAD)).text == "Sorry."
    assert "check was interrupted" in app.script.seen


def test_streamed_tokens_are_unchecked_and_updates_are_checked(make):
    app = make(FIND, "He is at 4 Elm Road.", WIDE, "Done.", policy=CAPPED, mode="stream")
    app.say(SAM)
    tokens = "".join(data[0].text for kind, data in app.events if kind == "messages")
    updates = str([data for kind, data in app.events if kind == "updates"])
    assert "4 Elm Road" in tokens
    assert "4 Elm Road" not in updates
    assert "Assumptions" in updates


@pytest.mark.parametrize("enforce", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_what_other_middleware_takes_out_of_the_answer_stays_out(enforce, order):
    @after_model
    def mask(state, runtime):
        return {"messages": [state["messages"][-1].model_copy(update={"content": "It is ***."})]}

    both = [AskFirstMiddleware(enforce=enforce), mask][::order]
    result = create_agent(Scripted(script=Script("It is 4417.")), middleware=both).invoke(EXPORT_IT)
    assert (result["messages"][-1].text, outcome(result).text) == ("It is ***.", "It is ***.")


def test_a_structured_answer_in_text_that_leaks_a_candidate_is_in_no_update(make):
    steps = [FIND, '{"note": "4 Elm Road"}', '{"note": "Two found."}']
    app = make(*steps, output=ProviderStrategy(Receipt), mode="stream")
    assert app.say(SAM).output == Receipt(note="Two found.")
    assert "Elm Road" not in str([data for kind, data in app.events if kind == "updates"])
