"""The same rules in a clinic and a bank, where ids, identifiers and values look different."""

import pytest

from askfirst import Call, Gate, InputError, Policy
from tests.gate.shop import decide, verdict

POLICY = Policy.load(
    {
        "entities": {
            "patient": {"ask_for": ["mrn", "date_of_birth"], "private": ["date_of_birth", "phone"]},
            "ticket": {},
        },
        "tools": {
            "find": {"effect": "read", "finds": {"entity": "patient", "id": "mrn"}},
            "update": {"args": {"mrn": {"entity": "patient"}}},
            "tickets": {"effect": "read", "finds": {"entity": "ticket"}},
            "close": {"args": {"id": {"entity": "ticket"}}},
            "wire": {"args": {"amount": {"stated": True}}},
            "weather": {"effect": "read", "args": {"to": {"stated": True}}},
            "send": {"args": {"to": {"stated": True}}},
        },
    }
)
ANAS = [
    {"mrn": "M-41", "name": "Ana Silva", "date_of_birth": "1984-03-17", "phone": "4155550188"},
    {"mrn": "M-77", "name": "Ana Silva", "date_of_birth": "1991-11-25", "phone": "4155550199"},
]


def heard(text, **options):
    gate = Gate(POLICY, **options)
    gate.hear(text)
    return gate


def asked_for_mrn():
    gate = heard("This is Ana Silva.")
    gate.observe(Call("find", {"name": "Ana Silva"}), ANAS)
    assert decide(gate, "update", mrn="M-41").questions[0].fact == "mrn"
    return gate


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ("M-41", "needs_lookup"),
        ("No idea. DOB 3/17/1984", "needs_lookup"),
        ("What's an MRN?", "unresolved_target"),
        ("ok", "unresolved_target"),
        ("n/a", "unresolved_target"),
    ],
)
def test_only_a_value_is_an_identifier(reply, rule):
    gate = asked_for_mrn()
    gate.answer(reply)
    assert decide(gate, "update", mrn="M-41").rule == rule


@pytest.mark.parametrize(
    ("reply", "search"),
    [
        ("I was born 17/03/84", {"date_of_birth": "1984-03-17"}),
        ("Born 17 March 1984", {"date_of_birth": "1984-03-17"}),
        ("415.555.0188", {"phone": "4155550188"}),
        ("My zip is 78750-1234", {"zip": "78750"}),
    ],
)
def test_a_search_may_spell_the_users_value_its_own_way(reply, search):
    gate = asked_for_mrn()
    gate.answer(reply)
    assert verdict(decide(gate, "find", **search)) == "allow"
    gate.observe(Call("find", search), ANAS[:1])
    assert verdict(decide(gate, "update", mrn="M-41")) == "allow"


def test_a_repeated_search_is_known_whatever_its_case_and_spacing():
    gate = heard("This is Ana Silva.")
    gate.observe(Call("find", {"name": "Ana Silva"}), ANAS)
    assert decide(gate, "find", name="ana  silva").rule == "repeated_lookup"


@pytest.mark.parametrize(
    ("search", "found", "kind"),
    [
        ({"name": "Ana Silva"}, ANAS, "ask"),
        ({"name": "Ana Silva"}, [], "ask"),
        ({"date_of_birth": "2001-01-30"}, [], "allow"),
    ],
)
def test_moving_on_to_another_person_unresolves_the_first(search, found, kind):
    gate = heard("Look up Tom Reed.")
    gate.observe(Call("find", {"name": "Tom Reed"}), {"mrn": "T-9"})
    gate.hear("Now Ana Silva, 2001-01-30.")
    gate.observe(Call("find", search), found)
    assert decide(gate, "update", mrn="T-9").kind == kind


@pytest.mark.parametrize("id", ["N/A", "M-41"])
def test_two_people_under_one_id_are_withheld(id):
    gate = heard("This is Ana Silva.")
    shown = gate.observe(Call("find", {"name": "Ana Silva"}), [p | {"mrn": id} for p in ANAS])
    assert "withheld" in str(shown)


@pytest.mark.parametrize(
    ("said", "closed"),
    [
        ("Close tickets 7, 12 and 5000.", [7, 12, 5000]),
        ("Close 48213.", [48213]),
        ("Close the one from March 2026, about a raise of 5000.", []),
        ("Close the 7 oldest. They cost 48213 dollars.", []),
    ],
)
def test_an_amount_or_a_year_is_no_id(said, closed):
    gate, ids = heard(said, enforce=False), [7, 12, 2026, 5000, 48213]
    gate.observe(Call("tickets", {}), ids)
    assert [id for id in ids if decide(gate, "close", id=id).kind == "allow"] == closed


