"""The tools that Claude Code and the Claude Agent SDK bring with them."""

from askfirst._policy import Policy, rules_for

ASK = "AskUserQuestion"
STRUCTURED = "StructuredOutput"
SUBAGENT = ("Agent", "Task")
"""One tool, which the CLI lists under its older name. Each call of the subagent's is reviewed."""
_READS = (
    *SUBAGENT,
    "CronList",
    "Glob",
    "Grep",
    "ListAgents",
    "ListMcpResourcesTool",
    "LSP",
    "Read",
    "ReadMcpResourceTool",
    "Skill",
    STRUCTURED,
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskUpdate",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
)
_EDITS = ("Edit", "Write", "NotebookEdit")
BUILT_IN = {*_READS, *_EDITS, ASK, "Bash"}
CODING_POLICY = Policy.load(
    {"tools": {name: {"after": {"tool": "Read", "same": "file_path"}} for name in _EDITS}}
)


def with_built_ins(policy: Policy) -> Policy:
    """`policy`, in which a built-in tool that only reads says so, unless it says otherwise."""
    reads = {
        name: rules.model_copy(update={"effect": "read"})
        for name in _READS
        if (rules := rules_for(policy, name)).effect is None
    }
    return policy.model_copy(update={"tools": policy.tools | reads})


def named_in(policy: Policy) -> set[str]:
    entries = [*policy.before_answer, *(e for tool in policy.tools.values() for e in tool.after)]
    return {*policy.tools, *(entry.tool for entry in entries)}


def name_in(policy: Policy, tool: str) -> str:
    """A policy may leave `mcp__SERVER__` out, and then serves every other stack as well."""
    known = named_in(policy) - BUILT_IN
    return bare(tool) if tool not in known and bare(tool) in known else tool


def bare(tool: str) -> str:
    return tool.split("__", 2)[-1] if tool.startswith("mcp__") else tool
