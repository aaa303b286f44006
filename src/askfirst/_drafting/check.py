"""Checking a policy against the tools that it is meant to govern."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from askfirst._drafting import words
from askfirst._drafting.profile import Profile, is_person
from askfirst._drafting.shapes import NoSuchField, Shape
from askfirst._errors import nearest
from askfirst._files.documents import Document
from askfirst._files.problems import Loc, listed, refusal
from askfirst._gate import UnexpectedShape, has_failed, read_page
from askfirst._messages import ToolSpec
from askfirst._policy import ASK_TOOLS, Finds, Policy, Precondition, effect_of, is_path, rules_for

Samples = Mapping[str, Sequence[object]]
"""Results from the logs, by tool."""


@dataclass(frozen=True, slots=True)
class Problem:
    loc: Loc
    """The keys that lead to it in the policy."""
    message: str
    certain: bool = False
    """Otherwise it may be deliberate."""
    advice: bool = False
    """It is the tool that should change, and not the policy."""


def check_policy(
    policy: Policy,
    specs: Sequence[ToolSpec],
    *,
    others: Collection[str] = (),
    complete: bool = True,
) -> list[Problem]:
    """`others` may name tools that are not in `specs`. Unless `complete`, there may be yet more."""
    tools = {spec.name: Profile(spec) for spec in specs}
    problems = [*_unknown_tools(policy, tools, others, complete), *_unfound_entities(policy)]
    for tool in tools.values():
        problems += _unknown_arguments(policy, tool)
        problems += _unknown_results(policy, tool)
        problems += _unruled_ids(policy, tool)
        problems += _single_matches(policy, tool)
    return problems


def misfits(policy: Policy, samples: Samples) -> Iterator[Problem]:
    """Each `finds` that can read none of its tool's logged results."""
    for name, rules in policy.tools.items():
        results = [each for each in samples.get(name, ()) if each and not has_failed(rules, each)]
        for place, finds in enumerate(rules.finds if results else ()):
            faults = [_misfit(finds, each) for each in results]
            if all(faults):
                message = f"no logged result of {name} fits: {faults[0]}. Mend the path."
                yield Problem(("tools", name, "finds", place), message)


def _misfit(finds: Finds, result: object) -> str:
    try:
        read_page(finds, (), {}, result)
    except UnexpectedShape as fault:
        return str(fault)
    return ""


def warnings_of(problems: Sequence[Problem], document: Document) -> list[str]:
    """Each with its line in the policy's document. Raises `InputError` if any is certain."""
    worded = {f"{document.where(*each.loc)}: {each.message}": each.certain for each in problems}
    if errors := [message for message, certain in worded.items() if certain]:
        raise refusal(errors)
    return list(worded)


def slip_for(name: str, known: Collection[str]) -> str | None:
    """The known name that differs from `name` by hardly a letter."""
    return nearest(name, known, cutoff=0.9)


def _entries(policy: Policy) -> Iterator[tuple[Loc, str | None, Precondition]]:
    """Each precondition, with its place and the tool that waits for it."""
    for name, rules in policy.tools.items():
        for place, entry in enumerate(rules.after):
            yield ("tools", name, "after", place), name, entry
    for place, entry in enumerate(policy.before_answer):
        yield ("before_answer", place), None, entry


def _unknown_tools(
    policy: Policy, tools: Collection[str], others: Collection[str], complete: bool
) -> Iterator[Problem]:
    named: dict[Loc, str] = {("tools", name): name for name in policy.tools}
    named |= {(*loc, "tool"): entry.tool for loc, _, entry in _entries(policy)}
    unclaimed = {*tools} - {*policy.tools}
    for loc, name in named.items():
        if name in tools or name in others or name in ASK_TOOLS:
            continue
        close = nearest(name, unclaimed if name in policy.tools else tools)
        if close:
            cure = f"Did you mean {close}?"
        elif complete:
            known = f" The tools are {listed(tools)}." if tools else ""
            cure = f"Remove this, or add the tool.{known}"
        else:
            cure = "Remove this, unless the agent makes that tool as it runs."
        certain = complete or bool(close and slip_for(name, [close]))
        yield Problem(loc, f"there is no tool named {name}. {cure}", certain)


def _unknown_arguments(policy: Policy, tool: Profile) -> Iterator[Problem]:
    rules, loc = rules_for(policy, tool.name), ("tools", tool.name)
    named: list[tuple[Loc, str]] = [((*loc, "args", path), path) for path in rules.args]
    for place, finds in enumerate(rules.finds):
        named += [((*loc, "finds", place, "by"), path) for path in finds.by or ()]
    for at, waiting, entry in _entries(policy):
        if tool.name in (waiting, entry.tool):
            named += [((*at, "same"), path) for path in entry.same]
    for at, path in named:
        try:
            if is_path(path) and path not in tool.takes.fields:
                tool.takes.at(path)
            else:
                tool.takes.field(path)
        except NoSuchField as error:
            yield Problem(at, f"{tool.name} has no argument {path}. {_cure(error)}", certain=True)


