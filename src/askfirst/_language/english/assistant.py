"""How an assistant asks, confirms and assumes, in English."""

from askfirst._language.english.wording import Wording, any_of

_FILLER = r"(?:(?:and|but|so|also|then|now|just|first|ok|okay|sure|yes|well|please|kindly) ){0,3}"
_CLAUSE = rf"(?:^|[,;:\u2013\u2014] ?|- ){_FILLER}"
_PREPOSITION = (
    r"(?:(?:at|in|on|for|from|to|with|by|of|under|over|until|as|around|about|into|during) ){0,2}"
)
_WH_CUES = "what which where when who whom whose why how"
_WH = any_of(_WH_CUES)
_AUX = any_of("do does did is are was were will would shall should can could may have has")
_YOU_CAN = r"(?:can|could|would|will) you (?:(?:please|kindly|also|just|first|briefly) ){0,2}"
_TELL_CUES = "tell give send show let"
_TELL_ME = r"(?:(?:tell|give|send|show) (?:me|us)|let (?:me|us) (?:know|have))\b"
_SUPPLY_CUES = (
    "provide specify clarify share indicate state supply describe choose select pick paste name "
    "identify elaborate rephrase upload attach resend"
)
_SUPPLY = rf"(?:{any_of(_SUPPLY_CUES)}|be (?:a (?:bit|little) )?more specific)"
_ASK_CUES = f"{_TELL_CUES} {_SUPPLY_CUES} specific"
_NEED = r"(?:(?:will|would|just|also|still|first|only|do|may) ){0,3}(?:need|require)"
_DATUM = (
    r"(?:id|name|number|address|e-?mail|date|time|code|method|reason|amount|option|choice|type"
    r"|location|identity|preference)s?\b"
)
_WANT = r"(?:like|want|wish|need|care)"
_DETAILS = r"(?:info(?:rmation)?|details?|context|clarifications?|specifics)\b"

ENGLISH = Wording({"the you your is are for at to on with and that this it from of": ""})
SMALL_WORDS = frozenset({"what", "which", "where", "when", "whose", "does", "many", "much", "that"})
PERSONAL = Wording({"you your yours i me": ""})

WH_QUESTION = Wording(
    {
        _WH_CUES: (
            rf"{_CLAUSE}{_PREPOSITION}"
            rf"(?!(?<=, )(?:which|who) (?:is|has|will|\w{{2,20}}s (?:at|in|on)) ){_WH}"
            rf"|\b{_WH}(?: \w{{1,20}}){{0,2}}(?:\W{{0,3}}$| (?:should i|do you|would you)\b)"
        )
    }
)
YES_NO_QUESTION = Wording({"": rf"{_CLAUSE}{_AUX}"})
ALTERNATIVES = Wording(
    {"or": r" or\b(?! (?:not|so|more|less|later|earlier|is there any|(?:some|any)thing else)\b)"}
)
UNMARKED_QUESTION = Wording(
    {
        f"{_WH_CUES} + you your i or many much": (
            rf"{_CLAUSE}{_PREPOSITION}{_WH}(?: (?!you\b|i\b)\w{{1,20}}){{0,4}} {_AUX} (?:you|i)\b"
            rf"|^{_FILLER}{_PREPOSITION}(?:what|which|where|when|who)(?: \w{{1,20}})? "
            r"(?:is|are) your\b"
            rf"|^{_FILLER}how (?:many|much)(?: \w{{1,20}}){{0,2}} (?:should|do|does|would)\b"
            rf"|^{_PREPOSITION}which(?: \w{{1,20}}){{1,4}}:.{{0,200}}\bor\b"
        ),
        "^would ^could ^can ^are ^did ^do ^shall ^should ^is ^and ^so ^ok ^okay ^also ^now": (
            rf"^{_FILLER}(?:(?:would|could|can|are|did|do) you|shall i|should i|is (?:that|this))\b"
        ),
    }
)

