"""Traces. Each format is read into spans, and one merge makes a conversation of those."""
