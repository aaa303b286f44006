"""Questions that wait for their answer, and the right to resume from one."""

from askfirst._inbox.inbox import AlreadyResumed, Entry, Inbox
from askfirst._inbox.resume import Resume, Saved, Write, defer

__all__ = ["AlreadyResumed", "Entry", "Inbox", "Resume", "Saved", "Write", "defer"]
