from pathlib import Path

import pytest
from pydantic import BaseModel

from askfirst import Call, Gate, InputError, Policy
from askfirst._evaluation.suite.imports import UserCode
from askfirst._evaluation.suite.keys import SuiteFile
from askfirst._evaluation.suite.load import load_suite
from askfirst._files.documents import read_yaml

HERE = Path(__file__).parent


def open_suite(path):
    with UserCode(path.parent) as code:
        return load_suite(path, code, columns={})


def keys_in(value, attribute):
    """The keys that the models within a value have, or that were set on them."""
    if isinstance(value, BaseModel):
        own = type(value).model_fields if attribute == "all" else value.model_fields_set
        return {f"{type(value).__name__}.{key}" for key in own} | keys_in(vars(value), attribute)
    parts = value.values() if isinstance(value, dict) else value
    is_holder = isinstance(value, dict | list | tuple)
    return {key for part in parts for key in keys_in(part, attribute)} if is_holder else set()


def test_a_policy_of_format_1_opens_and_rules():
    policy = Policy.load(HERE / "policy_1.yaml")
    refund = policy.tools["refund"]
    assert refund.args["method"].choices == {
        "card": ("original payment",),
        "voucher": ("store credit",),
    }
    assert list(refund.args["receipt"].choices) == ["yes", "no"]
    assert policy.tools["find_customers"].finds[0].by == ("name", "email")
    [decision] = Gate(policy).review([Call("list_orders", {"customer_id": "C-1"})])
    assert (decision.rule, decision.questions[0].fact) == ("unresolved_target", "email")


def test_a_suite_of_format_1_opens(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    suite = open_suite(HERE / "suite_1.yaml")
    [case] = suite.cases
    assert (case.should_ask, case.should_ask_2, case.context) == (
        True,
        False,
        {"today": "2030-01-15"},
    )
    assert (case.expect.call.args, case.expect.not_contains) == ({"method": "card"}, ("voucher",))
    assert (suite.policy.max_rounds, suite.max_steps, len(suite.models)) == (3, 12, 3)
    own = open_suite(HERE / "suite_1_python.yaml")
    assert (own.function(None), own.policy.max_rounds, own.user) == ("It ships today.", None, None)


def test_the_fixtures_use_every_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    suite = open_suite(HERE / "suite_1.yaml")
    files = [read_yaml(path).validate(SuiteFile) for path in HERE.glob("suite_1*.yaml")]
    policies = [Policy.load(path) for path in HERE.glob("policy_1*.yaml")]
    later = open_suite(HERE / "suite_1_command.yaml")
    opened = [policies, suite.cases, later.cases, files]
    assert keys_in(opened, "all") - keys_in(opened, "set") == set()


@pytest.mark.parametrize("load", [Policy.load, open_suite])
def test_a_newer_format_is_refused_as_such_and_not_for_its_keys(tmp_path, load):
    (tmp_path / "a.yaml").write_text("new_key: 1\nversion: 2\n")
    with pytest.raises(InputError) as caught:
        load(tmp_path / "a.yaml")
    assert str(caught.value).endswith(
        "a.yaml, line 2: this is in format 2, and this release reads up to format 1. "
        "Upgrade askfirst."
    )
    assert "new_key" not in str(caught.value)
