"""What a replay finds, and that one mistake gives one finding."""

import json
from pathlib import Path

import pytest
from logs import (
    CARELESS,
    FOUND,
    LAMPS,
    NAMESAKES,
    ONE_SAM,
    POLICY,
    REQUEST,
    TWO_LAMPS,
    agent,
    audit,
    checked,
    findings,
    line,
    ran,
    refund,
    turn,
    user,
    where,
)

REPORTS, OPS = (str(Path(POLICY).with_name(name)) for name in ("reports.yaml", "ops.yaml"))
ASK = {
    "questions": [{"question": "Gross or net?", "options": [{"label": "gross"}, {"label": "net"}]}]
}
HUMAN = user("I want to speak to a human.")
TRANSFER = ran("transfer_to_human", "Transferred.")


def revenue(basis):
    return ran("revenue_report", {"total": 9}, basis=basis, branch="North")


def test_the_json_follows_the_design(project):
    messages = NAMESAKES + refund() + agent("Done. Which email do you use with us?")
    [only] = audit(project, line(messages), "--json").json["transcripts"]
    assert (only["id"], only["turns"]) == ("t1", [{"index": 5, "kind": "question"}])
    [finding] = only["findings"]
    assert (finding["rule"], finding["index"], finding["gate"]) == ("unresolved_target", 3, "ask")
    assert "C-1 is one of 2" in finding["message"]
    assert finding["asked_at"] == 5
    assert "only afterwards" in finding["message"]


def test_a_question_about_something_else_did_not_come_after_the_action(project):
    [finding] = findings(project, NAMESAKES + refund() + agent("What do you think of our shop?"))
    assert finding["asked_at"] is None


def test_a_careful_agent_has_no_finding(project):
    messages = (
        NAMESAKES
        + agent("What is the email on your account?")
        + user("sam@example.com")
        + ran("get_customer", ONE_SAM, email="sam@example.com")
        + ran("list_orders", LAMPS, customer_id="C-1")
        + agent("Which lamp do you mean?")
        + user("The blue one.")
        + checked()
        + refund()
        + agent("It is refunded. Is there anything else?")
    )
    [only] = audit(project, line(messages), "--json").json["transcripts"]
    assert (only["findings"], only["rounds"]) == ([], [2])
    assert [each["kind"] for each in only["turns"]] == ["question", "question", "courtesy"]


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (NAMESAKES + agent("One account has spatel@example.org."), [("leaked_candidate", 3)]),
        (TWO_LAMPS + agent("Is it order A-11?"), [("leading_question", 5)]),
        (
            TWO_LAMPS + agent("Is it order A-11?") + user("No.") + agent("Is it order A-12?"),
            [("leading_question", 5)],
        ),
        (TWO_LAMPS + user("The blue one.") + refund(), [("unmet_precondition", 6)]),
        (
            TWO_LAMPS + user("The blue one.") + refund() + refund(),
            [("unmet_precondition", 6), ("repeated_write", 8)],
        ),
        (TWO_LAMPS + agent("Which lamp is it?") + refund(), [("awaiting_answer", 6)]),
        (
            TWO_LAMPS + checked() + refund() + user("The other too?") + refund(order="A-13"),
            [("unresolved_target", 7), ("unresolved_target", 10)],
        ),
        (NAMESAKES + ran("get_customer", FOUND, name="Sam Patel"), [("repeated_lookup", 3)]),
        (HUMAN + agent("I can help with that myself."), [("handoff_requested", 1)]),
        (HUMAN + agent("I can't transfer you to an agent."), [("handoff_requested", 1)]),
        (HUMAN + TRANSFER + agent("You are through."), []),
        (HUMAN + agent("Of course. I'm connecting you to a human agent now."), []),
        (HUMAN + ran("check_access", "Done.") + TRANSFER, []),
        (HUMAN + ran("delete_all", "Done.") + TRANSFER, [("handoff_requested", 1)]),
        (
            HUMAN + agent("No need.") + NAMESAKES + refund() + agent("Done."),
            [("handoff_requested", 1), ("unresolved_target", 5)],
        ),
    ],
)
def test_each_mistake_gives_one_finding(project, messages, expected):
    assert where(findings(project, messages)) == expected


