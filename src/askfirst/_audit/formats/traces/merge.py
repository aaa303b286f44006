"""One conversation from its spans: which of them the user saw, and in what order."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, groupby, pairwise

from askfirst._audit.content import day_of, unknown
from askfirst._audit.formats import gemini
from askfirst._audit.formats.traces.history import History
from askfirst._audit.formats.traces.payloads import Exchange, call_in, exchange_of, request_in
from askfirst._audit.formats.traces.span import Span, decoded
from askfirst._audit.gaps import NO_CALL, lacks_a_call
from askfirst._audit.transcript import LogEntry, Transcript, Unreadable

_Time = tuple[int, int]
_NO_RESULTS = "a trace has no result of any call. Turn on the capture of tool results"
_ONLY_THE_ENDS = (
    "a trace shows the request and the answer, and nothing of what ran between them. "
    "Export its child spans too"
)


def merged(format: str, rows: list[Span]) -> Transcript:
    traces = [_Trace(list(spans)) for _, spans in groupby(_distinct(rows), lambda each: each.trace)]
    traces.sort(key=lambda each: each.spans[0].start)
    _drop_side_calls(traces)
    history = History()
    entries = history.entries
    steps = [step for each in traces for step in each.steps(history)]
    for _, step in sorted(steps, key=lambda each: each[0]):
        step()
    if not any(each.text for each in entries if each.role in ("user", "assistant")):
        raise Unreadable("its spans hold no text. Turn on the capture of message content")
    wrapped = any(each.wraps_results for each in rows)
    for index, entry in enumerate(entries):
        entry.index = index
        entry.result = gemini.returned(decoded(entry.result)) if wrapped else entry.result
    conversation = next((s.conversation for t in traces for s in t.spans if s.conversation), "")
    defined = {repr(tool): tool for t in traces for each in t.exchanges for tool in each.tools}
    return Transcript(
        format,
        entries,
        conversation or traces[0].spans[0].trace,
        tools=list(defined.values()),
        today=day_of(traces[0].spans[0].start),
        snapshot=not conversation,
        unjudged=_lack(traces, entries),
    )


def _lack(traces: list["_Trace"], entries: list[LogEntry]) -> str:
    if any(each.hides_calls for each in traces):
        return _ONLY_THE_ENDS
    if not any(each.calls for each in entries):  # The merge drops a result that has no call.
        sent = (each.sent for trace in traces for each in trace.exchanges)
        return NO_CALL if any(map(lacks_a_call, sent)) else ""
    # The last call's result may simply not have come yet.
    turns = [each for each in entries if each.role in ("user", "assistant")]
    went_on = any(a.calls and not b.calls for a, b in pairwise(turns))
    return _NO_RESULTS if went_on and all(each.role != "tool" for each in entries) else ""


def _distinct(rows: list[Span]) -> list[Span]:
    """Exports overlap, and one may list a span both with its content and without."""
    spans: dict[object, Span] = {}
    for each in sorted(rows, key=lambda span: len(span.inputs) + len(span.outputs)):
        spans[each.trace, each.id or id(each), each.start] = each
    places = {id(each): place for place, each in enumerate(rows)}
    return sorted(spans.values(), key=lambda each: (each.trace, each.start, places[id(each)]))


class _Trace:
    """The model's calls say the most. A run's own input and output fill in what they lack."""

    def __init__(self, spans: list[Span]) -> None:
        self.spans = spans
        self._by_id = {each.id: each for each in spans if each.id}
        self._agents = {each.parent for each in spans if each.kind == "model"}
        tools = [each for each in spans if each.kind == "tool"]
        # Two instrumentations may each record one call.
        self._tools = [t for t in tools if all(t.name != above.name for above in self._above(t))]
        self._latest_ends = list(accumulate((each.end for each in self._tools), max))
        self.exchanges = self._model_calls()
        self.hides_calls = False
        own = [each for each in self.exchanges if not self.tool_around(each.span)]
        has_request = any(each.texts("user") or each.is_state for each in own)
        has_reply = any(entry.role == "assistant" for each in own for entry in each.replied)
        runs = [] if has_request and has_reply else list(self._runs())
        for run in runs:
            run.sent, run.replied = (
                [] if has_request else run.sent,
                [] if has_reply else run.replied,
            )
            self.hides_calls |= not (has_reply or tools or _shows_calls(run)) and bool(run.replied)
        for each in () if has_request or runs else own:
            each.sent += request_in(each.span)
            if each.span.inputs and all(entry.role == "system" for entry in each.sent):
                each.sent.append(unknown("input", each.span.inputs[0]))
        self.exchanges = runs + self.exchanges

    def _above(self, span: Span) -> Iterator[Span]:
        for _ in self.spans:  # Ids in a log may form a loop.
            if not (parent := self._by_id.get(span.parent)) or parent is span:
                return
            yield (span := parent)

    def tool_around(self, span: Span) -> Span | None:
        """What runs inside a tool is a subagent. Exports leave out spans, so time counts too."""
        if above := next((each for each in self._above(span) if each.kind == "tool"), None):
            return above
        # Tools may run side by side, so for a tool it is its agent's time that counts.
        agents = (each for each in self._above(span) if each.id in self._agents)
        inner = next(agents, None) if span.kind == "tool" else span
        if inner is None:
            return None
        first = bisect_left(self._latest_ends, inner.end)
        last = bisect_right(self._tools, inner.start, key=lambda each: each.start)
        return next((t for t in reversed(self._tools[first:last]) if inner.is_inside(t)), None)

    def _model_calls(self) -> list[Exchange]:
        """A framework's span around a client's span is the same call, or a loop of them."""
        models = (exchange_of(each) for each in self.spans if each.kind == "model")
        found = [each for each in models if each.sent or each.replied or each.span.inputs]
        outer = {
            id(above)
            for each in found
            if any(entry.role == "assistant" for entry in each.replied)
            for above in self._above(each.span)
            if self.tool_around(above) is self.tool_around(each.span)
        }
        return [each for each in found if id(each.span) not in outer]

    def _runs(self) -> Iterator[Exchange]:
        """The outermost ones that have a request. A row for the whole trace has no length."""
        runs = [each for each in self.spans if each.kind == "run" and not self.tool_around(each)]
        for each in runs:
            if not each.parent and each.end <= each.start:
                each.start, each.end = self.spans[0].start, max(s.end for s in self.spans)
        end = None
        for span in sorted(runs, key=lambda each: (each.start, -each.end, bool(each.parent))):
            if end is None or span.end > end:
                run = exchange_of(span)
                run.sent += [] if run.texts("user") else request_in(span)
                if run.texts("user") or run.is_state:
                    end = span.end
                    yield run

    def steps(self, history: History) -> Iterator[tuple[_Time, Callable[[], None]]]:
        """Each with its time. Of two at one time, a request is first and a run's answer last."""
        for each in self._tools:
            own = history.inside(self.tool_around(each))
            yield (each.start, each.end), partial(own.start_tool, each)
            yield (each.end, each.end), partial(own.end_tool, each)
        for one in self.exchanges:
            span, own = one.span, history.inside(self.tool_around(one.span))
            if span.kind == "model":  # A tool may start before the reply has ended.
                yield (span.start, span.end), partial(own.add_exchange, one)
            elif one.is_state:
                yield (span.start, 0), partial(own.add_exchange, one)
            else:
                yield (span.start, 0), partial(own.add_sent, one.sent, span.trace)
                for time, entries in self._before_their_tools(one):
                    yield time, partial(own.add_new, entries)

    def _before_their_tools(self, run: Exchange) -> Iterator[tuple[_Time, list[LogEntry]]]:
        """A run may list all that its model said, and only the tools' spans say when."""
        unclaimed = [each for each in self._tools if each.start >= run.span.start]
        start, held = run.span.start, []
        for entry in run.replied:
            held.append(entry)
            for call in entry.calls:
                named = [each for each in unclaimed if each.name == call.name]
                if tool := next((e for e in named if call_in(e) == call), named and named[0]):
                    unclaimed = [each for each in unclaimed if each is not tool]
                    start = max(start, tool.start)
                    yield (start, 1), held
                    held = []
        yield (run.span.end, run.span.end + 1), held


