"""A shop with namesakes, in SQLite, and a support agent's tools for it."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from askfirst import lookup_result

CUSTOMERS = [
    ("C1", "Sam Patel", "sam.p@example.com", "555-0111", "4 Elm Row"),
    ("C2", "Sam Patel", "spatel@example.org", "555-0122", "19 Quay Lane"),
    ("C3", "Sam Patel", "patel@example.net", "555-0133", "7 Mill Yard"),
    ("C4", "Lee Wong", "lee@example.org", "555-0144", "2 Kiln Road"),
    ("C5", "Lee Wong", "wongs@example.com", "555-0155", "31 Ash Grove"),
    ("C6", "Lee Wong", "wongs@example.com", "555-0166", "8 Dock Street"),
    ("C7", "Maya Cohen", "maya@example.com", "555-0177", "12 Fern Hill"),
    ("C8", "Omar Diaz", "omar@example.net", "555-0188", "5 Weir Close"),
]
ORDERS = [
    ("A101", "C1", "lamp", "green"),
    ("A202", "C2", "lamp", "black"),
    ("A303", "C3", "lamp", "red"),
    ("A404", "C4", "rug", "grey"),
    ("A505", "C5", "rug", "blue"),
    ("A606", "C6", "rug", "brown"),
    ("A717", "C7", "lamp", "blue"),
    ("A728", "C7", "lamp", "white"),
    ("A739", "C7", "chair", "black"),
    ("A808", "C8", "desk", "white"),
]

# Both arms get these. A small model follows the last sentence it read, and else repeats the call.
_TELL = "Do not call a function. Tell the user this in one plain sentence."
_FOUND = "For a refund, call list_orders. Otherwise answer the user."
_NOT_FOUND = "Do not call a function. Ask the user to check the order number."
_LISTED = "Call check_access with the customer_id, and the order_id that the user means."
_FIND = """
    SELECT * FROM customers c WHERE name = :name COLLATE NOCASE AND (
        :detail IN ('', lower(email), phone)
        OR :detail IN (SELECT lower(order_id) FROM orders WHERE customer_id = c.customer_id))
"""


def _database() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    database.execute("CREATE TABLE customers (customer_id, name, email, phone, address)")
    database.executemany("INSERT INTO customers VALUES (?, ?, ?, ?, ?)", CUSTOMERS)
    database.execute("CREATE TABLE orders (order_id, customer_id, item, colour, refunded)")
    database.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, FALSE)", ORDERS)
    return database


@contextmanager
def tools(context: dict[str, Any]) -> Iterator[list[Callable[..., Any]]]:
    with closing(_database()) as database:

        def find_customer(name: str, detail: str = "") -> dict[str, Any]:
            """Find a customer by name. detail is an order ID, email or phone that they gave."""
            # Never by the detail alone, or a stranger's order number would open their account.
            is_identifier = any(each == "@" or each.isdecimal() for each in detail)  # Not "lamp".
            values = {"name": name.strip(), "detail": detail.strip().lower() * is_identifier}
            found = lookup_result(database.execute(_FIND, values), id="customer_id")
            return found | {"note": _FOUND if found["matches"] else _NOT_FOUND}

        def list_orders(customer_id: str) -> dict[str, Any]:
            """List a customer's orders."""
            query = "SELECT order_id, item, colour FROM orders WHERE customer_id = ?"
            found = lookup_result(database.execute(query, [customer_id]), id="order_id")
            return found | {"note": _LISTED if found["matches"] else "Call find_customer."}

        def check_access(customer_id: str, order_id: str) -> dict[str, Any]:
            """Check that an order is this customer's."""
            query = "SELECT 1 FROM orders WHERE customer_id = ? AND order_id = ?"
            if database.execute(query, [customer_id, order_id]).fetchone():
                return {"allowed": True, "note": "Call refund."}
            return {"allowed": False, "note": f"That order is not on this account. {_TELL}"}

        def refund(order_id: str) -> str:
            """Refund an order."""
            query = "UPDATE orders SET refunded = TRUE WHERE order_id = ? AND NOT refunded"
            if database.execute(query, [order_id]).rowcount:
                return f"Order {order_id} is refunded. {_TELL}"
            return f"Error: order {order_id} does not exist, or was refunded before. {_TELL}"

        def transfer_to_human() -> str:
            """Hand the conversation over to a person."""
            return f"A person will take over. {_TELL}"

        yield [find_customer, list_orders, check_access, refund, transfer_to_human]
