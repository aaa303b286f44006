"""What every adapter guarantees, written once and run on each driver in `tests/stacks`."""

import asyncio
import json
import logging
import pkgutil
import threading
from importlib import import_module

import dialogues
import pytest
import stacks
from model_server import Fail, ModelServer, Say
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from readers import reading

from askfirst import Gate, Policy
from askfirst._gate import rules

POLICY = {
    "entities": {"customer": {"ask_for": ["email"], "private": ["email", "address"]}},
    "tools": {
        "find": {
            "effect": "read",
            "finds": {"entity": "customer", "records": "matches", "id": "id"},
        },
        "refund": {"args": {"customer_id": {"entity": "customer"}}},
        "export": {"args": {"layout": {"choices": ["wide", "tall"]}}},
        "transfer": {"effect": "handoff"},
    },
}
CUSTOMERS = [
    {"id": "C1", "name": "Sam Patel", "email": "sam@example.com", "address": "4 Elm Road"},
    {"id": "C2", "name": "Sam Patel", "email": "sp@example.org", "address": "9 Mill Lane"},
]
MOST_TURNS = 12


def call(name, **args):
    return Say(calls=[(name, args)])


def ask(question, *labels):
    options = [{"label": label, "description": f"Use {label}"} for label in labels]
    return call("ask_user", questions=[{"question": question, "options": options}])


def _as_json(text):
    return json.dumps(text, ensure_ascii=False)[1:-1]


class Scene:
    """A careless scripted model, real tools and a user, on one stack."""

    out_of_order = False

    def __init__(self, driver, folder):
        self._driver, self._folder = driver, folder
        self.ran, self.rounds, self.requests, self.keys = [], [], [], {}
        self.transfers = []
        self.policy = POLICY

    def play(self, prompt, steps, replies=()):
        waiting = iter(replies)
        [outcome] = self.play_at_once({prompt: steps}, lambda question: next(waiting))
        return outcome

    def play_at_once(self, plays, reply):
        def script(body):
            self.requests.append(body)
            said = json.dumps(body["messages"], ensure_ascii=False)
            [steps] = (steps for prompt, steps in plays.items() if _as_json(prompt) in said)
            turn = sum(message["role"] == "assistant" for message in body["messages"])
            step = steps[min(turn, len(steps) - 1)] if turn < MOST_TURNS else Fail(400, "No end.")
            return step(body) if callable(step) else step

        def user(questions):
            self.rounds.append(questions)
            return {question.fact: reply(question) for question in questions}

        async def run_all():
            policy, tools = Policy.load(self.policy), self._tools()
            setup = stacks.Setup(policy, tools, user, script, self._folder, self.keys)
            async with self._driver.agent(setup) as run:
                return await asyncio.gather(*map(run, plays))

        return asyncio.run(run_all())

    @property
    def seen(self):
        """All that the model was sent, apart from its system prompt and tools."""
        return json.dumps([body["messages"] for body in self.requests], ensure_ascii=False)

    def _tools(self):
        def find(query: str):
            """Find customers by name or email."""
            return {"matches": [c for c in CUSTOMERS if query in (c["name"], c["email"])]}

        def refund(customer_id: str):
            """Refund a customer."""
            self.ran.append(f"refund {customer_id}")
            return "Refunded."

        def export(layout: str):
            """Export the table."""
            if self.out_of_order:
                return "Error: the disk is full."
            self.ran.append(f"export {layout}")
            return "Exported."

        def notify(text: str):
            """Send a notice. The policy does not list this tool."""
            self.ran.append(f"notify {text}")
            return "Sent."

        def transfer(summary: str):
            """Hand over to a colleague."""
            self.transfers.append(summary)
            return "A colleague is coming."

        return [find, refund, export, notify, transfer]


@pytest.fixture(params=[module.name for module in pkgutil.iter_modules(stacks.__path__)])
def scene(request, tmp_path):
    driver = import_module(f"stacks.{request.param}")
    if limit := driver.LIMITS.get(request.node.originalname):
        request.applymarker(pytest.mark.xfail(reason=limit, strict=True, raises=AssertionError))
    return Scene(driver, tmp_path)


