"""The small words that give a sentence its part in a dialogue: a yes, a no, a request, a pick.

None of them says what a conversation is about. What a request is for is read from the names of the
policy's tools and from the call's own values.
"""

from askfirst._language.english import listed

LEAD_INS = listed(
    """and, but, so, oh, ah, uh, um, er, hm, hmm, well, also, then, now, hey, hi, hello, actually,
    just, sorry, oops, anyway, by the way, btw, you know what, on second thought, on second
    thoughts, quick question, one more thing, kindly, only, I just, I also, I only, I really, omg,
    god, yay, phew"""
)
THANKS = listed(
    """please, pls, thanks, thank you, thx, ty, cheers, very much, so much, a lot, for me, for us,
    now, right now, right away, then, sir, madam, dear, mate, if possible, if you can, if you could,
    after all, anyway, already, I appreciate it"""
)

PLAIN_YES = listed("yes, yeah, yea, yep, yup, ya, yah, aye, y")
"""Unlike "absolutely" or "confirm", these never lead a longer phrase."""
YES = PLAIN_YES + listed(
    """affirmative, of course, absolutely, definitely, certainly, indeed, by all means, go ahead, go
    for it, go on, carry on, proceed, continue, do it, do that, do so, please do, confirm,
    confirmed, agree, agreed, approved, that's the one, that is the one, that's it,
    that is it, that one, you got it, you've got it, why not, sure thing, spot on, no problem, I'm
    sure"""
)
DRAWN_OUT = r"(?i)\b(yes|yeah|yep|ok|no)(?<=(\w))\2+\b"
SIGN_OF_YES = (
    r"\s*(?:[\U0001f44d\U0001f44c\u2705][\U0001f3fb-\U0001f3ff\ufe0f]?(?!.?\?)|[Pp]lease[.!]?\s*$)"
)
"""A thumb or a tick that opens a reply, or "please" as all of it."""
SIGN_OF_SLIP = r"^\s*(?=\*[^*\s]{1,20}\s*$|[^*\s]{1,20}\*\s*$)(?=\S*\d)"
"""In a chat, "*4pm" or "4pm*" corrects the last message."""
SIGN_OF_NO = r"[\U0001f44e\u274c\U0001f6ab]"
APPROVES = listed(
    """ok, okay, k, sure, alright, right, correct, exactly, good, great, fine, perfect, excellent,
    wonderful, lovely, awesome, cool, nice, ideal, accurate, acceptable, works, work, suits, deal"""
)
"""These agree only where nothing but `AROUND_YES` stands beside them."""
AROUND_YES = listed(
    """that, this, it, its, those, these, everything, all, is, are, was, be, would, will, should,
    that'd, that'll, sounds, sound, looks, look, seems, for, to, by, with, me, us, you, you're,
    your, i, we, can, may, let's, very, quite, really, totally, about, too, the, details, one, well,
    have, got"""
)
CAN_DECLINE = listed("ok, okay, fine, alright, right, good")
"""After "that's" or "it's", these may turn an offer down politely."""
NO = listed(
    """no, nope, nah, n, negative, not yet, not now, not really, not today, not quite, wrong,
    incorrect, absolutely not, definitely not, certainly not, of course not"""
)
WAVERS = listed(
    """maybe, perhaps, probably, might, not sure, let me think, let me check, let me ask, let me
    see, let me look, need to think, need to check, need to ask, thinking about, thinking of,
    considering, don't know, do not know"""
)
RESERVATIONS = WAVERS + listed(
    """but, though, although, however, except, actually, instead, rather, wait, hold on, hang on,
    only, the other, wrong, change that, make it, make that, let me, one moment, one sec"""
)
EAGER = listed("can't wait, cannot wait")
"""At the end of a clause, these hold nothing back."""
CONDITIONS = listed(
    "if, unless, once, until, provided, as long as, later, first, before, after, when, myself"
)
LATER = listed("tomorrow, tmrw, tonight, next")
NOT_CONDITIONS = listed(
    "once more, once again, the first, the later, if so, if that's the, if that is the"
)
DEPENDS = listed("if, unless, once, myself")
NOT_DEPENDING = listed(
    """if you, if possible, if so, if that's, if that is, if I can, even if, at once,
    once more, once again, once a, once every, once per"""
)
REASONS = listed("because, since, although, though, whereas")
INSTEAD = listed("instead, rather")

