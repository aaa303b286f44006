"""The signatures of the retail tools of tau-bench (Sierra, MIT licence), to draft a policy from.

As there, every argument is required, and nothing declares what a result holds.
"""

from typing import Literal

Reason = Literal["no longer needed", "ordered by mistake"]


def calculate(expression: str) -> str: ...
def think(thought: str) -> str: ...
def transfer_to_human_agents(summary: str) -> str: ...
def find_user_id_by_email(email: str) -> str: ...
def find_user_id_by_name_zip(first_name: str, last_name: str, zip: str) -> str: ...
def get_user_details(user_id: str) -> str: ...
def get_order_details(order_id: str) -> str: ...
def get_product_details(product_id: str) -> str: ...
def list_all_product_types() -> str: ...
def cancel_pending_order(order_id: str, reason: Reason) -> str: ...
def modify_pending_order_payment(order_id: str, payment_method_id: str) -> str: ...
def return_delivered_order_items(
    order_id: str, item_ids: list[str], payment_method_id: str
) -> str: ...
def modify_pending_order_items(
    order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
) -> str: ...
def exchange_delivered_order_items(
    order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
) -> str: ...
def modify_pending_order_address(
    order_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
) -> str: ...
def modify_user_address(
    user_id: str, address1: str, address2: str, city: str, state: str, country: str, zip: str
) -> str: ...


TOOLS = [
    calculate,
    think,
    transfer_to_human_agents,
    find_user_id_by_email,
    find_user_id_by_name_zip,
    get_user_details,
    get_order_details,
    get_product_details,
    list_all_product_types,
    cancel_pending_order,
    modify_pending_order_payment,
    return_delivered_order_items,
    modify_pending_order_items,
    exchange_delivered_order_items,
    modify_pending_order_address,
    modify_user_address,
]