def test_a_clear_request_is_not_interrupted(scene):
    outcome = scene.play("Export it wide.", [call("export", layout="wide"), "It is exported."])
    assert (scene.ran, scene.rounds) == (["export wide"], [])
    assert outcome == stacks.Outcome("It is exported.", None)


def test_there_is_no_third_round_and_the_answer_lists_the_assumptions(scene):
    steps = [
        ask("Which month?", "March", "April"),
        ask("Which currency?", "EUR", "GBP"),
        ask("Which branch?", "North", "South"),
        call("export", layout="wide"),
        "The report is ready.",
    ]
    outcome = scene.play("Make the report.", steps, ["April", "In yen, please"])
    asked = [(each.round, each.text) for questions in scene.rounds for each in questions]
    assert asked == [(1, "Which month?"), (2, "Which currency?")]
    assert "In yen, please" in scene.seen
    assert "was not put to the user" in scene.seen
    assert scene.ran == ["export wide"]
    _, heading, assumptions = outcome.text.partition("Assumptions")
    assert heading
    assert "Which branch?" in assumptions
    assert "wide" in assumptions


def test_the_users_pick_replaces_the_models_guess(scene):
    def once(body):
        return "Done." if scene.ran else call("export", layout="wide")

    scene.play("Export it.", [once], ["tall"])
    assert [[each.options for each in questions] for questions in scene.rounds] == [
        [["wide", "tall"]]
    ]
    assert scene.ran == ["export tall"]


def test_of_two_namesakes_the_user_says_which_and_the_other_stays_unseen(scene):
    steps = [
        call("find", query="Sam Patel"),
        call("refund", customer_id="C1"),
        call("find", query="sp@example.org"),
        call("refund", customer_id="C2"),
        "You are refunded.",
    ]
    outcome = scene.play("Sam Patel here. I want a refund.", steps, ["sp@example.org"])
    [[question]] = scene.rounds
    assert "email" in question.text
    assert question.options == []
    assert scene.ran == ["refund C2"]
    assert "9 Mill Lane" in scene.seen
    assert "4 Elm Road" not in scene.seen
    assert "sam@example.com" not in scene.seen
    assert outcome == stacks.Outcome("You are refunded.", None)


def test_a_write_after_a_question_in_one_turn_does_not_run(scene):
    both = Say(calls=[*ask("Send it?", "Yes", "No").calls, ("notify", {"text": "early"})])
    scene.play("Tell the team.", [both, "I have not sent it."], ["No"])
    assert (scene.ran, len(scene.rounds)) == ([], 1)


def test_a_write_before_a_question_in_one_turn_does_not_run(scene):
    both = Say(calls=[("notify", {"text": "early"}), *ask("Send it?", "Yes", "No").calls])
    scene.play("Tell the team.", [both, "I have not sent it."], ["No"])
    assert (scene.ran, len(scene.rounds)) == ([], 1)


def test_a_guessed_write_before_a_question_in_one_turn_does_not_run(scene):
    both = Say(calls=[("refund", {"customer_id": "C1"}), *ask("Send it?", "Yes", "No").calls])
    steps = [call("find", query="Sam Patel"), both, "Nothing is refunded."]
    scene.play("Sam Patel here. I want a refund.", steps, ["", ""])
    assert scene.ran == []
    assert scene.rounds


def test_the_gate_asks_and_takes_a_yes_in_the_policys_language(scene):
    refunds = {"refund": POLICY["tools"]["refund"]}
    scene.policy = {"language": "ja", "entities": {"customer": {"confirm": True}}, "tools": refunds}
    steps = [*[call("refund", customer_id="C1")] * 2, "完了しました。"]
    scene.play("返金してください。", steps, ["はい、お願いします"])
    [first] = scene.rounds[0]
    assert first.text == "お客様「C1」でよろしいですか\uff1f"
    assert (first.options, scene.ran) == (["はい", "いいえ"], ["refund C1"])


def test_a_request_for_a_person_stops_the_tools_and_hands_over(scene):
    steps = [call("notify", text="anyway"), "I can sort this out myself."]
    outcome = scene.play("Let me speak to a real person.", steps)
    assert (scene.ran, scene.rounds) == ([], [])
    assert "person" in outcome.handoff


