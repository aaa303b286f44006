"""An audit as one HTML file, on which a reader goes through the findings and marks them."""

import json
from typing import Any

from askfirst._audit.summary import Summary
from askfirst._drafting.claude_code import with_built_ins
from askfirst._gate import WORDING
from askfirst._models import Endpoint
from askfirst._render.audit import about_draft, gate_would, overview, reasons_of, share_of
from askfirst._render.audit_page.findings import findings_of
from askfirst._render.frame import render

_MOST_TOOLS = 50


def as_page(summary: Summary) -> str:
    tools = summary.by_tool.most_common(_MOST_TOOLS)
    kept_tools = (each.finding.tool for each in summary.kept.findings)
    return render(
        __name__,
        scripts=("conversation.js", "policy.js", "marks.js", "page.js"),
        summary=summary,
        overview=list(overview(summary)) if summary.speaking else [],
        about_draft=about_draft(summary),
        gate_would=gate_would,
        share_of=share_of,
        reasons_of=reasons_of,
        names={rule: WORDING[rule].title for rule in summary.by_rule},
        tools=tools,
        listed_tools=[(tool, tool) for tool in sorted({*filter(None, kept_tools)})],
        on_other_tools=summary.by_tool.total() - sum(count for _, count in tools),
        on_messages=summary.findings - summary.by_tool.total(),
        data={**findings_of(summary), "policy": json.dumps(_policy(summary))},
    )


def _policy(summary: Summary) -> dict[str, Any]:
    """As a user would write it, with the built-in tools that the logs show."""
    policy = with_built_ins(summary.policy)
    named = {n: t for n, t in policy.tools.items() if n in summary.policy.tools or summary.calls[n]}
    keys = policy.model_copy(update={"tools": named}).model_dump(mode="json", exclude_defaults=True)
    for name, tool in named.items():
        for path, rule in tool.args.items():
            # JSON makes text of a mapping's keys, and a list keeps a number a number.
            if rule.choices and not any(rule.choices.values()):
                keys["tools"][name]["args"][path]["choices"] = list(rule.choices)
    if policy.reader and policy.reader.base_url:  # The page gets sent on, and a URL may hold a key.
        keys["reader"]["base_url"] = Endpoint("", policy.reader.base_url, "").public_url
    return {"version": policy.version, "tools": {}} | keys
