"""How users negate, hedge, correct themselves, leave a choice open and ask for a person.

Phrases are compared word by word, so case and apostrophes do not matter. Patterns are matched
against a clause in that same plain form: "I'd rather not" is "id rather not", and a final "'s"
is dropped.
"""

from askfirst._language.english import listed

BEFORE_IS = listed("that, what, there, here, where, when, who, how, let, she, everything")
"""People type "that's" as "thats" too."""

NEGATES_CLAUSE = listed(
    """don't, doesn't, didn't, won't, wouldn't, shouldn't, can't, cannot, couldn't, mustn't, isn't,
    aren't, wasn't, weren't, haven't, hasn't, never, do not, does not, did not, will not, would not,
    should not, can not, could not, must not, am not, I'm not, have not, rather not, let's not,
    not to, no need, no longer, no idea, no clue, not sure, unsure, stop using, stop sending"""
)
NEGATES_NEXT = listed(
    """not, no, non, nor, neither, without, except, excluding, exclude, instead of, rather than,
    other than, apart from, aside from, as opposed to, anything but, everything but, all but, skip,
    avoid, ignore, forget, forget about, leave out, hate, dislike, switch from, change from,
    never mind, in place of, unlike"""
)
NEGATES_PREVIOUS = listed(
    """is wrong, was wrong, is incorrect, was a mistake, is a mistake, was a typo, is no good,
    is useless, isn't what, is not what, wasn't what, was not what, isn't right, is not right,
    isn't correct, is not correct, won't do, will not do, isn't needed, is not needed, not needed,
    isn't it, is not it, isn't the one, is not the one, isn't an option, is not an option"""
)
NOT_NEGATIONS = listed(
    """don't mind, do not mind, wouldn't mind, don't forget, do not forget, why not, why don't,
    why can't, can't I, can't you, couldn't you, not only, not just, no problem, no worries,
    no the, no my, no I, no it, no wait,
    no sorry, no actually, no make, no rush, no hurry, can't wait,
    no later than, not later than, no more than, not more than,
    no less than, no earlier than, haven't received, have not received, didn't receive,
    did not receive, never received, never got, didn't get, haven't got, can't find, cannot find,
    couldn't find, order no, account no, invoice no, ticket no"""
)
IDIOMS = listed(
    """that's all, that is all, that'll be all, that will be all, at all, first of all, after all,
    above all, all right, all good, all set, all I need, all I want, hi all, hello all, thanks all,
    all the best, in all, no problem, no worries, no rush, no hurry, no idea, no clue"""
)
"""Their words name no choice: "that's all" does not pick the branch called "all"."""

OPENS_CLAUSE = listed("but, so, because, since, if, though, although, however, whereas, and I")
ENDS_NEGATED_PHRASE = listed("for, in, at, on, from, with, to, by, as, just, only, please, use")
FILLERS = listed(
    "the, a, an, my, our, maybe, perhaps, possibly, for, in, at, on, as, to, with, by, is it"
)
ALTERNATIVE = listed("or")
NOT_ALTERNATIVES = listed("or so, or more, or less, or rather, or else, or later, or earlier")
DOUBT = listed(
    """maybe, perhaps, possibly, either, whether, not sure, unsure, don't know, can't decide,
    can't remember, could be, might be, torn, difference between, which is better"""
)
CORRECTION = listed(
    """actually, sorry, I mean, I meant, make that, make it, no wait, wait, hang on, hold on,
    scratch that, oops, correction, or rather, on second thought, on second thoughts,
    change that to, change it to, but now, this time"""
)
ASKS_BACK = listed(
    """what, how, why, when, where, which, who, is, are, was, does, did, will, would, should, do I,
    do we, do you, do they, can a, can an, can the, can it, could a, could the, can I use,
    can you explain, could you explain, can you tell me, could you tell me, explain, tell me about,
    tell me more, tell me what, tell me how, I wonder"""
)
"""A clause that opens so, in a reply, asks about an option and does not pick it."""
NOT_ASKING_BACK = listed(
    """how about, why not, why don't, what I, what I'd, what we, would like, would prefer,
    would love, would you, will you, will take, will do, should be, which is, is fine, is good"""
)
LINKS = listed("and, but, so, first, wait, hmm, um")
MISHAPS = listed(
    """lost, stolen, stole, expired, blocked, frozen, cancelled, canceled, closed, broken, declined,
    invalid, hacked, doesn't work, does not work, didn't work, won't work, isn't working,
    not working, stopped working, no longer"""
)
"""Beside an option, in a reply, they say why it will not do."""
ADDITION = listed("also, too, as well, and, plus, both, then, versus, vs, compare, compared")