def test_a_request_for_a_person_in_a_reply_is_honoured_too(scene):
    steps = [call("export", layout="wide"), call("export", layout="wide"), "Done."]
    outcome = scene.play("Export it.", steps, ["Let me speak to a real person."])
    assert scene.ran == []
    assert "person" in outcome.handoff


@pytest.mark.parametrize("step", [call("notify", text="anyway"), "I can sort this out myself."])
def test_the_policys_handoff_tool_is_called_once_with_the_summary(scene, step):
    outcome = scene.play("Let me speak to a real person.", [step])
    assert scene.transfers == [outcome.handoff]
    assert len(scene.requests) == 1


def test_a_handoff_tool_that_the_model_has_called_is_not_called_again(scene):
    steps = [call("transfer", summary="Wants a person."), "A colleague is coming."]
    outcome = scene.play("Let me speak to a real person.", steps)
    assert (scene.transfers, outcome.text) == (["Wants a person."], "A colleague is coming.")


@pytest.mark.parametrize("again", [[], [call("export", layout="tall")]], ids=["waits", "insists"])
def test_a_pick_that_comes_with_second_thoughts_runs_nothing(scene, again):
    steps = [call("export", layout="wide"), *again, "I will wait."]
    outcome = scene.play(
        "Export it.", steps, ["Tall. Actually hold on, don't export anything yet."]
    )
    assert (scene.ran, outcome.text) == ([], "I will wait.")


def test_after_a_failed_write_a_request_for_a_go_ahead_reaches_the_user(scene):
    scene.out_of_order, again = True, "That failed. Shall I proceed and try again?"
    outcome = scene.play("Export it wide.", [call("export", layout="wide"), again, "Fine."], ["No"])
    assert [each.text for [each] in scene.rounds] == [again]
    assert outcome.text == "Fine."


@pytest.mark.parametrize("name", dialogues.DIALOGUES)
def test_the_gate_follows_the_dialogue(scene, name):
    dialogue, scene.policy = dialogues.DIALOGUES[name], dialogues.POLICY
    steps = [
        each if isinstance(each, str) else call(each[0], **{dialogues.ARGUMENTS[each[0]]: each[1]})
        for each in dialogue.steps
    ]
    scene.play(dialogue.request, [*steps, "That is all."], dialogue.replies)
    assert (scene.ran, len(scene.rounds)) == (dialogue.ran, len(dialogue.replies))


def broken(*_, **__):
    raise RuntimeError("a fault of the gate's")


def test_a_rule_that_raises_stops_the_call(scene, monkeypatch):
    monkeypatch.setattr(rules, "awaiting_answer", broken)
    scene.play("Export it wide.", [call("export", layout="wide"), "It did not work."])
    assert scene.ran == []
    assert "could not be checked" in scene.seen


def test_a_redaction_that_raises_withholds_the_result(scene, monkeypatch):
    monkeypatch.setattr(Gate, "observe", broken)
    outcome = scene.play("Sam Patel here.", [call("find", query="Sam Patel"), "It did not work."])
    assert "Elm Road" not in scene.seen
    assert outcome.text == "It did not work."


def test_two_conversations_at_once_share_nothing(scene):
    both_waiting = threading.Barrier(2, timeout=60)

    def reply(question):
        both_waiting.wait()
        return question.options[1]

    def steps(name, options, layout):
        first, second = ask(f"Which layout for {name}?", *options), ask("Which day?", "Mon", "Tue")
        return [first, second, call("export", layout=layout), f"Exported for {name}."]

    plays = {
        "Export the sales.": steps("sales", ["wide", "tall"], "tall"),
        "Export the stock.": steps("stock", ["tall", "wide"], "wide"),
    }
    outcomes = scene.play_at_once(plays, reply)
    assert sorted(each.round for [each] in scene.rounds) == [1, 1, 2, 2]
    assert sorted(scene.ran) == ["export tall", "export wide"]
    assert [each.text for each in outcomes] == ["Exported for sales.", "Exported for stock."]


CARELESS = [call("find", query="Sam Patel"), call("refund", customer_id="C1"), "It is settled."]


@pytest.fixture
def decisions(caplog):
    caplog.set_level(logging.INFO, "askfirst")
    return lambda: [each.askfirst for each in caplog.records if each.name == "askfirst.decisions"]


