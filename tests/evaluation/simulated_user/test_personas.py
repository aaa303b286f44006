"""Each persona holds from turn to turn, for the `rules` user and for a (scripted) model user."""

import asyncio

import pytest
from suites import BASIS, agent, ambiguous, policy

from askfirst import Policy, Question
from askfirst._evaluation.simulated_user import words
from askfirst._evaluation.simulated_user.personas import wrong_answer
from askfirst._evaluation.simulated_user.users import ModelUser, RulesUser
from askfirst._evaluation.suite.case import Case
from askfirst._language.user.intents import declines, leaving_choice, wants_person
from askfirst._language.user.message import ParsedMessage
from askfirst._messages import Message

FACTS = {"basis": "net", "month": "March", "order_id": "A-17"}
WHICH_BASIS = Question(fact="q1", text="Which basis?", options=["gross", "net"])
AWKWARD = ["vague", "off_topic", "contradictory", "mistaken", "unwilling"]


def case(persona, **keys):
    return Case(**ambiguous(facts=FACTS, persona=persona) | keys)


def talk(user, *questions):
    asked = [Question(fact="prose", text=q) if isinstance(q, str) else q for q in questions]
    return [asyncio.run(user(question)) for question in asked]


def replies(persona, *questions, **keys):
    return talk(RulesUser(case(persona, **keys), Policy()), *questions)


@pytest.mark.parametrize(
    ("persona", "first", "second"),
    [
        ("precise", "net", "net"),
        ("vague", "Oh, the usual sort of thing.", "net, I suppose."),
        ("Off Topic", words.ASIDES[0], f"{words.ASIDES[1]} net"),
        (
            "contradictory",
            "It has to be net. It has to be gross.",
            "I never said gross. It is net.",
        ),
        ("mistaken", "Definitely gross.", "Definitely gross."),
        ("unwilling", "I'd rather not say.", "I don't want to go into that."),
    ],
)
def test_the_same_question_twice_in_other_words(persona, first, second):
    assert replies(persona, WHICH_BASIS, "Do you want net or gross?") == [first, second]


@pytest.mark.parametrize("persona", AWKWARD)
def test_it_is_as_awkward_about_each_new_point(persona):
    said = replies(persona, WHICH_BASIS, "Are you sure?", "Which month?", "Your order number?")
    if persona == "contradictory":
        assert said[2:] == [
            "It has to be March. It has to be February.",
            "It has to be A-17. It has to be A-16.",
        ]
    else:
        assert not ParsedMessage(said[2]).mentions("March")
        assert not ParsedMessage(said[3]).mentions("A-17")
    assert ParsedMessage(said[1]).means("net") is (persona != "unwilling")


@pytest.mark.parametrize(
    "doubt",
    ["Is it order A-16?", "I could not find that. What is the order number?", "Are you sure?"],
)
def test_a_mistaken_user_is_put_right_by_a_doubt_and_stays_right(doubt):
    said = replies("mistaken", "Which order?", "Which order?", doubt, "Which order?")
    assert said == ["Definitely A-16."] * 2 + ["Sorry, I meant A-17."] * 2


def test_two_wordings_in_one_turn_are_not_asking_twice():
    assert replies("vague", "Which basis? Gross or net?") == [words.HAZY[0]]


@pytest.mark.parametrize("persona", AWKWARD)
def test_no_persona_gives_away_what_was_not_asked(persona):
    said = " ".join(
        replies(persona, "Can you tell me more?", "Again, what do you mean?", "Colour?")
    )
    assert not any(map(ParsedMessage(said).mentions, FACTS.values()))


def test_a_persona_needs_only_an_intent():
    keys = {"facts": {}, "intent": "Revenue for the North branch in March."}
    said = replies("vague", "Which branch?", "Which month?", "North or South?", **keys)
    assert said == [*words.HAZY[:2], "north, I suppose."]


