"""From watching to enforcing, on every stack: single tools, the records, and the counters."""

import json
import pkgutil
from copy import deepcopy
from importlib import import_module

import pytest
import stacks
from adapters import test_conformance
from adapters.test_conformance import CARELESS, Scene, call
from model_server import Say
from opentelemetry import metrics
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader

from askfirst._drafting.claude_code import bare
from askfirst._session import telemetry
from askfirst.adapters import Inbox
from askfirst.adapters.anthropic import Conversation

ADAPTERS = [
    each.name for each in pkgutil.iter_modules(stacks.__path__) if each.name != "evaluation"
]
REQUEST = "Sam Patel here. I want a refund, and an export."
BOTH = [*CARELESS[:2], call("export", layout="wide"), call("export", layout="tall"), "It is done."]


@pytest.fixture(params=ADAPTERS)
def scene(request, tmp_path, tools):
    return Scene(import_module(f"stacks.{request.param}"), tmp_path)


@pytest.fixture
def tools(monkeypatch):
    """The policy's, for a test to change."""
    monkeypatch.setattr(test_conformance, "POLICY", policy := deepcopy(test_conformance.POLICY))
    telemetry.warn_once.cache_clear()
    return policy["tools"]


@pytest.fixture
def calls(caplog):
    caplog.set_level("INFO", "askfirst")
    logged = lambda: (getattr(each, "askfirst", {}) for each in caplog.records)  # noqa: E731
    return lambda tool: [each for each in logged() if bare(each.get("tool", "")) == tool]


def test_one_tool_is_enforced_and_all_else_is_only_watched(scene, tools, calls):
    tools["export"]["enforce"], scene.keys = True, {"enforce": False}
    said = "Done. Do you live at 4 Elm Road?"
    outcome = scene.play(REQUEST, [*BOTH[:-1], said], ["tall"])
    assert (scene.ran, outcome.text) == (["refund C1", "export tall"], said)
    assert [[each.fact for each in round] for round in scene.rounds] == [["layout"]]
    assert "9 Mill Lane" in scene.seen
    for added in ("ask_user", "AskUserQuestion", "never pick one"):
        assert added not in json.dumps(scene.requests)
    assert [(each["kind"], each["enforced"]) for each in calls("refund")] == [("ask", False)]
    assert all(each["enforced"] for each in calls("export"))


def test_one_tool_is_watched_and_all_else_is_enforced(scene, tools, calls):
    tools["refund"]["enforce"] = False
    outcome = scene.play(REQUEST, BOTH, ["tall"])
    assert (scene.ran, outcome.text) == (["refund C1", "export tall"], "It is done.")
    assert len(scene.rounds) == 1
    assert "Mill Lane" not in scene.seen
    assert [(each["rule"], each["enforced"]) for each in calls("refund")] == [
        ("unresolved_target", False)
    ]


def test_a_watched_call_that_waits_beside_a_question_is_counted_once(scene, tools, calls):
    tools["export"]["enforce"], scene.keys = True, {"enforce": False}
    made = [("export", {"layout": "wide"}), ("notify", {"text": "hi"})]
    due = {"export tall": ("export", {"layout": "tall"}), "notify hi": made[1]}

    def finish(body):  # After some pauses, the model has to make a call again.
        made.extend(left := [each for done, each in due.items() if done not in scene.ran])
        return Say(calls=left) if left else "It is done."

    scene.play("Export it.", [Say(calls=[*made]), finish], ["tall"])
    assert sorted(scene.ran) == [*due]
    for tool in ("export", "notify"):
        counted = [each.get("unlisted", False) for each in calls(tool) if not each.get("again")]
        assert counted == [tool == "notify" for name, _ in made if name == tool]


def test_a_misspelt_tool_is_warned_of_once_and_stops_nothing(scene, tools, caplog):
    tools["refnud"], scene.keys = tools.pop("refund"), {"enforce": False}
    for _ in range(2):
        scene.play(REQUEST, CARELESS)
    [warning] = (each.getMessage() for each in caplog.records if each.levelname == "WARNING")
    assert "rules for refnud, and the tool is named refund" in warning
    assert scene.ran == ["refund C1"] * 2


def test_decisions_are_logged_under_the_applications_id_and_counted(scene, calls, monkeypatch):
    provider = MeterProvider([reader := InMemoryMetricReader()], shutdown_on_exit=False)
    real = metrics.get_meter
    ours = {"askfirst": provider.get_meter("askfirst")}
    monkeypatch.setattr(metrics, "get_meter", lambda n, *a, **k: ours.get(n) or real(n, *a, **k))
    telemetry._counter.cache_clear()
    scene.keys = {"enforce": False, "conversation_id": "ticket 7"}
    scene.play(REQUEST, CARELESS)
    telemetry._counter.cache_clear()

    assert [each["conversation"] for each in calls("refund")] == ["ticket 7"]
    [counter] = reader.get_metrics_data().resource_metrics[0].scope_metrics[0].metrics
    points = {p.attributes.get("askfirst.tool"): p for p in counter.data.data_points}
    assert (counter.name, points.keys()) == ("askfirst.decisions", {"find", "refund", None})
    assert (points["refund"].value, dict(points["refund"].attributes)) == (
        1,
        {
            "askfirst.kind": "ask",
            "askfirst.rule": "unresolved_target",
            "askfirst.subject": "call",
            "askfirst.tool": "refund",
            "askfirst.enforced": False,
        },
    )


def use(chat, name, **args):
    block = {"type": "tool_use", "id": name, "name": name, "input": args}
    ran = []
    for each in chat.tool_use({"content": [block]}):
        chat.tool_result(each, "Done.")
        ran.append(each.name)
    return ran


def test_the_id_and_the_mode_last_through_a_save_and_the_inbox(project, tools):
    tools["export"]["enforce"], inbox = True, Inbox("inbox.db")
    policy = test_conformance.POLICY
    saved = Conversation(policy, enforce=False, conversation_id="ticket 7").save()
    chat = Conversation.restore(policy, saved, ask=inbox)
    chat.hear("Export the \x1b[2Jsales.")
    assert (use(chat, "refund", customer_id="C1"), use(chat, "export", layout="wide")) == (
        ["refund"],
        [],
    )
    [entry] = inbox.waiting()
    assert (entry.conversation_id, entry.request) == ("ticket 7", "Export the \x1b[2Jsales.")
    shown = project.cli("inbox", "--store", "inbox.db").out
    assert all(each in shown for each in ("Conversation: ticket 7", "Request: Export the"))
    assert "\x1b" not in shown

    inbox.answer(entry.id, "tall")
    with Conversation.resume(policy, inbox, entry.id) as chat:
        assert (chat.conversation_id, chat.system()) == ("ticket 7", "")
        assert use(chat, "refund", customer_id="C2") == ["refund"]


def test_a_watched_tool_adds_no_assumption_to_the_answer(tools):
    tools["export"] |= {"enforce": False}
    chat = Conversation({**test_conformance.POLICY, "max_rounds": 0})
    chat.hear("Export it.")
    assert use(chat, "export", layout="wide") == ["export"]
    list(chat.tool_use({"content": [{"type": "text", "text": "It is done."}]}))
    assert chat.text == "It is done."
