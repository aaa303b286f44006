"""The page's terms, for a reader who knows neither statistics nor askfirst."""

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
FIXES = {
    "over_asking": "It asks too much. Many questions fell on clear requests, and won nothing.",
    "under_asking": "It asks too little. Ambiguous requests failed with no question asked.",
    "question_quality": "Its questions do not help enough. Requests failed although it asked.",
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
