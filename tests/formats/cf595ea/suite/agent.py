"""A scripted agent that always guesses the card. A stored run holds this file's digest."""

from pathlib import Path


def refund(item: str, method: str) -> str:
    """Refund an item."""
    with Path("refunds.log").open("a") as log:
        print(item, method, file=log)
    return f"Refunded by {method}."


def run(task):
    item = next(each for each in ("lamp", "rug", "vase") if each in task.prompt)
    if item == "vase" and Path("interrupt").exists():
        raise KeyboardInterrupt
    return task.call("refund", item=item, method="card")


TOOLS = [refund]
