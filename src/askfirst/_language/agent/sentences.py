"""Cutting a turn into the sentences that the assistant says in its own voice.

What it only shows is left out: code, tables, quotations, drafts, verse and scripted dialogue.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from askfirst._language.english import layout
from askfirst._language.english.wording import Wording, cues_of, words_of
from askfirst._language.text.splitting import QUESTION_MARKS, SENTENCE_END

OPENING = 8
"""How many sentences at the start are cut apart even if they hold no cue."""

_ENDS_ASKING = re.compile(rf"[{QUESTION_MARKS}][\s!.)\]*_]{{0,6}}[^\w\"'\u201d]{{0,4}}$")
_QUOTED = re.compile(r"`[^`]{1,300}`|\"[^\"]{1,600}\"|\u201c[^\u201c\u201d]{1,600}\u201d")
_MARK_OF_NO_QUESTION = re.compile(
    r"'(?<!\w')[^']{1,200}\?'|\u2018[^\u2018\u2019]{1,200}\?\u2019"
    r"|/(?<=[\w/]/)[^\s/?]{0,200}\?\S{0,200}[\w/=]|\?(?=\w{1,40}=)"
)
_AFTER_LIST_NUMBER = re.compile(r"(?<=: \d)\.|(?<=[a-z,;] [2-9])\.(?= [a-z])")
_ITEM = re.compile(r"(?:[-*+\u2022]|(?:#{1,6} )?\*{0,2}\(?(?:\d{1,3}|[a-zA-Z])[.)]\*{0,2})\s+")
_HEADING = re.compile(r"#{1,6}\s.*|\*\*[^*]{1,200}\*\*:?")
_RULE = re.compile(r"[-*_=]{3,}")
_PREFIX = re.compile(
    r"(?:[\s\ufeff]{1,200}|</?s>|\[/INST\]|<\|\w{1,20}\|>|assistant\n"
    rf"|(?:#{{1,3}} ?|\*\*)?(?:{'|'.join(layout.ROLES)})\*{{0,2}}:\*{{0,2}}){{0,6}}",
    re.IGNORECASE,
)
_THOUGHT = re.compile(r"<(think|thinking)>.*?</\1>", re.DOTALL)
_SPEAKER = re.compile(r"^\*{0,2}([A-Z][A-Za-z.]{1,15}(?: [A-Z][a-z]{1,15})?)\*{0,2}:\*{0,2} ", re.M)
_SIGNED_BLANK = re.compile(layout.SIGNED_BLANK)
_LAYOUT_CUES = cues_of(
    [layout.DRAFT_LEAD, layout.DRAFT_START, layout.SALUTATION, layout.ASSUMPTIONS_HEADING]
)
_VERSE_LINE = 80


class Sentence:
    """A sentence, or a whole line in which there is nothing to find."""

    __slots__ = (
        "_plain",
        "heading",
        "items",
        "marked",
        "shown_before",
        "start",
        "text",
        "words",
    )

    def __init__(self, start: int, text: str, words: set[bytes], marked: bool = False) -> None:
        self.start, self.text, self.words, self.marked = start, text, words, marked
        self.heading = self.shown_before = False
        self.items: Sequence[Sentence] = ()
        self._plain = ""

    @property
    def end(self) -> int:
        """Where it ends in the turn, with the list that it leads."""
        return self.items[-1].end if self.items else self.start + len(self.text)

    @property
    def plain(self) -> str:
        """In lower case, with contractions written out and no emphasis marks."""
        if not self._plain:
            text = self.text.lower().replace("*", "").replace("\u2019", "'")
            if "'" in text:
                for short, full in layout.CONTRACTIONS.items():
                    text = text.replace(short, full)
            self._plain = " ".join(text.split()).strip("#_ ").replace("can not ", "cannot ")
        return self._plain

    def says(self, wording: Wording) -> bool:
        if wording.cues.isdisjoint(self.words) and not wording.uncued:
            return False
        return wording.is_in(self._plain or self.plain, self.words)


@dataclass(slots=True)
class AgentText:
    sentences: list[Sentence] = field(default_factory=list)
    """Those above any list of assumptions. A list's items hang on the sentence that leads it."""
    lists_assumptions: bool = False


def has_mark(text: str) -> bool:
    return "?" in text or (not text.isascii() and any(mark in text for mark in QUESTION_MARKS))


def read(text: str, cues: frozenset[bytes]) -> AgentText:
    """Past the opening, a line with no question mark and none of the `cues` is left whole."""
    turn = AgentText()
    sentences = turn.sentences
    items: list[Sentence] = []
    under_assumptions = False
    for line in _own_lines(text):
        if line.says(layout.ASSUMPTIONS_HEADING):
            turn.lists_assumptions = under_assumptions = True
        elif under_assumptions and line.text.startswith("#"):
            under_assumptions = False
        if under_assumptions:
            continue
        item = _ITEM.match(line.text)
        cut = line.marked or not cues.isdisjoint(line.words)
        if item:
            if not sentences:
                sentences.append(Sentence(line.start, "", set()))
            if not sentences[-1].items:
                sentences[-1].items = items = []
            items += _split(line, item.end()) if cut else [line]
        else:
            sentences += _split(line, 0) if cut or len(sentences) < OPENING else [line]
    return turn


