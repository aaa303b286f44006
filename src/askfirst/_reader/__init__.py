"""The reader: a second model that reads the conversation blind. This is the part that does I/O."""

from askfirst._reader.model_reader import ModelReader, open_reader, reader_keys
from askfirst._reader.reader import Reader, Take, live, read, read_blocking
from askfirst._reader.use import ReaderCall, ReaderUse, use_of

__all__ = [
    "ModelReader",
    "Reader",
    "ReaderCall",
    "ReaderUse",
    "Take",
    "live",
    "open_reader",
    "read",
    "read_blocking",
    "reader_keys",
    "use_of",
]
