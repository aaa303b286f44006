"""What a transcript shows of its tools, from which a policy is drafted."""

from askfirst._audit.transcript import Garbled, Transcript
from askfirst._audit.turns import LoggedResult, LoggedTurn, steps_of
from askfirst._drafting.logs import Use

_LONGEST_RESULT = 200_000


def uses_in(transcript: Transcript) -> list[Use]:
    uses = [Use("", "definition", each) for each in transcript.tools]
    for step in steps_of(transcript.entries):
        if isinstance(step, LoggedTurn):
            calls = (call for _, entry in step.entries for call in entry.calls)
            uses += (Use(c.name, "args", c.args) for c in calls if not isinstance(c.args, Garbled))
        elif isinstance(step, LoggedResult) and not step.entry.error and not step.entry.calls:
            result = step.entry.result
            if not isinstance(result, str) or len(result) < _LONGEST_RESULT:
                uses.append(Use(step.call.name, "result", result))
    return uses
