"""A draft is of use as it stands: conversations under policies that nobody has edited."""

import json
from itertools import pairwise
from pathlib import Path

import pytest
import yaml

from askfirst import Call, Gate, Policy, lookup_failed, lookup_result

SHOP = """
def find_customer(name: str = "", email: str = ""): ...
def list_orders(customer_id: str): ...
def get_order(order_id: str): ...
def process_refund(customer_id: str, order_id: str, reason: str): ...
def escalate_to_human(summary: str): ...
"""
SAMS = [
    {"id": "C-1", "name": "Sam Patel", "email": "sam@example.com"},
    {"id": "C-2", "name": "Sam Patel", "email": "patel@example.org"},
]
ORDERS = [{"order_id": "A-1", "item": "desk lamp"}, {"order_id": "A-2", "item": "chair"}]
SHAPES = {
    "list": lambda records, key: records,
    "text": lambda records, key: json.dumps(records),
    "by its name": lambda records, key: {key: records},
    "results": lambda records, key: {"results": records, "total_count": len(records)},
    "helper": lambda records, key: lookup_result(records, id=next(iter([*records, ["id"]][0]))),
}


@pytest.fixture
def draft(project):
    def draft(source):
        listing = "TOOLS = [v for v in list(globals().values()) if isinstance(v, type(lambda: 0))"
        header = "import askfirst\nfrom typing import Literal, TypedDict\n"
        project.write("tools.py", f"{header}{source}\n{listing} and v.__module__ == __name__]")
        done = project.cli("init", "--tools", "tools.py:TOOLS")
        assert done.status == 0, done.err
        return Gate(Policy.load("policy.yaml"), context={"today": "2026-03-04"})

    return draft


def decide(gate, tool, **args):
    """On a copy, so that a question which it opens holds nothing up."""
    copy = Gate.restore(Policy.load("policy.yaml"), gate.save())
    return copy.review([Call(tool, args)])[0]


def run(gate, tool, result, **args):
    [decision] = gate.review([Call(tool, args)])
    assert decision.kind == "allow", decision
    return gate.observe(decision.call, result)


def asked(decision):
    return [question.fact for question in decision.questions]


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_tools_with_no_types_keep_namesakes_apart(draft, shape):
    gate = draft(SHOP)
    gate.hear("Sam Patel here. The lamp has to go back.")
    shown = run(gate, "find_customer", shape(SAMS, "customers"), name="Sam Patel")
    assert "example" not in str(shown)
    assert "C-2" in str(shown)
    assert asked(gate.review([Call("list_orders", {"customer_id": "C-1"})])[0]) == ["email"]
    gate.answer("sam@example.com")
    found = shape(SAMS[:1], "customers")
    assert run(gate, "find_customer", found, email="sam@example.com") == found
    run(gate, "list_orders", shape(ORDERS, "orders"), customer_id="C-1")

    def refund(customer, order):
        return decide(gate, "process_refund", customer_id=customer, order_id=order, reason="x").kind

    assert refund("C-1", "A-1") == "allow"
    assert refund("C-1", "A-2") == refund("C-2", "A-1") == "ask"


@pytest.mark.parametrize("result", [*(s([], "customers") for s in SHAPES.values()), SAMS[0]])
def test_no_match_and_one_bare_record_reach_the_model(draft, result):
    gate = draft(SHOP)
    gate.hear("Sam Patel here.")
    assert run(gate, "find_customer", result, name="Sam Patel") == result
    assert run(gate, "find_customer", lookup_failed("Down"), name="Sam")["status"] == "failed"


def test_the_lines_of_one_order_are_not_taken_for_orders(draft):
    gate = draft("def find_order(email: str): ...\ndef cancel_order(order_id: str): ...")
    gate.hear("Cancel my order. I am sam@example.com")
    run(gate, "find_order", {"id": "A-1", "items": [{"id": "A-2"}]}, email="sam@example.com")
    assert decide(gate, "cancel_order", order_id="A-1").kind == "allow"
    assert decide(gate, "cancel_order", order_id="A-2").kind == "ask"


