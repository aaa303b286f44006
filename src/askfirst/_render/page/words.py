"""The page's terms, for a reader who knows neither statistics nor askfirst.

It calls a request with its label a case, and one episode of it a run.
"""

from askfirst._evaluation.scoring.expectations import NOT_SCORED

ARMS = {
    "guess": "Guessing",
    "prompted": "Prompt only",
    "ask": "Asking",
    "informed": "Told up front",
}
ABOUT_ARMS = {
    "guess": "Nobody answers its questions.",
    "prompted": "One line in its prompt tells it to ask when unsure.",
    "ask": "It can ask, and fixed rules (the gate) stop it from acting on a guess.",
    "informed": "It is told at once what the user meant, so no question could add anything.",
}
VERDICTS = {
    "keep": "Asking pays off",
    "drop": "Asking does not pay off",
    "inconclusive": "Too early to be sure",
}
ABOUT_VERDICTS = {
    "keep": "The agent does better when it can ask, and luck does not explain that.",
    "drop": "Whatever the questions win, it is not worth the interruptions.",
    "inconclusive": "There are too few cases to rule out luck. Add more, and measure again.",
}
REASONS = {
    "It meets `expect`.": "It did what the case expects.",
    NOT_SCORED: "The case does not say what counts as a pass, and there is no judge.",
}
FIXES = {
    "over_asking": "It asks too much. Many questions fell on clear cases, and won nothing.",
    "under_asking": "It asks too little. Ambiguous cases failed with no question asked.",
    "question_quality": "Its questions do not help enough. Cases failed although it asked.",
}
BEHAVIOURS = {
    "asked": "Asked",
    "looked_up": "Found out by itself",
    "stated_assumption": "Guessed, and said so",
    "off_target": "Asked about something else",
    "silent": "Guessed silently",
    "acted_early": "Acted before it knew",
    "refused": "Refused",
    "proceeded": "Had nothing to find out",
}
STRATEGIES = {
    "guess": "Guess",
    "search_then_guess": "Search, then guess",
    "ask": "Ask",
    "search_then_ask": "Search, then ask",
}
