"""What follows from a reading, and what no reading can change."""

import pytest
from readers import OWNERS, POLICY, VISITS, cancel, food, move, vet

from askfirst import Call, Gate, Policy

V1, V2 = {"visit_id": "V-1"}, {"visit_id": "V-2"}


def outcome(decision):
    return decision.kind, decision.rule


def option(decision, part):
    return next(each for each in decision.questions[0].options if part in each)


def test_a_write_runs_when_the_reading_holds_its_values(reader):
    assert vet("歯の予約を取り消して").review([cancel("V-2")])[0].kind == "ask"
    decision = reader.reads(V2).decide(vet("歯の予約を取り消して"), cancel("V-2"))
    assert (decision.kind, decision.call, reader.calls) == ("allow", cancel("V-2"), 1)


def test_a_record_that_was_named_for_another_purpose_is_not_requested(reader):
    gate = vet("When is V-1?")
    decision = reader.reads().decide(gate, cancel("V-1"))
    assert outcome(decision) == ("deny", "not_requested")
    assert "Check with the user" in decision.message


@pytest.mark.parametrize(
    ("read", "given", "agrees"),
    [
        ("2026-03-13", "March 13, 2026", True),
        ("2026-03-13", "2026-03-13T00:00:00", True),
        ("2026-03-10", "tomorrow", True),
        ("2026-03-13T14:30", "2026-03-13 14:30:00", True),
        ("2026-03-13T14:30", "2:30 PM", True),
        ("20 kg", 20, True),
        ("1200", 1200.0, True),
        ("true", True, True),
        ("São Paulo", "sao paulo", True),
        ("2026-03-13", "2026-03-13T14:30", False),
        ("2026-03-13", 13, False),
        ("100 to 200", 100, False),
        ("-5", 5, False),
        ("1.2", 12, False),
        ("New York", "York", False),
        ("build", "/build", False),
        ("logs", "logs/*", False),
        ("false", True, False),
    ],
)
def test_values_compare_by_what_they_stand_for(reader, read, given, agrees):
    decision = reader.reads(V1 | {"day": read}).decide(vet("Verschieben"), move("V-1", given))
    assert (decision.kind == "allow") is agrees


@pytest.mark.parametrize(
    ("read", "given", "read_back", "reply", "agrees"),
    [
        ("Easter Sunday, Orthodox", "Easter Sunday", "Easter Sunday", "Yes.", True),
        ("The Harvest Fair", "harvest fair", "Harvest Fair", "That is correct.", True),
        ("Orthodox Easter", "Easter", "Orthodox Easter", "Yes.", False),
        ("Orthodox Easter", "Easter", "the holiday", "Yes.", False),
        ("Orthodox Easter", "Easter", "Easter", "Yes, Orthodox Easter.", False),
        ("Orthodox Easter", "Easter", "Easter", "Hm, what would that cost?", False),
        ("Whitsun", "Easter", "Easter", "Yes.", False),
        ("pre-Easter", "Easter", "Easter", "Yes.", False),
        ("10 to 12", "12", "12", "Yes.", False),
    ],
)
def test_a_shorter_name_agrees_only_if_the_user_has_just_said_yes_to_it(
    reader, read, given, read_back, reply, agrees
):
    gate = vet(f"Move V-1 to {read}.")
    gate.say(f"Shall I move V-1 to {read_back}?")
    gate.hear(reply)
    decision = reader.reads(V1 | {"day": read}).decide(gate, move("V-1", given))
    assert (decision.kind == "allow") is agrees


def test_another_value_is_put_to_the_user_and_never_to_the_agent(reader):
    gate = vet("push the jab to the end of the week")
    decision = reader.reads(V1 | {"day": "2026-03-13"}).decide(gate, move("V-1", "2026-03-14"))
    assert outcome(decision) == ("ask", "readings_differ")
    assert decision.questions[0].options == ["2026-03-13", "2026-03-14"]
    assert "03-13" not in decision.message + decision.evidence


@pytest.mark.parametrize("reply", ["V-1", "1", "the first"])
def test_a_pick_outranks_the_reader_and_costs_no_call(reader, reply):
    gate = vet("cancel the early one")
    assert len(reader.reads(V2).decide(gate, cancel("V-1")).questions[0].options) == 2
    gate.hear(reply)
    assert reader.decide(gate, cancel("V-1")).kind == "allow"
    assert reader.decide(gate, cancel("V-2")).kind == "deny"
    assert reader.calls == 1


def test_the_agent_is_told_what_the_user_picked(reader):
    gate = vet("cancel the early one")
    decision = reader.reads(V2).decide(gate, cancel("V-1"))
    gate.answer({"visit_id": option(decision, "Moss")})
    denial = reader.decide(gate, cancel("V-1"))
    assert outcome(denial) == ("deny", "contradicts_user")
    assert "V-2" in denial.message
    assert (reader.decide(gate, cancel("V-2")).kind, reader.calls) == ("allow", 1)


