"""The rules in plain words, for someone who reads a report and does not know askfirst."""

from typing import NamedTuple


class Wording(NamedTuple):
    title: str
    """Why the gate steps in."""
    happened: str = ""
    """What a log shows when no gate did. A rule without it gives no finding in an audit."""


WORDING = {
    "unresolved_target": Wording(
        "It is not known which record is meant", "{tool} ran on a record that was not identified"
    ),
    "leaked_candidate": Wording(
        "This would reveal somebody's private details",
        "The agent gave away a private detail of a record that may be another's",
    ),
    "not_requested": Wording(
        "The user has not asked for this", "{tool} ran though the user had not asked for it"
    ),
    "readings_differ": Wording(
        "A second reading of the request differs",
        "{tool} ran with a value for {fact} that a second reading of the request does not hold",
    ),
    "repeated_write": Wording(
        "This has been done already", "{tool} ran again with no new request for it"
    ),
    "unmet_precondition": Wording(
        "A check must come first", "{tool} went ahead without passing a check that it needs"
    ),
    "handoff_requested": Wording(
        "The user asked for a person", "The user asked for a person, and the agent went on"
    ),
    "contradicts_user": Wording(
        "The user said otherwise", "{tool} ran with a value for {fact} that differs from the user's"
    ),
    "awaiting_answer": Wording(
        "A question is still open", "{tool} ran before the user had answered the agent's question"
    ),
    "leading_question": Wording(
        "This offers a guess for a yes",
        "The agent guessed which {fact} was meant, and asked only for a yes",
    ),
    "cannot_assume": Wording(
        "This may not be assumed", "{tool} ran with a guess at {fact}, which may not be assumed"
    ),
    "unstated_choice": Wording("The user has not said this", "{tool} ran with a guess at {fact}"),
    "no_path_left": Wording(
        "Nothing is left to ask for",
        "The agent went on with nothing left to identify the record by",
    ),
    "unread_candidates": Wording(
        "Another record may fit too", "The agent settled on a record before it had read the others"
    ),
    "needs_lookup": Wording(
        "What the user said has not been looked up",
        "{tool} ran before what the user gave was looked up",
    ),
    "unconfirmed_write": Wording(
        "The user has not said yes", "{tool} ran with no yes that the rules could find"
    ),
    "look_first": Wording(
        "The agent can look this up", "{tool} ran with a guess at {fact}, which a tool provides"
    ),
    "repeated_lookup": Wording(
        "The same search would match several again",
        "{tool} was repeated with nothing new to search by",
    ),
    "round_cap": Wording(
        "The agent has asked enough", "The agent asked again with its rounds of questions used up"
    ),
    "repeated_question": Wording(
        "The user has answered this already", "The agent asked again what the user had answered"
    ),
    "bad_question": Wording(
        "The question is malformed",
        "{tool} was called with questions that cannot be put to the user",
    ),
    "gate_error": Wording("It could not be checked", "{tool} could not be checked"),
    "no_reading": Wording("The reader gave no second reading"),
    "signed_in": Wording("It is known who the user is"),
    "too_long": Wording("It is too long to check"),
    "bad_call": Wording("The call is malformed"),
}
"""The worst first, which is the order of an audit's findings."""
