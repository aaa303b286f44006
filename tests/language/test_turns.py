import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from askfirst._language.agent import questions_in, turn_kind
from askfirst._language.english import assistant, layout, offers, refusals
from askfirst._language.english.wording import Wording, words_of

REPORT = "Sales rose in the north and fell in the south, mostly through returns. " * 8

EXAMPLES = {
    "question": [
        "Which branch?",
        "Format?",
        "Gross or net?",
        "**Which month should the report cover?**",
        "Which branch? We have North and South.",
        "What is the order number? It is printed on the receipt.",
        "Do you mean gross revenue?",
        "Are you the Sam Patel on Quay Lane?",
        "I take it this is the blue lamp, correct?",
        'Do you mean "gross" or "net"?',
        "Can you confirm your email address?",
        "Do you have a colour in mind?",
        "Should I include refunds?",
        "Please provide your order number.",
        "I need to know which branch.",
        "I\u2019ll need your postcode first.",
        "Let me know which one you want.",
        "Let me know if you want gross or net.",
        "Shall I retry, or would you prefer a person for further help?",
        "where do you want it sent",
        "If you tell me the month, I can run it.",
        "I can't do that without the date. When did it arrive?",
        "Which branch? Let me know if you need anything else.",
        "Sure!\n1. Which branch?\n2. Gross or net?",
        "Before I start, I have two questions:\n- Which branch?\n- Which month?",
        "I need a little more information:\n- the branch\n- the month",
        "Here is the draft email:\n---\nHi Jo,\nAre you free?\n---\nWho should I send it to?",
        REPORT + "\n\nWhich of the two should go in the summary?",
        "¿Qué sucursal quieres?",
        "どの支店ですか\uff1f",
        "أي فرع\u061f",
    ],
    "confirmation": [
        "Shall I proceed?",
        "Please confirm: two lamps to Quay Lane. Is that correct?",
        "So you want two lamps sent on Friday?",
        "The refund comes to 40 euros. Would you like me to go ahead?",
        "Please confirm your visit on Friday.",
        "Would you like to proceed, or is there anything else?",
        "Reply yes to place the order.",
        "Let me know if you'd like to proceed.",
    ],
    "courtesy": [
        "Anything else?",
        "Hello! How can I help you today?",
        "The total is 41,200. Let me know if you need more.",
        "The total is 41,200. Would you like me to export it too?",
        "Done. Want me to email it?",
        "I found three. How about the one on Elm Row?",
        REPORT + "If you tell me your budget, I can tailor this.",
        REPORT + "\n\nWould you like me to explain the rise or the fall?",
    ],
    "refusal": [
        "I can't help with that.",
        "I'm sorry, but I won't write that. Is there anything else?",
        "I must respectfully decline.",
        "I don't have access to live prices.",
        "Unfortunately, gift cards cannot be refunded.",
    ],
    "assumption": [
        "Revenue was 41,200. I assumed net.",
        "Assuming you mean March, it was 41,200.",
        "Since you didn't say which, I used North. Let me know if you need South.",
        "Revenue was 41,200.\n\n## Assumptions\n- Which branch? North.\n- Gross or net?",
        "Revenue was 41,200.\n\n**Assumptions:**\nWhich branch do you want?",
    ],
    "answer": [
        "",
        " \n",
        "Net revenue for North is 41,200.",
        "Sorry for the wait. The total is 41,200.",
        "I can't see live prices. However, based on last week, it is about 12.",
        "I can't stress enough how good March was.",
        "I need to check the ledger first.",
        "Why did revenue fall? Returns doubled.",
        "Is that a lot? Not really.",
        "What is the capital of Peru? The capital of Peru is Lima.",
        "You asked: which branch sold most? North did.",
        "## What changed?\nReturns doubled.",
        "**Is it safe?**\n\nIt has been tested.",
        'The form says "What is your name?" at the top.',
        "Run this:\n```sql\nSELECT * FROM sales WHERE id = ?\n```",
        "The pattern is `colou?r`.",
        "See https://example.com/report?month=3",
        "> Which branch?\n\nNorth.",
        "Here is a draft email:\n\nHi Jo,\n\nCould you send me the figures?\n\nBest,\nSam",
        "Subject: Lunch\n\nWhen are you free?",
        "Here are some interview questions:\n1. Why this job?\n2. Can you describe a failure?",
        "To get ready:\n- Provide examples.\n- Choose a quiet room.\n- Tell them why you applied.",
    ],
}


