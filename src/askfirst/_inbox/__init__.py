"""Questions that wait for their answer, and the right to resume from one."""

from askfirst._inbox.inbox import AlreadyResumed, Entry, Inbox, Round
from askfirst._inbox.resume import Resume, Saved, Write, defer

__all__ = ["AlreadyResumed", "Entry", "Inbox", "Resume", "Round", "Saved", "Write", "defer"]
