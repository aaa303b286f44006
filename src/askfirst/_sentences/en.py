"""English. Its keys and placeholders are those of every language."""

CALLED = ("english", "eng")

SENTENCES = {
    "yes": "yes",
    "no": "no",
    "yes_words": "",
    "no_words": "",
    "polite_words": "",
    "person_words": "",
    "either": "{most} or {last}",
    "separator": ", ",
    "id_of": "{noun} ID",
    "with_options": "{question} ({options})",
    "which_choice": "Which {name} do you want?",
    "what_value": "What should the {name} be?",
    "what_value_of": "What should the {name} be? It can be {choices}.",
    "identify": "To find the right {noun} record, could you give me the {name}?",
    "check_identifier": (
        "I have not found the {noun} yet. Could you check the {name} and send it again?"
    ),
    "pick_record": "Which {noun} do you mean?",
    "name_record": "Which {noun} do you mean? Please give me the {name}.",
    "describe_record": (
        "Which {noun} do you mean? Please give me the {name}, or describe it by its {details}."
    ),
    "confirm_record": "Do you mean {noun} {record}?",
    "confirm_action": "Shall I go ahead with this: {action}?",
    "confirm_call": "Shall I go ahead with this: {action} ({values})?",
    "offer_person": "Would you like to speak to a person?",
    "handed_over": "This needs a person, so I am handing it over.",
    "already_handed_over": "This conversation has been handed over to a person.",
    "withheld": "[This message was withheld.]",
    "assumptions": "Assumptions:",
    "not_asked": "Decided without asking: {question}",
    "not_answered": "Decided without an answer: {question}",
    "default_value": "the tool's default",
    "own_words": "Something else",
    "menu_help": "(arrow keys or a number, then Enter)",
    "your_answer": "Your answer:",
}

NAMES: dict[str, str] = {}
