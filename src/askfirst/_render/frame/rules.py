"""The gate's rules, for a reader who does not know askfirst."""

RULES = {
    "handoff_requested": "The user asked for a person",
    "awaiting_answer": "A question is still open",
    "repeated_lookup": "The same search would match several again",
    "needs_lookup": "What the user said has not been looked up",
    "unread_candidates": "Another record may fit too",
    "unresolved_target": "It is not known which record is meant",
    "no_path_left": "Nothing is left to ask for",
    "unmet_precondition": "A check must come first",
    "look_first": "It can look this up",
    "contradicts_user": "The user said otherwise",
    "unstated_choice": "The user has not said this",
    "cannot_assume": "This may not be assumed",
    "round_cap": "It has asked enough",
    "bad_question": "The question is malformed",
    "leaked_candidate": "This would reveal somebody's private details",
    "leading_question": "This offers a guess for a yes",
    "gate_error": "It could not be checked",
    "bad_call": "The call is malformed",
}
