"""What one tool's name and schemas suggest about it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, pairwise

from askfirst._drafting import words
from askfirst._drafting.shapes import Shape
from askfirst._files.limits import MAX_TOOL_FIELDS
from askfirst._language import name_words, plural, singular
from askfirst._messages import FullSpec, ToolSpec
from askfirst._policy import ASK_TOOLS, Effect, is_path

ARGUMENT_DEPTH, RESULT_DEPTH = 3, 5
"""How many levels of a schema are ever read."""
IN_DOUBT = "nothing shows that it only reads"
_JOINS, _ARTICLES = ("and", "or", "then"), (["a"], ["an"], ["the"])
_VERBS = words.READS | words.WRITES | words.CHECKS
_PLAIN_PATH = re.compile(r"[A-Za-z_]\w*(?:(?:\[\])?\.[A-Za-z_]\w*)*", re.ASCII)


def split(name: str) -> list[str]:
    """The words of a name from code, each in the singular."""
    spaced = re.sub(r"(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[a-zA-Z])(?=\d)", " ", name)
    return [singular(word) for word in re.findall(r"[^\W_]+", name_words(spaced))]


def entity_named(name: str, owner: str = "") -> str | None:
    """The kind of record that a field of this name is the id of. A bare `id` is `owner`'s."""
    *kind, last = split(name) or [""]
    if not kind and last.endswith("id") and last[:-2] in words.NUMBERED | words.PEOPLE:
        return last[:-2]
    numbered = last in words.REFERENCES and kind and kind[-1] in words.NUMBERED
    if last not in words.IDS and not numbered:
        return None
    entity = "_".join(word for word in kind if word not in words.ROLES) or owner or "record"
    return None if entity in words.NOT_RECORDS else entity


def _described_as_id(name: str, shape: Shape) -> str | None:
    """For a `customer` that is described as "The ID of the customer", and as nothing else."""
    noun, described = split(name), split(shape.text("description")[:200].partition(". ")[0])
    left = [word for word in described if word not in words.AROUND_AN_ID]
    is_id = noun and left in (["id", *noun], [*noun, "id"])
    return entity_named("_".join([*noun, "id"])) if is_id else None


def _is_odd_path(name: str) -> bool:
    return is_path(name) and not _PLAIN_PATH.fullmatch(name)


def is_about(noun: str, entity: str) -> bool:
    """A `pending_order` is an order, and an `order_status` is not."""
    return f"_{noun}".endswith(f"_{entity}")


def is_person(entity: str) -> bool:
    return entity.rpartition("_")[2] in words.PEOPLE


@dataclass(frozen=True)
class Parameter:
    path: str
    """As a key of a policy's `args`."""
    name: str
    shape: Shape
    required: bool
    entity: str | None

    @cached_property
    def words(self) -> list[str]:
        return split(self.name) or [""]

    @property
    def head(self) -> str:
        return next((word for word in reversed(self.words) if not word.isdecimal()), "")

    def is_a(self, kind: frozenset[str]) -> bool:
        """By its last word, or by its whole name."""
        return self.head in kind or "_".join(self.words) in kind


def _shape(schema: object, depth: int) -> Shape:
    """A few references can stand for billions of fields. Such a schema says nothing."""
    shape = Shape.of(schema)
    return shape if shape.size(depth) <= MAX_TOOL_FIELDS else Shape()


