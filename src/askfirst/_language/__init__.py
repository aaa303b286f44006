"""All reading of text."""

from askfirst._language.agent import TurnKind, makes_offer, questions_in, turn_kind
from askfirst._language.text.dates import dates_and_times, day_of_year
from askfirst._language.text.numbers import as_number
from askfirst._language.text.tokens import (
    Phrases,
    Token,
    keys_of,
    name_words,
    normalise,
    singulars_and_plurals,
)
from askfirst._language.text.values import Value, read_value, same
from askfirst._language.user.choices import (
    ChoiceState,
    as_bool,
    choice_for,
    named_choices,
    polar_mentions,
)
from askfirst._language.user.intents import (
    core,
    declines,
    hands_over,
    leaving_choice,
    pointed_at,
    wants_person,
)
from askfirst._language.user.message import Mention, ParsedMessage, negated_in

__all__ = [
    "ChoiceState",
    "Mention",
    "ParsedMessage",
    "Phrases",
    "Token",
    "TurnKind",
    "Value",
    "as_bool",
    "as_number",
    "choice_for",
    "core",
    "dates_and_times",
    "day_of_year",
    "declines",
    "hands_over",
    "keys_of",
    "leaving_choice",
    "makes_offer",
    "name_words",
    "named_choices",
    "negated_in",
    "normalise",
    "pointed_at",
    "polar_mentions",
    "questions_in",
    "read_value",
    "same",
    "singulars_and_plurals",
    "turn_kind",
    "wants_person",
]
