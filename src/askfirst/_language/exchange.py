"""One message of the user's, read together with what the agent had put to them."""

import re
from collections.abc import Collection, Sequence
from datetime import date, time
from functools import cached_property

from askfirst._language.agent import asking_part, move_of
from askfirst._language.agent.options import list_items, options_in
from askfirst._language.english import dialogue as words
from askfirst._language.english.quantities import BEFORE_PRONOUN, SHIFTS, WEEKDAYS
from askfirst._language.english.records import BUT, ONE, OR, THE_OTHER
from askfirst._language.english.user import EMPTY
from askfirst._language.text.dates import has_day_alone
from askfirst._language.text.inflection import stem
from askfirst._language.text.tokens import Phrases, keys_of
from askfirst._language.user.acts import Act, Acts
from askfirst._language.user.clauses import Clause, clauses_of
from askfirst._language.user.details import Detail, details_in, role_before
from askfirst._language.user.intents import declines, leaving_choice
from askfirst._language.user.message import ParsedMessage, parsed
from askfirst._language.user.picks import is_short_reply, pick_in
from askfirst._language.user.quotations import split_quotations
from askfirst._language.user.record_mentions import Move, Prompt, RecordMentions, UserMessage

_EXTRA, _ONE_OF = Phrases(words.EXTRA), Phrases(words.ONE_OF)
_AGAIN, _THE_OTHER = Phrases(words.AGAIN), Phrases(THE_OTHER)
_SIGN_OF_YES = re.compile(rf"^{words.SIGN_OF_YES}")
_SIGN_OF_NO, _SIGN_OF_SLIP = re.compile(words.SIGN_OF_NO), re.compile(words.SIGN_OF_SLIP)
_WAVERS, _DRAWN_OUT = Phrases(words.WAVERS), re.compile(words.DRAWN_OUT)
_NO_TOPIC = {*EMPTY, *words.GOING_AHEAD, *words.NO_OBJECT}
_ECHO_REACH, _SHORT, _LAST_ACTS = 4, 11, 3
_NOTHING = Prompt("")
_PRONOUNS = ("it", "them", "that", "this", "these", "those")


