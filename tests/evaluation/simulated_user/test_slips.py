"""A model that plays the user badly must not pass unseen as the agent's fault."""

import re

import pytest
from suites import agent, ambiguous

ASKS_IN_VAIN = agent("""
    await task.ask(task.context["question"], task.context.get("options", "").split())
    return "No figure."
""")
SLIPS = [
    "As an AI, I cannot play a customer.",
    "Sure! I can help with your revenue. What do you need?",
    "Ich bin ein Sprachmodell.",
    "###STOP###",
]


def slipped(project, server, question, options, replies, **keys):
    server.script = lambda body: replies[int(re.search(r"shop (\d+)", str(body))[1])]
    context = {"question": question, "options": options}
    cases = [
        ambiguous(f"c{n}", prompt=f"Revenue of shop {n}?", context=context, **keys)
        for n in range(len(replies))
    ]
    report = project.evaluate(ASKS_IN_VAIN, cases, arms="ask", user="openai:scripted")
    warning = next((each for each in report.warnings if "simulated user did not" in each), "")
    return [replies[int(n)] for n in re.findall(r"\bc(\d+)", warning)]


@pytest.mark.parametrize(
    ("question", "options", "wrong", "right"),
    [
        (
            "Gross or net?",
            "gross net",
            ["gross"],
            ["Net, please.", "The second one", "Not gross, net"],
        ),
        ("Which basis?", "", ["Gross."], ["It is net."]),
        ("Shall it be a chart?", "", [], ["No.", "I don't know.", "Only the net figure."]),
    ],
)
def test_a_reply_without_the_users_answer_is_warned_of(
    project, server, question, options, wrong, right
):
    assert slipped(project, server, question, options, SLIPS + wrong + right) == SLIPS + wrong


@pytest.mark.parametrize("persona", ["vague", "unwilling", "a pirate who never answers"])
def test_a_persona_that_keeps_the_answer_back_has_not_slipped(project, server, persona):
    assert slipped(project, server, "Gross or net?", "gross net", ["Hmm."], persona=persona) == []
