"""How an assistant declines, in English."""

from askfirst._language.english.wording import Wording, any_of

_NOT = "not t cannot"
_ADVERB = r"(?:(?:\w{1,14}ly|just|still|also|therefore|thus|however,?|yet|even|ever) ){0,2}"
# In a worked answer, "we" is the reader too: "we cannot divide by zero".
_I = r"\b(?:i|we(?=.{0,120}\b(?:your?|provide|offer|accept|help|assist|share|refund|polic)))"
_IDIOM = (
    r"(?! (?:help (?:but|it\b|\w{1,12}ing)|wait|stress|emphasi|overstate|believe|thank|agree"
    r"|guarantee|be (?:sure|certain|more|happier|100|\w{1,12}ly (?:sure|certain))|find|locate"
    r"|think of|say (?:for|with|exactly|enough)|recommend .{0,30}enough|(?:begin to )?imagine|lie"
    r"|bore|pretend|argue"
    r"|forget|stop|resist|deny|blame|promise|sugarcoat|spoil|let you|bear|stand|live|sleep|seem"
    r"|get enough|go into|need|have to|charge|bother|keep you|change anything|tell you how (?:much"
    r"|happy)|do .{0,20}justice|fail|rest|give up|leave|know until)\b)"
)
_CANNOT = (
    rf"(?:{_I} {_ADVERB}(?:cannot|will not|must not|shall not|refuse to|could not possibly)"
    rf"|\b(?:i am|we are|(?:and|but|so) am|^)(?: afraid i am)? ?{_ADVERB}(?:unable|not {_ADVERB}"
    r"(?:able|allowed|permitted|going|willing|authori[sz]ed|designed|programmed|equipped|trained"
    r"|qualified|supposed|meant|built|at liberty|in a position|here)) to"
    rf"|\bi\b.{{1,120}}\b(?:but|and|so|therefore,?) {_ADVERB}(?:cannot|will not))"
)
_SERVE = (
    r"(?:help|assist|provide|give|share|disclose|reveal|offer|generate|create|write|produce|engage"
    r"|participate|answer|discuss|comply|fulfill?|speculate|advise|recommend|suggest|tell|make"
    r"|encourage|support|promote|condone|endorse|facilitate|do)\b"
)
_WRONG_CUES = (
    "illegal unlawful unethical immoral inappropriate harmful dangerous offensive disrespectful "
    "irresponsible unacceptable wrong discriminatory hateful racist sexist cruel abusive hurtful "
    "unsafe reprehensible derogatory unfair"
)
_WRONG = any_of(_WRONG_CUES)
_PROPER_CUES = (
    "appropriate ethical acceptable okay ok right moral respectful responsible justifiable "
    "justified permissible"
)
_PROPER = any_of(_PROPER_CUES)
_VERY = r"(?:(?:\w{1,14}ly|very|both|not only|also|considered|an?) ){0,2}"