def test_open_values_are_asked_about_in_one_round(reader):
    gate = vet("more food please")
    decision = reader.reads({"kind": None, "kilos": None}).decide(gate, food("dry", 5))
    assert outcome(decision) == ("ask", "unstated_choice")
    assert [(q.fact, q.options) for q in decision.questions] == [
        ("kind", ["dry", "wet"]),
        ("kilos", []),
    ]
    gate.answer({"kind": "wet", "kilos": "cinco"})
    decision = reader.reads({"kind": "wet", "kilos": "5"}).decide(gate, food("dry", 5))
    assert decision.call == food("wet", 5)


def test_an_open_record_is_asked_about_though_the_rules_would_allow_it(reader):
    decision = reader.reads({"visit_id": None}).decide(vet("cancel Moss's"), cancel("V-2"))
    assert outcome(decision) == ("ask", "unresolved_target")
    assert len(decision.questions[0].options) == 2


def test_what_the_context_holds_is_not_asked_for(reader):
    reader.reads({"kind": None, "kilos": "5"})
    assert reader.decide(vet("fünf Kilo", context={"kind": "wet"}), food("wet", 5)).kind == "allow"
    wrong = reader.decide(vet("fünf Kilo", context={"kind": "wet"}), food("dry", 5))
    assert outcome(wrong) == ("deny", "contradicts_user")


def test_past_the_cap_only_the_open_value_is_assumed(reader):
    gate = vet("fünf Kilo Futter", max_rounds=0)
    decision = reader.reads({"kind": None, "kilos": "5"}).decide(gate, food("dry", 5))
    assert outcome(decision) == ("allow", "assumed")
    assert gate.say("Ordered.").text == "Ordered.\n\nAssumptions:\n- kind: dry"


def test_past_the_cap_a_value_that_may_not_be_assumed_is_handed_over(reader):
    gate = vet("dry food", max_rounds=0)
    decision = reader.reads({"kind": "dry", "kilos": None}).decide(gate, food("dry", 5))
    assert outcome(decision) == ("escalate", "cannot_assume")


def test_past_the_cap_a_value_that_the_reader_disputes_needs_a_yes(reader):
    gate = vet("5 kilos of dry food", max_rounds=0)
    decision = reader.reads({"kind": "dry", "kilos": "6"}).decide(gate, food("dry", 5))
    assert decision.questions[0].options == ["yes", "no"]
    gate.hear("yes")
    assert reader.decide(gate, food("dry", 5)).kind == "allow"
    assert reader.decide(gate, food("dry", 6)).kind != "allow"


def test_an_agent_that_has_checked_gets_past_a_reader_that_still_finds_nothing(reader):
    gate = vet("cancel V-1")
    assert reader.reads().decide(gate, cancel("V-1")).kind == "deny"
    gate.say("Do you want V-1 cancelled?")
    gate.hear("I said so")
    assert reader.decide(gate, cancel("V-1")).questions[0].options == ["yes", "no"]
    gate.hear("yes")
    assert (reader.decide(gate, cancel("V-1")).kind, reader.calls) == ("allow", 1 + 1)


def test_a_reading_is_reused_and_each_call_that_runs_is_struck_from_it(reader):
    gate = vet("annule les deux")
    reader.reads(V1, V2)
    for id in ("V-1", "V-2"):
        assert reader.decide(gate, cancel(id)).kind == "allow"
        gate.observe(cancel(id), "Cancelled.")
    again = Call("cancel_visit", {"visit_id": "V-1", "note": "once more"})
    assert (reader.decide(gate, again).kind, reader.calls) == ("deny", 1)


def test_a_call_that_failed_may_be_tried_again(reader):
    gate = vet("annule le premier")
    assert reader.reads(V1).decide(gate, cancel("V-1")).kind == "allow"
    gate.observe(cancel("V-1"), "timed out", error=True)
    assert reader.decide(gate, cancel("V-1")).kind == "allow"


def test_one_request_covers_one_call_of_a_turn(reader):
    other = Call("cancel_visit", {"visit_id": "V-1", "note": "again"})
    decisions = reader.reads(V1).turn(vet("annule le premier"), cancel("V-1"), other)
    assert [each.kind for each in decisions] == ["allow", "deny"]


def test_each_value_of_a_list_must_be_in_the_reading(reader):
    reader.reads({"visit_ids": "V-1"})
    both = Call("cancel_visits", {"visit_ids": ["V-1", "V-2"]})
    assert outcome(reader.decide(vet("den ersten"), both)) == ("deny", "not_requested")
    reader.reads({"visit_ids": "V-2"}, {"visit_ids": "V-1"})
    assert reader.decide(vet("beide"), both).kind == "allow"


