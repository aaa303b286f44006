"""A write's standing, and the exchange that may change it."""

from dataclasses import dataclass, field
from typing import Literal

from askfirst._gate.ledger import Ledger
from askfirst._gate.writes import ProposedWrite, Side
from askfirst._language import Exchange, stem

Status = Literal["free", "agreed", "confirmed", "done", "refused", "unclear"]
"""A "confirmed" write has had a yes to the gate's own question about this very call."""


@dataclass(frozen=True, slots=True)
class Standing:
    status: Status = "free"
    why: str = ""
    proposal: Exchange | None = None
    is_specific: bool = True
    """This write was spoken of. If not, it is held only for want of knowing which was meant."""
    is_open: bool = False
    """The user has gone on to ask for something, so a yes to the next proposal settles it."""
    is_passed: bool = False
    """The user has gone on to ask for something else, which is what "Shall I?" is now about."""
    verbs: frozenset[str] = field(default_factory=frozenset)
    """The user's own words for it."""

    @property
    def holds(self) -> bool:
        return self.status in ("done", "refused", "unclear")


class Step:
    """One exchange, as it bears on one write."""

    def __init__(
        self, ledger: Ledger, write: ProposedWrite, place: int, exchange: Exchange | None = None
    ) -> None:
        self.write, self.now = write, exchange or ledger.dialogue[place]
        self.dialogue, self.place = ledger.dialogue, place

    @property
    def earlier(self) -> list[Exchange]:
        """The request that the agent's words, or a withdrawal, refer to."""
        start = self.place - 1
        while start > 0 and not self.dialogue[start].said.opens_request:
            start -= 1
        return self.dialogue[max(start, 0) : self.place]

    def hold(self, status: Status, why: str, *, is_named: bool = False) -> Standing | None:
        subject = self.subject()
        if subject == "other" and not is_named:
            return None
        is_specific = is_named or subject == "own"
        return Standing(status, why, is_specific=is_specific, verbs=self.verbs())

    def subject(self) -> Side:
        """Whether the user's request was for this write, or for one on another record."""
        texts = [each.meant() for each in self.earlier]
        records = {self.write.record_in(each) for each in texts} - {None}
        if records:
            return "own" if "own" in records else "other"
        return "own" if any(map(self.write.side_of, texts)) else None

    def verbs(self) -> frozenset[str]:
        acts = (act for each in self.earlier for act in each.acts.of("request") if act.verb)
        others = {word for each in self.write.rivals.values() for word in each}
        return frozenset({stem(act.verb) for act in acts} - others)

    def turns_to_rival(self) -> bool:
        """ "No, refund it" does not carry on a proposal to cancel, as "no, make it 7" does."""
        verbs = {stem(each.verb) for each in self.now.acts.of("request", "other")}
        counts = any(each.kind != "name" for each in self.now.new_details)
        return self.write.action_in(verbs) == "other" and not (counts and not self.write.records)
