"""What a reader's calls took, one by one and in sum."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from askfirst._gate import Reading


@dataclass(frozen=True, slots=True, kw_only=True)
class ReaderCall:
    tool: str
    writes: bool
    reading: Reading
    error: str = ""
    """The failure with the provider's own words, which may quote the request."""
    reused: bool = False
    seconds: float = 0.0
    prompt_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class ReaderUse:
    """Its fields are keys of the JSON of `check` and `audit`."""

    model: str
    calls: int
    """Those that were sent."""
    reused: int
    """Readings that an earlier reply to the same request gave."""
    failed: int
    first_failure: str | None
    calls_per_write: float | None
    """Readings, sent or reused, for each governed write that the gate decided."""
    calls_for_lookups: int
    median_prompt_tokens: float | None
    median_seconds: float | None
    slowest_seconds: float | None
    cost: float | None


def use_of(model: str, made: Sequence[ReaderCall], writes: int) -> ReaderUse:
    sent = [each for each in made if not each.reused]
    failures = [each.error for each in sent if each.error]
    tokens = [each.prompt_tokens for each in sent if each.prompt_tokens]
    seconds = [round(each.seconds, 3) for each in sent]
    costs = [each.cost for each in sent]
    for_writes = sum(each.writes for each in made)
    return ReaderUse(
        model=model,
        calls=len(sent),
        reused=len(made) - len(sent),
        failed=len(failures),
        first_failure=next(iter(failures), None),
        calls_per_write=for_writes / writes if writes else None,
        calls_for_lookups=len(made) - for_writes,
        median_prompt_tokens=median(tokens) if tokens else None,
        median_seconds=median(seconds) if seconds else None,
        slowest_seconds=max(seconds, default=None),
        cost=None if None in costs else sum(each or 0.0 for each in costs),
    )