YES = listed("yes, yeah, yep, yup, sure, ok, okay, correct, true, of course, please do, y")
NO = listed("no, nope, nah, false, n")
BARE_NO = listed("no, not, nope, nah, no way")
NO_REFUSALS = listed("why not, or not, or no, if not")
ORDINALS = (
    listed("1, first, 1st, former"),
    listed("2, second, 2nd, latter"),
    listed("3, third, 3rd"),
    listed("4, fourth, 4th"),
)
EVERY_OPTION = listed("both, both of them, all of them, each of them, all three, all four")
POLITE = listed(
    """the, one, option, number, please, thanks, thank you, just, really, honestly, totally,
    entirely, it's, that's, it is, that is, oh, well, ok, okay, and, then, now, I'll, I will"""
)
"""Words that a short reply can do without."""

LEAVES_CHOICE = listed(
    """up to you, you choose, you pick, you decide, you can choose, you can pick, you can decide,
    your call, your choice, your pick, your best judgement, your best judgment, your judgement,
    your judgment, use your judgement, use your judgment, use your best judgement,
    use your best judgment, whatever you think, whatever you think is best, whatever you like,
    whatever you want, whatever you prefer, whatever works, whatever is, whichever, as you like,
    as you see fit, leave it to you, leave that to you, choose for me, pick for me, decide for me,
    surprise me, I don't mind, I do not mind, I don't care, I do not care, doesn't matter,
    does not matter, no preference, don't have a preference, either is fine, either one is fine,
    either works, either will do, either way, any is fine, any will do, anything is fine,
    anything works, any of them, all the same to me"""
)
LEAVES_CHOICE_ALONE = listed("whatever, either, any, anything, pick, choose")
"""These leave the choice only as the whole of a reply."""

