"""The findings and their conversations, as the data that the page's script shows."""

import json
from collections import Counter
from dataclasses import asdict
from hashlib import sha256
from typing import Any

from askfirst._audit import asks
from askfirst._audit.kept import KeptConversation, KeptFinding, KeptStep
from askfirst._audit.suggestions import argument_of, changes_for
from askfirst._audit.summary import Summary
from askfirst._drafting.claude_code import name_in
from askfirst._gate import WORDING, Argument
from askfirst._language import turn_kind
from askfirst._messages import Call, as_data, as_text
from askfirst._policy import Policy, effect_of, is_path, rules_for
from askfirst._render.audit import what_gate_would_do, written
from askfirst._text import one_line, printable

Json = dict[str, Any]

_LACKED_A_QUESTION = (
    *("leaked_candidate", "leading_question", "awaiting_answer", "cannot_assume"),
    *("no_path_left", "unresolved_target"),
)


def findings_of(summary: Summary) -> Json:
    kept, policy = summary.kept.findings, summary.policy
    conversations = {each: n for n, each in enumerate(dict.fromkeys(e.conversation for e in kept))}
    taken = Counter[str]()
    findings = []
    for each in kept:
        taken[name := _name(each)] += 1
        id = name if taken[name] == 1 else f"{name}-{taken[name]}"
        own = {"id": id, "conversation": conversations[each.conversation]}
        findings.append(own | _finding(each, policy))
    seen = summary.kept.seen.items()
    return {
        "findings": findings,
        "conversations": [_conversation(each, policy) for each in conversations],
        "seen": [{"rule": r, "tool": t or "", "write": w, "count": n} for (r, t, w), n in seen],
    }


def _name(kept: KeptFinding) -> str:
    """It holds when the logs grow or move, or the policy changes, so links and marks last."""
    step, finding = kept.conversation.steps[kept.at], kept.finding
    parts = kept.conversation.id, kept.said, step.index, step.text, step.tool or finding.rule
    return sha256(ascii(parts).encode()).hexdigest()[:12]


def _finding(kept: KeptFinding, policy: Policy) -> Json:
    finding, call, argument = kept.finding, kept.call, argument_of(kept, policy)
    step = kept.conversation.steps[kept.at]
    single = argument if argument and not is_path(argument.path) else None
    return {
        "rule": finding.rule,
        "title": WORDING[finding.rule].title,
        "tool": finding.tool or "",
        "write": finding.write,
        "drafted": finding.from_draft,
        "heading": one_line(_call_in_short(call, policy) if call else written(step), 200),
        "message": finding.message,
        "gate": what_gate_would_do(finding),
        "at": kept.at,
        "callAt": kept.call_at if call and effect_of(policy, call.name) != "ask" else None,
        "cited": [*finding.also_at, *filter(None, [finding.asked_at])],
        "shouldAsk": finding.gate == "ask" or finding.rule in _LACKED_A_QUESTION,
        "argument": single and single.path,
        "choices": [*map(as_text, single.rule.choices)] if single else [],
        "changes": [*map(asdict, changes_for(kept, policy))],
    }


def _call_in_short(call: Call, policy: Policy) -> str:
    """The arguments that the policy governs name the record, wherever they stand in the call."""
    governed = [Argument(*each) for each in rules_for(policy, call.name).args.items()]
    values = {each.fact: each.values(call.args) for each in governed}
    values = values or {name: [value] for name, value in call.args.items()}
    pairs = (f"{name}={as_text(v)}" for name, all in values.items() for v in all if v is not None)
    return f"{call.name}({', '.join(pairs)})"


def _conversation(kept: KeptConversation, policy: Policy) -> Json:
    about = {"Conversation": kept.id, "From": kept.place, "Format": kept.format}
    about["Already known"] = ", ".join(f"{k}: {as_text(v)}" for k, v in kept.context.items())
    return {
        "about": [(name, text) for name, text in about.items() if text],
        "context": _intact(as_text(kept.context)),
        "whole": kept.whole,
        "steps": [_step(each, policy) for each in kept.steps],
    }


def _step(step: KeptStep, policy: Policy) -> Json:
    """`spoken`, `call` and `asked` give it as `askfirst check` plays it."""
    shown: Json = {"kind": step.kind, "index": step.index, "turn": step.turn, "text": written(step)}
    shown |= {key: True for key in ("failed", "subagent") if getattr(step, key)}
    if step.kind == "user" or (step.kind == "agent" and _is_heard(step)):
        return shown | {"spoken": True}
    args = as_data(step.text)
    if step.kind != "call" or not isinstance(args, dict):
        return shown | {"result": step.result}
    call = Call(name_in(policy, step.tool), args)
    shown["result"] = step.result and _intact(step.result)
    if (effect := effect_of(policy, call.name)) != "ask":
        return shown | {"call": [call.name, json.dumps(args)], "writes": effect == "write"}
    if step.result is None or step.failed or step.subagent:
        return shown
    questions = asks.questions_of(call)
    replies = asks.replies_in(step.result, questions)
    return shown | {"asked": ["\n".join(questions), "\n".join(replies)]}


def _is_heard(step: KeptStep) -> bool:
    """`check` takes all text for the end of a turn, so words beside a call would end a request."""
    return step.final or (not step.subagent and turn_kind(step.text) == "question")


def _intact(result: str) -> str:
    """The page writes control characters out, which must leave JSON as JSON."""
    if printable(result) == result:
        return result
    return json.dumps(data) if isinstance(data := as_data(result), dict | list) else result
