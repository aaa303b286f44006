"""A reader that is down, slow or talking nonsense."""

import pytest
from model_server import Drop, Fail, Hang, Raw, Say
from readers import Scripted, cancel, food, reading, vet

from askfirst import InputError, Reader

FAULTS = {
    "refused": (Fail(400, "cannot read: cancel V-1"), "HTTP 400"),
    "wrong key": (Fail(401), "OPENAI_API_KEY"),
    "down": (Fail(503), "no reading in"),
    "dropped": (Drop(), "no reading in"),
    "slow": (Hang(), "request_timeout"),
    "no reply": (Raw(b"<html>"), "openai:scripted"),
    "prose": ("Sure, go ahead!", "not a JSON object"),
    "cut off": (Say('{"calls": [{"visit_id": "V-1"', cut_off=True), "not a JSON object"),
    "no list": ('{"calls": "V-1"}', "not a list"),
    "made-up id": (reading({"visit_id": "V-404"}), "none of the values"),
    "nested": (reading({"visit_id": ["V-1"]}), "not one short value"),
    "endless": (reading(*[{"visit_id": "V-1"}] * 500), "over 200 calls"),
}


@pytest.mark.parametrize(("step", "why"), FAULTS.values(), ids=FAULTS)
def test_the_user_is_asked_to_confirm_and_the_log_says_why(server, caplog, step, why):
    waits = "no reading in" in why or isinstance(step, Hang | Raw)
    reader, gate = Scripted(server, request_timeout=0.3 if waits else 60), vet("cancel V-1")
    server.script = lambda body: step
    decision = reader.decide(gate, cancel("V-1"))
    assert (decision.kind, decision.rule) == ("ask", "no_reading")
    assert "V-1" in decision.questions[0].text
    assert why in decision.evidence
    assert why in caplog.text
    assert "V-1" not in caplog.text
    gate.hear("yes")
    made = reader.calls
    assert reader.decide(gate, cancel("V-1")).kind == "allow"
    assert waits or reader.calls == made


@pytest.mark.parametrize("reply", ["no", "nein", "いいえ", "hmm", "yes?", "yes, but not today", ""])
def test_nothing_but_a_yes_confirms(reader, reply):
    reader.server.script = lambda body: "nonsense"
    gate = vet("cancel V-1")
    reader.decide(gate, cancel("V-1"))
    gate.hear(reply)
    assert reader.decide(gate, cancel("V-1")).kind != "allow"


def test_a_call_that_was_turned_down_for_another_is_not_offered_again(reader):
    reader.server.script = lambda body: "nonsense"
    gate = vet("Five kilos of food, please.")
    assert reader.decide(gate, food("dry", 5)).rule == "no_reading"
    gate.hear("No, wet")
    assert reader.decide(gate, food("dry", 5)).kind == "deny"
    assert "wet" in reader.decide(gate, food("wet", 5)).questions[0].text


def test_a_yes_covers_that_call_and_no_other(reader):
    reader.server.script = lambda body: "nonsense"
    gate = vet("fünf Kilo Trockenfutter", context={"language": "de"})
    question = reader.decide(gate, food("dry", 5)).questions[0]
    assert "dry" in question.text
    assert "5" in question.text
    gate.answer({question.fact: "Ja, bitte!"})
    assert reader.decide(gate, food("dry", 5)).kind == "allow"
    assert reader.decide(gate, food("dry", 50)).kind == "ask"


def test_a_failure_never_offers_a_guessed_record_for_a_yes(reader):
    reader.server.script = lambda body: "nonsense"
    decision = reader.decide(vet("cancel my visit"), cancel("V-1"))
    assert (decision.kind, decision.rule) == ("ask", "unresolved_target")
    assert "yes" not in decision.questions[0].options


def test_with_a_reader_in_the_policy_the_rules_never_decide_a_write_alone():
    [decision] = vet("cancel V-1", reader="openai:scripted").review([cancel("V-1")])
    assert (decision.kind, decision.rule) == ("ask", "no_reading")


def test_a_request_too_long_to_read_is_confirmed_and_not_cut(reader):
    decision = reader.decide(vet("cancel V-1. " + "And so on. " * 3000), cancel("V-1"))
    assert (decision.rule, reader.calls) == ("no_reading", 0)
    assert "too long" in decision.evidence


@pytest.mark.parametrize(
    ("model", "keys", "part"),
    [
        ("opnai:gpt", {}, "openai:gpt"),
        ("openai:gpt", {}, "OPENAI_API_KEY"),
        ("local", {"request_timeout": 0}, "request_timeout"),
        (7, {}, "model's name"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_conversation(model, keys, part):
    with pytest.raises(InputError, match=part):
        Reader(model, **keys)