class Profile:
    def __init__(self, spec: ToolSpec) -> None:
        self.name, self.description = spec.name, spec.description
        self.takes = _shape(spec.parameters, ARGUMENT_DEPTH)
        self.gives = _shape(spec.result if isinstance(spec, FullSpec) else None, RESULT_DEPTH)
        self._read_only = spec.read_only if isinstance(spec, FullSpec) else None
        # A prefix names the server or the class, as in mcp__shop__refund and Orders.cancel.
        self.words = split(re.split(r"__|[./:]", spec.name.strip("_"))[-1])
        verbs = [word for place, word in enumerate(self.words) if self._is_verb(place)]
        reports = words.STANDINGS.intersection(self.words[1:][-1:])
        as_verbs = words.SENDS if reports else words.NOUNS_TOO
        first = [word for word in self.words[:1] if word in as_verbs]
        self.verb = next(iter(verbs or first), "")

    def _is_verb(self, place: int) -> bool:
        """`list` is one in github_list_issues and issues_list, and not in clear_wish_list."""
        if self.words[place] not in words.THINGS_TOO or place < max(len(self.words) - 1, 1):
            return self.words[place] in _VERBS
        before = name_words(self.name).split()[-2:][0]
        return singular(before) != before

    @cached_property
    def subject(self) -> str:
        """What it acts on: `order` for get_order_details, orders.get and find_orders_by_date."""
        everything = split(self.name)
        place = len(everything) - len(self.words)
        place += self.words.index(self.verb) if self.verb else -1
        noun: list[str] = []
        for word in everything[place + 1 :]:
            if word in words.PREPOSITIONS:
                break
            noun += [] if word in words.FILLERS else [word]
        return "_".join(noun or everything[max(place - 1, 0) : max(place, 0)])

    @property
    def sounds_plural(self) -> bool:
        """find_customers and search_customer, but not find_customer."""
        many = {plural(self.subject.rpartition("_")[2]), "ids"}
        named = name_words(self.name).split()
        return self.verb in ("list", "search", "query") or not many.isdisjoint(named)

    def takes_id_of(self, entity: str) -> bool:
        return any(p.required and p.entity == entity and "[]" not in p.path for p in self.ids)

    @cached_property
    def parameters(self) -> list[Parameter]:
        """The single values, and lists of them, that a call holds."""
        return list(self._parameters(self.takes, "", self.subject, required=True))

    def _parameters(
        self, holder: Shape, prefix: str, owner: str, *, required: bool
    ) -> Iterator[Parameter]:
        for name, shape in holder.fields.items():
            path, needed = prefix + name, required and name in holder.required
            plain = not is_path(name) and _PLAIN_PATH.fullmatch(path)
            listed = "[]" * ("array" in shape.kinds)
            if not plain and (prefix or shape.item.fields or not name or _is_odd_path(name)):
                continue  # No key of a policy can name it.
            if not shape.item.fields:
                entity = entity_named(name, owner) or _described_as_id(name, shape)
                path += listed if entity and plain else ""
                yield Parameter(path, name, shape, needed, entity)
            elif path.count(".") + 1 < ARGUMENT_DEPTH:
                within = "_".join(split(name))
                yield from self._parameters(shape.item, f"{path}{listed}.", within, required=needed)

    @property
    def ids(self) -> list[Parameter]:
        """The ids that it takes of records which already exist."""
        made = self.subject if self.verb in words.CREATES - {"add"} else None
        return [
            each
            for each in self.parameters
            if each.entity
            and not each.shape.item.values
            and (each.entity != made or words.ROLES.intersection(each.words))
        ]

    @property
    def sounds_like_asking(self) -> bool:
        """Whatever its arguments. A live gate can only put `questions` to the user."""
        named = set(self.words)
        if not named <= words.ASKS | words.ASKED | words.REPLIES | words.IN_AN_ASK:
            return False
        if named <= {"ask", "a", "question", "tool"}:  # It may as well ask a knowledge base.
            return not self.description or bool(words.ASKED.intersection(split(self.description)))
        wants = named & {"input", "prompt", "request"} and named & words.REPLIES
        return bool(named & words.ASKS or (named & words.ASKED and wants))

    @cached_property
    def effect(self) -> tuple[Effect, str]:
        """With the reason. In doubt it is a write, which the gate treats most strictly."""
        named = set(self.words)
        if self.name in ASK_TOOLS or ("ask" in named and "questions" in self.takes.fields):
            return "ask", "it puts questions to the user"
        if named <= words.HANDS_OVER | words.STAFF | words.IN_A_HANDOFF and (
            named & words.HANDS_OVER_ALONE or (named & words.HANDS_OVER and named & words.STAFF)
        ):
            return "handoff", "its name speaks of handing over, and it will always be allowed"
        if self._read_only is not None:
            return "read" if self._read_only else "write", "its annotations say so"
        return self._effect_by_wording()

    def _effect_by_wording(self) -> tuple[Effect, str]:
        if reason := self._sign_of_a_write():
            return "write", reason
        opening = next(iter(self.described), "")
        if self.verb in words.READS and (self.verb not in words.MAY_WRITE or self._only_looks):
            return "read", f'its name says "{self.verb}"'
        if words.REPORTS.intersection(self.words[1:][-1:]) and not self.verb:
            return "read", f'its name ends in "{self.words[-1]}"'
        if opening in words.DESCRIBES_A_READ and self.verb in ("", *words.MAY_WRITE):
            return "read", f'its description starts with "{opening}"'
        if self.verb in words.NOUNS_TOO:
            return "write", f'its name starts with "{self.verb}"'
        return "write", IN_DOUBT

    def _sign_of_a_write(self) -> str:
        joined = {b for a, b in pairwise(self.words) if a in _JOINS}
        if writes := sorted({self.verb} & words.WRITES | joined & (words.WRITES | words.NOUNS_TOO)):
            return f'its name says "{writes[0]}"'
        if any(each.is_a(words.RUNS_CODE) for each in self.parameters):
            return "it runs what the model writes"
        said = self.described
        # "Get the next job and lock it", and not "Get the start and close dates".
        later = [b for a, b, c in zip(said, said[1:], said[2:], strict=False) if _acts(a, c)]
        if writes := [word for word in (*said[:1], *later) if word in words.WRITES]:
            return f'its description says "{writes[0]}"'
        if said[1:2] in _ARTICLES and said[:1] == self.words[:1] and said[0] not in words.READS:
            return f'its description says "{said[0]}"'
        if any(a == "check" and b in ("in", "out", "off") for a, b in pairwise(self.words)):
            return "it checks something in, out or off"
        if self.verb == "list" and any(
            p.required and p.is_a(words.COSTLY) for p in self.parameters
        ):
            return "it may list something for sale"
        return ""

    @property
    def _only_looks(self) -> bool:
        """For a verb that may write: whether the tool's object or arguments rule that out."""
        needed = [each for each in self.parameters if each.required]
        if self.verb == "track":
            return bool(needed) and all(each.entity for each in needed)
        if self.verb == "verify":
            return not words.ACCESS.isdisjoint(self.words)
        return self.verb == "open" and [each.is_a(words.LOCATORS) for each in needed] == [True]

    @cached_property
    def searches_by(self) -> set[str]:
        """What its arguments are called, and what its description says after "by"."""
        named = {word for each in self.parameters for word in (each.head, "_".join(each.words))}
        return named.union(dropwhile("by".__ne__, self.described))

    @cached_property
    def described(self) -> list[str]:
        """The words of its description's first sentence."""
        return split(re.split(r"\.\s|\n\n", self.description.strip()[:300])[0])


def _acts(before: str, after: str) -> bool:
    return before in _JOINS and (after in ("it", "them") or [after] in _ARTICLES)
