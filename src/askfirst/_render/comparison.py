"""A comparison between two runs, in the terminal and as Markdown."""

from rich import box
from rich.console import Console
from rich.table import Table

from askfirst._evaluation.compare.check import MEASURES, Check, Comparison, Moved
from askfirst._render.console import say
from askfirst._render.markdown import escape
from askfirst._render.markdown import table as markdown_table
from askfirst._text import one_line

_MOST_IN_TERMINAL, _MOST_IN_MARKDOWN = 20, 100
_ROWS = {
    "passes": "Passes",
    "over_ask": "Over-asking",
    "under_ask": "Under-asking",
    "under_ask_without_gate": "  without the gate",
}


def set_up(comparison: Comparison) -> str:
    old, new = (
        side["name"] + (f" ({side['agent']})" if "agent" in side else "")
        for side in (comparison.old, comparison.new)
    )
    corrected = any(each and each.p_corrected is not None for each in comparison.checks.values())
    note = " Each p is corrected for testing several measures." if corrected else ""
    return f"Old: {old}. New: {new}. Arm: {comparison.arm}.{note}"


def p_value(check: Check) -> str:
    p = check.p if check.p_corrected is None else check.p_corrected
    return f"{p:.3f}" if p >= 0.001 else "<0.001"


def _rows(comparison: Comparison) -> list[list[str]]:
    rows = [["", "cases", "old", "new", "better", "worse", "p", "result"]]
    for name, check in comparison.checks.items():
        if check:
            counts = [f"{len(each):,}" for each in (check.better, check.worse)]
            rates = [f"{check.old:.0%}", f"{check.new:.0%}"]
            result = "FAIL" if check.result == "fail" else check.result
            rows.append([_ROWS[name], f"{check.cases:,}", *rates, *counts, p_value(check), result])
        else:
            rows.append([_ROWS[name], *["-"] * 6, "no data"])
    return rows


def _change(moved: Moved) -> str:
    def listed(names: list[str]) -> str:
        implied = "under_ask_without_gate" if "under_ask" in names else None
        return ", ".join(MEASURES[name] for name in names if name != implied)

    ways = {"worse": moved.worse, "better": moved.better}
    return "; ".join(f"{way} on {listed(names)}" for way, names in ways.items() if names)


def show_comparison(console: Console, comparison: Comparison) -> None:
    if moved := comparison.moved:
        say(console, "Cases that moved:", "bold")
        for each in moved[:_MOST_IN_TERMINAL]:
            say(console, f"  {one_line(each.case, 60)}  {_change(each)}")
            if detail := [one_line(text, 100) for text in (each.prompt, each.reason) if text]:
                say(console, f"      {'  '.join(detail)}", "dim")
        if (more := len(moved) - _MOST_IN_TERMINAL) > 0:
            say(console, f"  and {more:,} more, which --json lists.")
        console.print()
    say(console, set_up(comparison), "dim")
    head, *rows = _rows(comparison)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(head):
        table.add_column(name, justify="right" if place else "left")
    for row in rows:
        table.add_row(*row, style="red" if row[-1] == "FAIL" else None)
    console.print(table)
    for warning in comparison.warnings:
        say(console, f"Warning: {warning}", "yellow")
    say(console, comparison.conclusion, "bold")


def comparison_as_markdown(comparison: Comparison) -> str:
    blocks = [
        "# Is the new run worse?",
        f"**{escape(comparison.conclusion)}**",
        markdown_table(_rows(comparison)),
    ]
    if comparison.warnings:
        blocks += ["## Warnings", "\n".join(f"- {escape(line)}" for line in comparison.warnings)]
    if moved := comparison.moved:
        rows = [[e.case, _change(e), e.prompt or "", e.reason or ""] for e in moved]
        head = ["case", "change", "request", "why it fails"]
        blocks += ["## Cases that moved", markdown_table([head, *rows[:_MOST_IN_MARKDOWN]])]
        if (more := len(rows) - _MOST_IN_MARKDOWN) > 0:
            blocks.append(f"And {more:,} more, which the JSON lists.")
    return "\n\n".join([*blocks, escape(set_up(comparison))]) + "\n"