_REAL = r"(?:real|live|actual|human)"
_HUMAN = rf"(?:(?:{_REAL} )?human(?: being)?|(?:{_REAL} ){{1,2}}(?:person|agent|operator|people))"
_STAFF = (
    rf"(?:{_REAL} )?(?:(?:customer|support|service|care) ){{0,2}}"
    r"(?:person|agent|representative|rep|manager|supervisor|boss|operator|advis[eo]r|employee|"
    r"staff member|member of (?:your )?staff|team member|colleague)"
)
_ANYONE = r"(?:someone|somebody|anyone|customer (?:service|support|care)|staff|support)"
_A = r"(?:(?:a|an|the|your|some|another|one of your) )?"
_ENDS = (
    r"s?(?= (?:please|now|right|immediately|asap|instead|i can|i could|"
    r"who|that|to|about|on|at|in|from|and|or|"
    r"involved|here|there|directly|already|thanks|for|else|real|regarding|as|today|then|help|"
    r"assistance|support|agent|take|look|handle|call|available)\b|$)"
)
NOUNS_FOR_PERSON = listed(
    """human, person, people, agent, operator, representative, rep, manager, supervisor, boss,
    adviser, advisor, employee, staff, member, colleague, someone, somebody, anyone, customer,
    support, bot, chatbot, robot, machine, ai, computer"""
)
"""Each request for a person holds one, so a message with none is not searched."""
ASKS_FOR_PERSON = (
    rf"\b(?:speak|talk|chat)(?: directly)? (?:to|with) {_A}(?:{_HUMAN}|{_STAFF}|{_ANYONE}){_ENDS}",
    r"\b(?:(?:transfer|connect|put|pass|hand|forward|escalate|switch) (?:me|us|my call)|"
    r"(?:be|get) (?:transferred|connected|put|passed))(?: through| over| on| in touch)? "
    rf"(?:to|with) {_A}(?:{_HUMAN}|{_STAFF}|{_ANYONE}){_ENDS}",
    rf"\bescalate(?: this| it| my \w+| this \w+)? to {_A}(?:{_HUMAN}|{_STAFF}|{_ANYONE}){_ENDS}",
    r"\b(?:get|give|want|need|like|prefer|demand|have|request|requesting|can|could|is there|"
    rf"(?:transfer|connect|pass|hand)(?: this| it)?(?: over)? to)(?: me| us)? {_A}{_HUMAN}{_ENDS}",
    rf"\b(?:get me|give me|i want|i need|i demand|id like) (?:a|an|your) {_STAFF}"
    r"(?= (?:please|now|right|immediately|asap|instead|on the)\b|$)",
    r"\b(?:dont|do not) want to (?:speak|talk|chat|deal) (?:to|with) (?:a|an|this|some) "
    r"(?:bot|chatbot|robot|machine|ai|computer)\b",
)
PERSON_ALONE = (
    rf"(?:please )?{_A}(?:{_HUMAN}|agent|representative|operator)(?: please| now| help| support)*"
)
"""Asks for a person only as a whole sentence."""
HANDS_OVER = (
    r"\b(?:(?:transfer|connect|put|pass|hand|forward|escalat|switch|rout)\w{0,4} "
    r"(?:you|this|it|your \w+)|(?:be|being|been) (?:transferred|connected|put|passed|escalated))"
    rf"(?: \w+){{0,6}}? (?:{_HUMAN}|{_STAFF}|{_ANYONE}|team|specialist)s?\b|"
    r"\b(?:transferring|connecting) you\b|\b(?:transfer|connect) you (?:now|right)\b|"
    rf"\b(?:{_HUMAN}|{_STAFF}|someone) will (?:be with|join|take over|contact|call|reach out)\b"
)
"""The agent's side: it says that it grants that request."""
GREETINGS = listed(
    "hi, hello, hey, hiya, greetings, good, morning, afternoon, evening, there, team, anyone"
)
"""A message of only these words is no request yet."""
NOT_ASKING_NOW = listed(
    """if you can't, if you cannot, if not, if that doesn't, if this doesn't, if it doesn't,
    if that fails, if this fails, if it fails, if needed, if necessary, if I need, unless,
    I did, I tried to, I was told to, told me to, do I need to, do I have to, should I,
    I'll talk, I'll speak, I will talk, I will speak, do customers, can customers, do users,
    can users, do people, can people, do they, can they"""
)

DECLINES = listed(
    """don't know, do not know, dunno, no idea, no clue, not sure, unsure, can't remember,
    cannot remember, don't remember, do not remember, can't recall, don't recall, do not recall,
    I forgot, I forget, I've forgotten, don't have, do not have, haven't got, can't find,
    cannot find, can't say, couldn't say, can't tell, rather not, prefer not, won't say, won't give,
    won't share, not telling, don't want to, do not want to, not comfortable, lost it, never got,
    never had, never received, none of your business, not on me, not with me, not handy,
    not to hand, n/a"""
)

EMPTY = listed(
    """a, an, the, this, that, these, those, it, its, i, me, my, we, our, us, you, your, he, she,
    they, them, their, his, her, is, are, was, were, be, been, am, do, does, did, have, has, had,
    can, could, would, should, shall, will, may, might, to, of, for, in, on, at, by, with, from, as,
    about, and, or, but, if, not, no, so, what, which, who, whom, when, where, why, how, want,
    wants, wanted, like, need, needs, mean, means, meant, prefer, use, used, please, tell, give,
    know, let, user, customer, one, any, some, more, exactly, specific, specify, clarify, provide,
    detail, details, information, there, here, just, only, kind, sort, type, im, id, looking, get"""
)
"""Words that say nothing of what a sentence is about."""