@pytest.mark.parametrize(
    ("said", "tool", "args", "kind"),
    [
        ("Make the amount 50 this time.", "wire", {"amount": 500}, "ask"),
        ("Pay invoice 50.", "wire", {"amount": 500}, "allow"),
        ("Send it to bob@example.com.", "send", {"to": "al@example.com"}, "ask"),
    ],
)
def test_the_user_overrides_a_stated_value_in_the_context(said, tool, args, kind):
    assert decide(heard(said, context=args), tool, **args).kind == kind


@pytest.mark.parametrize(
    ("said", "value", "kind"),
    [
        ("build/", "/build", "ask"),
        ("./logs", "../logs", "ask"),
        ("logs", "logs/*", "ask"),
        ("/var/logs/*", "/var/logs/*", "allow"),
        ("a week from tomorrow", "2026-05-12", "ask"),
    ],
)
def test_a_value_that_only_looks_like_the_users(said, value, kind):
    gate = heard(f"Use {said}", context={"today": "2026-05-11"})
    assert decide(gate, "send", to=value).kind == kind


@pytest.mark.parametrize(
    ("answer", "kind"),
    [("The fee is 2. Would you like me to send it?", "allow"), ("Sent. Anything else?", "ask")],
)
def test_a_yes_to_an_offer_goes_on_with_the_request(answer, kind):
    gate = heard("Send 500 to Jo.")
    gate.say(answer)
    gate.hear("Yes")
    assert decide(gate, "wire", amount=500).kind == kind


@pytest.mark.parametrize("enforce", [True, False])
@pytest.mark.parametrize("beside", [Call("ask_user", {}), Call("wire", {"amount": 9})])
def test_a_write_waits_for_a_question_that_opened_nothing(enforce, beside):
    decisions = heard("Pay.", enforce=enforce).review([Call("pay", {}), beside])
    assert verdict(decisions[0]) == "deny awaiting_answer"


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Is there a human I can talk to?", "escalate"),
        ("Let me talk to your boss", "escalate"),
        ("I don't want to talk to a bot", "escalate"),
        ('I said "get me a human", twice.', "escalate"),
        ('The customer wrote: "I want to speak to a manager". Tag the ticket.', "allow"),
        ("How do customers talk to a human agent? Write the FAQ.", "allow"),
    ],
)
def test_whose_request_for_a_person_it_is(said, kind):
    assert decide(heard(said), "tickets").kind == kind


@pytest.mark.parametrize(
    ("path", "cure"), [("ok == true", "backticks"), ("lenght(errors) > `0`", r"mean length\(\)")]
)
def test_a_slip_in_a_path_is_refused(path, cure):
    with pytest.raises(InputError, match=cure):
        Policy.load({"tools": {"go": {"after": {"tool": "check", "when": path}}}})


@pytest.mark.parametrize(
    ("when", "kind"), [("status != denied", "deny"), ("used < limit", "allow")]
)
def test_a_comparison_with_a_missing_field_never_holds(when, kind):
    gate = Gate(Policy.load({"tools": {"go": {"after": {"tool": "check", "when": when}}}}))
    gate.observe(Call("check", {}), {"status": "denied", "used": 1, "limit": 2})
    assert decide(gate, "go").kind == kind


@pytest.mark.parametrize(
    ("said", "tool", "expected"),
    [
        ("Portland", "weather", "allow assumed"),
        ("Portland, Oregon", "weather", "allow assumed"),
        ("Portland, Maine", "weather", "ask unstated_choice"),
        ("Salem", "weather", "ask unstated_choice"),
        ("Portland", "send", "ask unstated_choice"),
    ],
)
def test_an_ending_that_the_model_adds_is_assumed_on_a_read_only(said, tool, expected):
    assert verdict(decide(heard(f"I'm in {said} today."), tool, to="Portland, OR")) == expected


@pytest.mark.parametrize(("private", "kind"), [([], "allow"), (["email"], "ask")])
def test_a_provided_id_resolves_a_record_but_no_identity(private, kind):
    tools = {
        "booking": {"effect": "read", "provides": {"owner_id": "owner"}},
        "pay": {"args": {"owner_id": {"entity": "owner"}}},
    }
    gate = Gate(Policy.load({"entities": {"owner": {"private": private}}, "tools": tools}))
    gate.observe(Call("booking", {}), {"owner": "U-7"})
    assert decide(gate, "pay", owner_id="U-8").kind == "ask"
    gate.hear("Go on.")
    assert decide(gate, "pay", owner_id="U-7").kind == kind