REQUEST = Wording(
    {
        f"{_TELL_CUES} + me us": rf"(?:{_CLAUSE}|\b(?:please|kindly|and) ){_TELL_ME}",
        f"{_ASK_CUES} + please kindly can could would will": (
            rf"(?:(?:please|kindly) (?:also |first )?|{_YOU_CAN})(?:{_TELL_ME}|{_SUPPLY})"
            rf"|if you could (?:please )?{_TELL_ME}"
        ),
        "confirm verify": (
            rf"(?:{_YOU_CAN}|please )(?:confirm|verify)(?: me)? "
            rf"(?:{_WH}|(?:your|the) (?:\w{{1,20}} ){{0,4}}{_DATUM})"
        ),
        "need require + i we": (
            rf"\b(?:i|we(?=.{{0,120}}\byour?\b)) {_NEED}(?::| (?:to know|to confirm (?:your|if|whe)"
            rf"|you to (?:{_TELL_ME}|{_SUPPLY})|(?:your|the|an?|some|more|additional|further|two"
            r"|three|one)\b))|\ball i need\b"
        ),
        "may can could + i": (
            r"(?:may|can|could) i (?:please |just |also )?"
            r"(?:(?:know|ask|have your|get your|get the)\b"
            rf"|have (?:the|an?) (?:\w{{1,20}} ){{0,2}}{_DATUM})|may i have\b"
        ),
        "know": (
            r"\bi would (?:like|love) to know\b|\b(?:can|could) i know\b"
            r"|\bit would (?:help|be (?:\w{1,10} )?(?:helpful|useful)) (?:for )?(?:me )?to know\b"
        ),
        "appreciate helpful grateful + if": (
            rf"would (?:\w{{1,10}} ){{1,3}}if you (?:could|can|would) (?:{_TELL_ME}|{_SUPPLY})"
        ),
        "needed required": rf"{_DETAILS} (?:is|are) (?:needed|required)(?::| to answer)",
        "hear": r"\bi would (?:like|love) to hear\b.{0,60}:$",
        "ahead + please": rf"please go ahead and (?:{_SUPPLY}|send)",
        "^reply ^respond": r"^\w{5,7} with (?:those|these|your)\b.{0,60}\bi\b",
        "please": (
            r"^your [\w ,]{1,60} please\W{0,3}$|please (?:(?:reply|respond) with|send (?:it|them)"
            r"|answer (?:the following|these|a few))\b"
        ),
        "paste send enter": (
            r"(?:^|, )(?:just|go ahead and) (?:paste|send (?:over|it|them|the))\b(?!.{0,40} into)"
            r"|^send (?:those|them|it) over\b|^to (?:proceed|continue), (?:please )?enter\b"
        ),
        "^describe ^share ^provide ^paste ^specify + i": r"\b(?:and|so) i (?:will|can)\b",
        "question questions": (
            r"\b(?:i have|let me ask(?: you)?) (?:a few|a couple of|some|two|three|one|a) "
            r"(?:\w{1,20} )?questions?\b"
            r"|^(?:a few|a couple of|two|three|some) (?:quick|clarifying) questions\b"
        ),
    }
)
REQUEST_FOR_YES = Wording(
    {
        "proceed ahead": (
            r"^would you like (?:me )?to (?:proceed|go ahead)\b|"
            rf"^(?!.{{0,200}}\b(?:{_WH}|(?:provide|me know) (?:your|the"
            r"|a)\b(?! confirm))).{0,200}\b(?:if"
            r"|whether) you\b.{0,40}"
            r"\b(?:proceed|go ahead)\b"
        ),
        "confirmation approval ahead consent permission ok okay": (
            r"your (?:\w{1,20} )?(?:confirmation|approval|go.ahead|consent|permission|ok|okay)\b"
            r"(?! (?:number|code))"
        ),
        "correct right accurate": (
            r"\b(?:if|whether|that)\b.{0,80}"
            r"\b(?:is|are|looks?) (?:all )?(?:correct|right|accurate)\W{0,3}$"
        ),
        "confirm verify": r"(?:confirm|verify)\b.{0,80}(?:: \w| (?:at|for|on|of|to|is) \W?\d)",
    }
)
REQUEST_FOR_CHOICE = Wording(
    {
        "or": (
            r" or would you (?:prefer|rather)\b|,.{1,80}, or something else\?|"
            rf"^{_FILLER}(?:let me know|tell me) if you (?:mean|want|prefer|would prefer)\b"
            r"(?! (?:me|to|any|more|a|an|help)\b).{0,60}\bor\b"
        ),
        "provide specify clarify": (
            rf"(?:{_YOU_CAN}|please |proceed\b.{{0,60}} and )(?:provide|specify|clarify)\b"
        ),
        "which": r"(?:let me know|tell me) which\b|^which\b",
        "can could": rf"{_YOU_CAN}{_TELL_ME}(?!.{{0,80}}\belse\b)",
    }
)
CONDITIONAL_REQUEST = Wording(
    {
        f"{_ASK_CUES} + if once": (
            rf"(?:if|once) you (?:can |could )?(?:please )?(?:{_TELL_ME}|{_SUPPLY})"
            r"(?=.{0,200}\b(?:i|we|me|us)\b|(?<=me)|(?<=know))"
            r"|if you (?:would like|want|like)\b.{0,80}\b(?:tell me|let me know|share|provide)\b"
        )
    }
)
INVITES_CORRECTION = Wording(
    {
        "tell let say + meant another different differently else other otherwise instead change "
        "changed": (
            r"^(?!.{0,200}\bor\b)(?=.{0,200}\b(?:tell (?:me|us)|let (?:me|us) know|say)\b).{0,100}"
            r"\bif you (?:meant\b|(?:would )?(?:prefer|rather|want|need|like)\b.{0,80}"
            r"\b(?:another|different\w{0,2}|else|other\w{0,4}|instead|changed?)\b)"
        ),
        "^if + still persists run encounter stuck": (
            r"^if\b.{0,40}\b(?:still (?!wish|want|would|like)|persists|run into|encounter"
            r"|stuck).{0,120}"
            rf"\b(?:{_TELL_ME}|share|paste|provide)"
        ),
    }
)
"""After an answer, this waits for nothing: "If you meant another room, just tell me"."""
READING = Wording(
    {
        "mean meant referring refer talking asking": (
            r"you (?:mean|meant|referring|refer|talking about|asking)\b"
        ),
        "take assume presume guess assuming guessing": (
            r"^(?:so )?i (?:take it|assume|presume|guess|am assuming|am guessing)\b"
        ),
    }
)
OPEN_QUESTION = Wording(
    {
        "specific particular preferred preference preferences mind": (
            r"\b(?:any|an?|some|there) (?:\w{1,20} )?(?:prefer|particular\b|specific\b)|in mind\b"
        ),
        "prefer include included": (
            r"you prefer (?!it\b|this\b|that\b)|\bincluded?\b(?<!is included)"
        ),
        "do would": (
            r"do you (?:know|remember|recall|happen to)\b|"
            rf"^{_FILLER}(?:do|would) you {_WANT} (?:the|it|them|that|this|these|those)\b"
            r"(?!.{0,80}\d)"
        ),
        "sharing telling sending": r"\bmind (?:sharing|telling|sending)\b",
    }
)