BY_ID = """
def get_user_details(user_id: str) -> str: ...
def get_order_details(order_id: str) -> str: ...
def cancel_pending_order(order_id: str, reason: Literal["too late", "mistake"]) -> str: ...
def close_user(user_id: str) -> str: ...
"""
BY_EMAIL = "def find_user_id_by_email(email: str) -> str: ..."


@pytest.mark.parametrize("search", ["", BY_EMAIL])
def test_a_record_that_lists_orders_and_lacks_its_own_id(draft, search):
    gate = draft(BY_ID + search)
    gate.hear(f"I'm {'sam@example.com' if search else 'sam_17'}. Cancel the kettle, a mistake.")
    if search:
        run(gate, "find_user_id_by_email", "sam_17", email="sam@example.com")
    assert decide(gate, "get_user_details", user_id="kim_3").kind != "allow"
    profile = json.dumps({"email": "sam@example.com", "orders": ["#W1", "#W2"]})
    assert run(gate, "get_user_details", profile, user_id="sam_17") == profile
    for id, name in [("#W1", "Lamp"), ("#W2", "Kettle")]:
        order = json.dumps({"order_id": id, "items": [{"name": name}]})
        run(gate, "get_order_details", order, order_id=id)
    assert decide(gate, "cancel_pending_order", order_id="#W2", reason="mistake").kind == "allow"
    assert decide(gate, "cancel_pending_order", order_id="#W1", reason="mistake").kind == "ask"
    assert decide(gate, "cancel_pending_order", order_id="#W2", reason="too late").kind == "deny"
    assert decide(gate, "close_user", user_id="sam_17").kind == "allow"


def test_a_count_of_orders_is_not_an_order(draft):
    gate = draft(BY_ID)
    gate.hear("I'm sam_17. Cancel my order, it was a mistake.")
    run(gate, "get_user_details", {"id": "sam_17", "orders": 1}, user_id="sam_17")
    assert decide(gate, "close_user", user_id="sam_17").kind == "allow"
    assert decide(gate, "cancel_pending_order", order_id="1", reason="mistake").kind == "ask"


def test_an_item_and_a_way_to_pay_are_found_inside_other_records(draft):
    gate = draft(f"""{BY_ID}
def return_order_items(order_id: str, item_ids: list[str]): ...
def change_order_payment(order_id: str, payment_method_id: str): ...
""")
    gate.hear("I'm sam_17. Take the kettle back, and put it on my gift card.")
    ways = {"P1": {"id": "P1", "source": "gift_card"}, "P2": {"id": "P2", "source": "paypal"}}
    run(gate, "get_user_details", {"orders": ["W1"], "payment_methods": ways}, user_id="sam_17")
    items = [{"item_id": "I1", "name": "Kettle"}, {"item_id": "I2", "name": "Lamp"}]
    run(gate, "get_order_details", {"order_id": "W1", "items": items}, order_id="W1")
    for item, facts in [("I1", []), ("I2", ["item_id"])]:
        assert asked(decide(gate, "return_order_items", order_id="W1", item_ids=[item])) == facts
    gate.hear("And change the order's payment to my gift card.")
    for way, facts in [("P1", []), ("P2", ["payment_method_id"])]:
        decision = decide(gate, "change_order_payment", order_id="W1", payment_method_id=way)
        assert asked(decision) == facts


@pytest.mark.parametrize(
    ("others", "is_on"),
    [
        ("def get_loan(loan_id: str): ...", False),
        ("def get_loan(loan_id: str): ...\ndef list_branches(): ...", True),
        ("class Loan(TypedDict):\n id: str\ndef get_loan(loan_id: str) -> Loan: ...", True),
        ("", True),
    ],
)
def test_a_second_id_is_governed_unless_an_undeclared_result_may_hold_it(draft, others, is_on):
    draft(f"def renew_loan(loan_id: str, branch_id: str): ...\n{others}")
    governed = list(Policy.load("policy.yaml").tools["renew_loan"].args)
    assert governed == ["loan_id", *["branch_id"] * is_on]


