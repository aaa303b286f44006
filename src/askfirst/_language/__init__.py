"""All reading of text."""

from askfirst._language.agent import TurnKind, move_of, questions_in, requests_for_yes, turn_kind
from askfirst._language.agent.question_forms import (
    after_which,
    asks_for_own,
    is_open_question,
    lists_alternatives,
    names_an_id,
)
from askfirst._language.disclosure import has_unknown_codes, shows, telling_forms
from askfirst._language.english import listed
from askfirst._language.english.dialogue import CHANGES
from askfirst._language.english.quantities import MONTHS, WEEKDAYS
from askfirst._language.english.user import ALTERNATIVE, EMPTY, GREETINGS
from askfirst._language.exchange import (
    Exchange,
    asks_to_redo,
    move_with,
    reads_back,
    says_again,
    says_other,
    stems_in,
    topic_of,
)
from askfirst._language.stated import (
    answers_otherwise,
    asks_for_same,
    gives_another,
    is_completed,
    is_taken_up,
    stance_on,
)
from askfirst._language.text.bearing import bears, is_prose
from askfirst._language.text.dates import dates_and_times, day_of_year
from askfirst._language.text.failures import reports_failure
from askfirst._language.text.inflection import plural, singular, singulars_and_plurals, stem
from askfirst._language.text.numbers import as_number
from askfirst._language.text.splitting import split_sentences
from askfirst._language.text.tokens import (
    Phrases,
    Token,
    keys_of,
    name_words,
    normalise,
)
from askfirst._language.text.values import Value, read_value, same
from askfirst._language.tool_names import action_words, sets_value, stands_for
from askfirst._language.user.acts import Act, Acts
from askfirst._language.user.choices import (
    ChoiceState,
    as_bool,
    choice_for,
    named_choices,
    polar_mentions,
)
from askfirst._language.user.clauses import Clause
from askfirst._language.user.descriptions import Descriptions
from askfirst._language.user.details import Detail, details_in, is_sum, kind_of_quantity
from askfirst._language.user.id_mentions import (
    DATE_IN_FIGURES,
    Cues,
    MentionLog,
    digits_of,
    is_mentioned,
    names_another_id,
)
from askfirst._language.user.identifiers import (
    Supplied,
    as_typed,
    is_named,
    kind_of,
    supplied_in,
    whole_reply,
)
from askfirst._language.user.intents import (
    core,
    declines,
    hands_over,
    leaving_choice,
    pointed_at,
    wants_person,
)
from askfirst._language.user.message import Mention, ParsedMessage, negated_in, parsed
from askfirst._language.user.ranges import is_wrong_end
from askfirst._language.user.readings import (
    holds,
    is_one_of,
    is_short_for,
    names_value,
    plain_answer,
)
from askfirst._language.user.record_mentions import (
    Move,
    Prompt,
    RecordMentions,
    UserMessage,
    has_digit,
)
from askfirst._language.user.sets import Nouns
from askfirst._language.user.short_answers import ShortAnswers
from askfirst._language.user.terms import Phrase, Terms

__all__ = [
    "ALTERNATIVE",
    "CHANGES",
    "DATE_IN_FIGURES",
    "EMPTY",
    "GREETINGS",
    "MONTHS",
    "WEEKDAYS",
    "Act",
    "Acts",
    "ChoiceState",
    "Clause",
    "Cues",
    "Descriptions",
    "Detail",
    "Exchange",
    "Mention",
    "MentionLog",
    "Move",
    "Nouns",
    "ParsedMessage",
    "Phrase",
    "Phrases",
    "Prompt",
    "RecordMentions",
    "ShortAnswers",
    "Supplied",
    "Terms",
    "Token",
    "TurnKind",
    "UserMessage",
    "Value",
    "action_words",
    "after_which",
    "answers_otherwise",
    "as_bool",
    "as_number",
    "as_typed",
    "asks_for_own",
    "asks_for_same",
    "asks_to_redo",
    "bears",
    "choice_for",
    "core",
    "dates_and_times",
    "day_of_year",
    "declines",
    "details_in",
    "digits_of",
    "gives_another",
    "hands_over",
    "has_digit",
    "has_unknown_codes",
    "holds",
    "is_completed",
    "is_mentioned",
    "is_named",
    "is_one_of",
    "is_open_question",
    "is_prose",
    "is_short_for",
    "is_sum",
    "is_taken_up",
    "is_wrong_end",
    "keys_of",
    "kind_of",
    "kind_of_quantity",
    "leaving_choice",
    "listed",
    "lists_alternatives",
    "move_of",
    "move_with",
    "name_words",
    "named_choices",
    "names_an_id",
    "names_another_id",
    "names_value",
    "negated_in",
    "normalise",
    "parsed",
    "plain_answer",
    "plural",
    "pointed_at",
    "polar_mentions",
    "questions_in",
    "read_value",
    "reads_back",
    "reports_failure",
    "requests_for_yes",
    "same",
    "says_again",
    "says_other",
    "sets_value",
    "shows",
    "singular",
    "singulars_and_plurals",
    "split_sentences",
    "stance_on",
    "stands_for",
    "stem",
    "stems_in",
    "supplied_in",
    "telling_forms",
    "topic_of",
    "turn_kind",
    "wants_person",
    "whole_reply",
]
