"""Which key each column of a table stands for."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from askfirst._errors import InputError, nearest
from askfirst._files.limits import MAX_DEPTH
from askfirst._files.problems import listed, show
from askfirst._files.values import folded


def parse_columns(items: Iterable[str]) -> dict[str, str]:
    """The pairs in values of `--columns`, such as "prompt=Ticket text,should_ask=Ambiguous?"."""
    pairs: dict[str, str] = {}
    for item in items:
        # A comma that no further pair follows belongs to a header.
        several = item.count("=") > 1
        for pair in re.split(r",(?=[^,=]*=)", item) if several else [item]:
            key, _, header = (part.strip(", ") for part in pair.partition("="))
            if not key or not header:
                raise InputError(
                    f"--columns: {show(pair)} is not KEY=HEADER. Write it like "
                    '--columns "prompt=Ticket text,should_ask=Ambiguous?".'
                )
            if pairs.setdefault(key, header) != header:
                raise InputError(f"--columns: {show(key)} is given twice. Keep one.")
    return pairs


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The columns that one kind of table has."""

    rows: str
    """What its rows are called, which is also the key that a JSON object keeps them under."""
    required: tuple[str, ...]
    optional: tuple[str, ...]
    open_ended: tuple[str, ...] = ()
    """Keys that take any name after a dot."""
    usual_names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Other headers for a key. One is taken where it is the only candidate."""
    renames: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for left, right in self.renames.items():
            if not (self.key(left) or self.key(right)):
                meant = nearest(left, self.known)
                cure = f"Did you mean {meant!r}?" if meant else f"Keys: {listed(self.known)}."
                raise InputError(f"--columns takes KEY=HEADER, and {show(left)} is no key. {cure}")

    @property
    def known(self) -> tuple[str, ...]:
        return self.required + self.optional

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {folded(key): key for key in self.known}

    def key(self, header: str) -> str | None:
        """The key that a header spells, in any letter case and punctuation."""
        parts = header.split(".", MAX_DEPTH)
        for key in self.open_ended:
            for end in range(1, min(len(parts), key.count(".") + 2)):
                if folded("".join(parts[:end])) == folded(key) and parts[end].strip():
                    return ".".join([key, *map(str.strip, parts[end:])])
        return self._by_folded.get(folded(header))

    def keys(self, headers: Sequence[str]) -> list[str | None]:
        """Each header's key, with `--columns` applied."""
        renamed, _ = self._renamed(headers)
        taken = set(renamed.values())
        keys = [
            renamed.get(_name(header)) or (None if (key := self.key(header)) in taken else key)
            for header in headers
        ]
        for wanted in self.usual_names.keys() - {*keys, *self.renames}:
            if len(found := self._candidates(wanted, headers, keys)) == 1:
                keys[headers.index(found[0])] = wanted
        return keys

    def _candidates(
        self, wanted: str, headers: Sequence[str], keys: Sequence[str | None]
    ) -> list[str]:
        usual = set(map(folded, self.usual_names.get(wanted, ())))
        return [h for h, key in zip(headers, keys, strict=True) if not key and folded(h) in usual]

    def fits(self, headers: Sequence[str]) -> bool:
        return set(self.required) <= set(self.keys(headers))

    def check(self, headers: Sequence[str], place: str) -> None:
        """Refuse headers that lack a required or a mapped column."""
        keys = self.keys(headers)
        spare = [header for header, key in zip(headers, keys, strict=True) if header and not key]
        problems = [
            f"--columns names {show(header)}, but there is no such column{_hint(header, spare)}."
            for header in self._renamed(headers)[1]
        ]
        if not problems and (missing := [key for key in self.required if key not in keys]):
            problems = [f"The column {key!r} is missing{_hint(key, spare)}." for key in missing]
            guesses = {
                key: [*self._candidates(key, headers, keys), nearest(key, spare) or "HEADER"][0]
                for key in missing
            }
            example = ",".join(f"{key}={header}" for key, header in guesses.items())
            problems.append(f'Add or rename a column, or pass --columns "{example}".')
        if problems:
            found = listed(filter(None, headers))
            raise InputError(f"{place}: {' '.join(problems)} The columns found are {found}.")

    def _renamed(self, headers: Sequence[str]) -> tuple[dict[str, str], list[str]]:
        """The keys that `--columns` gives to headers, and the headers that it names in vain."""
        present = {_name(header) for header in headers}
        renamed: dict[str, str] = {}
        absent = []
        for left, right in self.renames.items():
            readings = [(key, h) for k, h in [(left, right), (right, left)] if (key := self.key(k))]
            key, header = next((r for r in readings if _name(r[1]) in present), readings[0])
            if _name(header) not in present:
                absent.append(header)
            elif renamed.setdefault(_name(header), key) != key:
                raise InputError(f"--columns gives {show(header)} to two keys. Copy the column.")
        return renamed, absent


def check_distinct(headers: Sequence[str], names: Sequence[str], place: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            both = listed(h for h, each in zip(headers, names, strict=True) if each == name)
            raise InputError(f"{place}: the column {show(name)} is doubled ({both}). Keep one.")


def _name(header: str) -> str:
    return folded(header) or header


def _hint(name: str, headers: Iterable[str]) -> str:
    return f" (the nearest is {show(meant)})" if (meant := nearest(name, headers)) else ""
