"""Which candidates the user's own words single out, alone or as a set."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from typing import Literal

from askfirst._language.english import records as words
from askfirst._language.text.tokens import Phrases, keys_of
from askfirst._language.user.extremes import extreme
from askfirst._language.user.record_mentions import RecordMentions, has_digit
from askfirst._language.user.sets import Nouns, SetRequest, set_request
from askfirst._language.user.terms import Candidate, Phrase, Term, Terms
from askfirst._messages import leaves

Fit = Literal["alone", "in a set", "unread"]

_PICKS_FROM_SET, _EXCEPTS = Phrases(words.PICKS_FROM_SET), Phrases(words.EXCEPTS)
_EXTREMES = Phrases(words.EXTREMES)
_SET_REACH, _MANY_PARTS = 3, 50
_CUES = {*words.ALL, *words.BOTH, *words.THEM, "everything", "other", words.ONE, words.ONES}
_THE_OTHER, _NOT_EXCEPTS = Phrases(words.THE_OTHER), Phrases(words.NOT_EXCEPTS)


class Descriptions:
    """A reading of the user's messages, in order, against one entity's candidates."""

    def __init__(
        self,
        entity: str,
        candidates: Mapping[str, Candidate],
        paths: tuple[str, ...],
        nouns: Nouns,
        *,
        takes_sets: bool = True,
    ) -> None:
        self._takes_sets = takes_sets
        self._entity, self._candidates, self._nouns = entity, candidates, nouns
        self.terms = Terms(candidates, paths, nouns.own)
        self.places_read = 0
        self.ruled_out_at: dict[str, int] = {}
        """The message in which the user last said that a record is not the one."""
        self.described_at: dict[str, int] = {}
        self.destinations: dict[str, int] = {}
        """The record that the user last named after "to" or "for", with its message."""
        self._withdrawals: set[int] = set()
        """The messages that correct the one before, to something that fits no candidate."""
        self._latest: set[str] = set()
        self.blank = {
            id
            for id, values in self.terms.values.items()
            if paths and not any(values.values()) and not candidates[id].read
        }
        """The candidates of which only the id is known."""
        self._phrases = defaultdict[str, list[Phrase]](list)
        self._sets: dict[str, Fit] = {}
        self._said: set[Term] = set()
        self._looked_at: dict[str, int] = {}
        self._last_groups: list[set[str]] = []
        self._last_request: tuple[int, SetRequest | None] = 0, None

    def fit(self, id: str) -> Fit | None:
        if self._is_alone(id):
            return "unread" if self._sets.get(id) != "in a set" and self.unread(id) else "alone"
        return self._sets.get(id)

    @property
    def last_described(self) -> set[str]:
        return set().union(*self._last_groups)

    def first_to_fit(self) -> str | None:
        """The one record that the user's words single out, among those read so far."""
        fitting = [id for id in self._phrases if self._is_alone(id)]
        return fitting[0] if len(fitting) == 1 and self.unread(fitting[0]) else None

    def has_said(self, phrase: Phrase) -> bool:
        return self._said.issuperset(phrase.terms)

    def unread(self, id: str) -> list[str]:
        """The candidates that might fit as well as this one, once they are read."""
        terms = [t for each in self._phrases.get(id, ()) for t in each.terms if id in t.holders]
        partly = terms and self._candidates[id].read
        return [
            other
            for other, values in (self.terms.values.items() if partly or self.blank else ())
            if other in self.blank
            or (
                partly
                and not self._candidates[other].read
                and all(other in t.holders or not values[t.holders[id]] for t in terms)
            )
        ]

    def read(self, remark: RecordMentions) -> None:
        phrases = self.terms.phrases(remark.speech)
        self._said.update(term for each in phrases for term in each.terms)
        by_part = self._by_part(remark, phrases)
        harmless = _NOT_EXCEPTS.positions(remark.tokens)
        excepts = [s.start for s in _EXCEPTS.spans(remark.tokens) if s.start not in harmless]
        understood = any(each.span.start in remark.set_aside for each in phrases) or any(
            has_digit(remark.tokens[position].key) for position in remark.set_aside
        )
        if excepts and not understood:
            self._sets = {}
        doubts = [span.start for span in _PICKS_FROM_SET.spans(remark.tokens)]
        last_doubt = -1 if understood else max(doubts + excepts, default=-1)
        other = any(_THE_OTHER.spans(remark.tokens))
        singled_out: set[str] = set()
        groups: list[set[str]] = []
        sets: dict[str, Fit] = {}
        plural = False
        for place in _worth_reading(remark, by_part):
            part, here = remark.parts[place], by_part[place]
            meant = [each for each in here if each.span.start not in remark.set_aside]
            meant = _without_topic(remark, meant)
            meant = self._the_other(remark, part, meant) or self._the_one(remark, meant, groups)
            meant = self._the_extreme(remark, part, meant) or meant
            meant = meant or self._the_remaining(remark, part, phrases)
            if best := {id for id in _best(meant) if not self._is_contradicted(id, meant)}:
                self._forget_looked_at(remark, part, best)
                self._describe(best, meant, replacing=remark.replaces(meant[0].span.start))
                self._correct(remark, part, best, groups)
                sets = {} if best < sets.keys() else sets  # "Both came. The blue lamp goes back."
            request = set_request(remark, part, meant, self._nouns) if self._takes_sets else None
            if request and last_doubt < part.start:
                if remark.replaces(request.end - 1):
                    self._sets = {}
                referents = self._referents(remark, groups, plural)
                sets |= self._accepted(remark, request, groups) or self._members(
                    request if groups else self._narrowed(request), referents
                )
            if best:
                groups.append(best)
                singled_out |= best if len(best) == 1 else set()
                plural = any(term.plural for each in meant for term in each.terms)
            if aside := [each for each in here if each.span.start in remark.set_aside]:
                self._sets, sets = self._sets | sets, {}
                self._rule_out(aside, singled_out, other=other)
        self._close(remark, groups, sets, fits_any=any(each.fits for each in phrases))

    def _by_part(self, remark: RecordMentions, phrases: list[Phrase]) -> dict[int, list[Phrase]]:
        """What a record is to be changed into describes none, and is noted apart."""
        by_part = defaultdict[int, list[Phrase]](list)
        starts = [part.start for part in remark.parts]
        for phrase in _without_doubts(remark, phrases):
            if phrase.span.start not in remark.new_values:
                by_part[bisect_right(starts, phrase.span.start) - 1].append(phrase)
            elif len(phrase.fits) == 1 and phrase.span.start not in remark.set_aside:
                self.destinations = dict.fromkeys(phrase.fits, self.places_read)
        return by_part

    def _close(
        self,
        remark: RecordMentions,
        groups: list[set[str]],
        sets: dict[str, Fit],
        *,
        fits_any: bool,
    ) -> None:
        self._sets |= sets
        for id in sets:
            self.ruled_out_at.pop(id, None)
        if remark.set_aside:  # Until a candidate is read, it may be the one that is to stay.
            self._sets |= dict.fromkeys(self._sets.keys() & self.blank, "unread")
        if remark.renames and not fits_any:
            self._withdraw_latest()
        self._latest = set().union(*groups, sets)
        self.described_at |= dict.fromkeys(self._latest, self.places_read)
        self._last_groups = groups or self._last_groups
        self.places_read += 1

    def withdraws(self, id: str, place: int) -> bool:
        """Whether this message corrects the one before, and no later one describes the record."""
        return place in self._withdrawals and self.described_at.get(id, -1) < place

    def _withdraw_latest(self) -> None:
        """After "my mistake, it's the chair" the lamp is not meant, though no chair is known."""
        self._withdrawals.add(self.places_read)
        for id in self._latest - self.blank:
            self._phrases.pop(id, None)
            self._sets.pop(id, None)
            self.ruled_out_at[id] = self.places_read

    def _correct(
        self, remark: RecordMentions, part: range, best: set[str], groups: list[set[str]]
    ) -> None:
        """ "Sorry, I meant the chair" rules out the others, even one whose id was typed."""
        if not groups and remark.corrects is not None and remark.corrects <= part.stop:
            wrong = self._candidates.keys() - (best if len(best) == 1 else set())
            self.ruled_out_at |= dict.fromkeys(wrong, self.places_read)

    def _the_other(self, remark: RecordMentions, part: range, meant: list[Phrase]) -> list[Phrase]:
        """ "The other lamp" is the lamp that the user has not already singled out."""
        tokens = remark.tokens[part.start : part.stop]
        others = [part.start + span.stop for span in _THE_OTHER.spans(tokens)]
        if not others or not meant or meant[0].span.start < others[0] or remark.says_no:
            return []
        best = _best(meant)
        earlier = {id for id in best if self._is_alone(id)}
        offered = set(remark.said.offered.get(self._entity, ()))
        # After the agent has named one, it is other than that, which may be the user's first.
        if not earlier or not offered & best <= earlier:
            return []
        return [Phrase(each.span, each.terms, each.fits - earlier) for each in meant]

    def _the_remaining(
        self, remark: RecordMentions, part: range, phrases: list[Phrase]
    ) -> list[Phrase]:
        """Of two records, "the other one" is the one that the message has not just named."""
        if len(self._candidates) != 2 or not (span := self._before_noun(remark, part, _THE_OTHER)):
            return []
        named = {each.fits for each in phrases if each.fits and each.span.stop <= span.start}
        rest = frozenset(self._candidates).difference(*named)
        return [Phrase(span, [], rest)] if len(rest) == 1 else []

    def _the_extreme(
        self, remark: RecordMentions, part: range, meant: list[Phrase]
    ) -> list[Phrase]:
        """ "The earlier lesson", among those that fit the rest of what is said."""
        span = self._before_noun(remark, part, _EXTREMES, {each.span.start for each in meant})
        if (
            not span
            or self.blank
            or (
                remark.said.prompt
                and remark.said.prompt.move != "statement"
                and not meant
                and self._last_groups
            )
        ):
            return []
        pool = _best(meant) if meant else set(self._candidates)
        word = " ".join(each.key for each in remark.tokens[span.start : span.stop])
        fields = {id: self._candidates[id].fields for id in pool}
        id = extreme(word, fields, remark.speech.today) if len(pool) > 1 else None
        return [Phrase(span, [], frozenset([id])), *meant] if id else []

    def _before_noun(
        self, remark: RecordMentions, part: range, phrases: Phrases, starts: Collection[int] = ()
    ) -> range | None:
        """The first of these phrases that leads up to a record, and is not ruled out."""
        for span in phrases.spans(remark.tokens[part.start : part.stop]):
            start, stop = part.start + span.start, part.start + span.stop
            keys = [each.key for each in remark.tokens[max(0, start - 1) : start + 1]]
            after = remark.tokens[stop].key if stop < part.stop else ""
            is_definite = any(key in words.DEFINITE for key in keys)
            is_one = after != words.ONES and (self.terms.is_noun(after) or stop in starts)
            is_one = is_one or (after == words.OF and phrases is _EXTREMES)
            if is_definite and is_one and start not in remark.set_aside | remark.new_values:
                return range(start, stop)
        return None

    def _the_one(
        self, remark: RecordMentions, meant: list[Phrase], groups: list[set[str]]
    ) -> list[Phrase]:
        """After "the chair", "the blue one" says nothing of a blue lamp."""
        before = (groups or self._last_groups)[-1:]
        after = [
            t for each in meant[:1] for t in remark.tokens[each.span.stop : each.span.stop + 1]
        ]
        if (
            len(meant) == 1
            and before
            and after
            and after[0].key == words.ONE
            and meant[0].fits & before[0]
        ):
            return [Phrase(meant[0].span, meant[0].terms, meant[0].fits & before[0])]
        return meant

    def _is_contradicted(self, id: str, phrases: list[Phrase]) -> bool:
        """The dermatologist's on May 12 is not "my cardiology appointment on May 12"."""
        values = self.terms.values[id]
        terms = [term for each in phrases for term in each.terms]
        matched = {term.holders[id] for term in terms if id in term.holders}
        others = (term.paths for term in terms if id not in term.holders)
        return any(all(p not in matched and len(values[p]) == 1 for p in paths) for paths in others)

    def _forget_looked_at(self, remark: RecordMentions, part: range, best: set[str]) -> None:
        """A record that the user only asked about is dropped once they speak of another."""
        for id, place in list(self._looked_at.items()):
            if place < self.places_read and id not in best:
                self._phrases.pop(id, None)
            if place < self.places_read or id in best:
                del self._looked_at[id]
        if remark.tokens[part.start].key in words.OPEN:
            self._looked_at |= {id: self.places_read for id in best if not self._phrases.get(id)}

    def _is_alone(self, id: str) -> bool:
        phrases = self._phrases.get(id)
        narrowest, *others = sorted((each.fits for each in phrases or ()), key=len) or [frozenset()]
        rivals = (each for each in narrowest if each != id)
        return id in narrowest and not any(all(r in fits for fits in others) for r in rivals)

    def _describe(self, best: set[str], phrases: list[Phrase], *, replacing: bool) -> None:
        if replacing:
            self._sets = {}
            for id in self._phrases.keys() - best:
                del self._phrases[id]
        for id in best:
            # A description that is repeated says no more, and would slow each later review.
            fitting = (each for each in (*self._phrases[id], *phrases) if id in each.fits)
            distinct = {(frozenset(each.terms), each.fits): each for each in fitting}
            self._phrases[id] = list(distinct.values())
            if len(best) == 1:
                self.ruled_out_at.pop(id, None)

    def _rule_out(self, phrases: list[Phrase], sparing: set[str], *, other: bool) -> None:
        """`sparing` are singled out in the same message, so "from ATL, not LAX" keeps one."""
        best = _best(phrases)
        for id in best:
            self._sets.pop(id, None)
            terms = {term for each in phrases for term in each.terms if id in term.holders}
            kept = [each for each in self._phrases[id] if terms.isdisjoint(each.terms)]
            is_whole = all(len(self.terms.values[id][term.holders[id]]) == 1 for term in terms)
            if is_whole and not (kept and id in sparing):
                self._phrases.pop(id, None)
                if len(best) == 1 or not other:
                    self.ruled_out_at[id] = self.places_read
            else:  # Keeping the kettle leaves the lamp in the same order to be returned.
                self._phrases[id] = kept

    def _referents(
        self, remark: RecordMentions, groups: list[set[str]], plural: bool
    ) -> list[set[str]]:
        """What "both" or "all of them" may stand for, the likeliest first."""
        if groups:
            return groups if plural and len(groups) == 1 else []
        offered = set(remark.said.offered.get(self._entity, ())) & self._candidates.keys()
        if len(offered) == 1:
            return []
        referents = [offered]
        if self._entity in remark.said.identifies and len(self._last_groups) <= 1:
            referents += self._last_groups or [set(self._candidates)]
        return [each for each in referents if len(each) > 1]

    def _accepted(
        self, remark: RecordMentions, request: SetRequest, groups: list[set[str]]
    ) -> dict[str, Fit]:
        """The records that the agent has just listed, after "yes, both orders" or "yes, those"."""
        offered = set(remark.said.offered.get(self._entity, ())) & self._candidates.keys()
        whole = request.count == len(offered) or (request.refers_back and request.count is None)
        plain = not (groups or request.phrases or request.modifiers)
        accepts = len(offered) > 1 and whole and plain and remark.says_yes
        return dict.fromkeys(offered, "in a set") if accepts else {}

    def _narrowed(self, request: SetRequest) -> SetRequest:
        """Soon after "all my business flights", "all of them" is no more than those."""
        place, earlier = self._last_request
        if not request.refers_back:
            self._last_request = self.places_read, request
        elif earlier and request.count is None and self.places_read - place <= _SET_REACH:
            phrases = [*earlier.phrases, *request.phrases]
            return replace(request, phrases=phrases, modifiers=earlier.modifiers)
        return request

    def _members(self, request: SetRequest, referents: list[set[str]]) -> dict[str, Fit]:
        narrowed = bool(request.phrases or request.modifiers)
        for pool in referents if request.refers_back else [set(self._candidates)]:
            members = pool.intersection(*(each.fits for each in request.phrases))
            if request.modifiers:
                members = {id for id in members if self._words(id).issuperset(request.modifiers)}
            unread = pool & self.blank if narrowed else set()
            if unread and request.count:
                return dict.fromkeys(members | unread, "unread")
            if request.count in (None, len(members)):
                covered: dict[str, Fit] = dict.fromkeys(members, "in a set")
                return covered | dict.fromkeys(unread, "unread")
        return {}

    def _words(self, id: str) -> set[str]:
        texts = (each for each in leaves(self._candidates[id].fields) if isinstance(each, str))
        return {key for text in texts for key in keys_of(text.replace("_", " "))}


