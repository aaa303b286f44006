import pytest

from askfirst._messages import Call, ToolSpec
from askfirst._models import UNREADABLE_ARGS
from askfirst._models.calls import NAMELESS, fitted, split_calls

A, B = '{"name": "a", "arguments": {"x": 1}}', '{"name": "b"}'
BOTH = [Call("a", {"x": 1}), Call("b")]


@pytest.mark.parametrize(
    ("output", "text", "calls"),
    [
        ("Gross or net?", "Gross or net?", []),
        (f"<tool_call>[{A}, {B}]</tool_call>", "", BOTH),
        (f"<tool_call>[{A}], [{B}]</tool_call>", "", BOTH),
        (f"So. <tool_call>\n{A}\n</tool_call><tool_call>[{B}]</tool_call>Done", "So. Done", BOTH),
        (f"<tool_call>[{A}]<tool_call>[{B}]", "", BOTH),
        (f"<tool_call>[{A}, {B}]]</tool_call>", "", BOTH),
        (f"<tool_call>[{A[:-1]}]</tool_call>", "", BOTH[:1]),
        ("<tool_call>[]</tool_call>No tool fits.", "No tool fits.", []),
        (
            '<tool_call>[{"name": "a", "arguments": {"x": "</tool_call>"}}]</tool_call>',
            "",
            [Call("a", {"x": "</tool_call>"})],
        ),
        (
            '<tool_call>[{"name": "a", "arguments": [1]}]</tool_call>',
            "",
            [Call("a", {UNREADABLE_ARGS: "[1]"})],
        ),
        (
            '<tool_call>[{"name": "a", "argu',
            "",
            [Call("a", {UNREADABLE_ARGS: '[{"name": "a", "argu'})],
        ),
        ("<tool_call>what</tool_call>", "", [Call(NAMELESS, {UNREADABLE_ARGS: "what"})]),
    ],
)
def test_a_call_block_never_comes_back_as_text(output, text, calls):
    assert split_calls(output) == (text, calls)


def test_a_call_that_ends_the_reply_on_lines_of_its_own_needs_no_tags():
    call = '{"name": "refund", "arguments": {"id": 1}}'
    assert split_calls(call) == split_calls(f"[{call}]\n") == ("", [Call("refund", {"id": 1})])
    spread = '{\n  "name": "refund",\n  "arguments": {\n    "id": 1\n  }\n}'
    assert split_calls(f"On it.\n{spread}") == ("On it.", [Call("refund", {"id": 1})])
    assert split_calls(f"I could run {call}") == (f"I could run {call}", [])
    assert split_calls('{"name": "Sam"}') == ('{"name": "Sam"}', [])


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ({"properties": {"id": 1}, "required": ["id"]}, {"id": 1}),
        ({"id": 1, "email": "a@example.com"}, {"id": 1}),
        ({"id": 1, "bases": "net"}, {"id": 1, "bases": "net"}),
        ({"order": 1}, {"order": 1}),
    ],
)
def test_what_a_small_model_copies_into_a_call_is_dropped_and_a_slip_is_not(given, kept):
    schema = {"properties": {"id": {}, "basis": {}}, "required": ["id"]}
    assert fitted(Call("a", given), [ToolSpec("a", "", schema)]).args == kept
