"""Which of an argument's choices a message makes."""

from dataclasses import dataclass
from itertools import groupby

from askfirst._language.english import user as words
from askfirst._language.text.tokens import Phrases, name_words
from askfirst._language.text.values import same
from askfirst._language.user.message import Mention, ParsedMessage
from askfirst._policy import ArgRule, Choice

_DOUBT = Phrases(words.DOUBT)
_ADDITION = Phrases(words.ADDITION)
_POLES = {True: Phrases(words.YES), False: Phrases(words.NO)}
_ASKS_BACK, _NOT_ASKING_BACK = Phrases(words.ASKS_BACK), Phrases(words.NOT_ASKING_BACK)
_MISHAPS = Phrases(words.MISHAPS)
_POLE_REACH, _MISHAP_REACH = 2, 3

Named = list[tuple[Mention, Choice]]


@dataclass(frozen=True, slots=True)
class ChoiceState:
    """Where the user stands on one argument's choices."""

    chosen: tuple[Choice, ...] = ()
    ruled_out: tuple[Choice, ...] = ()
    doubted: tuple[Choice, ...] = ()
    """Named and then seemingly replaced, in one message. The gate asks before it uses one."""
    overrides: bool = False
    """The user has spoken on it, so the context no longer counts."""

    def after(self, speech: ParsedMessage, named: Named) -> "ChoiceState":
        """The standing once the user has made these mentions, of which the later prevail."""
        if not named:
            return self
        last = {value: mention.stance for mention, value in named}
        ruled_out = tuple(
            value
            for value in dict.fromkeys([*self.ruled_out, *last])
            if last.get(value, "negated") == "negated"
        )
        kept = [(mention, value) for mention, value in named if value not in ruled_out]
        if not kept:
            chosen = tuple(value for value in self.chosen if value not in ruled_out)
            return ChoiceState(chosen, ruled_out, (), self.overrides)
        chosen, doubted = _settle(speech, kept)
        return ChoiceState(chosen, ruled_out, doubted, overrides=True)


def _settle(speech: ParsedMessage, named: Named) -> tuple[tuple[Choice, ...], tuple[Choice, ...]]:
    correction = max((at for at in speech.corrections if at <= named[-1][0].start), default=0)
    current = (each for each in named if each[0].start >= correction)
    doubts, additions = _DOUBT.sentences(speech.tokens), _ADDITION.sentences(speech.tokens)
    chosen: dict[Choice, None] = {}
    doubted: dict[Choice, None] = {}
    for sentence, group in groupby(current, lambda each: speech.tokens[each[0].start].sentence):
        if sentence not in additions:
            doubted, chosen = doubted | chosen, {}
        chosen |= dict.fromkeys(_meant(list(group), in_doubt=sentence in doubts))
    return tuple(chosen), tuple(value for value in doubted if value not in chosen)


def _meant(sentence: Named, *, in_doubt: bool) -> list[Choice]:
    hedges = [place for place, (mention, _) in enumerate(sentence) if mention.stance == "hedged"]
    if hedges:  # Only "csv or pdf, let's say pdf" settles on one.
        weighed = {value for _, value in sentence[: hedges[-1] + 1]}
        return [value for _, value in sentence[hedges[-1] + 1 :] if value in weighed]
    values = [value for _, value in sentence]
    return [] if in_doubt and len(set(values)) > 1 else values


def named_choices(speech: ParsedMessage, rule: ArgRule, fact: str, *, replying: bool) -> Named:
    """The mentions of the rule's choices, in order. "basic economy" hides the "economy" in it."""
    found: Named = []
    for value, aliases in rule.choices.items():
        if (pole := as_bool(value)) is None:
            found += [(mention, value) for mention in speech.mentions(value)]
        else:
            found += [(m, value) for m in polar_mentions(speech, pole, fact, replying=replying)]
        found += [(mention, value) for alias in aliases for mention in speech.mentions(alias)]
    named: Named = []
    for mention, value in sorted(found, key=lambda each: (each[0].start, -each[0].end)):
        if not named or mention.start >= named[-1][0].end:
            named.append((mention, value))
    return _without_asides(speech, named) if replying and named else named


def _without_asides(speech: ParsedMessage, named: Named) -> Named:
    """In a reply, "What is a voucher?" and "I lost my card" pick nothing."""
    tokens, aside = speech.tokens, set[int]()
    own = {position for mention, _ in named for position in range(mention.start, mention.end)}
    asking_in = None
    for clause in speech.clauses:
        sentence, start = tokens[clause.start].sentence, clause.start
        start += tokens[start].key in words.LINKS and len(clause) > 1
        if _ASKS_BACK.length_at(tokens, start) and not (
            start in own or _NOT_ASKING_BACK.length_at(tokens, start)
        ):
            asking_in = sentence
        if sentence == asking_in:
            aside.update(clause)
        for span in _MISHAPS.spans(tokens[clause.start : clause.stop]):
            first, last = clause.start + span.start, clause.start + span.stop
            if first not in own:
                aside.update(
                    range(
                        max(first - _MISHAP_REACH, clause.start),
                        min(last + _MISHAP_REACH, clause.stop),
                    )
                )
    return [each for each in named if each[0].stance != "meant" or each[0].end - 1 not in aside]


def as_bool(value: object) -> bool | None:
    """`True` for a value that means yes, and `False` for one that means no."""
    poles = {"yes": True, "true": True, "no": False, "false": False}
    return poles.get(str(value).lower()) if isinstance(value, str | bool) else None


def polar_mentions(
    speech: ParsedMessage, pole: bool, fact: str, *, replying: bool
) -> list[Mention]:
    """A yes or a no counts where it opens a reply about `fact`, or stands beside its name."""
    near = {
        position
        for name in speech.mentions(name_words(fact))
        for position in range(name.start - _POLE_REACH, name.end + _POLE_REACH)
        if 0 <= position < len(speech.tokens)
        and (
            position >= name.end
            or speech.tokens[position].clause == speech.tokens[name.start].clause
        )
    }
    return [
        mention
        for span in _POLES[pole].spans(speech.tokens)
        if span.start in near
        or (replying and span.start == 0 and not (pole and speech.has_bare_no))
        for mention in speech.mention_at(span)
    ]


def choice_for(rule: ArgRule, given: object) -> Choice | None:
    """The choice that a value from a call, the context or a tool stands for."""
    pole = as_bool(given)
    for value, aliases in rule.choices.items():
        if any(same(given, name) for name in (value, *aliases)):
            return value
        if pole is not None and pole is as_bool(value):
            return value
    return None