def _worth_reading(remark: RecordMentions, by_part: Mapping[int, list[Phrase]]) -> list[int]:
    """The places of the parts, less those between the first and the last that say the same."""
    if len(remark.parts) < _MANY_PARTS:
        return list(range(len(remark.parts)))
    first: dict[Hashable, int] = {}
    last: dict[Hashable, int] = {}
    for place, part in enumerate(remark.parts):
        cues = (each.key for each in remark.tokens[part.start : part.stop] if each.key in _CUES)
        said = (
            (*each.terms, each.span.start in remark.set_aside, remark.replaces(each.span.start))
            for each in by_part.get(place, ())
        )
        key = frozenset((*said, *cues))
        first.setdefault(key, place)
        last[key] = place
    return sorted({*first.values(), *last.values()})


def _without_doubts(remark: RecordMentions, phrases: list[Phrase]) -> list[Phrase]:
    """Leave out "the lamp or the chair"."""
    weighed = [each for each in phrases if remark.speech.is_alternative(each.span)]
    by_sentence = Counter(remark.tokens[each.span.start].sentence for each in weighed)
    doubted = {each for each in weighed if by_sentence[remark.tokens[each.span.start].sentence] > 1}
    doubted |= {each for each in phrases if each.span[-1] in remark.doubted}
    return [each for each in phrases if each not in doubted]


def _without_topic(remark: RecordMentions, meant: list[Phrase]) -> list[Phrase]:
    """ "Email Sam about Acme" says nothing of who works at Acme."""
    if len(meant) < 2:
        return meant
    between = range(meant[0].span.stop, meant[-1].span.start)
    topic = next((p for p in between if remark.tokens[p].key in words.TOPICS), between.stop + 1)
    return [each for each in meant if each.span.start < topic or each.fits & meant[0].fits]


def _best(phrases: list[Phrase]) -> set[str]:
    """The candidates that fit most of what one part of a message says."""
    fitting = sorted({each.fits for each in phrases if each.fits}, key=len)
    if fitting and (common := fitting[0].intersection(*fitting[1:])):
        return set(common)
    counts = Counter(id for each in phrases for id in each.fits)
    most = max(counts.values(), default=0)
    return {id for id, count in counts.items() if count == most}