WITHDRAWS = listed(
    """never mind, nevermind, nvm, forget, forget about, stop, abort, halt, scrap, scratch, skip,
    ignore, disregard, drop, leave, keep, cancel, hold off, hold, call it off, take that back, take
    it back, withdraw, not yet, not now, not any more, not anymore"""
)
"""With no object of their own: "drop it", but not "drop my shift"."""
STOPS = listed("stop, cancel, abort, halt, scrap, hold, forget, skip")
"""With an action for their object, these call it off."""
ACTS_TOO = listed("cancel, drop, withdraw")
"""As a new request, "cancel it" asks for something."""
GOES_AHEAD = listed("go ahead, proceed, do it, go for it, carry on, continue")
REGRETS = listed("changed my mind, change of plan, change of plans, second thoughts, reconsidered")
"""Beside a request, or in reply to a question, these are a reason and no withdrawal."""
PAUSES = listed("wait, hold on, hang on, one moment, one sec, actually, on second thought, let me")
FORBIDS = listed(
    """don't, do not, never, let's not, rather not, no need, no longer, better not, not going,
    won't, will not, decided not"""
)
WANTING = listed("want, wanna, wish, need, like, you, to")
"""Between a negation and its verb: "I don't want you to cancel it"."""
ANY_ACT = listed("do, proceed, go, continue, bother, touch, change")
NO_OBJECT = listed(
    """it, that, this, them, those, these, one, anything, everything, all, whole, thing, any, of,
    on, with, about, off, ahead, through, for, yet, as, is, are, they, things, be, alone, there,
    anymore, more, the, my, last, previous, earlier, message, request, what, i, said, asked, just,
    ill, id, im, ive, will, have, want, to, can, you, lets, let, we, rather, prefer, think"""
)

REQUESTS = listed(
    """please, pls, can you, could you, would you, will you, can u, can I, could I, can we, could
    we, may I, I want, I wanna, I need, I wish, I'd like, I would like, I'd love, I would love, I'd
    rather, I would rather, I prefer, I'd prefer, I would prefer, we want, we need, we'd like, we
    would like, want to, need to, I have to, I'll take, I will take, I'll have, I'll go with, let's,
    let us, go ahead and, you can, you may, is it possible, would it be possible, is there a way, is
    there any way, any chance, do you mind, would you mind, why don't you, I do want, I still want,
    I'm looking to, I am looking to, I was hoping, I'm hoping, I decided, I've decided,
    I have decided, I meant, I mean, how about, why not, need, want"""
)
BEFORE_VERB = listed(
    "to, you, me, please, just, also, still, really, help, try, go, ahead, and, a, an, have, get"
)
LOOKS = listed(
    """tell me, tell us, let me know, know, check, show, see, explain, find out, ask, list, look up,
    look into, wonder, I wonder, summarise, summarize, remind me, read"""
)
"""A request for one of these is a question."""
WH_WORDS = listed("what, when, where, why, how, who, whose, which")
ASKS = WH_WORDS + listed(
    """whether, is, are, was, were, do, does, did, has, have, will, would, should, can, could, am,
    isn't, aren't, didn't, doesn't, any, anything"""
)
MAY_STATE = listed("which, any, anything")
"""These ask only with a question mark."""
NEGATED_ASKS = listed("isnt, arent, didnt, doesnt")
SUPPOSES = listed("if, suppose, supposing")
OBJECTS = listed("the, a, an, my, our, it, them, that, this, these, those, me, us, all, both, him")
"""A word before one of these, at the start of a sentence, is a command."""
AUXILIARIES = listed("is, are, was, were, has, had, will, would, does, did, may, might, must")
SPEAKERS = listed("i, im, ive, ill, we, weve, he, she, they, it, you, there, me")
DOERS = listed("i, ive, we, weve, you, youve, they, he, she, already, was, were, been")
IT = listed("it, that, this, him, her")
REFERS = listed("about, regarding, that, which, as, than, like, after, before, with, of")
NO_TARGET = listed("by, before, after, is")
"""A day after one of these is not where something is to go."""
BOUNDS, DUE = listed("after, before"), listed("due, deadline, until, end, start, from, since")
SHARES = listed("half, third, quarter, percent, double, twice, triple")
STEPS = listed("by, more, extra, another, additional, add, less, fewer, plus, minus")
"""Beside a number, these make it a step from the present value."""
PREPOSITIONS = listed("over, under, after, before, during, without, until")
PLAIN_VERBS = listed("use, give, get, do, have, tell")
THEIRS = listed("their, his, her")
DAY = listed("day, date")
UNCHANGED = listed("same, full, whole, entire")
NARROWS = listed("only, just")
RESTRAINS = listed(
    "only, wait, hold, not, don't, until, unless, do it, do that, do anything, first"
)
"""After a "but", these make a condition one on the request itself."""
SURE = listed("sure, certain")
"""Alone in a question, these check the user's last reply: "Are you sure?"."""
REDOES = listed("do, try, redo, retry, have, same, again")
AGAIN = listed("again, once more, one more, repeat, same, a second, twice, redo, retry")

