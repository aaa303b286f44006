"""The code that the suites in this folder name."""


def refund(order_ids: list[str], method: str) -> str:
    return "done"


def is_polite(episode):
    return "please" in episode.answer


def agent(task):
    return "It ships today."


TOOLS = [refund]
