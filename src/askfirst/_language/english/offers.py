"""How an assistant closes, offers more, and asks without waiting for a reply, in English."""

from askfirst._language.english.wording import Wording

_CLAUSE = r"(?:^|[,;:\u2013\u2014] ?|- )(?:(?:and|but|so|also|then|now|just|ok|okay|well) ){0,3}"

COURTESY = Wording(
    {
        "else more further + anything something any some what how": (
            r"(?:any|some)(?<!change any)\W?th\W?ing (?:else|more|further)\b|(?:what|how) (?:else"
            r"|more)\b"
        ),
        "help assist assistance + what how": r"(?:what|how) (?:can|may) i (?:be of|help|assist)\b",
        "help assist assistance question questions request requests concerns"
        " + further more other another additional any still": (
            r"further (?:help|assist)|\b(?:further|more|other|additional|any) "
            r"(?:help|assistance|questions?|requests?|concerns)\b"
            r"|(?:help|assist)\b.{0,30}\b(?:further|other|another)\b"
            r"|(?:other|still)\b.{0,40}\b(?:i can help|help from me|my (?:help|assistance))\b"
        ),
        "^will ^would ^is all everything": (
            r"(?:will|would|is) (?:that|this) (?:be )?(?:all|it|everything)\b"
            r"(?! (?:correct|right|ok))"
        ),
        "let tell reach": (
            r"(?:let (?:me|us) know|tell me) (?:if|should|what you think|your thoughts)\b"
            r"|(?:let (?:me|us) know|tell me) how (?:it\b|(?:they|that|things|everything) "
            r"(?:go|went|turn|come|work)|you get on)"
            r"|(?:let (?:me|us) know|reach out)\W{0,3}$|let (?:me|us) know(?:,| and)"
        ),
        "free hesitate just": (
            r"feel free to (?:ask|reach|let|contact|share)|not hesitate\b|just (?:ask|say)\b"
        ),
        "does how": (
            r"does (?:that|this) (?:help|make sense|answer|clear)\b"
            r"|how are you\b(?! \w{1,20}ing to)|how (?:is|was|has) your (?:day|week)"
        ),
        "what": (
            r"what (?:would you like|do you want) to (?:do next|talk about|know|chat|discuss)\b"
            r"|what (?:can i do for|is on your mind|brings you)\b|is (?:this|that) what you\b"
        ),
        "^if": r"^if you (?:would )?(?:like|want),? i can\b",
    }
)
CONDITIONAL_OFFER = Wording(
    {
        "if": r"if you (?:would )?(?:like|want)(?:,? i can| me to)\b"
        r"|\bi can\b.{0,80}\bif you (?:would )?(?:like|want)"
    }
)
"""An offer with no question mark."""
SUGGESTION = Wording(
    {
        "how what why": (
            r"(?:how|what) about\b|why not\b|what do you (?:think|say)\b|how is (?:that|this)\b"
            r"|how (?:does|do|would)\b.{0,80}"
            r"\b(?:sound|look|seem|suit|work for|feel about|consider)\b"
            r"|what (?:is|are) your (?:opinion|thoughts?|view|take|suggestion)\b"
        ),
        "t": r", (?:is|does|was|do|are|would) not (?:it|you|they)\?",
    }
)
OFFER = Wording(
    {
        "like want wish need care wanna": (
            r"(?:would|do|will|whether) you (?:(?:still|also|perhaps) )?"
            r"(?:like|want|wish|need|care)\b|you would like\b|"
            rf"{_CLAUSE}(?:do |would )?(?:want|need|care|wanna|like) (?:me|to|a|an|help|any)\b"
        ),
        "i we": rf"{_CLAUSE}(?:can|may|could|shall|should) (?:i|we)\b",
        "interest interested interests sound sounds suit suits appeal appealing appeals ok okay "
        "alright fine good suitable acceptable useful helpful convenient": "",
        "work works right": r"works?(?: for you|\W{0,3}$)|all right\b",
        "prefer consider try tried mind": r"prefer (?:it|this|that)\b|you (?:consider|tr|mind)",
    }
)
EXTRA = Wording(
    {
        "too well also": r"\b(?:too|as well)\W{0,3}$|\b(?:me to|i) also\b",
        "any + other more": r"^(?:shall|should|can) i\b.{0,40}\bany (?:other|more)\b",
        "explain elaborate expand deeper dive walk break": (
            r"\b(?:me to|i) (?:explain|elaborate|expand|go deeper|dive|walk you|break)"
        ),
        "more another about": (
            r"(?:like|want) (?:more|to (?:know|learn|hear) (?:more|about))\b"
            r"|\btry (?:another|(?:a few |some )?more)\b"
        ),
        "^did ^ready": (
            r"^did (?:that|this) (?:fix|work|help|solve|answer)|^ready (?:to move on|for)"
        ),
        "favorite favourite favorites favourites ever curious": "",
        "planning thinking considering got drew draws inspired sparked": (
            r"^are you (?:planning|thinking|considering) (?:an?|of|about)\b"
            r"|what (?:got you|drew you|draws you|inspired|sparked)"
        ),
    }
)
"""After any answer, this is an offer or small talk."""
FOLLOW_UP = Wording(
    {
        "explore exploring dive deeper delve elaborate expand learn tips aspect aspects appealing "
        "resonate resonates excited intrigues tailor tailored personalize personalized "
        "personalise personalised refine tweak": "",
        "more further tune narrow": (
            r"more (?:details?|depth|about|(?:specific|targeted|detailed|precise) \w{1,20})\b"
            r"|fine.tune|narrow (?:it|this|these|things) down"
        ),
        "interest interests interested": r"interests? you|you (?:most )?interested\b",
    }
)
"""After a full answer, this offers to improve on it."""
BUSINESS = Wording(
    {
        "proceed book booking booked reserve cancel cancellation pay payment refund "
        "card account option options id confirm ticket delete overwrite": "",
        "which how what where who when": (
            r"(?:which|how|what|where|who|when)\b.{0,80}\b(?:should|shall|in mind|like me to)\b"
            r"|which\b.{0,80}\b(?:would you (?:like|prefer)|do you (?:want|prefer|need))\b"
        ),
        "fix change update remove keep apply merge deploy replace revert rename migrate + or": (
            r"\b(?:me to|i) (?:fix|change|update|remove|keep|apply|merge|deploy|replace|revert"
            r"|rename|migrate)\b"
        ),
        "number address email code order": (
            r"(?:your|the) (?:\w{1,20} )?(?:number|addr|em|code|ord)"
        ),
        "is are": r"^(?:is (?:it|this|that)|are you) (?:the|your)\b",
    }
)
"""A question that the work waits on, however much was said before it."""
TRANSACTION = Wording(
    {
        "reservation booking order refund payment": (
            r"\byour (?:\w{1,12} ){0,2}(?:reservation|booking|order|refund|payment)"
        ),
        "found": r"\bi (?:have )?found\b",
    }
)
"""The turn reports on work in hand, so that its length is no sign of a finished answer."""
IDENTIFYING = Wording(
    {
        "proceed booking postcode": "",
        "id number email code order": (
            r"(?:your|the|which) (?:\w{1,20} )?(?:id|number|email|order)\b"
        ),
        "is are": r"^(?:is (?:it|this|that)|are you) (?:the|your)\b",
    }
)
"""A question that keeps a request alive, although something was just declined."""

