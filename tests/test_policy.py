import pytest

from askfirst import Call, Gate, InputError, Policy


def load(tmp_path, text):
    path = tmp_path / "policy.yaml"
    path.write_text(text, "utf-8")
    return Policy.load(path)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("max_round: 3", ["line 1", "max_rounds"]),
        ("max_rounds: -1", ["line 1", "-1"]),
        ("version: 2", ["line 1", "format 2"]),
        ("tools:\n  pay:\n    efect: read", ["line 3", "effect"]),
        ("tools:\n  pay:\n    effect: reed", ["line 3", "reed", "read"]),
        ("tools:\n  pay:\n    provides: {zone: 'a b'}", ["line 3", "JMESPath"]),
        ("tools:\n  pay:\n    args:\n      amount: {}", ["line 4", "stated"]),
        ("tools:\n  pay:\n    args:\n      amount: {choices: a}", ["line 4", "list"]),
        ("tools:\n  pay:\n    args:\n      a[: {stated: true}", ["line 4", "JMESPath"]),
    ],
)
def test_a_fault_names_the_line_and_the_cure(tmp_path, text, parts):
    with pytest.raises(InputError) as caught:
        load(tmp_path, text)
    assert [part for part in ["policy.yaml", *parts] if part not in str(caught.value)] == []


def test_yes_and_no_are_strings(tmp_path):
    policy = load(tmp_path, "tools:\n  book:\n    args:\n      cover: {choices: [yes, no]}")
    [decision] = Gate(policy).review([Call("book")])
    assert decision.questions[0].options == ["yes", "no"]


def test_python_takes_the_same_structure(tmp_path):
    data = {"max_rounds": None, "tools": {"look": {"effect": "read"}}}
    from_file = load(tmp_path, "max_rounds: null\ntools:\n  look: {effect: read}")
    assert Policy.load(data) == Policy(**data) == from_file


def test_a_tool_with_nothing_under_it_has_no_rules(tmp_path):
    assert Gate(load(tmp_path, "tools:\n  pay:\n")).review([Call("pay")])[0].kind == "allow"