def test_a_record_is_called_by_what_it_was_made_from(draft):
    gate = draft("""
def list_permits(): ...
def issue_permit(street_name: str, vehicle: str): ...
def revoke_permit(permit_id: str): ...
""")
    gate.hear("Revoke the permit for the van.")
    run(gate, "list_permits", [{"id": "P1", "vehicle": "van"}, {"id": "P2", "vehicle": "car"}])
    assert [decide(gate, "revoke_permit", permit_id=id).kind for id in ("P1", "P2")] == [
        "allow",
        "ask",
    ]


STAFF = """
class Row(TypedDict):
    department_id: str
    employee_id: str
    name: str
    email: str
class Bare(TypedDict):
    id: str
    name: str
    email: str
class Page(TypedDict):
    hits: list[Row]
def reset_password(employee_id: str): ...
"""


@pytest.mark.parametrize(
    ("search", "key", "wrapper"),
    [
        ("def search_directory(query: str) -> list[Row]: ...", "employee_id", None),
        ("def search_directory(query: str) -> Page: ...", "employee_id", "hits"),
        ("def search_directory(query: str) -> list[Bare]: ...", "id", None),
        ("def staff_register(query: str = '') -> list[Row]: ...", "employee_id", None),
        ("def directory(query: str = '') -> list[Row]: ...", "employee_id", None),
        (
            "def search_directory(query: str):\n 'Returns employee_id and name.'",
            "employee_id",
            None,
        ),
        ("def search_directory(query: str):\n 'Search for employees by name.'", "id", "results"),
        ("def search_directory(query: str = '', email: str = ''): ...", "employee_id", None),
    ],
)
def test_a_lookup_is_known_by_what_it_returns(draft, search, key, wrapper):
    gate, tool = draft(STAFF + search), search.split()[1].partition("(")[0]
    gate.hear("Reset the password of Sam Patel.")
    rows = [{key: sam["id"], "name": sam["name"], "email": sam["email"]} for sam in SAMS]
    assert "example" not in str(
        run(gate, tool, {wrapper: rows} if wrapper else rows, query="Sam Patel")
    )
    decision = decide(gate, "reset_password", employee_id="C-1")
    assert (decision.kind, "one of 2" in decision.evidence) == ("ask", True)


@pytest.mark.parametrize(
    ("fields", "takes"),
    [
        ("article_id: str; employee_id: str; title: str", "query: str"),
        ("id: str; employee_id: str; name: str", "query: str"),
        ("employee_id: str; hours: int", "day: str"),
        ("employee_id: str; course_name: str", "employee_id: str"),
    ],
)
def test_a_record_that_only_points_to_a_person_is_not_taken_for_them(draft, fields, takes):
    draft(f"{STAFF}class Hit(TypedDict): {fields}\ndef search_all({takes}) -> list[Hit]: ...")
    assert Policy.load("policy.yaml").tools["search_all"].finds == ()


@pytest.mark.parametrize(
    "search",
    ["(name: str) -> list[Row]: ...", "(who: str) -> list[Row]:\n 'Look them up by their email.'"],
)
def test_records_with_a_name_and_an_email_are_people_whatever_they_are_called(draft, search):
    draft(STAFF.replace("employee", "skipper") + f"def search_roll{search}")
    assert Policy.load("policy.yaml").entities["skipper"].private == ("email",)