def _unknown_results(policy: Policy, tool: Profile) -> Iterator[Problem]:
    """Never certain, since nothing holds a tool to the result that it declares."""
    rules, loc = rules_for(policy, tool.name), ("tools", tool.name)
    named: list[tuple[Loc, Shape, str | None]] = [((*loc, "failed"), tool.gives, rules.failed)]
    named += [((*loc, "provides", fact), tool.gives, at) for fact, at in rules.provides.items()]
    for place, finds in enumerate(rules.finds):
        at = (*loc, "finds", place)
        named += [((*at, key), tool.gives, getattr(finds, key)) for key in ("records", "total")]
        if finds.records or "array" in tool.gives.kinds or not _holds_list(tool.gives):
            named.append(((*at, "id"), _records(tool, finds).item, finds.id))
    for where, _, entry in _entries(policy):
        if entry.tool == tool.name:
            named.append(((*where, "when"), tool.gives, entry.when))
    for where, shape, path in named:
        try:
            shape.at(path or "@")
        except NoSuchField as error:
            yield Problem(where, f"{tool.name} declares no {path} in its result. {_cure(error)}")


def _cure(error: NoSuchField) -> str:
    if error.holder.kinds == {"array"}:
        return f"{error.name} would be inside a list, so write [].{error.name} there."
    if close := nearest(error.name, error.holder.fields):
        return f"Did you mean {close}?"
    return f"Use one of {listed(error.holder.fields)}." if error.holder.fields else "Remove this."


def _records(tool: Profile, finds: Finds) -> Shape:
    try:
        return tool.gives.at(finds.records or "@")
    except NoSuchField:
        return Shape()


def _holds_list(shape: Shape) -> bool:
    return any("array" in each.kinds and each.item.fields for _, _, each, _ in shape.nested(2))


def _unfound_entities(policy: Policy) -> Iterator[Problem]:
    found = {each.entity for rules in policy.tools.values() for each in rules.finds}
    for entity in policy.entities:
        if entity not in found:
            yield Problem(
                ("entities", entity),
                f"no tool finds the entity {entity}, so only an id from the user or the context "
                f"will pass. Add `finds: {{entity: {entity}}}` to the tool that returns them.",
            )


def _unruled_ids(policy: Policy, tool: Profile) -> Iterator[Problem]:
    rules, effect = rules_for(policy, tool.name), effect_of(policy, tool.name)
    ruled = {re.sub(r"\[[^\]]*\]", "", path) for path in rules.args}
    is_check = any(entry.tool == tool.name for _, _, entry in _entries(policy))
    for each in tool.ids:
        entity = policy.entities.get(str(each.entity))
        # A read does harm only where it shows a guessed person's data.
        exposes = effect == "read" and entity and entity.private and not (rules.finds or is_check)
        steps = each.path.replace("[]", "").split(".")
        covered = any(".".join(steps[: end + 1]) in ruled for end in range(len(steps)))
        if (effect == "write" or exposes) and not covered:
            yield Problem(
                ("tools", tool.name),
                f"{tool.name} takes the id {each.path}, which has no rule, so a guessed one would "
                f"pass. Add `{each.path}: {{entity: {each.entity}}}` to its `args`.",
            )


def _single_matches(policy: Policy, tool: Profile) -> Iterator[Problem]:
    rules, loc = rules_for(policy, tool.name), ("tools", tool.name)
    searches: dict[Loc, Finds] = {(*loc, "finds", i): each for i, each in enumerate(rules.finds)}
    if not searches and tool.effect[0] == "read" and is_person(tool.subject):
        searches[loc] = Finds(entity=tool.subject)
    for at, finds in list(searches.items())[:1]:  # Later ones list what is inside that record.
        by = [each for each in tool.parameters if finds.by is None or each.name in finds.by]
        names = [each.name for each in by if each.is_a(words.NAMES | words.SEARCH_TEXT)]
        unique = any(
            each.required and (each.entity or {*each.words} & {*words.IDENTIFIERS[:4]})
            for each in by
        )
        if names and not unique and not finds.total and _gives_one(tool, finds):
            yield Problem(
                at,
                f"{tool.name} searches by {' and '.join(names)} and seems to return one record at "
                "most, so a namesake would go unseen. Return every match, as "
                "`askfirst.lookup_result(records)` does (`lookup_failed` is for a search that "
                "fails), and add `records: matches, total: match_count` to its `finds`.",
                advice=True,
            )


def _gives_one(tool: Profile, finds: Finds) -> bool:
    if re.search(words.ONE_RESULT + r"(?! first)", tool.description.lower()):
        return True
    whole = "@" in (finds.records or "@") and list(tool.gives.fields) != ["result"]
    records = tool.gives if whole else _records(tool, finds)
    if records.kinds - {"string", "object"} or records.fields:
        wraps = not finds.id and whole and (_holds_list(records) or "matches" in records.fields)
        return "array" not in records.kinds and not wraps
    # With no schema of its records there is only its name.
    return not tool.sounds_plural if whole else str(finds.records).endswith("[0]")
