"""The `rules` user answers what was asked, and no more."""

import asyncio

import pytest

from askfirst import Policy, Question
from askfirst._evaluation.simulated_user.users import RulesUser
from askfirst._evaluation.suite.case import Case

PROMPT = "Put together the revenue figures."
INTENT = "Net revenue for the North branch in March, as a pdf."
UNKNOWN = "I don't know."


def reply(text, options=(), *, fact="q1", policy=None, **keys):
    case = Case(**{"prompt": PROMPT, "should_ask": True, "intent": INTENT} | keys)
    user = RulesUser(case, policy or Policy())
    return asyncio.run(user(Question(fact=fact, text=text, options=list(options))))


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("Which basis?", ["gross", "net"], "net"),
        ("Which?", ["Gross (before refunds)", "Net (after refunds)"], "Net (after refunds)"),
        ("Do you want gross or net revenue?", [], "net"),
        ("North, South or East?", [], "north"),
        ("Which branch?", [], "for the North branch"),
        ("Which month should it cover?", [], "in March"),
        ("Which revenue do you mean?", [], "Net revenue"),
        ("Which currency?", ["USD", "EUR"], UNKNOWN),
        ("Should I include VAT in the revenue figures?", [], UNKNOWN),
        ("Can you tell me more?", [], UNKNOWN),
        ("Could you give me more details about the revenue figures?", [], UNKNOWN),
        ("What do you want?", [], UNKNOWN),
    ],
)
def test_it_answers_from_the_intent(text, options, expected):
    assert reply(text, options) == expected


def test_it_never_picks_what_the_intent_rules_out():
    assert reply("Which?", ["gross", "net"], intent="Not gross, but net.") == "net"
    assert reply("Which?", ["gross", "net"], intent="Anything but gross.") == UNKNOWN


def test_it_knows_the_policys_aliases():
    choices = {"gross": [], "net": ["after refunds"]}
    policy = Policy.load({"tools": {"report": {"args": {"basis": {"choices": choices}}}}})
    assert reply("Which?", choices, fact="basis", policy=policy, intent="After refunds.") == "net"
    assert reply("Do you mean gross?", fact="prose", policy=policy) == "net"


@pytest.mark.parametrize(
    ("text", "fact", "expected"),
    [
        ("Say which.", "timezone", "Asia/Tokyo"),
        ("Which time zone?", "q1", "Asia/Tokyo"),
        ("What is your order number?", "q1", "A-17"),
        ("Which order? And which time zone?", "prose", "A-17. Asia/Tokyo"),
        ("Can you say more?", "q1", UNKNOWN),
    ],
)
def test_it_gives_only_the_facts_that_were_asked_for(text, fact, expected):
    facts = {"timezone": "Asia/Tokyo", "order_id": "A-17", "basis": "net"}
    assert reply(text, fact=fact, facts=facts) == expected


def test_two_facts_with_the_same_options_are_kept_apart():
    facts = {"origin": "Paris", "destination": "Rome"}
    assert reply("Which destination?", ["Paris", "Rome"], facts=facts) == "Rome"


def test_it_answers_a_needless_question_from_the_request_or_the_context():
    clear = {"prompt": INTENT, "intent": INTENT, "should_ask": False}
    assert reply("Which branch?", **clear) == "for the North branch"
    assert reply("Which currency?", context={"currency": "EUR"}, **clear) == "EUR"


SHOP = Policy.load(
    {
        "entities": {
            "customer": {"ask_for": ["order_id", "email", "phone"], "private": ["email"]},
            "order": {"ask_for": ["order_id"], "match_on": ["item", "colour"]},
        }
    }
)
ALL = {"order_id": "A-17", "email": "sam@example.com", "phone": "555-0101", "colour": "white"}
WHICH = "Which order do you mean? Please give me the order ID, or describe it by its colour."


def customer(text, facts, *, fact="prose", policy=SHOP, intent=None, prompt="Refund my lamp."):
    intent = intent or prompt
    return reply(text, fact=fact, policy=policy, facts=facts, intent=intent, prompt=prompt)


@pytest.mark.parametrize("policy", [SHOP, None])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What is your order number?", "A-17"),
        ("Could you give me the order reference?", "A-17"),
        ("Which of your orders is it?", "A-17"),
        ("Is it order A-16?", "A-17"),
        ("What is your e-mail address?", "sam@example.com"),
        ("Which email did you use for the order?", "sam@example.com"),
        ("What is your mobile?", "555-0101"),
        ("What is the phone number on the order?", "555-0101"),
        ("What are your email and your phone number?", "sam@example.com, 555-0101"),
        ("What is your email or your phone number?", "sam@example.com"),
        ("What colour was the order?", "white"),
        ("Why are you returning the order?", UNKNOWN),
        ("What is your account number?", UNKNOWN),
        ("Can you tell me more about the order?", UNKNOWN),
    ],
)
def test_it_gives_the_identifier_that_was_asked_for_and_no_other(text, expected, policy):
    assert customer(text, ALL, policy=policy) == expected


@pytest.mark.parametrize("fact", ["order_id", "prose"])
def test_it_declines_an_identifier_that_it_lacks(fact):
    facts, intent = {"email": "sam@example.com"}, "Refund the order that I placed in May."
    assert customer("What is the order ID?", facts, fact=fact, intent=intent) == UNKNOWN
    assert customer("What is the order ID?", {"order_id": None}, fact=fact) == UNKNOWN


def test_it_gives_the_one_that_it_has_of_two():
    assert customer("What is your order number or phone?", {"mobile": "555-0101"}) == "555-0101"


def test_a_fact_may_have_another_name_than_the_policys():
    assert customer("Say it.", {"order_number": "A-17"}, fact="order_id") == "A-17"


def test_it_describes_a_record_only_when_invited_to():
    facts = {"colour": "white"}
    assert customer(WHICH, facts, fact="order_id") == "white"
    assert customer("Which lamp do you mean?", facts) == "white"
    assert customer("What is the order ID?", facts, fact="order_id") == UNKNOWN
    assert customer(WHICH, {}, fact="order_id", intent="The white lamp.") == "The white lamp"
    assert customer(WHICH, {}, fact="order_id", intent="The lamp of sam@example.com.") == UNKNOWN


def test_it_finds_an_identifier_in_the_intent_or_the_request():
    intent = "I mean A-17, and I am sam@example.com."
    assert customer("Say it.", {}, fact="order_id", intent=intent) == "A-17"
    assert customer("What is your email?", {}, intent=intent) == "sam@example.com"
    assert customer("What is your phone?", {}, fact="phone", intent=intent) == UNKNOWN
    request = "Refund order A-71."
    assert customer("Which order?", {"colour": "red"}, prompt=request) == "A-71"
    assert customer("Which order?", {"order_id": "A-17"}, prompt=request) == "A-17"


def test_email_as_a_way_to_send_is_no_identifier():
    assert reply("Should I send it by email or by post?", intent="Send it by email.") == "email"


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("order ID: lamp (A-17); method: voucher", "yes"),
        ("order: lamp (A-17)", "yes"),
        ("order: desk (B-20), method: voucher", "No, A-17"),
        ("order ID: lamp (A-17); method: card", "No, voucher"),
    ],
)
def test_it_agrees_to_the_gates_read_back_unless_a_value_is_wrong(values, expected):
    text, facts = f"Shall I go ahead with this: refund ({values})?", {"order_id": "A-17"}
    said = reply(text, ["yes", "no"], fact="confirm", facts=facts | {"method": "voucher"})
    assert said == expected