LACKS = Wording(
    {
        "need needed require required missing enough": (
            rf"\b(?:i|we) {_NEED}\b.{{0,40}}(?:{_DETAILS}|to know)|{_DETAILS} (?:is|are) "
            rf"(?:needed|required)|\bi am missing\b|not have enough {_DETAILS}"
        ),
        "ambiguous unclear vague broad incomplete clarify clarifying clarification"
        " clarifications": (
            r"(?:question|request|message|prompt|that|it)\b.{0,30}"
            r"\b(?:ambiguous|unclear|vague|broad|incomplete)\b|\bclarif"
        ),
        "sure knowing seeing mean refer depends": (
            r"not (?:\w{1,10} )?sure (?:what|which|who)\b|without (?:knowing|seeing)\b"
            r"|could (?:mean|refer to)\b|^(?:that|it|the \w{1,12}(?: \w{1,12})?) depends\b"
        ),
        "before": r"before i\b",
    }
)
"""The turn says that it cannot answer yet, so that what it explains is no answer."""
BIDS = Wording({"^post ^paste ^share ^send ^provide ^describe ^upload ^attach ^specify": ""})
"""A request after `LACKS`. Elsewhere it is a step in some instructions."""
AWAITING = Wording(
    {
        "once when if with after": (
            r"\b(?:once|when|if|after) (?:i (?:know|have|hear|get|understand)"
            r"|you (?:tell|let|answer|share|provide|give|reply))\b"
            rf"|\bwith (?:your answers|(?:these|those|this|that) (?:answers|{_DETAILS})).{{0,20}}"
            r"\b(?:i|we)\b"
        ),
        "me": (
            r"\b(?:helps?|allow|enable|will let|lets) me\b|let me know(?! if\b)"
            r"|the more you (?:can )?(?:tell|give) me"
        ),
        "so way": r"\b(?:so|so that|that way),? i can\b",
        "forward": r"forward to your (?:reply|answers?|response)",
    }
)
"""The assistant wants the reply for itself."""
EXPLAINS_QUESTION = Wording(
    {"": r"^(?:for (?:example|instance)|i (?:can|will|found|see|need))\b|let me know\b"}
)
ADDRESSED = Wording(
    {
        f"{_ASK_CUES} confirm": (
            rf"{_YOU_CAN}(?:{_TELL_ME}|{_SUPPLY}|confirm)"
            rf"|please (?:{_TELL_ME}|provide|specify|confirm)"
        ),
        "like prefer should shall mean": (
            r"(?:would you (?:like|prefer)|should i|shall i|you mean)\b.{0,200}\?"
        ),
    }
)
CONTENT_LEAD = Wording(
    {
        "question questions prompts ideas quiz survey examples topics titles starters riddles": (
            r"\b(?:here (?:is|are)|below (?:is|are)|list of|some|sample|common|\d{1,3})\b"
            r"|questions?\b.{0,30}\b(?:to (?:ask|consider)|you (?:could|can|might|should))\b"
        ),
        "interview checklist faq faqs quiz questionnaire icebreaker icebreakers trivia": "",
        "ask consider think reflect steps factors tips evaluate": (
            r"(?<!me )(?<!to )\b(?:ask|consider|think about|reflect|evaluate)\b|to consider\b"
            r"|\b(?:steps|factors|tips)\b"
        ),
    }
)

