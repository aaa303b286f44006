"""Each reading goes to `logging`, and to OpenTelemetry if that is installed. No content does."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

from askfirst._reader.use import ReaderCall

_log = logging.getLogger("askfirst.reader")


@cache
def _tracer() -> Any:
    try:
        from opentelemetry import trace
    except ImportError:
        return None
    return trace.get_tracer("askfirst")


@contextmanager
def traced(model: str, tool: str) -> Iterator[Callable[[ReaderCall], None]]:
    def record(call: ReaderCall) -> None:
        failure = call.reading.failure
        if failure:
            _log.warning("No reading for %s. %s", tool, failure)
        else:
            _log.info("%s read for %s in %.2f s.", model, tool, call.seconds)
        known = {
            "gen_ai.request.model": model,
            "gen_ai.usage.input_tokens": call.prompt_tokens,
            "gen_ai.usage.output_tokens": call.output_tokens,
            "askfirst.tool": tool,
            "askfirst.reused": call.reused,
            "askfirst.cost": call.cost,
            "askfirst.failure": failure or None,
        }
        if span:
            span.set_attributes({key: value for key, value in known.items() if value is not None})

    tracer = _tracer()
    with tracer.start_as_current_span("askfirst.reading") if tracer else nullcontext() as span:
        yield record