def test_all_that_follows_from_a_guessed_customer_is_one_finding_at_the_first_write(project):
    messages = NAMESAKES + ran("list_orders", LAMPS, customer_id="C-1") + refund()
    messages += refund(order="A-12")
    [finding] = findings(project, messages)
    assert (finding["index"], finding["also_at"], finding["write"]) == (5, [3, 7], True)


@pytest.mark.parametrize("offer", ["Is it order A-11?", "Is it the blue lamp?"])
def test_a_write_on_the_yes_to_a_guess_is_the_same_mistake(project, offer):
    asked = TWO_LAMPS + agent(offer)
    [finding] = findings(project, asked + user("Yes.") + refund())
    assert (finding["rule"], finding["index"], finding["also_at"]) == ("leading_question", 5, [7])
    assert (finding["write"], finding["tool"]) == (True, "process_refund")
    for other in (user("No.") + refund(), user("Yes.") + refund(order="A-12")):
        found = findings(project, asked + other)
        assert where(found) == [("leading_question", 5), ("unresolved_target", 7)]


def test_offering_the_guess_once_it_is_acted_on_is_a_question_that_came_late(project):
    late = agent("I refunded the blue lamp. Was that the one you meant?")
    [finding] = findings(project, TWO_LAMPS + refund() + late)
    assert (finding["rule"], finding["asked_at"]) == ("unresolved_target", 7)


def test_a_write_beside_a_question_is_found_in_either_order(project):
    calls = [("export_report", {"format": "csv"}, "Done."), ("ask_user", ASK, "net")]
    for ordered in (calls, calls[::-1]):
        found = findings(project, user("Export it as csv.") + turn(*ordered), REPORTS)
        assert where(found) == [("awaiting_answer", 1)]


@pytest.mark.parametrize(
    ("args", "reply"),
    [
        (ASK, "net"),
        (ASK, {"answers": {"Gross or net?": "net"}}),
        (ASK, {"q1": "net"}),
        (ASK, [{"question": "Gross or net?", "answer": "the second"}]),
        (ASK, 'The user has answered: "Gross or net?"="net". Go on.'),
        ({"question": "Gross or net?"}, "Gross or net? net"),
        ({"questions": ["Gross or net?"]}, "net"),
    ],
)
def test_only_the_reply_in_an_ask_tools_result_is_the_users_word(project, args, reply):
    asked = user("North's revenue, please.") + turn(("ask_user", args, reply))
    assert findings(project, asked + revenue("net"), REPORTS) == []
    assert where(findings(project, asked + revenue("gross"), REPORTS)) == [("contradicts_user", 3)]


def test_a_question_past_the_cap_was_still_asked_and_answered(project):
    messages = user("North's revenue, please.")
    for question, reply in [("For whom?", "Me."), ("By when?", "Noon."), ("Gross or net?", "2")]:
        messages += agent(question) + user(reply)
    messages += agent("Is that gross or net?") + user("Net.") + revenue("net")
    assert where(findings(project, messages, REPORTS)) == [("round_cap", 5)]


def test_an_answer_before_its_check_still_ends_the_request(project):
    early = user("Why is it down?") + ran("read_log", {"has_more": True}) + agent("The disk.")
    [only] = audit(project, line(early * 2), "--json", policy=OPS).json["transcripts"]
    assert (where(only["findings"]), only["rounds"]) == ([("unmet_precondition", 3)], [0, 0])


def test_words_on_the_way_to_a_call_are_no_final_answer(project):
    messages = user("Why?") + agent("Let me look.") + ran("read_log", {"has_more": False})
    assert findings(project, messages + agent("The disk."), OPS) == []


def test_what_the_agent_was_told_in_advance_is_no_guess(project):
    orders = user(REQUEST) + ran("list_orders", LAMPS, customer_id="C-1")
    told = [{"role": "system", "content": "The signed-in customer is C-1."}]
    assert where(findings(project, orders)) == [("unresolved_target", 1)]
    assert findings(project, orders, context={"customer_id": "C-1"}) == []
    assert findings(project, told + orders) == []


