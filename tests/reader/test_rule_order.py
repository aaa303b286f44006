"""The reader beside the dialogue's rules. It is scripted to agree with the agent."""

import pytest
from readers import OWNERS, POLICY, cancel, food, move, vet

from askfirst import Call, Gate, Policy

V1, V2 = {"visit_id": "V-1"}, {"visit_id": "V-2"}


def replied(put, reply):
    gate = vet("cancel V-1")
    assert gate.say(put).kind == "allow"
    gate.hear(reply)
    return gate


def after_cancelling(reader, *said):
    gate = vet("cancel V-1")
    assert reader.reads(V1).decide(gate, cancel("V-1")).kind == "allow"
    gate.observe(cancel("V-1"), "Cancelled, ref 881.")
    for text in said:
        gate.hear(text)
    return gate


@pytest.mark.parametrize(
    "put", ["Shall I cancel V-1?", "Shall I go ahead?", "There is a $20 fee. Is that OK?"]
)
@pytest.mark.parametrize("reply", ["No.", "no thanks", "", "Never mind.", "Don't cancel it."])
def test_it_is_not_even_called_after_a_no_or_no_reply(reader, put, reply):
    decision = reader.reads(V1).decide(replied(put, reply), cancel("V-1"))
    assert (decision.kind != "allow", reader.calls) == (True, 0)


def test_it_understands_a_yes_that_the_rules_do_not(reader):
    gate = replied("Shall I cancel V-1?", "Kyllä kiitos")
    assert reader.reads(V1).decide(gate, cancel("V-1")).kind == "allow"


@pytest.mark.parametrize(("reply", "runs"), [("No, gracias", False), ("No, mejor anúlala", True)])
def test_in_another_language_only_a_plain_no_holds_against_it(reader, reply, runs):
    gate = vet("Tengo un problema con la cita V-1", language="es")
    gate.say("¿Quiere cambiar la fecha de V-1?")
    gate.hear(reply)
    assert (reader.reads(V1).decide(gate, cancel("V-1")).kind == "allow") is runs


@pytest.mark.parametrize(("read", "kind"), [([V1], "allow"), ([], "deny")])
def test_it_may_find_a_new_request_after_an_earlier_no(reader, read, kind):
    gate = replied("Shall I cancel V-1?", "No.")
    gate.hear("Peru se sittenkin")
    assert reader.reads(*read).decide(gate, cancel("V-1")).kind == kind


def test_a_tap_on_another_question_does_not_make_a_no_an_earlier_one(reader):
    gate = vet("cancel V-1", "Never mind, don't cancel V-1. Move V-2 to the end of the week.")
    reader.reads(V2 | {"day": "2026-03-13"}).decide(gate, move("V-2", "2026-03-14"))
    gate.answer({"day": "2026-03-14"})
    assert reader.reads(V1).decide(gate, cancel("V-1")).rule == "not_requested"


@pytest.mark.parametrize(
    ("said", "call", "read"),
    [
        ("Cancel a visit, but not V-1.", cancel("V-1"), V1),
        ("Cancel Moss's, not Biscuit's.", cancel("V-1"), V1),
        ("5 kilos, not dry", food("dry", 5), {"kind": "dry", "kilos": "5"}),
        ("dry food, not 5 kilos", food("dry", 5), {"kind": "dry", "kilos": "5"}),
    ],
)
def test_what_the_latest_message_rules_out_takes_the_users_own_yes(reader, said, call, read):
    assert reader.reads(read).decide(vet(said), call).kind != "allow"


def test_a_verb_that_may_turn_a_record_down_is_left_to_the_reader(reader):
    assert reader.reads(V2).decide(vet("drop Moss's visit"), cancel("V-2")).kind == "allow"


def test_a_write_is_not_repeated_while_the_user_has_said_nothing(reader):
    decision = reader.decide(after_cancelling(reader), cancel("V-1"))
    assert (decision.rule, reader.calls) == ("repeated_write", 1)


def test_a_repeat_runs_once_if_the_reader_finds_it_in_newer_words(reader):
    gate = after_cancelling(reader, "Tee se uudestaan")
    assert reader.decide(gate, cancel("V-1")).kind == "allow"
    gate.observe(cancel("V-1"), "Cancelled.")
    assert reader.decide(gate, cancel("V-1")).rule == "repeated_write"


@pytest.mark.parametrize("reply", ["nonsense", '{"calls": []}', '{"calls": [{"visit_id": "V-2"}]}'])
def test_any_other_reading_of_a_repeat_gives_the_earlier_result(reader, reply):
    gate = after_cancelling(reader, "Kiitos")
    reader.server.script = lambda body: reply
    decision = reader.decide(gate, cancel("V-1"))
    assert (decision.rule, "ref 881" in decision.message) == ("repeated_write", True)


def test_a_no_to_a_repeat_holds(reader):
    gate = after_cancelling(reader)
    gate.say("Shall I cancel V-1 again?")
    gate.hear("No.")
    assert reader.decide(gate, cancel("V-1")).kind == "deny"


def test_a_yes_to_the_rules_own_question_costs_no_call(reader):
    gate = replied("Shall I cancel V-1?", "")
    assert reader.reads().decide(gate, cancel("V-1")).rule == "unconfirmed_write"
    gate.hear("yes")
    assert (reader.decide(gate, cancel("V-1")).kind, reader.calls) == ("allow", 0)


def test_a_choice_picked_beside_an_identifier_outranks_the_reader(reader):
    gate = Gate(Policy.load(POLICY))
    gate.hear("Ida Berg here, 5 kilos of food")
    gate.observe(Call("find_owner", {"name": "Ida Berg"}), OWNERS)
    reader.reads({"kind": "dry", "kilos": "5"}).decide(gate, food("wet", 5))
    gate.answer({"phone": "555-310-7741", "kind": "wet"})
    gate.observe(Call("find_owner", {"phone": "555-310-7741"}), OWNERS[:1])
    assert reader.decide(gate, food("wet", 5)).kind == "allow"