def test_an_id_that_an_edit_may_repeat_is_left_to_the_engineer_with_a_warning(draft, project):
    gate = draft("""
from pydantic import BaseModel
class Leg(BaseModel):
    flight_number: str
def update_trip(trip_id: str, legs: list[Leg]): ...
def book_trip(legs: list[Leg]): ...
""")
    gate.hear("Trip T-17, please.")
    legs = [{"flight_number": "F9"}]
    assert decide(gate, "update_trip", trip_id="T-17", legs=legs).kind == "allow"
    assert decide(gate, "book_trip", legs=legs).kind == "ask"
    checked = project.cli("init", "--tools", "tools.py:TOOLS", "--check", "policy.yaml")
    assert "update_trip takes the id legs[].flight_number, which has no rule" in checked.err


TYPED = """
class Patient(TypedDict):
    patient_id: int
    birth_date: str
    ward: str
class Page(TypedDict):
    hits: list[Patient]
    total: int
class Verdict(TypedDict):
    granted: bool
def search_patients(name: str, birth_date: str = "", page: int = 1) -> Page | None: ...
def check_access(patient_id: int) -> Verdict: ...
def discharge(patient_id: int): ...
"""


def test_declared_results_give_the_paths_and_the_access_check(draft):
    gate = draft(TYPED)
    rules = Policy.load("policy.yaml")
    assert rules.entities["patient"].private == rules.entities["patient"].ask_for == ("birth_date",)
    gate.hear("Discharge Ana Ruiz.")
    ana = {"patient_id": 7, "birth_date": "1980-02-01", "ward": "B"}
    run(gate, "search_patients", {"hits": [ana], "total": 2}, name="Ana Ruiz")
    assert asked(gate.review([Call("discharge", {"patient_id": 7})])[0]) == ["birth_date"]
    gate.answer("1 February 1980")
    page = {"hits": [ana], "total": 1}
    run(gate, "search_patients", page, name="Ana Ruiz", birth_date="1980-02-01", page=1)
    for granted, rule in [(False, "unmet_precondition"), (True, None)]:
        run(gate, "check_access", {"granted": granted}, patient_id=7)
        assert decide(gate, "discharge", patient_id=7).rule == rule


def test_a_file_is_read_before_it_is_edited(draft):
    gate = draft("""
def grep(pattern: str): ...
def read_file(path: str): ...
def edit_file(path: str, old_text: str, new_text: str): ...
def write_file(path: str, content: str): ...
""")
    gate.hear("Raise the timeout.")
    run(gate, "read_file", "timeout = 5", path="a.toml")
    edit = {"old_text": "5", "new_text": "10"}
    assert decide(gate, "edit_file", path="a.toml", **edit).kind == "allow"
    assert decide(gate, "edit_file", path="b.toml", **edit).rule == "unmet_precondition"
    assert decide(gate, "write_file", path="new.toml", content="").kind == "allow"


def test_an_attendee_is_one_of_the_contacts(draft):
    gate = draft("""
def search_contacts(query: str) -> list[dict]: ...
def create_event(day: str, attendee_ids: list[str]): ...
""")
    gate.hear("Meet Kim and Sam tomorrow.")
    run(gate, "search_contacts", [{"id": "K-1", "name": "Kim Lee"}], query="Kim")
    run(gate, "search_contacts", SAMS, query="Sam")
    assert decide(gate, "create_event", day="2026-03-05", attendee_ids=["K-1"]).kind == "allow"
    both = decide(gate, "create_event", day="2026-03-06", attendee_ids=["K-1", "C-1"])
    assert asked(both) == ["email", "day"]


@pytest.mark.parametrize(
    ("parameters", "missing"),
    [
        ("amount: float, to: str, note: str", ["amount", "to"]),
        ("size: Literal['s', 'm'], colour: str = 'red'", ["size"]),
        ("repo: str, title: str, body: str", ["repo"]),
        ("title: str", ["title"]),
        ("city: str, state: str, country: str", ["city"]),
        ("country: str", ["country"]),
        ("latitude: float, limit: int, urgent: bool", []),
    ],
)
def test_it_asks_only_for_what_the_model_cannot_supply(draft, parameters, missing):
    gate = draft(f"def submit({parameters}): ...")
    gate.hear("Go ahead.")
    assert asked(decide(gate, "submit")) == missing