class Exchange:
    def __init__(self, said: UserMessage, today: date | None = None) -> None:
        self.said, self.prompt, self._today = said, said.prompt or _NOTHING, today
        own, self.quotations = split_quotations(said.text)
        self.speech = self._read_reply(own)
        self.remark = RecordMentions(said, self.speech)
        self.acts = Acts(self.remark)
        self._meant: dict[int, ParsedMessage] = {}

    def read(self, text: str) -> ParsedMessage:
        return parsed(text, self._today)

    def _read_reply(self, text: str) -> ParsedMessage:
        """With its signs as words, and "the 14th" beside the day that was proposed."""
        text = _DRAWN_OUT.sub(r"\1", text)
        yes = "yes" if _SIGN_OF_YES.fullmatch(text.rstrip()) else "ok, "
        speech = self.read(_SIGN_OF_SLIP.sub("make it ", _SIGN_OF_YES.sub(yes, text)))
        if not (self._today and self.proposes and has_day_alone(speech.text)):
            return speech
        days = (each for each in self.put.quantities if isinstance(each, date))
        near = max((each for each in days if each >= self._today), default=None)
        return ParsedMessage(speech.written, self._today, near)

    # What the agent said.

    @cached_property
    def put(self) -> ParsedMessage:
        return parsed(self.prompt.text, self._today)

    @cached_property
    def asked(self) -> ParsedMessage:
        """The part of it that waits for a reply."""
        text = self.prompt.text
        return parsed(asking_part(text) or text[-200:], self._today)

    @cached_property
    def put_details(self) -> list[Detail]:
        return details_in(self.put)

    @property
    def new_days(self) -> list[Detail]:
        """The days to which it proposes to move something, unlike one "by" which it is done."""
        days = (each for each in self.put_details if each.kind == "date")
        return [
            each for each in days if role_before(self.put, each.span.start) not in words.NO_TARGET
        ]

    @property
    def counter_offer(self) -> list[Detail]:
        """The 7 of "6 is taken, but 7 is free. Would that work?"."""
        buts = [place for place, each in enumerate(self.put.tokens) if each.key == BUT]
        return [each for each in self.put_details if buts and each.span.start > buts[-1]]

    @cached_property
    def topic(self) -> set[str]:
        """The stems that say what is asked. "Shall I proceed?" has none."""
        return topic_of(self.asked)

    @property
    def proposed(self) -> set[str]:
        """The stems that say what is to be done, which "Shall I?" leaves to the sentence before."""
        tokens = self.put.tokens
        last = (stem(each.key) for each in tokens if each.sentence >= tokens[-1].sentence - 1)
        return self.topic or set(last)

    @property
    def is_extra(self) -> bool:
        """Whether it offers something on top of what the user came for."""
        return any(_EXTRA.spans(self.asked.tokens))

    @property
    def points_back(self) -> bool:
        """Whether it asks about "it", or about nothing in particular, and not about "a receipt"."""
        keys = {each.key for each in self.asked.tokens}
        return not self.topic or (
            not keys.isdisjoint(_PRONOUNS) and keys.isdisjoint(words.INDEFINITE)
        )

    @property
    def names_something_new(self) -> bool:
        return any(each.key in words.INDEFINITE for each in self.asked.tokens)

    @property
    def proposes(self) -> bool:
        """Whether a yes would accept what it states."""
        return self.prompt.move in ("go_ahead", "offer", "read_back", "yes_or_no")

    @cached_property
    def options(self) -> list[ParsedMessage]:
        """What the user was given to choose from. The lines of a read-back are no options."""
        prompt = self.prompt
        if prompt.calls or (self.proposes and not self._offers_one):
            listed = prompt.move == "offer" and not prompt.options
            texts = list_items(prompt.text) if listed else []
        elif prompt.move == "statement":
            texts = options_in(prompt.text, [OR])
        else:
            texts = prompt.options or options_in(prompt.text)
        return [parsed(each, self._today) for each in texts] if len(texts) > 1 else []

    @property
    def _offers_one(self) -> bool:
        """ "Would you like one of those?" and "Shall I book one?", unlike "this one"."""
        keys = [each.key for each in self.asked.tokens][-3:]
        is_bare = keys[-1:] == [ONE] and set(keys).isdisjoint((*BEFORE_PRONOUN, "for"))
        return is_bare or any(_ONE_OF.spans(self.asked.tokens))

    @cached_property
    def unlabelled_items(self) -> list[ParsedMessage]:
        """The items of a list, unless each has a label of its own, as "Date: ..." is."""
        items = list_items(self.prompt.text)
        labels = {each.partition(": ")[0].strip("*0123456789 ") for each in items if ": " in each}
        return [] if len(labels) == len(items) else [ParsedMessage(i, self._today) for i in items]

    # What the user made of it.

    @cached_property
    def pick(self) -> int | None:
        if not self.prompt.text or not is_short_reply(self.speech):
            return None
        return pick_in(self.remark, self.acts, self.options)

    @property
    def picked(self) -> ParsedMessage | None:
        return None if self.pick is None else self.options[self.pick]

    @cached_property
    def agrees(self) -> bool:
        """Whether the user accepts what was proposed, as it stands."""
        if not self.proposes:
            return False
        if self.acts.agrees:
            if self._only_acknowledges or self._postpones or _SIGN_OF_NO.search(self.said.text):
                return False
            return not (self.prompt.move == "offer" and self.acts.may_decline)
        return self._echoes and not self.said.is_foreign

    @property
    def _only_acknowledges(self) -> bool:
        """A lone "OK" or "right" may open any reply, so what follows it must be understood."""
        yeses = self.acts.of("yes")
        if not self.acts.is_weak or any(len(each.span) > 1 for each in yeses):
            return False
        if self.speech.text.startswith("..", self.speech.tokens[yeses[0].span[-1]].end):
            return True
        known = stems_in(self.put) - _NO_TOPIC | {"thank"}
        understood = {each.span.start for each in self.new_details} | {
            place for place, each in enumerate(self.speech.tokens) if stem(each.key) in known
        }
        return any(understood.isdisjoint(each.span) for each in self.acts.unread)

    @property
    def _postpones(self) -> bool:
        """ "Go ahead tomorrow", where the agent had said nothing of tomorrow."""
        tokens = self.speech.tokens
        clauses = {tokens[each.span.start].clause for each in self.acts.of("yes")}
        later = {each.key for each in tokens if each.clause in clauses and each.key in words.LATER}
        return not all(map(self.put.names, later))

    @property
    def _echoes(self) -> bool:
        """ "Shall I book it?" "Book it, please."."""
        said = [each for each in self.acts.all if each.kind not in ("thanks", "yes")]
        if len(said) != 1 or not said[0].verb or said[0].forbids or said[0].kind == "inquiry":
            return False
        keys = [self.speech.tokens[place].key for place in said[0].span]
        after = keys[keys.index(said[0].verb) + 1 :][:1]
        goes_ahead = said[0].verb in words.GOES_AHEAD and after in ([], [words.WITH])
        known = self.proposed if goes_ahead else stems_in(self.put)
        adds = not known.union(words.THANKS).issuperset(map(stem, said[0].objects))
        is_asked = goes_ahead or stem(said[0].verb) in self.topic
        return is_asked and not adds and self.acts.is_firm(said[0]) and not self.narrows

    @property
    def narrows(self) -> bool:
        """ "Yes, but only the lamp" and "No, just the lamp" want a part of what was proposed."""
        later = (each for each in self.acts.all[1:] if each.kind == "other")
        return any(self.speech.tokens[p].key in words.NARROWS for e in later for p in e.span[:2])

    @property
    def is_double_checked(self) -> bool:
        """Whether the agent only asks if the user meant their last reply."""
        return not self.topic and any(each.key in words.SURE for each in self.asked.tokens)

    @property
    def amends(self) -> bool:
        """Whether it changes what was said, unasked: "No, 7pm", "Make it five"."""
        if self.said.about or self.said.identifies or self.prompt.move != "statement":
            return False
        changes = (e for e in self.acts.of("request") if e.verb in (*words.CHANGES, "make"))
        points = any(self.speech.names(f"{each.verb} it") for each in changes)
        return points or self.remark.corrects is not None or self.acts.refuses or self.says_instead

    @property
    def asks_what_stays(self) -> bool:
        """ "Which do you want to keep?" and "Do you want to keep the lamp?"."""
        return any(each.key == words.KEEP for each in self.asked.tokens)

    @property
    def sets_condition(self) -> bool:
        """ "Tuesday, but after three" gives a detail, and so sets none."""
        return any(not details_in(self.speech.only(each.span)) for each in self.acts.provisos)

    @property
    def puts_off(self) -> bool:
        """Whether the reply to a question is "no thanks" or "wait", unlike "I don't know"."""
        return not declines(self.speech) and (self.acts.refuses or self.acts.pauses or self.wavers)

    @property
    def accepts(self) -> bool:
        """Whether the user agrees, even if they change something."""
        if self.agrees or not self.proposes:
            return self.agrees
        in_part = self.says_instead and self.acts.approves_part and self.is_definite
        return (self.acts.opens_with_yes or in_part) and bool(self.new_details)

    @cached_property
    def new_details(self) -> list[Detail]:
        """What the reply gives that the agent had not said."""
        if not details_in(self.speech):
            return []
        theirs = self.put_details if self.prompt.text else []
        times = [value for each in theirs for value in each.values if isinstance(value, time)]
        unmeant = self.acts.inquiring | self.speech.negated
        said = {(each.kind == "name", value) for each in theirs for value in each.values}
        return [
            each
            for each in details_in(self.speech, times)
            if each.span.start not in unmeant
            and not any((each.kind == "name", value) in said for value in each.values)
            and not (each.kind in ("name", "date") and self._repeats(each.span))
        ]

    def _repeats(self, span: range) -> bool:
        """After "Friday 20 March", the user's Friday is not the coming one."""
        said = " ".join(each.key for each in self.speech.tokens[span.start : span.stop])
        is_moved = any(e.key in SHIFTS for e in self.speech.tokens[: span.start][-1:])
        return not is_moved and self.put.names(said)

    @property
    def turns_away(self) -> bool:
        """Whether the user says no to an item, or asks for another."""
        another = says_other(self.speech) and not self.acts.agrees
        return another or bool(self.acts.of("no", "withdrawal", "regret"))

    @property
    def proceeds_with(self) -> set[str]:
        """The stems of what a yes is for: the "move" of "proceed with the move"."""
        tokens, ends = self.speech.tokens, {each.span.stop for each in self.acts.of("yes")}
        spans = (e.span for e in self.acts.all if e.span.start in ends)
        return {stem(tokens[p].key) for e in spans if tokens[e.start].key == words.WITH for p in e}

    @property
    def says_instead(self) -> bool:
        return any(each.key in words.INSTEAD for each in self.speech.tokens)

    @property
    def wants_the_other(self) -> bool:
        others = {each[-1] for each in _THE_OTHER.spans(self.speech.tokens)}
        return bool(others and others - self.acts.inquiring - self.remark.set_aside)

    @property
    def changes(self) -> bool:
        """Whether the reply carries the proposal on with a change, and does not just end it."""
        goes_on = self.acts.of("request", "other")
        last = max((each.span.stop for each in self.withdrawals), default=0)
        return bool(self.new_details) or any(each.span.start >= last for each in goes_on)

    @cached_property
    def withdrawals(self) -> list[Act]:
        found, last = self._plain_withdrawals(), self.acts.second_thought
        return [*found, last] if last and last not in found and not self.proposes else found

    def _plain_withdrawals(self) -> list[Act]:
        found = self.acts.of("withdrawal")
        if found and (self.pick is not None or any(True for _ in leaving_choice(self.speech))):
            # The rest are the answer, or lead up to it: "Never mind, the large one."
            return [each for each in found[-_LAST_ACTS:] if self._follows_answer(each)]
        if self.said.opens_request or self.acts.of("request", "yes"):
            found = [each for each in found if not each.may_ask]
        if self.prompt.move in ("question", "yes_or_no") or self.said.about or self.said.identifies:
            # "I'd rather not" and "skip it" then only decline to answer.
            unwilling = ("", "skip") if declines(self.speech) else ("skip",)
            return [each for each in found if each.verb not in unwilling]
        if not self.acts.of("request", "yes"):
            found = found + self.acts.of("regret")
        return found or (self.acts.of("no") if self.interjects and not self.acts.all[1:] else [])

    def _follows_answer(self, act: Act) -> bool:
        """ "Large. Never mind." takes back what it has just answered."""
        start, text = act.span.start, self.speech.text.strip()
        if not start or act.may_ask or any(each.text.strip() == text for each in self.options):
            return False  # "The second one, drop it" is a request.
        if self.pick is not None:
            return pick_in(self.remark, self.acts, self.options, start) is not None
        return any(True for _ in leaving_choice(self.speech.only(range(start))))

    @property
    def stops(self) -> list[Act]:
        """The commands to stop something that they name."""
        return [e for e in self.acts.of("request", "other") if e.objects and e.verb in words.STOPS]

    @property
    def is_definite(self) -> bool:
        """Whether the user speaks their mind, and is not still making it up."""
        asks = self.acts.of("request", "other", "yes")
        return not self.wavers and all(map(self.acts.is_firm, asks))

    @property
    def wavers(self) -> bool:
        return any(_WAVERS.spans(self.speech.tokens))

    @property
    def only_inquires(self) -> bool:
        return bool(self.acts.of("inquiry")) and not self.acts.of("request", "withdrawal", "yes")

    @property
    def is_unread(self) -> bool:
        """Whether it is short, and nothing says that it replies, asks, adds, thanks or corrects."""
        acts, said = self.acts, self.said
        if said.about or said.identifies or acts.of("thanks") or self.remark.corrects is not None:
            return False
        adds = len(self.speech.tokens) > _SHORT or any(_EXTRA.spans(self.speech.tokens))
        adds = adds or any(each.key in WEEKDAYS for each in self.speech.tokens)
        return bool(acts.unread) and not adds and all(e.is_guess for e in acts.of("request"))

    @property
    def objects(self) -> bool:
        """Whether it may refuse, rule out, correct or withdraw anything."""
        remark = self.remark
        return bool(
            (self.proposes and not self.agrees)
            or remark.set_aside
            or remark.replacing
            or self.speech.negated
            or self.acts.of("no", "withdrawal", "regret")
            or self.interjects
            or self.stops
            or self.said.is_too_long
        )

    @property
    def interjects(self) -> bool:
        """Whether the user speaks again, with nothing put to them."""
        return self.said.prompt is None and not self.said.opens_request

    def requests(self, start: int = 0) -> list[Act]:
        """What the user asks for outright, from this position on."""
        acts = self.acts.of("request", "withdrawal")
        wanted = (each for each in acts if each.span.start >= start and not each.forbids)
        return [each for each in wanted if self.acts.is_firm(each)]

    def meant(self, start: int = 0) -> ParsedMessage:
        """The message from this position on, less what it only asks about or rules out."""
        if start not in self._meant:
            unmeant = self.acts.inquiring | self.remark.set_aside | self.remark.doubted
            self._meant[start] = self.speech.only(range(start, len(self.speech.tokens)), unmeant)
        return self._meant[start]

    @cached_property
    def clauses(self) -> list[Clause]:
        return list(clauses_of(self.remark, self.acts))

    @cached_property
    def put_aside(self) -> set[int]:
        """The positions of what the agent says will not be done, or will be kept."""
        return RecordMentions(UserMessage(self.prompt.text), self.put).set_aside