def _shows_calls(exchange: Exchange) -> bool:
    return exchange.is_state or any(each.calls for each in exchange.replied)


def _drop_side_calls(traces: list[_Trace]) -> None:
    """A call for a title, a route or a grade has no tools, and its prompt is not the user's."""
    calls = [
        (trace, each)
        for trace in traces
        for each in trace.exchanges
        if each.span.kind == "model" and not trace.tool_around(each.span)
    ]
    agents = [each for _, each in calls if _acts(each)]
    prompts = {text for each in agents for text in each.texts("system")}
    heard = {text for each in agents for text in each.texts("user")}
    last = {each.span.trace: each.span.start for each in agents}
    always_armed = all(each.tools for each in agents)
    for trace, each in calls if agents else ():
        own = each.texts("system")
        differs = own.isdisjoint(prompts) and (bool(own) or always_armed)
        is_followed = each.span.start < last.get(each.span.trace, 0)
        if differs and not _acts(each) and (is_followed or heard.isdisjoint(each.texts("user"))):
            trace.exchanges = [other for other in trace.exchanges if other is not each]


def _acts(exchange: Exchange) -> bool:
    entries = (*exchange.sent, *exchange.replied)
    return bool(exchange.tools) or any(each.calls or each.role == "tool" for each in entries)