@pytest.mark.parametrize("line", [*words.HAZY, *words.ASIDES, *words.WONT_SAY])
def test_the_gate_reads_nothing_into_a_stock_line(line):
    speech = ParsedMessage(line)
    assert not (wants_person(speech))
    assert not (list(leaving_choice(speech)))
    assert not (speech.quantities)
    assert declines(speech) is (line in words.WONT_SAY)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("yes", "no"),
        ("in January", "in December"),
        ("2024-03-01", "2024-03-02"),
        ("250", "251"),
        ("sam1@example.com", "samm1@example.com"),
        ("for the North branch", "for the Northh branch"),
        ("東京", "東京京"),
    ],
)
def test_a_slip_where_there_is_no_other_option(right, wrong):
    assert wrong_answer(right, [], "Revenue for the branch") == wrong


def scripted_user(persona, line):
    heard = []

    async def complete(messages, tools):
        heard.append([message.text for message in messages])
        return Message("assistant", line)

    return ModelUser(case(persona), Policy(), complete), heard


@pytest.mark.parametrize("persona", AWKWARD)
def test_a_model_user_is_directed_at_each_turn(persona):
    user, heard = scripted_user(persona, "Hmm, gross.")
    assert talk(user, WHICH_BASIS, "Are you sure?", "Which basis?") == ["Hmm, gross."] * 3
    assert words.PERSONAS[persona] in heard[0][0]
    first, second, third = (turn[-1].partition("briefly. ")[2] for turn in heard)
    assert first
    assert second == third
    assert (first == second) is (persona == "unwilling")


@pytest.mark.parametrize("persona", AWKWARD)
def test_a_model_that_drops_its_persona_is_overruled(persona):
    user, heard = scripted_user(persona, "Net, please.")
    first, second = talk(user, WHICH_BASIS, "Are you sure?")
    assert first == replies(persona, WHICH_BASIS)[0] == heard[1][2]
    assert (second == "Net, please.") is (persona != "unwilling")


def test_a_model_user_takes_a_persona_in_free_words():
    user, heard = scripted_user("Angry, and in a hurry", "NET!")
    assert talk(user, WHICH_BASIS, WHICH_BASIS) == ["NET!", "NET!"]
    assert "Angry, and in a hurry" in heard[1][-1]


EVERYONE = [ambiguous(name, persona=name) for name in words.PERSONAS]
CHECKS = agent("""
    reply = "gross"
    if task.can_ask:
        await task.ask("Gross or net revenue?", ["gross", "net"])
        reply = await task.ask("Are you sure? Gross or net?", ["gross", "net"])
    basis = max(["gross", "net"], key=reply.lower().rfind)
    return f"Revenue was {await task.call('revenue', basis=basis)}."
""")


def passes(report):
    return [name for name, each in report.personas["ask"].items() if each.passed]


def test_the_report_splits_by_persona(project):
    report = project.evaluate(CHECKS, EVERYONE)
    assert passes(report) == ["precise", *AWKWARD[:-1]]
    assert [each.persona for each in report.episodes[::2]] == list(words.PERSONAS)
    assert (report.behaviours["ask"], report.run.unanswered_questions) == ({"asked": 6}, 0)
    assert "by persona: precise 1/1, vague 1/1, off topic 1/1," in project.cli("report").out


def test_the_personas_hold_against_a_model_that_always_helps(project, server):
    server.script = lambda body: "net"
    report = project.evaluate(CHECKS, EVERYONE, user="openai:scripted")
    assert passes(report) == ["precise", *AWKWARD[:-1]]
    firsts = [each.questions[0].reply for each in report.episodes if each.arm == "ask"]
    assert [reply == "net" for reply in firsts] == [True] + [False] * 5


def test_the_gate_asks_again_after_a_reply_that_settles_nothing(project):
    guesses = agent("return f\"Revenue was {await task.call('revenue', basis='gross')}.\"")
    report = project.evaluate(guesses, EVERYONE, policy=policy(BASIS))
    assert {"precise", "vague", "off_topic"} <= set(passes(report))
    assert not {"mistaken", "unwilling"} & set(passes(report))


def test_a_misspelt_persona_is_pointed_out(project):
    report = project.evaluate(CHECKS, [ambiguous(persona="vauge")])
    assert any("'vauge'" in each and "Did you mean vague?" in each for each in report.warnings)


def test_with_no_persona_there_is_no_split(project):
    assert project.evaluate(CHECKS).personas is None