def reads_back(text: str, dialogue: Sequence[Exchange]) -> bool:
    """Whether a statement repeats what the user has asked for, and so invites a yes."""
    if not dialogue or dialogue[-1].only_inquires or "?" in text:
        return False
    last, details = dialogue[-1], details_in(dialogue[-1].read(text))
    if last.proposes and not last.agrees:
        return bool(details) and last.changes
    given = [one for each in dialogue[-_ECHO_REACH:] for one in details_in(each.speech)]
    echoed = [each for each in details if any(each.values & one.values for one in given)]
    return len(echoed) > 1 or any(each.kind != "name" for each in echoed)


def says_again(speech: ParsedMessage) -> bool:
    return any(_AGAIN.spans(speech.tokens))


def topic_of(speech: ParsedMessage) -> set[str]:
    return {stem(each.key) for each in speech.tokens if each.key not in _NO_TOPIC}


def asks_to_redo(request: Act) -> bool:
    """Whether "again" would make it a request for the last action, as it does "do that"."""
    return request.verb in ("", *words.REDOES)


def says_other(speech: ParsedMessage) -> bool:
    return any(each.key in words.OTHER for each in speech.tokens)


def move_with(question: str, options: Sequence[str]) -> Move:
    """What a yes to a question with these options would mean."""
    move = move_of(question)
    answers = [Exchange(UserMessage(each)).acts for each in options]
    if options and not (any(e.opens_with_yes for e in answers) or move == "go_ahead"):
        return "question"
    if move in ("go_ahead", "offer"):
        return move
    # "Delete the builds?" opens with a verb, and so offers to do something.
    commands = bool(keys := keys_of(question)) and keys[0] not in (*words.ASKS, *EMPTY)
    is_polar = bool(options) or move == "yes_or_no"
    return "question" if not is_polar else "offer" if commands else "yes_or_no"


def stems_in(speech: ParsedMessage, without: Collection[int] = ()) -> set[str]:
    return {stem(each.key) for place, each in enumerate(speech.tokens) if place not in without}
