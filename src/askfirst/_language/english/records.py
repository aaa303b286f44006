"""How users point at a record or at a set of them, and how identifiers are spoken of."""

from askfirst._language.english import listed

COMPLAINTS = listed(
    """need, needing, like, happy, satisfied, pleased, work, working, fit, make, attend,
    afford, receive, received, get, got, hear, heard, see, seen, find, log, access, open,
    remember, recall, have, know, arrive, arrived, wear, track, expect, expecting"""
)
"""Negating these does not rule a record out: "I don't need the lamp" points at the lamp."""
BEFORE_COMPLAINT = listed("be, been, really, even, actually, able, to, seem, yet, very, quite")
NO_COMPLAINT_BEFORE = listed("to, you, if, whether, rid, changes, any")
FAILS = listed(
    "havent, hasnt, didnt, doesnt, cant, cannot, couldnt, have, has, did, does, can, could"
)
"""The first words of negations that tell what went wrong: "you haven't refunded the lamp"."""
MEANS = listed("mean, meant, want, wanted, say, said, ask, asked, order, ordered, buy, bought, the")
WHY, LET = "why", "let"
WANT = "want"
NO_MORE = listed("anymore, any more, no longer, any longer")
ACTED_ON = listed(
    """refunded, cancelled, canceled, returned, exchanged, changed, touched, deleted, removed,
    modified, replaced, moved, included, back"""
)
KEEPS = listed("keep, keeping, leave, besides, hold on to, stick with, forget about")
SPARES = listed("skip, exclude, excluding, except, spare, retain, preserve")
"""Before a colon, these and `KEEPS` set aside the list that follows."""
NOT_TO_BE = listed(
    """should not, shouldn't, must not, mustn't, is not to, isn't to, are not to, aren't to,
    need not, needn't, doesn't need, does not need, don't need to be, do not need to be"""
)
"""These set aside what stands before them: "A-1 should not be cancelled"."""
PASSIVE = listed("be, get, go")
BUT, WHOLE = "but", listed("all, every, everything, each, any, both")
INTERRUPTS = listed("under, ever, for, whatever, i, in, on, at, repeat")
"""After "do not" and a comma, these open an aside, and the verb is still to come."""
KEEPS_THAT = listed("keep it, keep that, keep them, keep that one, keeping it, keeping them")
KEPT = listed(
    """is fine, are fine, is ok, is okay, is great, is perfect, works fine, works well, can stay,
    stays, should stay, must stay, has to stay, needs to stay, remains, must remain,
    should remain, I'll keep, I will keep, I'm keeping, isn't mine, is not mine, aren't mine,
    are not mine, isn't me, is not me, is someone else's, is somebody else's"""
)
REPLACES = listed(
    """instead, only, just the, no I mean, not that one, wrong one, it might be, it must be,
    it may be, it could be, it should be, maybe it's, perhaps it's, then it's"""
)
CORRECTS = listed(
    """I meant, I mean the, I mean my, no I mean, sorry I mean,
    scratch that, make that,
    my mistake, my bad, typo, correction, wrong number, wrong id, gave you the wrong,
    wrong one, not that one, I misspoke, I mixed them up"""
)
"""Unlike "actually" or "sorry", these say that what came before was wrong."""
DISOWNS = r"(?:sorry |oh |wait )*(?:wrong|(?:(?:that|this|it)(?:s| is)? )?not(?: my| that)?) (\w+)"
"""All of a clause that says what was wrong, and not what is right: "that's not my account"."""
ONESELF = listed("me, account, person")
POINTS_BACK = listed("that instead, this instead, it instead, that one instead, those instead")
"""The record is named in an earlier sentence of the message."""
MAYBE = listed("maybe, perhaps, possibly, might be, might have been, could be, could have been")
OR = "or"
OPENS_NAME = listed("the, my, that, maybe, perhaps, possibly, was, is, it")
THE_OTHER = listed("the other, my other")
ADDS = listed("also, too, as well, another, in addition, additionally, plus")
JOINS = listed("and, plus, as well as, along with, together with, but, then")
CHANGES_TO = listed(
    """change, changed, move, moved, switch, switched, upgrade, upgraded, downgrade, downgraded,
    reschedule, rescheduled, update, updated, convert, modify, refund, refunded, send, ship, set"""
)
NO_RECORD = listed("me, us, over, back, up, down, dollars, euros, pounds")
"""In "move me to the front desk", the desk is the record."""
CHANGES_FOR = listed("exchange, exchanged, swap, swapped, trade")
TO, FOR, FROM = listed("to, into"), listed("for"), "from"
COLOURS = listed(
    """red, orange, yellow, green, blue, purple, pink, brown, black, white, grey, gray, silver,
    gold, beige, navy"""
)
EXTREMES = {
    word: (scale, highest)
    for (scale, highest), named in {
        ("time", False): "earliest, earlier, soonest, sooner",
        ("time", True): "later",
        ("coming", False): "next",
        ("age", False): "oldest, older",
        ("age", True): "latest, last, newest, newer, most recent, more recent",
        ("price", False): "cheapest, cheaper, least expensive, less expensive",
        ("price", True): "most expensive, more expensive, priciest, pricier",
        ("size", False): "smallest, smaller, lowest",
        ("size", True): "biggest, bigger, largest, larger, highest",
    }.items()
    for word in listed(named)
}
PRICES = listed("price, cost, amount, total, fee")
"""In a field's name, these say that it is what "cheapest" compares."""
TOPICS = listed("about, regarding, saying, than")
"""What follows these is what a request is about, and not what it is done to."""
AFTER_HEAD = listed("to, from, for, with, at, in, on")
IN_PERIOD = listed("in, from, for")
BEFORE_NAME = listed("for, to, from, with, by")
TITLES = listed("mr, mrs, ms, miss, dr, doctor, prof, professor")
AFTER_COLOUR = listed("ones, item, order, version, variant, model, too, instead, back, goes, came")

