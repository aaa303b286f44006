"""A message as clauses, each with its force: it asks, goes on asking, states, inquires or weighs.

People name more than they ask for. In "the lamp is fine, so refund the chair", only one of the two
stands in a request.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from askfirst._language.english import dialogue as words
from askfirst._language.english.records import ADDS, DEFINITE, POSSESSIVE, THE_OTHER, THEM
from askfirst._language.english.user import EMPTY
from askfirst._language.text.inflection import is_past, stem
from askfirst._language.text.tokens import Phrases, Token, name_words
from askfirst._language.user.acts import Act, Acts
from askfirst._language.user.details import Detail, details_in, role_before
from askfirst._language.user.message import ParsedMessage
from askfirst._language.user.record_mentions import RecordMentions

Force = Literal["asks", "fragment", "states", "inquires", "weighs"]
"""A "fragment" has no verb, as "and the chair" has none, so it takes that of its neighbour."""

_ADDS, _THE_OTHER, _WAVERS = Phrases(ADDS), Phrases(THE_OTHER), Phrases(words.WAVERS)
_DEPENDS, _COURTESIES = Phrases(words.DEPENDS), Phrases(words.NOT_DEPENDING)
_MOST_LINKS, _SHORT = 3, 3
_LONGEST = 200
_MOST = 25
"""Of a long paste, the user's own words are at the start and at the end."""


@dataclass(frozen=True)
class Clause:
    text: ParsedMessage
    """Without what it rules out."""
    force: Force
    verb: str
    replaces: bool
    """It corrects what came before."""
    is_replaced: bool
    is_vague: bool
    """It is a request only by its shape, and has no object."""

    @cached_property
    def details(self) -> list[Detail]:
        return [each for each in details_in(self.text) if each.kind != "name"]

    @cached_property
    def stems(self) -> set[str]:
        """Those of its words that may name an action to come."""
        if self._done_by_others:
            return set()
        return {stem(each.key) for each in self.text.tokens} - self.reported

    @cached_property
    def reported(self) -> set[str]:
        """The stems of what it tells as done: "I cancelled it", but not "I want it cancelled"."""
        pairs = pairwise(each.key for each in self.text.tokens)
        done = {stem(key) for who, key in pairs if who in words.DOERS and is_past(key)}
        return done | self._done_by_others

    @cached_property
    def _done_by_others(self) -> set[str]:
        """The verb of "my neighbour booked a visit"."""
        owner, _, verb, after = [*(each.key for each in self.text.tokens[:4]), *[""] * 4][:4]
        has_object = after in words.OBJECTS or after in words.THEIRS
        return {stem(verb)} if owner in POSSESSIVE and is_past(verb) and has_object else set()

    @cached_property
    def cores(self) -> list[ParsedMessage]:
        """It without what it only refers to: "that came with the chair", "from Ann" in a move."""
        keys = [each.key for each in self.text.tokens]
        links = [place for place, key in enumerate(keys) if key in words.REFERS]
        cores = [self.text.only(range(place)) for place in links[:_MOST_LINKS]]
        if words.FROM in keys and "to" in keys[(start := keys.index(words.FROM)) :]:
            cores.append(self.text.only(range(len(keys)), range(start, keys.index("to", start))))
        return cores

    @property
    def wavers(self) -> bool:
        return any(_WAVERS.spans(self.text.tokens))

    def is_bound(self, detail: Detail, fact: str) -> bool:
        """Whether a day or a time is only a limit, as in "after the 15th", and `fact` is none."""
        is_limit = role_before(self.text, detail.span.start) in words.BOUNDS
        return is_limit and set(name_words(fact).split()).isdisjoint((*words.BOUNDS, *words.DUE))

    @property
    def points_at_one(self) -> bool:
        keys = {each.key for each in self.text.tokens}
        return not keys.isdisjoint(words.IT) and keys.isdisjoint((*THEM, "both", "all"))

    @property
    def wants_the_other(self) -> bool:
        return any(_THE_OTHER.spans(self.text.tokens))

    def is_relative(self, detail: Detail, *, replaces_value: bool) -> bool:
        """Whether a number is a step or a whole, and not the result: "by 20", "half of 900"."""
        tokens, span = self.text.tokens, detail.span
        near = (each.key for each in tokens[max(0, span.start - 4) : span.start])
        before = [key for key in near if key not in words.OBJECTS][-2:]
        if before[-1:] and before[-1] in words.TO:
            return False
        if not set(before).isdisjoint(words.SHARES):
            return True
        around = (*before, *(each.key for each in tokens[span.stop : span.stop + 2]))
        return replaces_value and any(key in words.STEPS for key in around)


def clauses_of(remark: RecordMentions, acts: Acts) -> Iterator[Clause]:
    speech, said = remark.speech, acts.all
    said = said if len(said) <= 2 * _MOST else [*said[:_MOST], *said[-_MOST:]]
    depending = {
        remark.tokens[act.span.start].sentence for act in said if _depends(remark, act.span)
    }
    last_correction = max(speech.corrections, default=0)
    for act in said:
        if act.kind in ("yes", "no", "thanks") or act.forbids:
            continue
        tokens = remark.tokens[act.span.start : act.span.stop]
        force = _force(act, tokens)
        if force != "inquires" and (tokens[0].sentence in depending or any(_WAVERS.spans(tokens))):
            force = "weighs"
        yield Clause(
            speech.only(act.span[:_LONGEST], remark.set_aside),
            force,
            stem(act.verb) if force == "asks" else "",
            replaces=remark.replaces(act.span[-1]),
            is_replaced=act.span.stop < last_correction,
            is_vague=act.is_guess and all(each.key not in words.OBJECTS for each in tokens[:3]),
        )


def _force(act: Act, tokens: list[Token]) -> Force:
    if act.kind == "inquiry":
        return "inquires"
    keys = [each.key for each in tokens]
    if keys[0] in words.REASONS:
        return "states"
    if act.kind in ("request", "withdrawal"):
        return "asks"
    has_verb = any(key in words.AUXILIARIES or key in words.SPEAKERS for key in keys)
    # With no "and" before it, "the books still go" is no item of a list.
    has_verb |= (
        keys[0] in DEFINITE
        and len(keys) > _SHORT
        and all(key.isalpha() and key not in EMPTY for key in keys[1:])
    )
    # The "too" of "60 is too much" adds nothing.
    adds = any(keys[e.start] != words.TOO or e.stop == len(keys) for e in _ADDS.spans(tokens))
    return "states" if has_verb and not adds else "fragment"


def _depends(remark: RecordMentions, span: range) -> bool:
    tokens = remark.tokens[span.start : span.stop]
    tokens = tokens[:-1] if tokens[-1].key == words.ONCE else tokens  # "I only went once."
    return bool(_DEPENDS.positions(tokens) - _COURTESIES.positions(tokens))
