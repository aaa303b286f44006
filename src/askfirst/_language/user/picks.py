"""Which of several options a reply picks: by its place, or by a word that no other has."""

from collections.abc import Sequence
from datetime import date, time

from askfirst._language.agent.options import place_labelled
from askfirst._language.english import dialogue as words
from askfirst._language.english.quantities import MONTHS, WEEKDAYS
from askfirst._language.english.records import AN_ID
from askfirst._language.english.user import EMPTY, MISHAPS, POLITE
from askfirst._language.text.inflection import stem
from askfirst._language.text.tokens import Phrases
from askfirst._language.user.acts import Acts
from askfirst._language.user.details import Detail, details_in
from askfirst._language.user.message import ParsedMessage
from askfirst._language.user.record_mentions import RecordMentions

_SMALL = {*EMPTY, *POLITE, *words.CHOOSING, *words.APPROVES, *words.YES, *words.THANKS, "thank"}
_SHORT_FOR = {day[:n]: day for day in WEEKDAYS for n in (3, 4, 5)} | {
    name: str(number) + "/" for name, number in MONTHS.items()
}
_MISHAPS = Phrases(MISHAPS)
_LONGEST_REPLY, _LONGEST_LABEL, _MOST_UNEXPLAINED = 30, 2, 3


def is_short_reply(speech: ParsedMessage) -> bool:
    return 0 < len(speech.tokens) <= _LONGEST_REPLY


def pick_in(
    remark: RecordMentions, acts: Acts, options: Sequence[ParsedMessage], end: int | None = None
) -> int | None:
    """The option that the words before `end` pick."""
    tokens = remark.tokens
    if len(options) < 2:
        return None
    text = remark.speech.text.strip()
    if len(exact := [n for n, each in enumerate(options) if each.text.strip() == text]) == 1:
        return exact[0]
    label, put = remark.core, remark.said.prompt
    place = place_labelled(put.text, label) if put and len(label) <= _LONGEST_LABEL else None
    if place in range(len(options)) and not (
        label.isdecimal() and any(each.names(label) for each in options)
    ):
        return place
    unmeant = remark.set_aside | remark.doubted | acts.inquiring | remark.speech.negated
    for part in remark.parts:  # "The card doesn't work" says why not.
        troubled = any(_MISHAPS.spans(tokens[part.start : part.stop]))
        if troubled or not remark.speech.negated.isdisjoint(part):
            unmeant = unmeant.union(part)
    meant = [p for p in range(len(tokens))[:end] if p not in unmeant]
    if any(tokens[p].key in (*words.OTHER, "or", "both", "maybe") for p in meant):
        return None
    by_place = _by_place(remark, meant, options)
    picks = by_place or _by_words(remark, meant, options)
    return picks.pop() if len(picks) == 1 and picks <= set(range(len(options))) else None


def _by_place(
    remark: RecordMentions, meant: list[int], options: Sequence[ParsedMessage]
) -> set[int]:
    tokens, text, picks = remark.tokens, remark.speech.text, set[int]()
    content = [p for p in meant if tokens[p].key not in _SMALL]
    for position in content:
        token = tokens[position]
        before = tokens[position - 1].key if position else ""
        after = tokens[position + 1].key if position + 1 < len(tokens) else ""
        if token.key.isdecimal() or token.key[0].isdigit():
            marked = text[token.start - 1 : token.start] == "#" or before in words.NUMBERED
            own = any(_shares_number(remark.speech, position, each) for each in options)
            figures = any(char.isdigit() for each in options for char in each.text)
            alone = len(content) == 1 and not (figures if token.key.isdecimal() else own)
            points = marked or after in ("one", "option") or alone
        else:  # "Let me check first" picks nothing.
            points = before == "the" or len(content) == 1 or after in ("one", "option")
            points = points and before not in words.INDEFINITE
            points = points and not any(each.mentions(token.key) for each in options)
            points = points and (len(content) <= 3 or after in ("one", "option"))
        if points:
            picks.update(_place(token.key, options, definite=before == "the" or after == "one"))
    return picks


def _shares_number(reply: ParsedMessage, position: int, option: ParsedMessage) -> bool:
    """ "The 3rd" may be a day of the month."""
    digits = reply.tokens[position].key.rstrip("stndrh")
    return any(token.key.rstrip("stndrh") == digits for token in option.tokens)


def _place(key: str, options: Sequence[ParsedMessage], *, definite: bool) -> list[int]:
    if key in words.LAST:
        return [len(options) - 1]
    if definite and (key in words.SOONEST or key in words.LATEST):
        moments = [_moment(each) for each in options]
        # In "10:15 or 11:45 on Friday", the day is that of both.
        if sum(len(each) > 1 for each in moments) == 1:
            moments = [each[-1:] for each in moments]
        if all(moments) and len({tuple(map(type, each)) for each in moments}) == 1:
            extreme = (min if key in words.SOONEST else max)(moments)
            return [place for place, each in enumerate(moments) if each == extreme]
    return [place for place, names in enumerate(words.PLACES) if key in names]


def _moment(option: ParsedMessage) -> tuple[object, ...]:
    days = [each for each in option.quantities if isinstance(each, date | str)]
    times = [each for each in option.quantities if isinstance(each, time)]
    return (*sorted(days, key=str)[-1:], *sorted(times)[:1])


def _by_words(
    remark: RecordMentions, meant: list[int], options: Sequence[ParsedMessage]
) -> set[int]:
    """The options that have every word of the reply that any of them has."""
    details = [details_in(each) for each in options] if remark.speech.quantities else []
    times = [v for each in details for d in each for v in d.values if isinstance(v, time)]
    own = [d for d in details_in(remark.speech, times) if d.kind != "name" and d.span[0] in meant]
    holders = [
        {n for n, theirs in enumerate(details) if any(_is_same(d, t) for t in theirs)} for d in own
    ]
    in_options = [{_plain(token.key) for token in each.tokens} for each in options]
    counted = {
        p
        for d, found in zip(own, holders, strict=True)
        if found or d.kind == "number"
        for p in d.span
    }
    for position in meant:
        if (key := remark.tokens[position].key) not in _SMALL and position not in counted:
            holders.append({n for n, keys in enumerate(in_options) if _plain(key) in keys})
    if sum(not each for each in holders) > min(_MOST_UNEXPLAINED, sum(map(bool, holders)) + 1):
        return set()  # It speaks of something else, and shares a word by chance.
    if own and not all(holders) and any(remark.tokens[p].key in AN_ID for p in meant):
        return set()  # "My customer number is 1" does not pick the option with a 1 in it.
    # A time that no option has is a counter-proposal, and no pick.
    kinds = {each.kind for theirs in details for each in theirs} - {"number"}
    if any(not holders[n] and each.kind in kinds for n, each in enumerate(own)) and not any(
        len(each) == 1 for each in holders[len(own) :]
    ):
        return set()
    return set.intersection(*found) if (found := [each for each in holders if each]) else set()


def _is_same(own: Detail, theirs: Detail) -> bool:
    """The 4 of "I have called 4 times" is no option's."""
    return bool(own.values & theirs.values) and own.role in ("", "$", theirs.role)


def _plain(key: str) -> str:
    return _SHORT_FOR.get(key) or stem(key)