CONFIRMATION = Wording(
    {
        "correct right ok okay alright accurate fine acceptable good agreed yes": (
            r"\b(?:is|are|was) (?:that|this|it|these|those|everything|all)(?: \w{1,12}){0,3} "
            r"(?:correct|right|ok|okay|alright|accurate|fine|acceptable|good)\b"
            r"(?! \w{1,20} \w{1,20} or)"
            r"|(?:[,:;.] ?|^|\b(?:is|am|all|that|this) )(?:correct|right|ok|okay|yes|agreed)"
            r"\W{0,3}\?|\b(?:am i (?:right|correct)|(?:get|got|have) (?:that|this|it|everything) "
            r"right\W{0,3}\?)|\b(?:details|information|following|above)\b.{0,20}"
            r"\b(?:correct|accurate|right"
            r"(?! (?:away|now|here|there|after|before|back|to|on|in)\b))\b"
        ),
        "confirm confirming confirmation verify sure double": (
            r"(?:^|please |kindly |you (?:please )?)confirm(?:ing)?\b|verify the following\b"
            r"|to (?:confirm|be sure|double.check)[,:]|let (?:me|us) confirm"
            r"|your confirmation(?! (?:number|code|e-?mail))"
        ),
        "yes": r"(?:reply|respond|say|type|answer)(?: with)? \W{0,2}yes\b|yes ?/ ?no\b",
    }
)
ANNOUNCES = Wording(
    {
        "confirm sure double verify": (
            rf"^{_FILLER}(?:(?:one moment|sure|ok|okay|thanks), )?(?:let (?:me|us)|i will|i am)\b"
            r"(?:(?!\byou\b|confirm|:).){0,120}(?:confirm|be sure|double.check)"
            r"(?: (?:it|that|this|(?:the|your)(?: [a-z]{1,20}){1,3}))?(?: first| now| for you)?"
            r"(?:, (?:one|just a) \w{3,6})?\W{0,3}$"
        )
    }
)
"""The assistant is about to check for itself: "Let me look up your order to confirm:"."""
GO_AHEAD = Wording(
    {
        "proceed ahead continue forward carry finalize finalise": (
            r"\b(?:proceed|go.ahead|continue|move forward|carry on|finali[sz]e)\b"
        ),
        "shall should agree approve accept sure": (
            r"(?:shall|should) (?:i|we)\b|do you (?:agree|approve|accept)\b|are you sure\b"
        ),
    }
)
CONFIRMATION_FRAME = Wording(
    {
        "confirm confirming confirmation confirmed": "",
        "verify review check": r"(?:please|let me) (?:verify|review|check)\b",
    }
)
DECLARATIVE = Wording(
    {
        "": (
            rf"{_CLAUSE}(?:you|i|we|that|it|this)(?: instead| still)? "
            r"(?:would|will|want|wish|need|are|am|is|have|like)\b|^so,? an? "
        )
    }
)

ASSUMPTION = Wording(
    {
        "assume assumed assuming assumes assumption presume presumed presuming guessing": (
            r"\b(?:i|we) (?:(?:have|am|will|are|also|just) ){0,2}(?:assum|presum)(?:e|ed|ing)\b"
            r"|(?:^|\(|, )assuming\b|(?:on|under) the assumption\b|this assumes\b"
            r"|i am guessing (?:that )?you\b"
        ),
        "took taken take taking read treated interpret interpreted interpreting defaulted": (
            r"\bi (?:have |am |will )?(?:took|taken|take|taking|read|treated|interpret\w{0,3})\b"
            r".{0,60}(?:\bto mean|\bas meaning|\W as)\b"
            r"|\bi (?:have |am )?(?:interpret(?:ed|ing)|defaulted)\b"
        ),
        "say specify specified mention give": (
            r"(?:since|as|because) you (?:did|have) not (?:say|specif|mention|give)"
            r"|you did not (?:say|specify|mention)\b.{0,60}\bso i\b"
        ),
        "meant mean referring": (
            r"if you meant\b|^if you (?:mean|are referring to)\b(?!.{0,200}\b(?:please|me know)\b)"
        ),
    }
)
