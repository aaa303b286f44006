"""YAML as plain data that remembers its lines.

Values are built from PyYAML's events, so that no tag can construct an object, and so that depth
and aliases are bounded before they cost anything.
"""

import re
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import yaml

from askfirst._errors import InputError
from askfirst._files.limits import MAX_ALIASED_BYTES, MAX_DEPTH, MAX_DIGITS, MAX_YAML_VALUES

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_NUMBER = re.compile(rf"-?(0|[1-9][0-9]{{0,{MAX_DIGITS - 1}}})(\.[0-9]+([eE][-+][0-9]{{1,2}})?)?")
_VALUE_SIZE = 10
_TOO_DEEP = f"this is nested over {MAX_DEPTH} levels deep. Flatten it."


class Node(NamedTuple):
    value: Any
    line: int
    children: Mapping[str | int, "Node"] = MappingProxyType({})
    size: int = _VALUE_SIZE
    """Roughly its characters, with aliases written out."""
    height: int = 0


def parse_yaml(text: str, source: str) -> Node:
    try:
        return _Builder(yaml.parse(text, Loader=_LOADER), source).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in str(error.problem):  # The scanner runs ahead, and has its own limit.
            raise InputError(f"{source}, line {line}: {_TOO_DEEP}") from None
        start = error.context_mark.line + 1 if error.context_mark else line
        since = f", {error.context} from line {start}" if start != line else ""
        cure = "Indent with spaces, and quote text that holds ': ' or starts with a symbol."
        if pasted := re.search(r"(^ *|:)\xa0", text, re.MULTILINE):
            number = text.count("\n", 0, pasted.end()) + 1
            cure = f"Line {number} has a no-break space. Type a plain space in its place."
        raise InputError(
            f"{source}, line {line}: this is not valid YAML ({error.problem}{since}). {cure}"
        ) from None
    except (yaml.YAMLError, UnicodeEncodeError):
        found = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, found.start() if found else 0) + 1
        raise InputError(
            f"{source}, line {line}: YAML allows no control characters. Remove the one here."
        ) from None


class _Builder:
    def __init__(self, events: Iterator[Any], source: str) -> None:
        self.events = events
        self.source = source
        self.anchors: dict[str, Node] = {}
        self.aliased = self.values = 0

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.source}, line {line}: {problem}")

    def document(self) -> Node:
        root = Node(None, 1)
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                node = self.node(event, 0)
                if root.value is None:
                    root = node
                elif node.value is not None:
                    raise self.error(node.line, "a second document starts here. Remove the '---'.")
        return root

    def node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            return self.alias(str(event.anchor), line, depth)
        self.check_depth(depth, line)
        if event.tag and not re.fullmatch(
            r"!|.*,2002:(str|int|float|bool|null|seq|map)", event.tag
        ):
            raise self.error(line, f"the tag {event.tag} is not read. Remove it, or use quotes.")
        if isinstance(event, yaml.ScalarEvent):
            node = Node(_scalar(event), line, size=_VALUE_SIZE + len(event.value))
        elif isinstance(event, yaml.SequenceStartEvent):
            items = [self.node(each, depth + 1) for each in self.members()]
            node = _parent([item.value for item in items], line, dict(enumerate(items)))
        else:
            entries = self.entries(depth + 1)
            node = _parent({key: each.value for key, each in entries.items()}, line, entries)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def members(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            self.values += 1
            if self.values > MAX_YAML_VALUES:
                problem = f"the file is over the limit of {MAX_YAML_VALUES:,} values."
                raise self.error(event.start_mark.line + 1, f"{problem} Use JSON Lines or CSV.")
            yield event

    def entries(self, depth: int) -> dict[str | int, Node]:
        entries: dict[str | int, Node] = {}
        for event in self.members():
            key = self.node(event, depth)
            if isinstance(key.value, list | dict):
                raise self.error(
                    key.line, "a key must be text. Quote text that starts with { or [."
                )
            name = event.value if isinstance(event, yaml.ScalarEvent) else str(key.value)
            if name in entries:
                first = entries[name].line
                raise self.error(key.line, f"{name!r} is already set on line {first}. Keep one.")
            entries[name] = self.node(next(self.events), depth)._replace(line=key.line)
        return self.merged(entries.pop("<<")) | entries if "<<" in entries else entries

    def merged(self, node: Node) -> dict[str | int, Node]:
        entries: dict[str | int, Node] = {}
        for each in node.children.values() if isinstance(node.value, list) else [node]:
            if not isinstance(each.value, dict):
                raise self.error(node.line, "'<<' merges keys and values, as in '<<: *name'.")
            for key, child in each.children.items():
                entries.setdefault(key, child)
        return entries

    def alias(self, name: str, line: int, depth: int) -> Node:
        if (node := self.anchors.get(name)) is None:
            raise self.error(line, f"*{name} has no complete &{name} above it. Add one, or quotes.")
        self.check_depth(depth + node.height, line)
        self.aliased += node.size
        if self.aliased > MAX_ALIASED_BYTES:
            limit = f"the limit of {MAX_ALIASED_BYTES // 10**6} MB"
            raise self.error(line, f"aliases expand to more than {limit}. Use fewer.")
        return node._replace(line=line)

    def check_depth(self, depth: int, line: int) -> None:
        if depth > MAX_DEPTH:
            raise self.error(line, _TOO_DEEP)


def _parent(value: Any, line: int, children: dict[str | int, Node]) -> Node:
    size = _VALUE_SIZE + sum(len(str(key)) + child.size for key, child in children.items())
    height = 1 + max((child.height for child in children.values()), default=0)
    return Node(value, line, children, size, height)


def _scalar(event: yaml.ScalarEvent) -> Any:
    """Only what JSON would also read as a boolean, a number or null stops being text."""
    text: str = event.value
    if not (event.implicit[0] or (event.tag and not event.tag.endswith("str"))):
        return text
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[2] else int(text)
    return _WORDS.get(text.lower(), text)
