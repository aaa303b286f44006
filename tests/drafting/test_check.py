"""A policy is held against its tools before anything runs."""

import pytest
from suites import agent, clear

TOOLS = """
from typing_extensions import TypedDict

class Customer(TypedDict):
    customer_id: str
    email: str

class Found(TypedDict):
    matches: list[Customer]
    match_count: int

class Line(TypedDict):
    sku: str

def find_customers(name: str) -> Found: ...
def refund(customer_id: str, lines: list[Line]): ...
def check_access(customer_id: str) -> bool: ...

TOOLS = [find_customers, refund, check_access]
"""
POLICY = """\
entities:
  customer: {ask_for: [email], private: [email]}
tools:
  find_customers:
    effect: read
    finds: {entity: customer, records: matches, id: customer_id, total: match_count, by: name}
  check_access: {effect: read}
  refund:
    args:
      customer_id: {entity: customer}
      lines[].sku: {stated: true}
    after:
      - {tool: check_access, same: [customer_id], when: "@"}
"""
BUILT_IN = {"model": "openai:scripted"}
OWN = agent("return 1200")


@pytest.fixture
def run(project, server):
    def run(old="", new="", *, agent=BUILT_IN, tools=TOOLS):
        assert old in POLICY
        project.write("policy.yaml", POLICY.replace(old, new))
        project.suite(agent, [clear()], tools=tools, policy="policy.yaml")
        return project.cli("eval", "--json", "--arms", "guess")

    return run


def about_the_policy(done):
    return [each for each in done.json["warnings"] if "policy.yaml" in each]


def test_a_policy_that_fits_earns_no_warning(run):
    assert about_the_policy(run()) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  refund:", "  refnud:", "line 8: there is no tool named refnud. Did you mean refund?"),
        ("  refund:", "  pay:", "line 8: there is no tool named pay. Remove this, or add the"),
        ("tool: check_access", "tool: check_acess", "line 13: there is no tool named check_acess"),
        (
            "customer_id: {",
            "customerid: {",
            "line 10: refund has no argument customerid. Did you mean customer_id?",
        ),
        ("[].sku", "[].colour", "line 11: refund has no argument lines[].colour. Use one of 'sku'"),
        ("lines[].sku", "lines.sku", "line 11: refund has no argument lines.sku. sku would be in"),
        ("same: [customer_id]", "same: [lines]", "line 13: check_access has no argument lines"),
        ("by: name", "by: nam", "line 6: find_customers has no argument nam. Did you mean name?"),
    ],
)
def test_an_unknown_name_stops_the_run(project, run, old, new, message):
    done = run(old, new)
    assert done.status == 2
    assert f"policy.yaml, {message}" in done.err
    assert project.cli("report").status == 2


@pytest.mark.parametrize(
    ("old", "new", "parts"),
    [
        (
            "      customer_id: {entity: customer}\n",
            "",
            ["line 8", "has no rule", "`customer_id: {entity: customer}`"],
        ),
        ("entities:\n", "entities:\n  order: {}\n", ["line 2", "no tool finds", "{entity: order}"]),
        ("records: matches", "records: match", ["line 6", "Did you mean matches?"]),
    ],
)
def test_a_likely_gap_is_a_warning_before_and_after_the_run(run, old, new, parts):
    done = run(old, new)
    [warning] = about_the_policy(done)
    assert [part for part in parts if part not in warning] == []
    assert f"Warning: policy.yaml, {parts[0]}" in done.err


@pytest.mark.parametrize(
    ("tool", "warned"),
    [
        ("def find_customer(name: str) -> Customer: ...", True),
        ("def find_customer(name: str) -> Customer | None: ...", True),
        ("def find_customer(name: str): ...", True),
        ('def search_customers(query: str): "Returns the best match."', True),
        ("def find_customer(name: str) -> list[Customer]: ...", False),
        ("def find_customer(name: str) -> Found: ...", False),
        ("def find_customer(name: str, email: str) -> Customer: ...", False),
        ("def search_customers(name: str): ...", False),
        ("def find_customer(name: str) -> dict: return {'name': name}", True),
        ("def find_customer(name: str) -> dict: return askfirst.lookup_result([])", False),
        ("def find_customer(name: str): return {'matches': [], 'match_count': 0}", False),
    ],
)
def test_a_name_search_that_hides_namesakes(project, tool, warned):
    project.write("tools.py", f"{TOOLS}\n{tool}\nTOOLS = [{tool[4:].partition('(')[0]}, refund]")
    assert (
        "a namesake would go unseen" in project.cli("init", "--tools", "tools.py:TOOLS").err
    ) is warned


def test_a_tool_with_keyword_arguments_takes_any(run):
    assert run("by: name", "by: city", tools=TOOLS.replace("name: str", "**by")).status == 0


def test_an_agent_may_have_tools_of_its_own(run):
    extra = ("tools:\n", "tools:\n  refunds: {effect: read}\n")
    assert about_the_policy(run(*extra, agent=f"{OWN}\ndef refunds(): ...")) == []
    [warning] = about_the_policy(run(*extra, agent=OWN))
    assert "line 4: there is no tool named refunds" in warning


def test_a_slip_stops_an_agent_of_the_users_own_too(run):
    done = run("  refund:", "  refundd:", agent=OWN)
    assert (done.status, "Did you mean refund?" in done.err) == (2, True)


def test_another_case_may_get_other_tools(run):
    manager = """
from contextlib import contextmanager

@contextmanager
def TOOLS(context):
    yield [find_customers, check_access, *([refund] if context.get("staff") else [])]
"""
    assert run(tools=TOOLS + manager).status == 0


def test_a_policy_inside_the_suite_has_the_suites_lines(project):
    project.suite(OWN, policy={"tools": {"revenue": {"args": {"bases": {"stated": True}}}}})
    error = project.cli("eval").err
    assert "askfirst.yaml, line" in error
    assert "revenue has no argument bases. Did you mean basis?" in error


def test_a_policy_is_checked_without_a_suite(project):
    project.write("tools.py", TOOLS)
    project.write("mine.yaml", POLICY)
    command = ("init", "--tools", "tools.py:TOOLS", "--check", "mine.yaml")
    assert project.cli(*command) == (0, "mine.yaml fits the tools.\n", "")
    project.write("mine.yaml", POLICY.replace("  refund:", "  pay:"))
    assert project.cli(*command).status == 2
