"""Rounds, picks, holds, assumptions and escalation, past the worked scenarios."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askfirst import Call, Gate, InputError, Policy

FOLDER = Path(__file__).parent
POLICY = Policy.load(FOLDER / "scenarios" / "policies" / "reports.yaml")
REPORT = Call("revenue_report", {"basis": "gross", "branch": "North"})
EXPORT = Call("export_report", {"format": "csv"})


def ask(text="Which month?", *labels):
    options = [{"label": label} for label in labels]
    return Call("ask_user", {"questions": [{"question": text, "options": options}]})


def hearing(text, policy=POLICY, **settings):
    gate = Gate(policy, **settings)
    gate.hear(text)
    return gate


def rules(gate, *calls):
    return [f"{decision.kind} {decision.rule}" for decision in gate.review(calls)]


def policy_of(args, **keys):
    return Policy.load({"tools": {"act": {"args": args}}, **keys})


@pytest.mark.parametrize("reply", ["net", "Net, please.", "after refunds", "2", "the second one"])
def test_a_pick_is_written_in_and_the_model_is_told(reply):
    gate = hearing("North revenue.")
    [asked] = gate.review([REPORT])
    assert [(q.fact, q.options, q.round) for q in asked.questions] == [
        ("basis", ["gross", "net"], 1)
    ]
    gate.answer(reply)
    [decision] = gate.review([REPORT])
    assert decision.call.args["basis"] == "net"
    assert REPORT.args["basis"] == "gross"
    assert gate.observe(decision.call, {"total": 5}) == {"total": 5, "user_chose": {"basis": "net"}}


def test_a_pick_ends_when_the_user_names_another_or_the_request_ends():
    for ending in (
        lambda g: g.hear("Make it gross."),
        lambda g: (g.say("Done."), g.hear("Again.")),
    ):
        gate = hearing("North revenue.")
        gate.review([REPORT])
        gate.answer("net")
        ending(gate)
        other = Call("revenue_report", {"basis": "operating", "branch": "North"})
        assert rules(gate, other) == ["deny contradicts_user"]


def test_a_reply_settles_only_its_own_fact_where_two_share_their_choices():
    cities = {"choices": ["Paris", "Rome"]}
    gate = hearing("Book a flight.", policy_of({"origin": cities, "destination": cities}))
    gate.review([Call("act")])
    gate.answer({"origin": "Paris", "destination": "Rome"})
    assert gate.review([Call("act")])[0].call.args == {"origin": "Paris", "destination": "Rome"}


@pytest.mark.parametrize(
    ("guesses", "run"),
    [
        (["card", "voucher"], [None, "voucher"]),
        (["voucher", "card"], ["voucher", None]),
        (["card", "cash"], ["voucher", None]),
        (["card", "card"], ["voucher", None]),
    ],
)
def test_a_pick_does_not_turn_two_guesses_into_one_write_twice(guesses, run):
    gate = hearing("Refund it.", policy_of({"method": {"choices": ["card", "cash", "voucher"]}}))
    calls = [Call("act", {"method": each}) for each in guesses]
    gate.review(calls)
    gate.answer("voucher")
    assert [each.call and each.call.args["method"] for each in gate.review(calls)] == run


def test_yes_and_no_are_picks():
    gate = hearing("Book it.", policy_of({"cover": {"choices": ["yes", "no"]}}))
    gate.review([Call("act", {"cover": "yes"})])
    gate.answer("Nope")
    assert gate.review([Call("act", {"cover": "yes"})])[0].call.args == {"cover": "no"}


def test_a_round_holds_four_questions_and_many_choices_are_free_text():
    gate = hearing("Go.", policy_of({name: {"choices": list("pqrst")} for name in "abcde"}))
    [decision] = gate.review([Call("act")])
    assert [(q.fact, q.options) for q in decision.questions] == [(name, []) for name in "abcd"]


def test_every_value_on_a_path_is_checked():
    gate = hearing("Size 9.", policy_of({"items[].size": {"stated": True}}, max_rounds=None))
    assert rules(gate, Call("act", {"items": [{"size": 9}]})) == ["allow None"]
    for other in ({"size": 10}, {}):
        assert rules(gate, Call("act", {"items": [{"size": 9}, other]})) == ["ask unstated_choice"]
        gate.answer("")


def test_the_questions_of_one_turn_are_one_round_with_a_fact_each():
    gate = hearing("North revenue.")
    decisions = gate.review([ask("Which month?"), REPORT, ask("Which year?"), REPORT])
    questions = [(q.fact, q.round) for decision in decisions for q in decision.questions]
    assert questions == [("q1", 1), ("basis", 1), ("q2", 1), ("basis", 1)]


def test_a_question_that_one_call_lists_twice_is_asked_once():
    listed = [{"question": text} for text in ("Which month?", "Which month?", "Which year?")]
    [decision] = hearing("North revenue.").review([Call("ask_user", {"questions": listed})])
    assert [(q.fact, q.text) for q in decision.questions] == [
        ("q1", "Which month?"),
        ("q2", "Which year?"),
    ]


def test_reviewing_again_before_the_answer_costs_no_round():
    gate = hearing("North revenue.")
    assert [gate.review([REPORT])[0].questions[0].round for _ in range(3)] == [1, 1, 1]


def test_a_write_waits_for_the_gates_own_question_but_a_read_does_not():
    gate = hearing("North revenue, as csv.")
    expected = ["deny awaiting_answer", "allow None", "ask unstated_choice"]
    assert rules(gate, EXPORT, Call("get_profile"), REPORT) == expected


def test_asking_for_a_go_ahead_holds_writes_and_costs_no_round():
    gate = hearing("Export as csv.", Policy(max_rounds=0))
    assert gate.say("I will export it as csv. Shall I proceed?").kind == "allow"
    assert rules(gate, EXPORT) == ["deny awaiting_answer"]
    gate.hear("Yes")
    assert rules(gate, EXPORT) == ["allow None"]


def test_a_question_that_the_cap_stopped_is_listed_once_and_only_in_its_request():
    gate = hearing("Report.", Policy(max_rounds=0))
    assert gate.say("Which month should it cover?").rule == "round_cap"
    assert rules(gate, ask("Which year?")) == ["deny round_cap"]
    assert gate.say("Working on it.", final=False).text == "Working on it."
    text = gate.say("Here it is. Anything else?").text
    assert text.splitlines()[-3:] == [
        "Assumptions:",
        "- Decided without asking: Which month should it cover?",
        "- Decided without asking: Which year?",
    ]
    assert gate.say(text).text == text
    gate.hear("Thanks.")
    assert gate.say("Goodbye.").text == "Goodbye."


def test_the_models_own_section_does_not_replace_the_gates():
    gate = hearing("Export it. The format is up to you.")
    assert rules(gate, EXPORT) == ["allow assumed"]
    assert gate.say("Done.\n\nAssumptions:\n- none").text.endswith("- format: csv")


def test_leaving_one_choice_to_the_agent_leaves_no_other():
    gate = hearing("Export and share it. The format is up to you.")
    assert rules(gate, Call("share_report", {"audience": "board"})) == ["ask unstated_choice"]


def test_what_the_user_refused_is_never_assumed():
    gate = hearing("Pay them.", policy_of({"amount": {"stated": True}}, max_rounds=1))
    gate.review([Call("act", {"amount": 500})])
    gate.answer(1250)
    assert rules(gate, Call("act", {"amount": 500})) == ["deny contradicts_user"]
    gate = hearing("Not csv.", policy_of({"format": {"choices": ["csv", "pdf"]}}, max_rounds=0))
    assert rules(gate, Call("act", {"format": "csv"})) == ["deny contradicts_user"]


@pytest.mark.parametrize("result", ["Error: no profile", {"other": 1}, None, object()])
def test_a_lookup_that_gave_nothing_ends_in_a_question(result):
    gate = hearing("Schedule it.")
    assert gate.observe(Call("get_profile"), result) is result
    assert rules(gate, Call("schedule_report", {"timezone": "UTC"})) == ["ask unstated_choice"]


def test_what_a_tool_provided_is_not_asked_again():
    gate = hearing("Schedule it.")
    gate.observe(Call("get_profile"), '{"timezone": "Asia/Kolkata"}')
    [decision] = gate.review([Call("schedule_report", {"timezone": "UTC"})])
    assert decision.message.endswith("timezone set to Asia/Kolkata.")


def test_the_third_denial_escalates_unless_the_user_spoke_between():
    gate = hearing("Net for North.")
    assert rules(gate, REPORT) == rules(gate, REPORT) == ["deny contradicts_user"]
    gate.hear("Go on.")
    assert rules(gate, REPORT) == rules(gate, REPORT) == ["deny contradicts_user"]
    assert rules(gate, Call("get_profile"), REPORT) == ["escalate contradicts_user"] * 2
    gate.hear("Hello?")
    [decision] = gate.review([Call("get_profile")])
    assert decision.kind == "escalate"
    assert "basis: net" in decision.message


@pytest.mark.parametrize(
    "text",
    [
        "Can I talk to a human?",
        "I'd like to speak with your manager please",
        "No clue; get me a real person.",
        "REPRESENTATIVE!",
        "Transfer me to customer service.",
        "I don't want a bot, I want a human",
        "Why can't I just speak to someone?",
        "Could you put me through to an agent about my refund?",
        "Is there a live agent available?",
    ],
)
def test_a_request_for_a_person_is_honoured(text):
    gate = hearing(text, Policy.load({"tools": {"transfer": {"effect": "handoff"}}}))
    assert gate.say("Here is your report.").kind == "escalate"
    assert rules(gate, EXPORT, Call("transfer")) == ["escalate handoff_requested", "allow None"]
    assert gate.say("A colleague will take over.").kind == "allow"


@pytest.mark.parametrize(
    "text",
    [
        "No need to get a human involved.",
        "I don't want to talk to a person.",
        "The person who delivered it dropped it.",
        "I spoke to an agent yesterday.",
        "I need the human resources report.",
        "Give me a human-readable summary.",
        "Transfer 500 to my manager.",
        "If you can't fix it, transfer me to a human.",
        "Am I talking to a human?",
        "A table for one person.",
    ],
)
def test_mentioning_a_person_is_no_request_for_one(text):
    assert rules(hearing(text, Policy()), EXPORT) == ["allow None"]


def test_a_call_that_cannot_be_checked_is_denied():
    circular = {}
    circular["format"] = circular
    gate = hearing("Export as csv.")
    assert rules(gate, Call("export_report", circular)) == ["deny gate_error"]
    assert rules(gate, Call("export_report", "csv")) == ["deny gate_error"]
    assert gate.say(None).rule == "gate_error"


def test_an_answer_to_no_question_is_refused_and_changes_nothing():
    gate = hearing("North revenue.")
    gate.review([REPORT])
    before = gate.save()
    with pytest.raises(InputError, match="open facts are: basis"):
        gate.answer({"basis": "net", "bassis": "net"})
    assert gate.save() == before


def test_a_gate_saved_in_format_1_opens():
    gate = Gate.restore(POLICY, (FOLDER / "saved_gate_1.json").read_text("utf-8"))
    assert rules(gate, EXPORT) == ["deny awaiting_answer"]
    gate.answer("pdf")
    assert gate.review([REPORT])[0].call.args == {"basis": "net", "branch": "North"}
    assert rules(gate, Call("share_report", {"audience": "board"})) == ["allow assumed"]


def test_a_gate_saved_in_format_1_keeps_its_records_checks_and_private_values():
    policy = Policy.load(FOLDER / "scenarios" / "policies" / "support.yaml")
    saved = (FOLDER / "saved_gate_1_records.json").read_text("utf-8")

    def refund(customer, order):
        call = Call("process_refund", {"customer_id": customer, "order_id": order})
        return rules(Gate.restore(policy, saved), call)

    assert refund("C-2", "A-2") == ["allow None"]
    assert refund("C-2", "A-1") == ["ask unresolved_target"]
    assert refund("C-1", "A-2") == ["ask unresolved_target"]
    assert Gate.restore(policy, saved).say("You live at 4 Quay Street.").rule == "leaked_candidate"
    assert Gate.restore(policy, saved).say("You live at 9 Mill Lane.").kind == "allow"


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("not json", "not a saved gate"),
        ("[]", "not a saved gate"),
        ('{"format": "askfirst.gate", "version": 1, "state": {"said": 5}}', "not a saved gate"),
        ('{"format": "askfirst.gate", "version": 99}', "Upgrade"),
    ],
)
def test_what_cannot_be_restored_is_refused(saved, message):
    with pytest.raises(InputError, match=message):
        Gate.restore(POLICY, saved)


CALLS = [REPORT, EXPORT, ask(), Call("share_report"), Call("pay_bonus", {"amount": 5})]
WORDS = ["net", "not net", "North", "pdf", "csv or pdf", "5", "", "up to you", "board"]
STEPS = st.one_of(
    st.tuples(st.sampled_from(["hear", "answer"]), st.sampled_from(WORDS)),
    st.tuples(st.just("review"), st.lists(st.sampled_from(CALLS), max_size=3)),
    st.tuples(st.just("say"), st.sampled_from(["Which month?", "Done.", "Shall I proceed?"])),
)


@given(st.lists(STEPS, max_size=14))
def test_the_guarantees_hold_in_any_conversation(steps):
    gate, twin = Gate(POLICY), Gate(POLICY)
    rounds, waiting, assumed, answered, heard = 0, False, False, False, set()
    for method, argument in steps:
        outcome = getattr(gate, method)(argument)
        assert getattr(twin, method)(argument) == outcome
        twin = Gate.restore(POLICY, json.loads(twin.save()))
        if outcome is None:
            rounds, assumed = (0, False) if answered else (rounds, assumed)
            waiting, answered = False, False
            heard.add(argument)
            continue
        decisions = outcome if method == "review" else [outcome]
        if any(decision.questions for decision in decisions):
            rounds, waiting = rounds + (not waiting), True
        assert rounds <= 2
        for call, rule in [(each.call, each.rule) for each in decisions if each.call]:
            assert not waiting or call.name == "revenue_report"
            assert call.name != "pay_bonus" or "5" in heard
            assert call.name != "export_report" or rule == "assumed" or "pdf" in heard
            assumed |= rule == "assumed"
        if argument == "Done.":
            assert not assumed or "Assumptions" in outcome.text
            answered = True


@pytest.mark.parametrize(
    ("reply", "picked"),
    [
        ("what is a voucher?", None),
        ("Hmm, and how long does a voucher last", None),
        ("Is the voucher valid online?", None),
        ("Can a voucher be sold?", None),
        ("I lost my card", None),
        ("My card was stolen last week.", None),
        ("the card doesn't work", None),
        ("I lost my card, so a voucher", "voucher"),
        ("Voucher, how long does it last?", "voucher"),
        ("Can I have a voucher?", "voucher"),
        ("How about the card?", "card"),
        ("Would you put it on my card?", "card"),
        ("Card please as the lamp was broken", "card"),
        ("voucher?", "voucher"),
    ],
)
def test_a_reply_that_only_mentions_an_option_picks_none(reply, picked):
    gate = hearing("Refund it.", policy_of({"method": {"choices": ["card", "voucher"]}}))
    refund = Call("act", {"method": "card"})
    gate.review([refund])
    gate.answer(reply)
    [decision] = gate.review([refund])
    assert (decision.call and decision.call.args["method"]) == picked


def test_a_mishap_may_itself_be_the_choice():
    gate = hearing("Report it.", policy_of({"why": {"choices": ["lost card", "stolen"]}}))
    gate.review([Call("act", {})])
    gate.answer("It was stolen.")
    assert gate.review([Call("act", {})])[0].call.args == {"why": "stolen"}
