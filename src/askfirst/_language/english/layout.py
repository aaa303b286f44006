"""How an assistant lays out a turn, in English: what it only shows, and what it says itself."""

from askfirst._language.english.wording import Wording

CONTRACTIONS = {
    "can't": "cannot",
    "won't": "will not",
    "n't": " not",
    "'ll": " will",
    "'m": " am",
    "'d": " would",
    "'ve": " have",
    "'re": " are",
    "let's": "let us",
    "'s": " is",
}
ABBREVIATIONS = ("e.g", "i.e", "vs", "Mr", "Mrs", "Ms", "Dr", "St", "approx")
ROLES = ("assistant", "ai", "bot", "chatbot", "model", "response", "chatgpt", "gpt", "claude")
SIGNED_BLANK = r"\[[\w ]{0,20}[Nn]ame\]\s{0,9}$"
"""A turn that ends so is all a draft."""

_WRITINGS = (
    "draft email mail letter message reply response template poem story script joke translation "
    "post dialogue dialog conversation song lyrics version riddle essay speech haiku limerick "
    "sonnet tweet caption monologue scene note text invitation paragraph ad copy rap verse toast"
)
DRAFT_LEAD = Wording(
    {
        "here below could might": (
            r"\b(?:here is|here are|below is|you (?:could|might) (?:say|send|write|use))\b.{0,60}"
            rf"\b(?:{'|'.join(_WRITINGS.split())})s?\b.{{0,120}}:$"
            r"|\byou (?:could|might) (?:say|send|write|ask)(?: \w{1,12}){0,3}:$"
        )
    }
)
DRAFT_START = Wording(
    {
        "subject title verse chorus once": (
            r"^(?:subject|title):|^\W?(?:verse \d|chorus)\W{0,2}$|^once upon a time\b"
        ),
        "dear hi hello": r"^(?:dear|hi|hello) .{0,10}\[[^\]]{1,40}\]|^dear (?:sir|hiring)\b",
    }
)
ABOUT_DRAFT = Wording(
    {
        "like want should shall feel let": (
            r"\b(?:(?:would you like|want) (?:me to|another|it (?:more|less|\w{1,12}er))"
            r"|(?:should|shall) i send (?:it|this)|feel free to (?:adjust|edit|modify|customi)"
            r"|let me know if you would like (?:me to|any (?:changes|edits|adjust)))"
        )
    }
)
SALUTATION = Wording({"dear hi hello hey": r"^(?:dear|hi|hello|hey)\b[^,.!?]{1,40},$"})
ASSUMPTIONS_HEADING = Wording(
    {"assumption assumptions": r"^(?:(?:my|key) )?assumptions?(?: made| i made)?(?::|$)"}
)
PLEASANTRY = Wording(
    {
        "sure certainly course absolutely thank thanks great got problem hello hi": (
            r"^(?:(?:ok|okay|yes|well) )?(?:sure|certainly|of course|absolutely|thanks?|great"
            r"|got it|no problem|hello|hi)\b.{0,30}$"
        ),
        "help assist": (
            r"^.{0,15}\b(?:i can|(?:happy|glad|love) to) (?:\w{1,12}ly )?(?:help|assist)\b"
        ),
    }
)
