"""A comparison between two runs as JUnit XML: one test for each measure."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from askfirst._evaluation.compare.check import MEASURES, Check, Comparison
from askfirst._render.comparison import p_value, set_up
from askfirst._text import printable

_NOT_XML = re.compile("[\ufffe\uffff]")


def as_junit(comparison: Comparison) -> str:
    """An inconclusive measure is skipped, and a comparison with no verdict is an error."""
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="askfirst compare")

    def test(name: str) -> Element:
        return SubElement(suite, "testcase", classname=f"askfirst.{comparison.arm}", name=name)

    for name, check in comparison.checks.items():
        if check is None:
            SubElement(test(name), "skipped", message="The runs hold no data for this measure.")
            continue
        case, message = test(name), _message(MEASURES[name], check)
        details = _clean("\n".join([message, *_moved(comparison, name)]))
        if check.result == "fail":
            SubElement(case, "failure", message=message).text = details
            continue
        if check.result == "inconclusive":
            SubElement(case, "skipped", message=message)
        SubElement(case, "system-out").text = details
    if comparison.unmet:
        SubElement(test("cases"), "failure", message=_clean(" ".join(comparison.unmet)))
    if comparison.verdict is None:
        SubElement(test("verdict"), "error", message=_clean(comparison.conclusion))
    notes = [set_up(comparison), *(f"Warning: {each}" for each in comparison.warnings)]
    SubElement(suite, "system-out").text = _clean("\n".join([*notes, comparison.conclusion]))
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for count, tag in tags.items():
        suite.set(count, str(len(list(suite.iter(tag)))))
    indent(root)
    return tostring(root, "utf-8", xml_declaration=True).decode() + "\n"  # type: ignore[no-any-return]


def _message(measure: str, check: Check) -> str:
    return (
        f"{check.result.capitalize()}: {measure} went from {check.old:.0%} to {check.new:.0%}. "
        f"Of {check.cases:,} cases, {len(check.worse):,} are worse and {len(check.better):,} "
        f"better (p {p_value(check)})."
    )


def _moved(comparison: Comparison, name: str) -> list[str]:
    return [
        f"{'worse' if name in each.worse else 'better'}: {each.case}  {each.prompt or ''}".rstrip()
        for each in comparison.moved
        if name in each.worse or name in each.better
    ]


def _clean(text: str) -> str:
    return _NOT_XML.sub("\ufffd", printable(text))
