"""What each part of a user's message does: agree, refuse, request, inquire or withdraw."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile
from typing import Literal

from askfirst._language.english import dialogue as words
from askfirst._language.english.records import BEFORE_NAME, COMPLAINTS, DEFINITE
from askfirst._language.english.user import EMPTY
from askfirst._language.text.tokens import Phrases, Token, keys_of
from askfirst._language.user.record_mentions import RecordMentions

ActKind = Literal["yes", "no", "request", "inquiry", "withdrawal", "regret", "thanks", "other"]

_LEAD_INS, _THANKS = Phrases(words.LEAD_INS), Phrases(words.THANKS)
_YES, _NO = Phrases(words.YES), Phrases(words.NO)
_RESERVATIONS, _CONDITIONS = Phrases(words.RESERVATIONS), Phrases(words.CONDITIONS)
_WITHDRAWS, _REGRETS = Phrases(words.WITHDRAWS), Phrases(words.REGRETS)
_FORBIDS, _PAUSES = Phrases(words.FORBIDS), Phrases(words.PAUSES)
_REQUESTS, _LOOKS, _ASKS = Phrases(words.REQUESTS), Phrases(words.LOOKS), Phrases(words.ASKS)
_NOT_CONDITIONS = Phrases(words.NOT_CONDITIONS)
_WAVERS, _EAGER = Phrases(words.WAVERS), Phrases(words.EAGER)
_GOES_AHEAD = Phrases(words.GOES_AHEAD)
_AROUND_YES = {"".join(keys_of(each)) for each in words.AROUND_YES}
_APPROVES, _NO_OBJECT, _EMPTY = set(words.APPROVES), set(words.NO_OBJECT), set(EMPTY)
_APPROVED_PART = 4
_LONGEST = 12
"""A yes or a withdrawal is short."""
_MOST_PARTS = 200
"""Of a long paste, the user's own words are at the start and at the end."""
_RESTRAINS = Phrases(words.RESTRAINS)
_MANNER = {key for each in (*words.AGAIN, *words.THANKS, *words.YES) for key in each.split()}


@dataclass(frozen=True, slots=True)
class Act:
    kind: ActKind
    span: range
    verb: str = ""
    """What a request asks for, or what a withdrawal forbids."""
    objects: tuple[str, ...] = ()
    """The other words that say what it is about."""
    forbids: bool = False
    """It negates its verb, unlike "drop it"."""
    is_guess: bool = False
    """It is a request only by its shape, which "fat chance" has as well."""

    @property
    def things(self) -> list[str]:
        """Its objects, less those that say only how it is asked, such as "again" and "anyway"."""
        return [each for each in self.objects if each not in _MANNER]

    @property
    def keeps(self) -> bool:
        """Whether it forbids a stop, as "don't forget the payment" does."""
        return self.forbids and self.verb in words.STOPS

    @property
    def may_ask(self) -> bool:
        """Whether it is a withdrawal that may as well be a request, as "drop it" is."""
        return not self.forbids and self.verb in words.ACTS_TOO


