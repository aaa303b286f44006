"""The record of a resumed run's writes. A framework may run them in several threads at once."""

import threading

from askfirst._errors import InputError
from askfirst._messages import Call
from askfirst.adapters._deferral import Resume
from askfirst.adapters._frameworks.memory import Memory


class Journal:
    def __init__(self, resume: Resume, memory: Memory, start: str) -> None:
        self.resume = resume
        self.memory = memory
        """As last saved, which says whether the work is done."""
        self._start: str | None = start
        self._tickets: dict[str, int] = {}
        self._lock = threading.Lock()

    def begin(self) -> str:
        """The conversation as the replies left it. A second run from there would repeat writes."""
        with self._lock:
            start, self._start = self._start, None
        if start is None:
            raise InputError(
                f"This resume of entry {self.resume.entry.id} has already been run. "
                "To try again, leave its `with` block and resume the entry anew."
            )
        return start

    def start_write(self, call: Call) -> None:
        with self._lock:
            if call.id not in self._tickets:  # A tool that awaits an approval is started twice.
                self._tickets[call.id] = self.resume.start_write(call)

    def finish_write(self, call: Call, result: object, *, error: bool) -> None:
        with self._lock:
            if call.id in self._tickets:
                self.resume.finish_write(self._tickets.pop(call.id), result, error=error)