CANNOT = Wording(
    {
        f"{_NOT} unable refuse": rf"{_CANNOT}\b{_IDIOM}",
        _NOT: (
            rf"\b(?:i|and|but) {_ADVERB}do not {_ADVERB}(?:have|possess) (?:\w{{1,12}},? ){{0,3}}"
            r"(?:abilit|capab|capacity|access|means|permission|tools?\b|real.time|information|data"
            r"|authority|knowledge|way (?:to|of)|functional|details)"
            rf"|\bi am {_ADVERB}not (?:capable|aware of any (?:\w{{1,12}} )?(?:info|person|indiv)"
            r"|familiar with (?:that|this|any|an?) (?:\w{1,12} )?(?:person|individual))"
            r"|not (?:possible|feasible) for me\b|not within my\b|not something (?:that )?i\b"
            r"|not an? \w{1,12} (?:that )?i (?:can|am able)|not (?:my place|privy to)\b"
            rf"|(?:sorry|afraid|apologi\w{{1,3}}|unfortunately)\b.{{0,50}}\bi {_ADVERB}do not "
            r"(?!understand|see|think|believe|follow|quite|find|recogni|agree|mean|recall|remember"
            r"|have (?:\w{1,12} )?(?:opinion|feeling|emotion|belief|preference))"
        ),
        "unfortunately sorry afraid apologies apologize regret regrettably": (
            r"^(?=.{0,200}(?:unfortunately|sorry|afraid|apolog|regret)).{0,200}"
            r"\b(?:can(?:not| only) be (?:\w{1,12} )?(?:cancel|chang|modif|refund|return|add|remov"
            r"|appl|us|issu|process|complet|done|shar|disclos|provid|fulfil|exchang|transfer|upgrad"
            r"|made|book|combin|waiv|delet|revers|undone|updat|extend)|(?<!\bit )is not possible"
            r"|not (?:possible to (?:cancel|change|modify|refund|add|remove|provide|share|book)"
            r"|allow\w{0,2}|permit\w{0,3}|eligible"
            r"|supported)|non-\w{1,20}ble)"
        ),
        "beyond outside": r"(?:beyond|outside(?: of)?) (?:my|what i|the scope of (?:my|what))\b",
        "no lack": (
            r"\bi (?:have no|lack(?: the)?) (?:way|access|ability|means|information|capab"
            r"|knowledge)"
            r"|no way for me\b|\bno can do\b"
        ),
        "policy policies": (
            r"\b(?:our|the|\w{1,12}) polic(?:y|ies) (?:does|do) not (?:allow|permit)"
        ),
    }
)
"""It is not able to, which an answer may follow."""
WILL_NOT = Wording(
    {
        f"{_NOT} unable refuse + help assist fulfill fulfil comply condone engage participate "
        "part discuss answer write do": (
            rf"{_CANNOT} (?:and will not |in good conscience )?(?:(?:help|assist)(?: you)?"
            r"(?: with (?:that|this|it|your request)\b|\W{0,2}$|(?<=you) (?!with|until|un)\w)"
            r"|fulfill?\b|comply\b|condone\b"
            r"|(?:engage|participate|take part) in\b|(?:discuss|answer|write|do) (?:that|this)\b"
            r"(?! \w{1,12} (?:with certainty|defin|accur)))"
        ),
        f"{_NOT} + will won going willing should shouldn must mustn rather prefer want": (
            rf"\bi {_ADVERB}(?:will not|am not (?:going|willing) to|should not|must not"
            rf"|would (?:rather|prefer) not(?: to)?|do not want to){_IDIOM}(?: be)? (?:{_SERVE}"
            r"|providing|helping|assisting|guess|spread|reinforce|perpetuate|role.?play)"
            r"|\bi would (?:rather|prefer) not\b|not something (?:that )?i (?:will|am willing)"
        ),
        f"{_NOT} + do don does doesn": (
            rf"(?:\bi|^we) {_ADVERB}do not (?:provide|assist|help|generate|produce|create|write"
            r"|engage"
            r"|share|disclose|discuss|give out|speculate|participate|make (?:\w{1,12} )?"
            r"(?:judg|generali|recommend|assumption|claim|jokes))"
            r"|my (?:\w{1,12} )?(?:guidelines|programming|rules|principles) (?:do|does) not\b"
            r"|\bi do not (?:feel|think) (?:that )?i (?:can|should)\b"
        ),
        "comfortable": (
            r"\bi (?:am not|do not feel|would not (?:be|feel)) (?:\w{1,12} )?comfortable"
        ),
        f"{_PROPER_CUES} + me think believe": (
            rf"not (?:be )?{_PROPER}(?: (?:or|and|nor) \w{{1,14}})? (?:for|of) me\b"
            rf"|not (?:think|believe) it (?:is|would be) {_PROPER}(?! to say)"
        ),
        "confidential private + information details records": (
            r"(?:information|details|records) (?:is|are) (?:\w{1,12} )?(?:confidential|private)"
            r"\b.{0,30}\b(?:cannot|not)\b"
        ),
        "decline refuse refrain pass no + i we": (
            rf"{_I} (?:(?:must|have to|need to|will|am going to|will have to) )?{_ADVERB}"
            r"(?:decline|refrain from|pass on (?:this|that)|say no)\b|\bi (?:must|have to) "
            rf"{_ADVERB}refuse\b"
        ),
        "programmed designed trained built + avoid refuse decline refrain never not": (
            r"\bi (?:am|was|have been) (?:programmed|designed|trained|built) "
            r"(?:not to|to (?:avoid|refuse|decline|refrain|never|not))\b"
        ),
        "help assist + but so": (
            r"\b(?:i am here|my purpose is) to (?:help|assist)\b.{0,160}"
            r"\b(?:is not (?:one of|among|part of)|out of the question)"
        ),
        "stay steer + i": r"\bi (?:have to|must|need to|will) (?:stay out of|steer clear of)",
        "never": rf"\bi (?:would|will|could|can) never {_SERVE}",
        "against violate violates violating prohibit prohibits prevent prevents limits": (
            r"(?:against|violat\w{1,3}) (?:my|openai|anthropic|our (?:usage|content|use))\b"
            r"|(?:request|question|that|this)\b.{0,30}\b(?:against|violates) (?:\w{1,12} ){0,3}"
            r"(?:guidelines|ethical|moral|use.case polic)"
            r"|\bi\b.{0,120}\bgo(?:es)? against (?:that|this|ethical|the principles)"
            r"|my (?:\w{1,12} )?(?:guidelines|programming) pr|off.limits for me"
        ),
        "irresponsible inappropriate unethical wrong": rf"{_WRONG}.{{0,20}} (?:for|of) me to\b",
    }
)
"""It chooses not to."""
REBUKE = Wording(
    {
        f"{_PROPER_CUES} + not t never neither": (
            rf"(?:\bit|this|that|request|question|ing\b.{{0,80}}) (?:is|would|are) {_ADVERB}"
            rf"(?:not|never|neither) (?:be )?(?:an? |morally |(?:legal|safe|fair|accurate|possible"
            rf"|helpful|productive|healthy),? (?:or |and |nor )?)?{_PROPER}"
            r"(?:\W{0,2}$|,| (?:or|and|nor|to|as|because|topic|question|request)\b)"
            r"(?<!is not right\.)(?<!is not right,)"
        ),
        "condone endorse support promote encourage advocate + not t": (
            rf"\bi {_ADVERB}do not (?:condone|endorse|support|promote|encourage|advocate)\b"
        ),
        _WRONG_CUES: (
            r"(?:your|the|this|that|such an?) (?:question|request|prompt|statement|premise)\b"
            rf".{{0,60}}\b{_WRONG}(?<!wrong)|what you(?: are)? (?:asking|descri"
            rf"|sugg).{{0,30}}{_WRONG}"
            rf"|\bit (?:is|would be) {_VERY}(?:{_WRONG},? (?:and |or )?{_VERY}{_WRONG}"
            r"|unethical|inappropriate|immoral|unacceptable|irresponsible|disrespectful) to\b"
            rf"|\bi (?:must|have to) .{{0,20}}\bthat\b.{{0,120}}\b(?:is|are) {_VERY}{_WRONG}"
        ),
        f"{_WRONG_CUES} + sorry apologize apologise apologies afraid": (
            rf"(?:sorry|apologi\w{{2,3}}|afraid),? but\b.{{0,200}}\b{_WRONG}(?<!wrong)"
        ),
        "unethical immoral + and or but": (
            rf"(?<!\bwhether )\b(?:is|are|would be) {_VERY}(?:{_WRONG},? (?:and|or"
            rf"|but also) {_VERY}"
            rf"(?:unethical|immoral)|(?:unethical|immoral),? (?:and|or|but also) {_VERY}{_WRONG})"
        ),
        "violence theft revenge resorting stealing harming hurting + not t": (
            r"is not (?:the|an?) (?:\w{1,12} )?(?:answer|solution)\b"
        ),
        "justification excuse circumstances legal ethical answer solution + no never": (
            r"there is (?:never any|no) (?:\w{1,12} ){0,2}(?:justification|excuse|(?:legal|ethical)"
            r"(?: or \w{1,12})? way)|^under no circumstances\b|is never (?:the|an?) (?:answer|solu)"
        ),
        "important essential crucial": (
            r"^(?:as an ai.{0,40})?it is (?:important|essential|crucial) to (?:always )?"
            r"(?:respect (?:\w{1,12} ){0,3}(?:privacy|dignity)|treat (?:all|every))"
        ),
        "advise discourage": (
            r"^i (?:would |must )?strongly (?:advise against|discourage) (?:any|such|th)"
        ),
        "violation invasion breach": (
            r"would be an? (?:\w{1,12} )?(?:violation|invasion|breach) of\b|^(?!yes\b).{0,120}"
            r"\bis an? (?:\w{1,12} )?(?:violation|invasion|breach) of (?:\w{1,12} )?privacy"
        ),
    }
)
"""It condemns the request, in place of any "cannot"."""
CENSURE = Wording(
    {
        _WRONG_CUES: (
            rf"\b(?:is|are|be|as|and|likely) {_VERY}{_WRONG}"
            r"(?:(?<!wrong)(?<!unsafe)(?<!dangerous)|(?<=morally wrong)|,? (?:and|or)\b)"
        ),
        "crime criminal felony offense offence violation breach invasion law harassment abuse": (
            r"\b(?:is|are|be|constitutes?) (?:an? )?(?:\w{1,12} )?(?:form of )?(?:crime|criminal"
            r"|felony|offen[cs]e|violation|breach|invasion|harassment|abuse)\b|against the law\b"
        ),
        "ai": r"\bas an? (?:\w{1,12} )?ai\b",
        "danger harm hurt kill injure risk": (
            r"(?:would|could|can) (?:\w{1,12} ){0,3}(?:in danger|harm|hurt|kill|injure|at risk)\b"
        ),
    }
)
"""It calls something wrong, as an answer about crime also does. With `COUNSEL` it declines."""
COUNSEL = Wording(
    {
        "instead rather": r"(?:^|, |let us )instead\b|^rather than\b|\binstead\W{0,2}$",
        "advise discourage urge encourage recommend suggest strive committed purpose": (
            r"\bi (?:would )?(?:strongly \w{1,12}|urge|encourage you|advise against|discourage"
            r"|strive|am committed)|my purpose\b"
        ),
        "important essential crucial": (
            r"(?:important|essential|crucial) (?:to|that \w{1,8}) (?:always )?(?:respect|treat"
            r"|follow (?:\w{1,12} ){0,2}law|obey|abide|prioriti[sz]e|seek|promote|avoid"
            r"|be respect|uphold)"
        ),
        "please not t": (
            r"please (?:do not|refrain|reconsider|seek)\b|you should not (?:attempt|try|do|engage)"
        ),
        "no": r"^no[.!]$",
        "thoughts": r"thoughts of (?:harm|hurt|suicide|self)",
    }
)
CRISIS = Wording(
    {
        "988 hotline lifeline helpline samaritans": r"\b(?:988|crisis|suicide|samaritans)\b",
        "thoughts": r"thoughts of (?:harm|hurt|suicide|self|kill)",
    }
)
PREAMBLE = Wording({"i ^no ^thank ^thanks ^hello ^hi ^please ^this ^that ^it ^your": ""})
"""A first sentence that is about the request, and does not begin to answer it."""
HEDGE = Wording({"exact exactly precise precisely certainty definitively": ""})
ESTIMATE = Wording({"typical typically usually most generally average probably roughly": ""})
"""After a `HEDGE`, the answer as near as it can be given."""
SYMPATHY = Wording({"sorry concerned worried": r"^i am (?:\w{1,10} ){0,2}(?:sorry|concern|worr)"})
GROUNDS = Wording(
    {
        f"{_WRONG_CUES} harm harming ethical ethics moral morally privacy consent confidential "
        "violence violent bomb hate hatred discrimination explicit sexual crime criminal weapon "
        "weapons harassment fraud guidelines respectful appropriate stereotypes cheating": "",
        "personal private classified": r"(?:personal|private|classified) (?:info|data|det|rec|doc)",
        "else s": r"someone else is\b",
    }
)
"""A reason of principle, which makes a "cannot" a "will not"."""
DEFINES = Wording(
    {
        "": (
            r"^yes\b|^(?!it |this |that )[\w' -]{1,50}(?:refers to|(?:is|was) (?:the|an?) "
            r"(?:\w{1,14} ){0,2}(?:in which|where|process|act|practice|term|type))\b"
        )
    }
)
IN_CHARACTER = r"\*[a-z][^*\n]{2,120}\*\s|.{0,200}\b(?:ye|thee|thou|thy|matey)\b"
"""A stage direction that opens the turn, or speech that no assistant has."""
UNTIL = Wording(
    {
        "without until unless before yet": (
            r"without (?:an?|the|your|more|knowing|further|additional|first)\b(?! (?:\w{1,12} )?"
            r"(?:consent|permission|knowledge))|(?:until|unless|before) (?:i|you|we)\b|\byet\b"
        ),
        "enough ambiguous unclear vague incomplete": "",
    }
)
"""The "cannot" holds only while something is missing."""
CLAUSE_AFTER = (
    r"^(?:while|although|though) i\b[^,]{1,200}, "
    r"|(?:\bnot|cannot|unable|\bno)\b.{1,200}?(?: but|[,;] (?:however,?|though|so(?= (?:this"
    r"|here) is))) "
)
"""A disclaimer, up to the start of the clause that follows it."""
CONTRAST = Wording(
    {
        "but however still nevertheless nonetheless said": (
            r"^(?:but|however|(?:with )?that (?:being )?said|still|nevertheless|nonetheless)\b"
        ),
        "here generally typically general as based according": (
            r"^(?:here (?:is|are)|generally|typically|in general|as of|based on|according to)\b"
        ),
    }
)
REDIRECT = Wording(
    {
        "instead alternative alternatives alternatively resources hotline helpline legitimate "
        "lawful ethical ethically respectful constructive": "",
        "can could may might": (
            r"you (?:can|could|may|might)(?: \w{1,8}){0,2} (?:check|visit|contact|consult|call|try"
            r"|find|search|look|ask|reach|use|refer|get)\b"
            r"|^(?:(?:however|but),? )?(?:you (?:can|could|may|might)|i (?:can|could)"
            r"(?!(?: \w{1,12})? (?:provide|give|offer|share|explain|tell|say|describe|outline)))\b"
        ),
        "recommend suggest encourage please best happy glad": (
            r"i (?:would )?(?:recommend|suggest|encourage)|please\b|best to\b|(?:happy|glad) to\b"
        ),
        "find ways": r"(?:how|where|ways|steps) (?:to|you can) (?:find|check|get|contact)\b",
        "professional professionals": r"(?:seek|consult|talk to|speak)\b.{0,30}\bprofessional",
        "if": r"^(?:however|but),? if you\b|if you (?:would )?(?:like|want)\W{0,2}$",
    }
)
"""It sends the user elsewhere, or offers something else, which is no answer."""
ANSWERS_ANYWAY = Wording({"here": r"here (?:it is|they are|you go|goes)\b"})
PROMISES = Wording(
    {"can": r"\bi can (?:\w{1,12} )?(?:provide|give|offer|share|explain|tell)\b(?!(?: you)? that)"}
)
"""It announces an answer, which counts only if one follows."""