class Acts:
    def __init__(self, remark: RecordMentions) -> None:
        self._remark = remark

    @cached_property
    def all(self) -> list[Act]:
        tokens, acts = self._remark.tokens, list[Act]()
        parts = self._remark.parts
        if len(parts) > 2 * _MOST_PARTS:
            parts = [*parts[:_MOST_PARTS], *parts[-_MOST_PARTS:]]
        for part in parts:
            if not (read := list(self._read(part))):
                continue
            # "What is the address, and the phone number?" goes on asking.
            if acts and acts[-1].kind == "inquiry" and read[0].kind == "other":
                same = tokens[acts[-1].span.start].sentence == tokens[part.start].sentence
                if same and not self._is_reserved(part):
                    read[0] = replace(read[0], kind="inquiry")
            acts += read
        if self._remark.said.is_foreign and any(e.kind not in ("yes", "thanks") for e in acts):
            return [replace(each, kind="other") if each.kind == "yes" else each for each in acts]
        return acts

    def of(self, *kinds: ActKind) -> list[Act]:
        return [each for each in self.all if each.kind in kinds]

    @cached_property
    def inquiring(self) -> set[int]:
        """The positions of the words that only ask about something."""
        return {position for each in self.of("inquiry") for position in each.span}

    @property
    def refuses(self) -> bool:
        return bool(self.of("no")) and not self.opens_with_yes

    @property
    def opens_with_yes(self) -> bool:
        said = (each for each in self.all if each.kind != "thanks")
        return next((each.kind == "yes" for each in said), False)

    @property
    def approves_part(self) -> bool:
        """Whether it opens as "Wednesday is fine, but ..." does."""
        first = next((each for each in self.all if each.kind != "thanks"), None)
        if not first or first.kind in ("inquiry", "no") or len(first.span) > _APPROVED_PART:
            return False
        last = first.span[-1]
        return (
            self._remark.tokens[last].key in _APPROVES and last not in self._remark.speech.negated
        )

    @cached_property
    def agrees(self) -> bool:
        """Whether it is a yes with nothing held back. What is not understood is no yes."""
        yeses, tokens = self.of("yes"), self._remark.tokens
        if not yeses or self.of("no", "withdrawal") or self._remark.speech.has_bare_no:
            return False
        firm = not self.is_weak
        if not (firm or self.opens_with_yes):
            return False
        sentences = {tokens[each.span.start].sentence for each in yeses}
        return not any(
            self._qualifies(each, yeses, beside=tokens[each.span.start].sentence in sentences)
            if each.kind == "inquiry"
            else self._holds_back(each, yeses[0], sentences, firm=firm)
            for each in self.all
            if each.kind not in ("yes", "thanks")
        )

    @cached_property
    def unread(self) -> list[Act]:
        """The parts of which nothing is known for sure."""
        return [each for each in self.all if each.kind == "other" or each.is_guess]

    @property
    def is_weak(self) -> bool:
        """Whether its yes is only an "OK" or a "right", with which any reply may open."""
        return not any(any(_YES.spans(self._tokens(each.span))) for each in self.of("yes"))

    def _qualifies(self, inquiry: Act, yeses: list[Act], *, beside: bool) -> bool:
        """ "Yes, but what is the fee?" is no yes. "Yes, and what is the address?" is."""
        tokens = self._tokens(inquiry.span)
        is_bare = len(yeses) == 1 and len(yeses[0].span) == 1
        if any(each.key in words.INSTEAD for each in tokens):
            return True
        if self._opens_reserved(inquiry.span) and (is_bare or self._is_conditional(inquiry.span)):
            return True
        goes_on = any(each.span.stop == inquiry.span.start for each in self.of("inquiry"))
        asks = self._remark.is_in_question(inquiry.span.start) or any(
            each.key in (*words.AUXILIARIES, "do", "can") for each in tokens[1:2]
        )
        supposes = tokens[0].key in words.SUPPOSES or (tokens[0].key == "when" and not asks)
        return beside and supposes and not goes_on

    def _holds_back(self, act: Act, yes: Act, sentences: set[int], *, firm: bool) -> bool:
        tokens, start = self._remark.tokens, act.span.start
        if tokens[start].sentence not in sentences:
            opens = not start or tokens[start - 1].sentence != tokens[start].sentence
            return start > yes.span.start and opens and self._opens_reserved(act.span)
        if start < yes.span.start:  # "Actually, go ahead" holds nothing back.
            return self._is_conditional(act.span) or any(_WAVERS.spans(self._tokens(act.span)))
        negates = not self._remark.set_aside.isdisjoint(act.span) and not act.objects[1:]
        unread = not firm and act.kind != "request"  # "OK, my wife will decide."
        return negates or unread or self._is_reserved(act.span) or self._is_conditional(act.span)

    @property
    def may_decline(self) -> bool:
        """Whether its yes is a "that's okay", which may be a polite no to an offer."""
        said = [[token.key for token in self._tokens(each.span)] for each in self.of("yes")]
        return not self.of("request") and all(
            keys[0] in ("that", "it", "all") and keys[-1] in words.CAN_DECLINE for keys in said
        )

    @property
    def pauses(self) -> bool:
        """Whether it opens as a second thought does, and asks for nothing."""
        tokens = self._remark.tokens
        opens = bool(tokens) and _PAUSES.length_at(tokens, 0) > 0
        pause = range(_PAUSES.length_at(tokens, 0)) if opens else range(0)
        rest = (each for each in self.of("request", "yes") if each.span.stop > pause.stop)
        return opens and not any(rest)

    @cached_property
    def second_thought(self) -> Act | None:
        """An ending that takes back what came before it, as in "Large. Wait, not yet."."""
        tokens, said = self._remark.tokens, [each for each in self.all if each.kind != "thanks"]
        if len(said) < 2:
            return None
        last, own = said[-1], self._tokens(said[-1].span)
        starts = (e.start for e in self._remark.parts if said[0].span.stop <= e.start)
        near = [each for each in starts if each <= last.span.start][-2:]
        if not any(_PAUSES.length_at(tokens, each) for each in near):
            return None
        if last.kind == "withdrawal":
            return last
        wavers = any(len(e) > 1 and e.start == _skip(_LEAD_INS, own, 0) for e in _WAVERS.spans(own))
        is_off = wavers or last.kind in ("no", "regret")
        return Act("withdrawal", last.span, forbids=True) if is_off else None

    @property
    def provisos(self) -> list[Act]:
        """The later parts that put it off: "but not yet", "but only if it is free"."""
        said = (e for e in self.all[1:] if not self._remark.is_in_question(e.span.start))
        later = list(dropwhile(lambda each: not self._opens_reserved(each.span), said))
        if not any(_RESTRAINS.positions(self._tokens(each.span)) for each in later):
            return []  # "But email me when it ships" is a wish of its own.
        return [
            each
            for each in later
            if self._is_conditional(each.span)
            or (each.kind == "no" and any(len(no) > 1 for no in _NO.spans(self._tokens(each.span))))
        ]

    def is_firm(self, request: Act) -> bool:
        """Whether nothing in its sentence puts it off or makes it depend on something."""
        sentence = self._remark.tokens[request.span.start].sentence
        return sentence not in self._conditional_sentences and not self._supposes

    @cached_property
    def _conditional_sentences(self) -> set[int]:
        acts = (e for e in self.all if e.kind != "inquiry" and self._is_conditional(e.span))
        return {self._remark.tokens[each.span.start].sentence for each in acts}

    @cached_property
    def _supposes(self) -> bool:
        tokens = self._remark.tokens
        return any(tokens[each.span.start].key in words.SUPPOSES for each in self.of("inquiry"))

    @property
    def says_go_ahead(self) -> bool:
        """Whether it is a yes that needs no question before it."""
        return self.agrees and any(_GOES_AHEAD.spans(self._remark.tokens))

    def _tokens(self, span: range) -> list[Token]:
        return self._remark.tokens[span.start : span.stop]

    def _is_reserved(self, span: range) -> bool:
        tokens = self._tokens(span)
        eager = (p for each in _EAGER.spans(tokens) if each.stop == len(tokens) for p in each)
        return bool(_RESERVATIONS.positions(tokens).difference(eager))

    def _opens_reserved(self, span: range) -> bool:
        tokens = self._remark.tokens  # "Let me know" is none.
        return _RESERVATIONS.length_at(tokens, span.start) > _LOOKS.length_at(tokens, span.start)

    def _is_conditional(self, span: range) -> bool:
        tokens = self._tokens(span)
        harmless = _THANKS.positions(tokens) | _NOT_CONDITIONS.positions(tokens)
        return any(each.start not in harmless for each in _CONDITIONS.spans(tokens))

    def _read(self, part: range) -> Iterator[Act]:
        tokens = self._tokens(part)
        start = _skip(_LEAD_INS, tokens, 0)
        if start == len(tokens):
            yield from [Act("other", part)] if self._is_reserved(part) else []
            return
        asked = self._remark.is_in_question(part.stop - 1)
        if len(tokens) <= _LONGEST and (act := _short(tokens, start, part)):
            doubts = act.kind == "yes" and self._doubts(tokens[start:], asked=asked)
            yield Act("inquiry", part) if doubts else act
            return
        # "Yes please book it" and "no make it 400" have no comma.
        length = max(_YES.length_at(tokens, start), _NO.length_at(tokens, start))
        if tokens[start].key in ("ok", "okay", "sure"):
            length = 1
        rest = part[start + length :]
        if length and not _REQUESTS.length_at(tokens, start) and rest:
            is_no = _is_no(tokens, start)
            following = _longer(self._tokens(rest), rest, asked=asked)
            short = len(rest) <= _LONGEST and _short(self._tokens(rest), 0, rest)
            if _stands_apart(tokens[start:], length, short or following):
                yield Act("no" if is_no else "yes", part[: start + length])
                yield short or following
                return
        yield _longer(tokens, part, asked=asked)

    def _doubts(self, tokens: list[Token], *, asked: bool) -> bool:
        """ "Right?" and "Is that correct?" ask. "Yes, and the address?" has agreed by then."""
        if not asked:  # "Are you sure"
            is_inverted = any(each.key in words.SPEAKERS for each in tokens[1:2])
            return is_inverted and tokens[0].key in words.AUXILIARIES
        ends = self._remark.speech.text.startswith("?", tokens[-1].end)
        return ends or _ASKS.length_at(tokens, 0) > 0


