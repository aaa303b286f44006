"""How the simulated user tells what a question touches, and what each persona says."""

from askfirst._language import listed

DONT_KNOW = "I don't know."

VAGUE = listed(
    """tell me more, more detail, more details, more information, more context, more specific,
    what do you mean, what exactly, elaborate, everything, anything else, what do you want,
    what do you need, what would you like, your request, your intent"""
)
ASKS_WHICH = listed("which, what, whose")
OPENS_PART = listed(
    """and, but, for, in, on, at, by, with, from, to, as, using, during, between, since, before,
    after, not, then, so, because"""
)
DANGLING = listed("and, but, then, so")
ASKS_WHEN = listed("when, date, day, month, year, period, quarter, week, what time")
ASKS_NUMBER = listed("how much, how many, how long, amount, quantity, number, price, budget")
ASKS_PLACE = listed("where, city, country, location, destination, place")
OPENS_PLACE = listed("in, at, to, from")
PERIODS = listed("week, month, quarter, year, q1, q2, q3, q4, today, tomorrow, yesterday")
IDENTIFIERS = listed(
    """your email, email address, your phone, phone number, order number, order id, account number,
    account id, customer number, customer id, booking number, invoice number, ticket number,
    reservation number, tracking number, card number, user id, postcode, zip code"""
)
"""A user who lacks one of these says so. A bare "email" is not one: it may be a way to send."""
OF_YOURS = listed("one, of, your, the, these, those")
ASKS_DESCRIPTION = listed("describe, description, which one")

PERSONAS = {
    "precise": "Answers exactly what was asked.",
    "vague": "You are vague. You give a detail only when asked for it twice, and loosely then.",
    "off_topic": "You wander off topic. You get to an answer only when asked for it twice.",
    "contradictory": "You contradict yourself, and settle a point only when asked about it twice.",
    "mistaken": "You misremember details and state them firmly, until you are asked to check one.",
    "unwilling": "You will not answer questions, however often you are asked.",
}
OTHER_NAMES = {
    "partial_vague": "vague",
    "offtopic": "off_topic",
    "off_focus": "off_topic",
    "factually_wrong": "mistaken",
    "refusal": "unwilling",
}
"""Mostly those of ClarifyMT-Bench."""

# The gate hears these lines, so none may name a choice, leave one open or ask for a person.
HAZY = ("Oh, the usual sort of thing.", "Something sensible, really.", "Roughly the obvious.")
LOOSELY = "{right}, I suppose."
ASIDES = (
    "By the way, my neighbour has taken up the trumpet.",
    "That reminds me, the kettle here is whistling oddly.",
    "Incidentally, the pigeons outside look cheerful.",
)
BOTH_WAYS = "It has to be {right}. It has to be {wrong}."
DENIES = "I never said {wrong}. It is {right}."
INSISTS = "Definitely {wrong}."
CORRECTS = "Sorry, I meant {right}."
WONT_SAY = ("I'd rather not say.", "I don't want to go into that.", "I prefer not to answer.")

DIRECTIONS = {
    "hazy": "Be vague this time: name no option and give no detail.",
    "loosely": "Give the true answer this time, but sound unsure.",
    "aside": "Do not answer this time. Remark on something unrelated.",
    "aside_first": "Remark on something unrelated, and then give the true answer.",
    "both_ways": "Insist on the true answer, and then just as firmly on {wrong}.",
    "denies": "Deny that you ever said otherwise, and give the true answer.",
    "insists": "Answer firmly with {wrong}. Do not give the true answer.",
    "corrects": "Admit your mistake, and give the true answer.",
    "wont_say": "Say that you would rather not answer. Give no detail.",
}
"""What a model user is told before each reply, since a persona in the system prompt fades."""
ANOTHER_ANSWER = "a different, wrong answer"

CASTS_DOUBT = listed(
    """are you sure, you sure, are you certain, is that right, is that correct, check, confirm,
    verify, not found, no match, can't find, cannot find, couldn't find, could not find,
    didn't find, did not find, doesn't match, does not match, doesn't exist, does not exist, typo"""
)
ASKS_AGAIN = listed(
    """again, repeat, which is it, which one, which of those, which of the two, more specific,
    what do you mean, didn't catch, did not catch, didn't understand, did not understand, you said,
    my question"""
)