ALL = listed("all, every, each, every single, every one, each one")
BOTH = listed("both")
ANY = "any"
EVERYTHING = listed(
    """everything I bought, everything I ordered, everything I booked, everything I purchased,
    everything I've bought, everything I've ordered, everything I have ordered"""
)
DESCRIBES = listed("that, which, still")
"""These open a restriction that the records' own words can settle: "that are still pending"."""
IS = listed("is, are, was, were, have, has, been, currently")
ONLY_ABOUT = listed("help, question, questions, issue, issues, problem, problems, about, regarding")
"""With no "all" or "both", the plural after these is a topic: "help with my pending orders"."""
DEFINITE = listed("the, my, our, these, those")
POSSESSIVE = listed("my, our")
OF = "of"
DONE_TO = listed("cancellation, return, refund, exchange, upgrade, downgrade, removal, deletion")
"""Before "of", these take the whole set, where "two" or "the cheaper" takes a part."""
THEM = listed("them, these, those, they")
THEM_ALL = listed("them all, they all, they are all, they're all")
ONE, ONES = "one", "ones"
HARMLESS_MODIFIERS = listed("upcoming, current, existing, booked, own")
RESTRICTS = listed(
    """in, from, to, on, for, that, which, with, where, whose, over, under, before, after, since,
    of, between, at, by, placed, made, bought, booked, ordered, i, we, last, this, next, containing,
    costing, if, still, not, older, newer, above, below, without, during,
    today, tomorrow, yesterday"""
)
"""After a set's noun these narrow it, as in "all my orders from May"."""
NOT_RESTRICTIONS = listed(
    """to be, to go, for me, for us, for a refund, for a full refund, in my account, on my account,
    in my profile, in my name, on file, with you, at once, in full, if possible, if you can, I have,
    I bought, I ordered, I booked, that I have, that I bought, that I ordered, due to, as well"""
)
REASON = listed("because, due to, since I, as I, so")
ONLY_LOOKS = listed(
    """check, checking, checked, list, show, look, see, search, go through, review, tell, find,
    what, total, details, how many, how much, status, pull up, among, thank you for, thanks for"""
)
"""A set that the user wants looked at is not one that they want acted on."""
PICKS_FROM_SET = listed("one, ones, either, some of, most of, a few of, any of, which, the other")
NOT_EXCEPTS = listed(
    """but the reason, but my reason, but my name, but my username, but my user, but my email,
    but my phone, but my id, but my account, but my customer"""
)
EXCEPTS = listed(
    """except, excluding, apart from, aside from, other than, besides, but not, but the, but my,
    all but, not the, only, just the, just one, save for, keep the one, leave the"""
)

AGREES = listed(
    """go ahead, proceed, that's right, that is right, that's correct, that is correct,
    that's the one, that is the one, that's it, I confirm, confirmed, sounds good, sounds great,
    looks good, do it, do that, please do, exactly, absolutely, that works, that's fine"""
)
WEAK_YES = listed("ok, okay, sure")
"""These agree only by themselves: "OK, let me think" does not."""
DISAGREES = listed(
    "other one, the other, another, wrong, different one, hold on, wait, not sure, before you, "
    "before we, before I, maybe, not yet, not that"
)

NUMBER_WORDS = listed("id, ids, number, numbers, no, num, reference, ref, code")
"""Any of these may stand for another at the end of an identifier's name."""
AN_ID = listed("id, number, reference")
BEFORE_NUMBER = listed("is, was, are, and")
EMAIL = listed("email, mail")
PHONE = listed("phone, mobile, telephone, cell, tel")
BIRTH = listed("birth, dob, birthday, birthdate, born")
WORDED = listed("name, surname, username, city, town, street, company, address, handle, login")
AMOUNT_UNITS = listed("dollars, euros, pounds, usd, eur, gbp, points, units, shares")
CODES = listed("zip, postcode, postal, pin, sku, serial")
YOURS, NOT_CURRENT = listed("your, account"), listed("new, other, another, send, sent, receipt")
WHICH = listed("which")
OPEN = listed("what, when, where, why, how, who, whose")
REQUESTS = listed(
    """tell me what, tell me when, tell me where, tell me why, tell me how, tell me more,
    know what, know when, know where, know why, know how, describe, and what, and when, and why,
    provide, give me, send me, share"""
)
"""A question with one of these is not answered by a yes."""