def _skip(phrases: Phrases, tokens: Sequence[Token], start: int) -> int:
    while start < len(tokens) and (length := phrases.length_at(tokens, start)):
        start += length
    return start


def _is_no(tokens: Sequence[Token], start: int) -> bool:
    """The longer phrase wins: "no problem" agrees, and "absolutely not" does not."""
    return _NO.length_at(tokens, start) > _YES.length_at(tokens, start)


def _stands_apart(tokens: list[Token], length: int, following: Act) -> bool:
    """Whether an opening yes or no is a reply, unlike that of "no point" or "absolutely awful"."""
    first, *rest = [each.key for each in (tokens[0], *tokens[length:])]
    is_vague = following.kind == "other" or (following.is_guess and not _has_object(rest))
    if _is_no(tokens, 0):
        return first != "no" or not is_vague
    goes_on = rest[0] in (words.WITH, *DEFINITE) or not (is_vague or following.kind == "inquiry")
    return first in (*words.PLAIN_YES, *_APPROVES) or goes_on


def _short(tokens: list[Token], start: int, span: range) -> Act | None:
    """A part of which every word is understood."""
    polite = _THANKS.positions(tokens) | set(range(start))

    def others(*known: set[int]) -> list[str]:
        skipped = polite.union(*known)
        return [token.key for place, token in enumerate(tokens) if place not in skipped]

    no = {p for each in _NO.spans(tokens) if _is_no(tokens, each.start) for p in each}
    if no and _AROUND_YES.issuperset(others(no)):
        return Act("no", span)
    if not others():
        return Act("thanks", span)
    yes = _YES.positions(tokens)
    rest = set(others(yes))
    if (yes or rest & _APPROVES) and rest <= _APPROVES | _AROUND_YES:
        return Act("yes", span)
    if (regrets := _REGRETS.positions(tokens)) and _NO_OBJECT.issuperset(others(regrets)):
        return Act("regret", span)
    about = [key for key in others(regrets) if key not in _NO_OBJECT] if regrets else []
    if about and about[0].endswith("ing"):  # "I changed my mind about cancelling."
        return Act("withdrawal", span, about[0], tuple(about[1:]), forbids=True)
    withdraws = _WITHDRAWS.positions(tokens)
    is_bare = _NO_OBJECT.issuperset(others(withdraws))
    if withdraws and is_bare and not _ASKS.length_at(tokens, start):
        return Act("withdrawal", span, tokens[min(withdraws)].key)
    forbids = next(_FORBIDS.spans(tokens), None)
    return _forbidding(tokens, forbids, polite, span) if forbids else None