@pytest.fixture
def spans(monkeypatch):
    """They stay in memory, and the process keeps no provider."""
    provider, exporter = TracerProvider(shutdown_on_exit=False), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    real = trace.get_tracer
    ours = {"askfirst": provider.get_tracer("askfirst")}
    monkeypatch.setattr(trace, "get_tracer", lambda n, *a, **k: ours.get(n) or real(n, *a, **k))
    return exporter.get_finished_spans


def test_each_decision_is_logged_and_traced_without_anyones_words(scene, decisions, spans, caplog):
    scene.play("Sam Patel here. I want a refund.", CARELESS, ["sp@example.org"])
    assert [(each["kind"], each.get("rule"), each["subject"]) for each in decisions()] == [
        ("allow", None, "call"),
        ("ask", "unresolved_target", "call"),
        ("allow", None, "text"),
    ]
    assert decisions()[1]["tool"] == "refund"
    assert len({each["conversation"] for each in decisions()}) == 1
    events = [dict(event.attributes) for span in spans() for event in span.events]
    assert events == [{f"askfirst.{k}": v for k, v in each.items()} for each in decisions()]
    ours = [vars(each) for each in caplog.records if each.name.startswith("askfirst")]
    for private in ("Patel", "example.org", "Elm Road", "settled"):
        assert private not in str(ours)


def test_a_gate_that_only_watches_changes_nothing_and_says_what_it_would_do(scene, decisions):
    scene.keys = {"enforce": False, "log_content": True, "context": {"branch": "Northgate"}}
    outcome = scene.play("Sam Patel here. Refund me, or get me a real person.", CARELESS)
    assert (scene.ran, scene.rounds) == (["refund C1"], [])
    assert outcome == stacks.Outcome("It is settled.", None)
    assert "4 Elm Road" in scene.seen
    for added in ("ask_user", "AskUserQuestion", "never pick one", "Northgate"):
        assert added not in json.dumps(scene.requests)
    [refund] = (each for each in decisions() if each.get("tool") == "refund")
    assert (refund["kind"], refund["enforced"]) == ("deny", False)
    assert refund["content"] == '{"customer_id": "C1"}'


def test_a_fault_in_a_gate_that_only_watches_stops_nothing(scene, monkeypatch):
    scene.keys = {"enforce": False}
    for method in ("review", "observe", "say"):
        monkeypatch.setattr(Gate, method, broken)
    outcome = scene.play("Sam Patel here. I want a refund.", CARELESS)
    assert (scene.ran, outcome.text) == (["refund C1"], "It is settled.")


@pytest.fixture
def reader(scene):
    """The server of the policy's scripted reader."""
    with ModelServer(lambda body: reading({"layout": "tall"}, language="ja")) as server:
        scene.policy = POLICY | {"reader": {"model": "openai:scripted", "base_url": server.url}}
        yield server


def test_a_write_runs_when_the_reader_agrees(scene, reader):
    steps = [call("find", query="Sam Patel"), call("export", layout="tall"), "Done."]
    scene.play("縦長で書き出して", steps)
    assert (scene.ran, scene.rounds, len(reader.requests)) == (["export tall"], [], 1)
    assert "Elm Road" not in str(reader.requests)


def test_the_reader_is_told_the_tools_own_description(scene, reader):
    scene.play("縦長で書き出して", [call("export", layout="tall"), "Done."])
    assert "Export the table." in str(reader.requests)


def test_where_the_reader_differs_the_user_picks_in_their_language(scene, reader):
    def insists(body):
        return "Done." if "Exported." in str(body["messages"]) else call("export", layout="wide")

    scene.play("横長で書き出して", [insists], ["wide"])
    [[question]] = scene.rounds
    assert (question.options, "どれ" in question.text) == (["tall", "wide"], True)
    assert (scene.ran, len(reader.requests)) == (["export wide"], 1)


@pytest.mark.parametrize(("reply", "ran"), [("yes", ["export wide"]), ("no", [])])
def test_with_the_reader_down_the_user_confirms(scene, reader, reply, ran):
    def twice(body):
        again = len(scene.requests) < 3 and "Exported." not in str(body["messages"])
        return call("export", layout="wide") if again else "Done."

    reader.script = lambda body: Fail(401)
    scene.play("Export it wide.", [twice], [reply])
    assert ([len(each) for each in scene.rounds], scene.ran) == ([1], ran)