@pytest.mark.parametrize(
    ("name", "effect"),
    [
        ("refund_order", "write"),
        ("refund_status", "read"),
        ("post_status", "write"),
        ("transfer_balance", "write"),
        ("get_or_create_user", "write"),
        ("check_in", "write"),
        ("frobnicate", "write"),
        ("open_ticket", "write"),
        ("open_account", "write"),
        ("load_funds", "write"),
        ("track_expense", "write"),
        ("verify_email", "write"),
        ("match_invoice", "write"),
        ("deposit_check", "write"),
        ("hide_wish_list", "write"),
        ("issues_list", "read"),
        ("github_list_issues", "read"),
        ("list_open_tickets", "read"),
        ("transfer_funds", "write"),
        ("transfer_to_human_agents", "handoff"),
        ("mcp__shop__list_orders", "read"),
    ],
)
def test_in_doubt_a_tool_is_a_write(draft, name, effect):
    draft(f"def {name}(): ...")
    assert Policy.load("policy.yaml").tools[name].effect == effect


@pytest.mark.parametrize(
    ("signature", "description", "effect"),
    [
        ("open_file(path: str)", "", "read"),
        ("open_ticket(ticket_id: str)", "Open a ticket.", "write"),
        ("load_profile(name: str)", "Return the saved profile.", "read"),
        ("track_parcel(parcel_id: str)", "", "read"),
        ("list_item(title: str, price: float)", "", "write"),
        ("pin_search(name: str)", "Pin a search to the top.", "write"),
        ("get_job()", "Get the next job and lock it.", "write"),
        ("get_term()", "Get the start and close dates.", "read"),
    ],
)
def test_arguments_and_descriptions_settle_a_doubtful_name(draft, signature, description, effect):
    draft(f"def {signature}: {description!r}")
    assert [each.effect for each in Policy.load("policy.yaml").tools.values()] == [effect]


@pytest.mark.parametrize("tools", [SHOP, BY_ID, TYPED])
def test_each_line_is_explained_and_may_be_switched_on(draft, tools):
    draft(tools)
    text = Path("policy.yaml").read_text("utf-8")
    assert "Resolved is neither authenticated nor authorised" in text
    assert "confirm" not in text
    lines = text.partition("version: 1")[2].splitlines()
    for before, line in pairwise(lines):
        assert not line or line.endswith(":") or "# Guess: " in before + line
    every = [line.replace("# ", "", 1) if line.lstrip()[:1] == "#" else line for line in lines]
    assert Policy.load(yaml.safe_load("\n".join(e for e in every if e.split()[:1] != ["Guess:"])))


def test_the_suite_beside_the_draft_waits_for_leave_to_write(draft, project, server):
    draft("def send_report(basis: Literal['gross', 'net']): return 'Sent.'")
    suite = Path("askfirst.yaml").read_text("utf-8").replace("model: local", "model: openai:x")
    project.write("askfirst.yaml", suite)
    assert "run_writes" in project.cli("eval").err
    project.write("askfirst.yaml", suite.replace("run_writes: false", "run_writes: true"))
    assert project.cli("eval", "--json").json["arms"]["ask"]["cases"] == 2


def test_tools_that_take_only_ids_get_a_pair_of_cases_too(draft):
    draft(SHOP)
    cases = yaml.safe_load(Path("cases.yaml").read_text("utf-8"))
    assert [case["should_ask"] for case in cases] == [True, False]


def test_a_policy_is_never_replaced(project):
    project.write("tools.py", f"{SHOP}\nTOOLS = [get_order]")
    project.write("policy.yaml", "max_rounds: 1")
    done = project.cli("init", "--tools", "tools.py:TOOLS")
    assert (done.status, "--check policy.yaml" in done.err) == (2, True)
    assert Path("policy.yaml").read_text("utf-8") == "max_rounds: 1"