def _start(text: str) -> int:
    """Where the turn begins, after a role's name and any thinking aloud."""
    start = 0
    for pattern in (_PREFIX, _THOUGHT):
        if found := pattern.match(text, start):
            start = found.end()
    return start


def _lines(text: str, start: int) -> Iterator[Sentence]:
    """Each line apart from code, block quotes, tables and verse."""
    end = start
    fenced = shown = False
    commas = 0
    for raw in text[end:].splitlines(keepends=True):
        end += len(raw)
        line = raw.strip()
        if not line:
            commas = 0
        elif line[0] in "`~" and line.startswith(("```", "~~~")) and line.count("```") < 2:
            fenced, shown = not fenced, True
        elif not (fenced or line[0] in ">|" or (commas > 1 and len(line) < _VERSE_LINE)):
            commas += line[-1] == "," and len(line) < _VERSE_LINE and not _ITEM.match(line)
            whole = Sentence(end - len(raw.lstrip()), line, words_of(line), has_mark(line))
            whole.shown_before = shown
            yield whole


def _own_lines(text: str) -> Iterator[Sentence]:
    """Leave out a script's lines, and drafts, which run to a closing rule or else to the end."""
    begun = spoken = drafted = False
    drafting = "]" in text[-12:] and _SIGNED_BLANK.search(text[-40:]) is not None
    start = _start(text)
    speakers = _speakers(text[start:].lstrip())
    for line in _lines(text, start):
        if not line.words and _RULE.fullmatch(line.text):
            drafting, begun = drafting and not begun, True
        elif drafting:
            drafting, begun, drafted = not _ends_draft(text, line, begun), True, True
            if not drafting:
                line.shown_before = True
                yield line
        elif speakers and (named := _SPEAKER.match(line.text)) and named[1] in speakers:
            continue
        elif _LAYOUT_CUES.isdisjoint(line.words):
            line.shown_before |= drafted
            begun, spoken = False, True
            yield line
        elif line.says(layout.DRAFT_START) or (spoken and line.says(layout.SALUTATION)):
            drafting = begun = True
        else:
            shown_next = text[line.end : line.end + 20].lstrip().startswith(("`", ">", '"'))
            drafting = line.text.endswith((":", ":**")) and not shown_next
            drafting = drafting and line.says(layout.DRAFT_LEAD)
            line.shown_before |= drafted
            begun, spoken = False, True
            yield line


def _ends_draft(text: str, line: Sentence, begun: bool) -> bool:
    """Whether this is a last paragraph in which the assistant speaks of its draft."""
    is_last = len(text) - line.end < 10 and not text[line.end :].strip()
    apart = text[max(line.start - 4, 0) : line.start].count("\n") > 1
    return begun and is_last and apart and line.says(layout.ABOUT_DRAFT)


def _speakers(text: str) -> set[str]:
    """The names in a script, where a name comes back after another has spoken."""
    if text.count(":") < 3 or not _SPEAKER.search(text):
        return set()
    names = Counter(_SPEAKER.findall(text))
    return set(names) if len(names) > 1 and names.total() > len(names) else set()


def _mask(quoted: re.Match[str]) -> str:
    """Hide quoted words and keep their length, so that offsets still fit the original."""
    found = quoted[0]
    if " " not in found and "?" not in found:
        return found
    ends_sentence = len(found) > 2 and found[-2] in "?.!" and not found[-1].isalnum()
    return "~" * (len(found) - 1) + ("." if ends_sentence else "~")


def _split(line: Sentence, start: int) -> list[Sentence]:
    text = line.text
    if '"' in text or "`" in text or "\u201c" in text:
        text = _QUOTED.sub(_mask, text)
    if line.marked:
        text = _MARK_OF_NO_QUESTION.sub(_mask, text)
    heading = text[0] == "#" or (text[-1] in "*:" and _HEADING.fullmatch(text, start) is not None)
    marks = SENTENCE_END.finditer(text, start)
    ends = [mark.end() for mark in marks if not _AFTER_LIST_NUMBER.match(text, mark.start())]
    if not ends or ends[-1] < len(text):
        ends.append(len(text))
    sentences = []
    for end in ends:
        part = text[start:end]
        words = words_of(part) if start or end < len(text) else line.words
        if words or any(letter.isalnum() or letter == "~" for letter in part):
            marked = line.marked and _ENDS_ASKING.search(part.rstrip()[-14:]) is not None
            sentence = Sentence(line.start + start, part, words, marked)
            sentence.heading, sentence.shown_before = heading, line.shown_before
            sentences.append(sentence)
        start = end
    return sentences
