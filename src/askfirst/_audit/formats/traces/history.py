"""Taking each step once, from spans that repeat the conversation in different forms.

Steps are compared by what they say. Ids change between a reply and the next request, or are lost.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from askfirst._audit.content import unknown
from askfirst._audit.formats.traces.payloads import Exchange, call_in, results_in
from askfirst._audit.formats.traces.span import Span, decoded
from askfirst._audit.transcript import LogEntry
from askfirst._messages import Call

_Key = tuple[str, str]
"""A role with its words, or a tool with its arguments."""


@dataclass(slots=True)
class _Use:
    """A call, and what is known of it so far."""

    call: Call
    logged_id: str
    ran: bool = False
    """A tool's span has claimed it."""
    result: LogEntry | None = None
    shown: bool = False
    """The model has been sent its result."""


_Waiting = tuple[str, _Use | None, str]
"""A call that has no result yet, between its logged id and its name."""


class History:
    """One agent's side of a conversation. A subagent has its own, and shares the `entries`."""

    def __init__(self, parent: "History | None" = None) -> None:
        self.entries: list[LogEntry] = parent.entries if parent else []
        self._ids: Iterator[int] = parent._ids if parent else count()
        self._subagent = parent is not None
        self._subagents: dict[int, History] = {}
        self._keys: list[_Key] = []
        self._counts: Counter[_Key] = Counter()
        self._uses: dict[_Key, list[_Use]] = {}
        self._turn: list[_Use] = []
        """The calls since the user last spoke."""
        self._running: dict[int, _Use] = {}
        self._once: set[tuple[str, str]] = set()
        self._latest: Exchange | None = None

    def inside(self, tool: Span | None) -> "History":
        if tool is None:
            return self
        return self._subagents.setdefault(id(tool), History(self))

    def add_exchange(self, new: Exchange) -> None:
        old, self._latest = self._latest, new
        if old and new.span.start < old.span.end and _keys(old.replied) == _keys(new.replied) != []:
            return  # Two instrumentations saw one call.
        if new.is_state:
            prompts = [each for each in new.sent if each.role == "system"]
            self.add_sent(prompts + new.replied, new.span.trace, state=True)
        else:
            self.add_sent(new.sent, new.span.trace)
            self.add_new(new.replied)

    def add_sent(self, entries: list[LogEntry], trace: str, *, state: bool = False) -> None:
        keys = _keys(entries)
        self._add(entries, self._repeated(keys, trace, state=state))
        self._once |= {(trace, text) for role, text in keys if role == "user"}

    def add_new(self, entries: list[LogEntry]) -> None:
        self._add(entries, 0)

    def _repeated(self, keys: list[_Key], trace: str, *, state: bool) -> int:
        """How many of a request's first steps are past. It may hold all, the last few, or none."""
        if self._keys and keys[: len(self._keys)] == self._keys:
            return len(self._keys)
        asked = [place for place, (role, _) in enumerate(keys) if role == "user"]
        turns = (
            p for p, (role, _) in enumerate(keys[: asked[-1]] if state else keys) if role != "user"
        )
        end = max(turns, default=-1) + 1
        seen: Counter[_Key] = Counter()
        old = 0
        for place, key in enumerate(keys[:end], 1):
            seen[key] += 1
            old = place if seen[key] <= self._counts[key] else old
        # A retry sends the user's words again, and so does each agent of one run.
        for role, text in keys[end:] if old == end else ():
            is_waiting = self._keys[-1:] == [(role, text)]
            if role != "user" or not (is_waiting or (not end and (trace, text) in self._once)):
                break
            old += 1
        return old

    def _add(self, entries: list[LogEntry], old: int) -> None:
        """Leave out the first `old` steps, but take any result that is news."""
        seen: Counter[_Key] = Counter()
        waiting: list[_Waiting] = []
        for entry in entries:
            if entry.role == "tool":
                self._add_result(entry, self._answered(entry, waiting))
            elif entry.role in ("system", "unknown"):
                if (entry.role, entry.text) not in self._once:
                    self._once.add((entry.role, entry.text))
                    self._put(entry)
                continue
            new = LogEntry(entry.role)
            for key, call in _steps(entry):
                seen[key] += 1
                if (old := old - 1) >= 0:
                    known = self._uses.get(key, [])
                    is_whole = seen[key] <= len(known) and self._keys[:1] == [next(iter(seen))]
                    use = known[seen[key] - 1 if is_whole else -1] if known else None
                elif call:
                    use = self._use(call, new)
                else:
                    self._say(key, entry, new)
                waiting += [(call.id, use, call.name)] if call else []
            if new.text or new.calls:
                self._put(new)

    def _say(self, key: _Key, entry: LogEntry, new: LogEntry) -> None:
        self._count(key)
        new.text = entry.text
        self._turn = [] if entry.role == "user" else self._turn

    def _use(self, call: Call, new: LogEntry) -> _Use:
        use = _Use(replace(call, id=str(next(self._ids))), call.id)
        self._count(key := _key(call))
        self._uses.setdefault(key, []).append(use)
        self._turn.append(use)
        new.calls.append(use.call)
        return use

    def _count(self, key: _Key) -> None:
        self._keys.append(key)
        self._counts[key] += 1

    def _put(self, entry: LogEntry) -> None:
        entry.subagent = self._subagent
        is_brief = self._subagent and entry.role in ("user", "system")  # It is not the user's word.
        if not is_brief:
            self.entries.append(entry)

    def _answered(self, result: LogEntry, waiting: list[_Waiting]) -> _Use | None:
        """The call of a result: by either of its ids, or else the first that fits and has none."""
        id, name = result.call_id, result.name
        unshown: list[_Waiting] = [
            (use.logged_id, use, use.call.name) for use in self._turn if not use.shown
        ]
        listed = waiting or unshown
        named = [each for each in listed if name in ("", each[2])] or listed
        exact = [e for e in named if id and id in (e[0], e[1] and e[1].logged_id)]
        if not (found := next(iter(exact or named), None)):
            return None
        listed.remove(found)
        return found[1]

    def _add_result(self, entry: LogEntry, use: _Use | None, *, shown: bool = True) -> None:
        """What the model was sent has no tracer's wrapping, but may have lost its structure."""
        if use is None or (use.shown and shown):
            return
        if use.result is None:
            use.result = replace(entry, call_id=use.call.id, name=use.call.name)
            self._put(use.result)
        elif shown and (_is_data(entry.result) or not _is_data(use.result.result)):
            use.result.result = entry.result
        use.result.error |= entry.error
        use.shown |= shown

    def start_tool(self, span: Span) -> None:
        call = call_in(span)
        unrun = [each for each in self._turn if not each.ran]
        fitting = (
            *(each for each in unrun if call.id and each.logged_id == call.id),
            *(each for each in unrun if each.call == call),
            *(each for each in unrun if each.call.name == call.name and not each.shown),
        )
        if (use := next(iter(fitting), None)) is None:
            use = self._use(call, new := LogEntry("assistant"))
            self._put(new)
            if not span.inputs:
                self._put(unknown("arguments of", call.name))
        use.ran = True
        self._running[id(span)] = use

    def end_tool(self, span: Span) -> None:
        for entry in results_in(span):
            self._add_result(entry, self._running.get(id(span)), shown=False)


def _is_data(result: object) -> bool:
    return isinstance(decoded(result), dict | list)


def _key(call: Call) -> _Key:
    args = {name: value for name, value in call.args.items() if value is not None}
    return f"{call.name}()", json.dumps(args, sort_keys=True, default=str)


def _steps(entry: LogEntry) -> Iterator[tuple[_Key, Call | None]]:
    """One span's message with two calls is another's three messages."""
    if entry.role in ("user", "assistant") and entry.text.strip():
        yield (entry.role, entry.text.strip()), None
    yield from ((_key(each), each) for each in entry.calls)


def _keys(entries: list[LogEntry]) -> list[_Key]:
    return [key for each in entries for key, _ in _steps(each)]