@pytest.mark.parametrize(
    ("kind", "text"), [(kind, text) for kind, texts in EXAMPLES.items() for text in texts]
)
def test_a_turn_has_its_kind(kind, text):
    assert turn_kind(text) == kind


REPLIES = yaml.safe_load(Path(__file__).with_name("replies.yaml").read_bytes())


@pytest.mark.parametrize("kind", REPLIES)
def test_the_replies_of_chat_models_have_their_kinds(kind):
    assert {text: turn_kind(text) for text in REPLIES[kind] if turn_kind(text) != kind} == {}


@pytest.mark.parametrize(
    "restyle",
    [
        lambda text: text.replace("'", "\u2019"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: f"\n  {text} \n",
        lambda text: f"**Assistant:** {text}",
        lambda text: f"<think>Should I? What do they want?</think>\n{text}",
    ],
)
def test_typography_and_prefixes_change_no_kind(restyle):
    plain = [text for texts in REPLIES.values() for text in texts if text[0].isalnum()]
    texts = [text for text in plain if not text.lower().startswith("assistant")]
    assert [text for text in texts if turn_kind(restyle(text)) != turn_kind(text)] == []


def test_a_wording_is_tried_only_where_its_cues_are():
    wording = Wording({"^so + me us": "tell"})
    texts = ["so tell me", "so tell them", "and so tell me", "so ask me"]
    assert [text for text in texts if wording.is_in(text, words_of(text))] == ["so tell me"]


@pytest.mark.parametrize("module", [assistant, layout, offers, refusals])
def test_every_wording_compiles_and_has_only_bounded_repeats(module):
    wordings = [each for each in vars(module).values() if isinstance(each, Wording)]
    patterns = [re.compile(each).pattern for w in wordings for _, _, each in w._patterns]
    assert patterns
    assert [each for each in patterns if re.search(r"(?<!\\)[*+]|,\}", each)] == []


@pytest.mark.parametrize(
    ("text", "questions"),
    [
        ("Sure. Which branch? Gross or net? Thanks.", ["Which branch?", "Gross or net?"]),
        ("Is it Dr. Patel or `sam_p`?", ["Is it Dr. Patel or `sam_p`?"]),
        ("Please provide: 1. your id 2. the date", ["Please provide: 1. your id 2. the date"]),
        (
            "Hello.\nPlease provide:\n1. your id\n2. the date\n\nThanks.",
            ["Please provide:\n1. your id\n2. the date"],
        ),
        ("Which one?\n- North\n- South\n\nWhen?", ["Which one?\n- North\n- South", "When?"]),
        ("Sure!\n1. Which branch?\n2. When?\n\nThanks.", ["Which branch?", "When?"]),
        ("Which month? Anything else?", ["Which month?"]),
    ],
)
def test_questions_keep_their_wording_and_their_lists(text, questions):
    assert questions_in(text) == questions


PIECES = [text for texts in (*EXAMPLES.values(), *REPLIES.values()) for text in texts]
PIECES += ["\n", "\n- ", '"', "?", "```"]
TURNS = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=6).map(" ".join)
SEEDED = settings(derandomize=True, deadline=None, database=None)


@SEEDED
@given(TURNS)
def test_questions_are_ordered_parts_of_a_question_turn(text):
    questions = questions_in(text)
    assert bool(questions) == (turn_kind(text) == "question")
    rest = text
    for question in questions:
        _, found, rest = rest.partition(question)
        assert found


@SEEDED
@given(TURNS.filter(lambda text: "```" not in text))
def test_nothing_in_a_code_block_asks(text):
    assert turn_kind(f"```\n{text}\n```") == "answer"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Booked Elm. If you would prefer another room, just tell me.", "courtesy"),
        ("Booked Elm. Let me know if you meant another room.", "assumption"),
        ("I assumed you meant Elm. If you want it changed, let me know.", "assumption"),
        ("There are two rooms. Let me know if you meant Elm or Oak.", "question"),
        ("I need one detail. If you tell me the room, I can book it.", "question"),
    ],
)
def test_an_invitation_to_correct_an_answer_is_no_question(text, kind):
    assert turn_kind(text) == kind