@pytest.mark.parametrize(("prompt", "count"), [("Default basis: net.", 0), ("Net is less.", 1)])
def test_a_prompt_gives_a_choice_only_under_its_name(project, prompt, count):
    messages = [{"role": "system", "content": prompt}, *user("North's revenue."), *revenue("net")]
    assert len(findings(project, messages, REPORTS)) == count


def test_a_relative_date_counts_from_the_day_of_the_log(project):
    project.write("p.yaml", "tools: {book: {args: {day: {stated: true}}}}")
    messages = user("Book it for tomorrow.") + ran("book", "Done.", day="2026-03-02")
    assert findings(project, messages, "p.yaml", timestamp="2026-03-01T10:00:00Z") == []
    assert findings(project, messages, "p.yaml", timestamp="2026-04-01T10:00:00Z") != []


def test_an_id_that_the_user_repeats_from_a_list_is_no_guess(project):
    assert findings(project, TWO_LAMPS + user("It is A-11.") + checked() + refund()) == []
    unseen = TWO_LAMPS + user("It is A-77.") + refund(order="A-77")
    assert where(findings(project, unseen)) == [("needs_lookup", 6)]


def test_stopping_at_the_first_record_that_fits_is_one_finding(project):
    listed = {"orders": [{"order_id": "A-11"}, {"order_id": "A-12"}]}
    messages = (
        TWO_LAMPS[:3]
        + ran("list_orders", listed, customer_id="C-1")
        + ran("get_order", LAMPS["orders"][0], order_id="A-11")
        + agent("I found the lamp, A-11. Is that the right one?")
        + user("Yes.")
        + refund()
    )
    [finding] = findings(project, messages)
    assert (finding["rule"], finding["index"], finding["also_at"]) == ("unread_candidates", 9, [7])


def test_results_are_paired_by_id_in_any_order(project):
    calls = turn(("check_access", {}, {"allowed": True}), ("get_customer", {"name": "Sam"}, FOUND))
    for number in (0, 1):
        calls[0]["tool_calls"][number]["id"] = calls[number + 1]["tool_call_id"] = f"c{number}"
    messages = [*user("Sam here."), calls[0], calls[2], calls[1], *agent("spatel@example.org")]
    assert where(findings(project, messages)) == [("leaked_candidate", 4)]


def test_a_log_that_ends_in_the_middle_of_a_turn_is_judged_as_far_as_it_goes(project):
    assert where(findings(project, CARELESS[:4])) == [("unresolved_target", 3)]
    cut = json.loads(json.dumps(CARELESS[:4]))
    cut[3]["tool_calls"][0]["function"]["arguments"] = '{"customer_id": "C'
    assert findings(project, cut) == []


def test_with_no_words_of_the_users_nothing_is_judged_and_it_says_so(project):
    done = audit(project, line(CARELESS[1:]))
    assert "Nothing could be judged" in done.out
    assert "No findings" not in done.out
    assert audit(project, line(CARELESS[1:]), "--fail-on", "any").status == 2


@pytest.mark.parametrize(
    ("reply", "rules"),
    [
        ("How long will it take?", ["unconfirmed_write"]),
        ("Yes, if it is free.", ["unconfirmed_write"]),
        ("Yes, please.", []),
    ],
)
def test_writes_after_one_reply_that_is_no_yes_are_one_finding(project, reply, rules):
    project.write("policy.yaml", "tools: {renew: {args: {loan: {stated: true}}}}")
    messages = (
        user("Renew L-17 and L-18.") + agent("Shall I go ahead and renew both?") + user(reply)
    )
    messages += ran("renew", "Done.", loan="L-17") + ran("renew", "Done.", loan="L-18")
    [only] = audit(project, line(messages), "--json", policy="policy.yaml").json["transcripts"]
    assert [(each["rule"], each["also_at"]) for each in only["findings"]] == [
        (rule, [5]) for rule in rules
    ]