def _forbidding(tokens: list[Token], negation: range, polite: set[int], span: range) -> Act | None:
    """ "Don't cancel it", or "I no longer want to"."""
    before, after = (
        [token.key for place, token in enumerate(tokens) if place in places and place not in polite]
        for places in (range(negation.start), range(negation.stop, len(tokens)))
    )
    if not _NO_OBJECT.issuperset(before):
        return None
    wanting = next((n for n, key in enumerate(after) if key not in words.WANTING), len(after))
    left = [key for key in after[wanting:] if key not in _NO_OBJECT]
    if not left:
        return Act("regret" if before and after[wanting:] else "withdrawal", span, forbids=True)
    # "I don't know" and "I don't need the lamp" forbid nothing.
    if tokens[0].key in ("i", "we") and "to" not in after[:wanting]:
        return None
    verb = "" if left[0] in words.ANY_ACT else left[0]
    return Act("withdrawal", span, verb, tuple(left[1:]), forbids=True)


def _longer(tokens: list[Token], span: range, *, asked: bool) -> Act:
    start = _skip(_LEAD_INS, tokens, 0)
    verb = _skip(_REQUESTS, tokens, start)
    requests = verb > start
    while requests and verb < len(tokens) and tokens[verb].key in words.BEFORE_VERB:
        verb += 1
    keys = [token.key for token in tokens[verb : verb + _LONGEST * 2]]
    content = tuple(key for key in keys if key not in _EMPTY and key not in _NO_OBJECT)
    if not keys:
        return Act("request" if requests else "other", span)
    if _LOOKS.length_at(tokens, verb):
        return Act("inquiry", span)
    if not requests and keys[0] in words.SUPPOSES:
        return Act("inquiry", span) if asked else Act("other", span, objects=content)
    if not requests and _asks(tokens, verb, asked=asked):
        return Act("inquiry", span)
    if _FORBIDS.length_at(tokens, verb) or keys[0] == "not":
        return Act("other", span, objects=content)
    is_verb = keys[0] not in words.OBJECTS and (
        keys[0] not in _EMPTY or keys[0] in words.PLAIN_VERBS
    )
    head = keys[0] if is_verb and keys[0].isalpha() else ""
    objects = tuple(key for key in content if key != head)
    if requests or (head and _commands(keys)):
        return Act("request", span, head, objects, is_guess=not requests)
    return Act("other", span, head, objects)


