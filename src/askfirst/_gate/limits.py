"""The most that the gate reads. What is larger grounds nothing, and costs no time."""

LONGEST_MESSAGE = 2_000_000
LONGEST_RESULT = 50_000_000
"""In characters."""
MOST_RECORDS = 200_000
"""In one result."""
