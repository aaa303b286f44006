"""The reader: a second model that reads the conversation blind. This is the part that does I/O."""

from askfirst._reader.model_reader import ModelReader, ReaderCall, open_reader, reader_keys
from askfirst._reader.reader import Reader

__all__ = ["ModelReader", "Reader", "ReaderCall", "open_reader", "reader_keys"]