PLACES = (
    listed("1, first, 1st, former, top"),
    listed("2, second, 2nd"),
    listed("3, third, 3rd"),
    listed("4, fourth, 4th"),
    listed("5, fifth, 5th"),
    listed("6, sixth, 6th"),
)
LAST = listed("last, latter, bottom, final")
SOONEST, LATEST = listed("earlier, earliest, sooner, soonest"), listed("later, latest")
NUMBERED = listed("option, number, no, choice")
CHOOSING = listed("take, go, choose, pick, make, book, want, ill, let, id, like, sounds, works")
OTHER = listed("other, another, else, different, more")

GOING_AHEAD = listed(
    """proceed, go, ahead, continue, confirm, confirmation, confirming, verify, correct, right, ok,
    okay, alright, fine, good, accurate, sure, sound, sounds, look, looks, work, works, agree,
    reply, yes, all, everything, following, above, now, ready, still, wish, happy"""
)
"""A question of only these words is about whatever came before it."""
EXTRA = listed("also, too, as well, in addition, while I'm at it, anything else")
INDEFINITE = listed("a, an, some, any")
ONE_OF = listed("one of, any of, either")
SUBJECTS = listed("you, i, we, there, is, are, have, has")
JOINS = listed("or, and")
READS_BACK = (
    r"(?:^|[.!:,] )(?:(?:so|ok|okay|just),? )*(?:to (?:verify|recap|be clear|check)"
    r"|confirm(?:ing)?"
    r"|you(?: want|'d like| would like| wish|'re \w+ing| are \w+ing)|i(?:'ll| will|'m going to)"
    r"|(?!\w*thing)\w{3,}ing (?:an?|the|your|\d))\b"
)
"""A statement of what is about to be done, which a yes can agree to."""
REPORTS = (
    r"wrote|writes|written|says?|saying|said|reads?|sent|forwarded|told|asks|asked|got|received|from"
    r"|\w+ed (?:me|us)"
)
"""Before a quotation, these give it to somebody else."""
FORWARDED = (
    r"[-_= ]{0,40}(?:begin )?(?:forwarded|original) message\b.*|on .{5,200} wrote:"
    r"|from: .{1,200}\n(?:sent|date|to|subject): .*"
)
"""The line from which the rest of a message is somebody else's."""

WITH, TOO, ONCE, KEEP = "with", "too", "once", "keep"
BETWEEN, FROM, TO = "between", "from", listed("to, until, till, til, through, into")
SOURCES = listed("from, start, origin, source, begin, departure, pickup, checkin, in, old, min")
TARGETS = listed("to, end, destination, target, new, dropoff, checkout, out, return, until, max")
"""In an argument's name, these say which end of "from A to B" it holds."""

CHANGES = listed("set, change, update, edit, modify")
"""Each of these may ask for any tool that gives a record a new value."""
SETS = CHANGES + listed("resize, scale")
"""In a tool's name, these say that its values replace old ones."""
ENDS = listed("end, until, to, finish")
UNSPECIFIC = listed("process, do, run, handle, perform, execute, tool, mcp, api, by, to, for, new")
"""In a tool's name, these say nothing of what it does."""
PAST_FORMS = dict(
    map(
        str.split,
        listed(
            """bought buy, froze freeze, frozen freeze, held hold, hid hide, hidden hide, lent lend,
            paid pay, sent send, sold sell, withdrawn withdraw, withdrew withdraw"""
        ),
    )
)
"""Of the irregular verbs that tools are named after."""
ENDINGS = ("ations", "ation", "ments", "ment", "ings", "ing", "ion", "al", "ed", "es", "s", "e")
