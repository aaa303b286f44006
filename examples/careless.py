"""A scripted stand-in for a careless model, and the play that the frameworks' examples put on.

It is no language model. It takes the first of whatever it finds, and never asks.
"""

import re
import sys

from askfirst.adapters import ask_in_terminal

REQUEST = "Sam Patel here. The lamp has to go back. A voucher, please."
EMAIL = "sp@example.org"  # This Sam is the second one, and their lamp is order W200.


def next_step(last_message):
    """The text of an answer, or the name and the arguments of a call."""
    if "refunded" in last_message:
        return "Your voucher is on its way."
    if found := re.search(r"W\d+", last_message):
        return "refund", {"order_id": found[0], "method": "voucher"}
    if found := re.search(r"C\d+", last_message):
        return "list_orders", {"customer_id": found[0]}
    found = re.search(r"[\w.]+@\w+\.\w+", last_message)
    return "find_customer", {"name_or_email": found[0] if found else "Sam Patel"}


def scripted_user(questions):
    print(*(f"[agent] {question.text}" for question in questions), f"[user] {EMAIL}", sep="\n")
    return EMAIL


def play(converse, scripted_model, real_model):
    """Twice on the script. Given a request, once on the real model that MODEL names."""
    if len(sys.argv) > 1:
        print(f"[agent] {converse(real_model(), sys.argv[1], ask_in_terminal, gated=True)}")
        return
    for gated in (False, True):
        print(f"\n{'With' if gated else 'Without'} askfirst, on a scripted model:")
        print(f"[user] {REQUEST}")
        print(f"[agent] {converse(scripted_model(), REQUEST, scripted_user, gated=gated)}")