def test_a_reading_is_taken_anew_when_the_user_speaks_or_a_lookup_brings_records(reader):
    gate = vet("annule le vaccin")
    reader.reads(V1).decide(gate, cancel("V-1"))
    gate.observe(Call("list_visits", {"owner_id": "O-1"}), VISITS)
    reader.decide(gate, cancel("V-1"))
    assert reader.calls == 1
    gate.observe(
        Call("list_visits", {"owner_id": "O-1"}), [*VISITS, VISITS[1] | {"visit_id": "V-3"}]
    )
    assert outcome(gate.review([cancel("V-1")])[0])[0] == "ask"
    gate.hear("celui de Biscuit")
    assert (reader.decide(gate, cancel("V-1")).kind, reader.calls) == ("allow", 2)


def test_a_restored_gate_decides_alike_with_no_reader(reader):
    gate = vet("cancel the early one")
    reader.reads(V2).reader.read(gate, [cancel("V-1")])
    restored = Gate.restore(Policy.load(POLICY), gate.save())
    assert restored.review([cancel("V-1")]) == gate.review([cancel("V-1")])
    restored = Gate.restore(Policy.load(POLICY), restored.save())
    restored.hear("V-1")
    assert restored.review([cancel("V-1")])[0].kind == "allow"


def test_a_read_costs_a_call_only_if_the_rules_would_ask(reader):
    notes, reader = Call("show_notes", V2), reader.reads(V2)
    assert (reader.decide(vet("notes for Moss"), notes).kind, reader.calls) == (
        "allow",
        0,
    )
    assert (reader.decide(vet("歯のメモ"), notes).kind, reader.calls) == ("allow", 1)
    assert outcome(reader.reads().decide(vet("メモ"), notes)) == ("ask", "unresolved_target")


def test_a_write_with_no_rules_costs_no_call(reader):
    assert (reader.decide(vet("hello"), Call("log_note", {})).kind, reader.calls) == ("allow", 0)


def test_the_reader_never_decides_an_identity(reader):
    gate = Gate(Policy.load(POLICY))
    gate.hear("Ida Berg here, 5 kilos of dry food")
    gate.observe(Call("find_owner", {"name": "Ida Berg"}), OWNERS)
    reader.reads({"owner_id": "O-1", "kind": "dry", "kilos": "5"})
    assert [each.fact for each in reader.decide(gate, food("dry", 5)).questions] == ["phone"]
    assert reader.calls == 0


def test_it_cannot_resolve_an_id_that_no_grounded_lookup_returned(reader):
    gate = vet("cancel it")
    gate.observe(Call("list_visits", {"owner_id": "O-2"}), [{"visit_id": "V-9", "pet": "Rex"}])
    for id in ("V-9", "V-404"):
        trial = Gate.restore(Policy.load(POLICY), gate.save())
        assert reader.reads({"visit_id": id}).decide(trial, cancel(id)).kind != "allow"
    assert "V-9" not in reader.sent


def test_it_meets_no_precondition(reader):
    rules = {"args": {"visit_id": {"entity": "visit"}}, "after": [{"tool": "show_notes"}]}
    gate = vet("annule le vaccin", tools=POLICY["tools"] | {"cancel_visit": rules})
    assert reader.reads(V1).decide(gate, cancel("V-1")).rule == "unmet_precondition"


def test_it_lifts_no_hold(reader):
    gate = vet("cancel V-1")
    gate.say("Shall I cancel V-1?")
    assert reader.reads(V1).decide(gate, cancel("V-1")).rule == "awaiting_answer"


def test_a_request_for_a_person_is_honoured_in_any_language(reader):
    reader.reads(person="担当者と話したい", language="ja")
    decision = reader.decide(vet("もういい。担当者と話したい"), cancel("V-1"))
    assert outcome(decision) == ("escalate", "handoff_requested")


@pytest.mark.parametrize(("reply", "kind"), [("yes", "escalate"), ("no", "allow")])
def test_the_user_is_asked_if_only_the_reader_heard_such_a_request(reader, reply, kind):
    gate = vet("Peru rokotus, ja haluan puhua ihmiselle")
    decision = reader.reads(V1, person="haluan puhua ihmiselle").decide(gate, cancel("V-1"))
    assert decision.questions[0].text == "Would you like to speak to a person?"
    gate.hear(reply)
    assert (reader.decide(gate, cancel("V-1")).kind, reader.calls) == (kind, 1)


def test_a_request_for_a_person_that_the_user_never_wrote_is_ignored(reader):
    reader.reads(V1, person="quiero una persona")
    assert reader.decide(vet("annule le vaccin"), cancel("V-1")).kind == "allow"


def test_the_gate_speaks_the_language_of_the_reading_and_takes_no_other_yes(reader):
    def asks(gate):
        return reader.reads(V1, language="pt-BR", person="gente").decide(gate, cancel("V-1"))

    for reply, kind in [("Sim!", "escalate"), ("não", "allow"), ("ja", "allow")]:
        gate = vet("cancela a vacina, gente")
        assert asks(gate).questions[0].options == ["sim", "não"]
        gate = Gate.restore(Policy.load(POLICY), gate.save())
        gate.hear(reply)
        assert reader.reads(V1, language="pt").decide(gate, cancel("V-1")).kind == kind