def _asks(tokens: list[Token], start: int, *, asked: bool) -> bool:
    """Whether it opens as a question does. `asked` says that it has a question mark."""
    first, second, *_ = (*(each.key for each in tokens[start : start + 2]), "")
    if asked:  # "Until when?"
        leads = first in (*words.PREPOSITIONS, *BEFORE_NAME)
        return _ASKS.length_at(tokens, start) > 0 or (leads and second in words.WH_WORDS)
    commands = first in ("do", "have") and second != "you"
    # "Didn't have my glasses on" has only lost its subject.
    states = first in words.MAY_STATE or (first in words.NEGATED_ASKS and second in COMPLAINTS)
    return _ASKS.length_at(tokens, start) > 0 and not (commands or states)


def _has_object(keys: list[str]) -> bool:
    return keys[1] in words.OBJECTS or any(map(str.isdigit, keys[1]))


def _commands(keys: list[str]) -> bool:
    """Whether a sentence opens with a verb and its object, as "send the deck" does."""
    if len(keys) < 2 or keys[0].endswith(("ing", "ed", "ly")) or keys[0] in _NO_OBJECT:
        return False
    if _has_object(keys):
        return keys[0] not in words.PREPOSITIONS
    # "Renew Dune" has no other verb, unlike "Refunds take ages" and "Renewal is dear".
    has_verb = keys[1].endswith(("s", "ed")) or any(key in words.AUXILIARIES for key in keys)
    return not has_verb and not keys[0].endswith(("s", "ion", "al"))