ECHO = Wording(
    {
        "asked ask asks asking wanted wondered wonder wondering": (
            r"(?<!are )you (?:asked|ask|are asking|were asking|wanted to know|wondered)\b"
            r"|ask(?:s|ing)? (?:yourself|them|themselves|ourselves)\b|^ask\b"
            r"|(?:might|may) (?:be )?(?:ask|wonder)|ever wonder"
        ),
        "question": r"(?:your|the) question\b(?: is| was|:|,| of)",
        "^consider did guess ^what ^knock": (
            r"^consider\b|did you know\b|guess what\b|^what do you call an?\b|^knock,? knock"
        ),
    }
)
LABELLED = Wording({"question q q1 q2 q3 q4 q5 q6 q7 q8 q9 q10": r"^q(?:uestion)? ?\d{0,3}:"})
RHETORICAL = Wording(
    {
        "": (
            r"^(?:(?:and|now|then|ok|okay|well) )?(?:why\b|how (?!many|much|long|old|far|soon))"
            r"|^(?:so|but)\b|what (?:does|do|did) .{0,40}\b(?:mean|do)\b|what (?:happen|if\b)"
            r"|^(?:the|my) (?:\w{1,20} )?(?:result|catch|reason|answer|verdict|news|problem|part"
            r"|fix)\?"
        )
    }
)
HOOK = Wording(
    {
        "": (
            r"^(?:(?:are you|do you|have you) )?(?:tired of|sick of|ready (?:to|for)|ever\b"
            r"|struggl|dream)|^(?:looking for an?|want (?:to|more|an?)|need an?)\b"
            r"|^how (?:do|can) i\b(?! help| assist)|\bmy\b|^(?:so,? )?what does (?:this|that) mean"
        )
    }
)
"""Rhetorical although it says "you" or "I": an advertisement's opening, or a reader's voice."""
REPLY = Wording(
    {
        "": (
            r"^(?:yes|no(?! (?:worries|problem|rush))|not (?:quite|really|always|exactly)|because"
            r"|it depends|in short|simply put|a:|answer:)(?!\w)"
        )
    }
)
