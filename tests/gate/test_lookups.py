"""What a lookup's result makes known of its records."""

import pytest

from askfirst import Call, Gate, Policy
from tests.gate.shop import decide, verdict

LIBRARY = {
    "entities": {"loan": {"ask_for": ["loan_id"]}},
    "tools": {
        "list_loans": {"effect": "read", "finds": {"entity": "loan", "id": "id"}},
        "get_loan": {"effect": "read", "finds": {"entity": "loan", "id": "id"}},
        "renew": {"args": {"loan_id": {"entity": "loan"}}},
    },
}
LOANS = [{"id": "L-2041"}, {"id": "L-2077"}]


@pytest.fixture
def gate():
    gate = Gate(Policy.load(LIBRARY))
    gate.hear("What do I have out?")
    return gate


def test_a_typed_id_needs_no_second_read_by_that_id(gate):
    gate.observe(Call("list_loans", {}), LOANS)
    for loan in LOANS:
        gate.observe(Call("get_loan", {"loan_id": loan["id"]}), loan)
    gate.hear("Renew L-2077.")
    assert verdict(decide(gate, "renew", loan_id="L-2077")) == "allow"
    assert decide(gate, "renew", loan_id="L-2041").kind != "allow"


def test_records_that_come_in_groups_are_each_found(gate):
    gate.hear("Renew L-2077.")
    gate.observe(Call("list_loans", {}), [LOANS[:1], LOANS[1:]])
    assert verdict(decide(gate, "renew", loan_id="L-2077")) == "allow"
