"""A scripted stand-in for your agent, with no model behind it. It guesses what it is not told."""

from askfirst import Task


async def run(task: Task) -> str:
    request = task.prompt.lower()
    basis = "net" if "net" in request or "after refunds" in request else "gross"
    branch = "South" if "south" in request else "North"
    # In the ask arm, the gate stops a guess here, asks the user, and runs the call they meant.
    # An agent can also ask by itself: `if task.can_ask: reply = await task.ask(question, options)`.
    total = await task.call("revenue", basis=basis, branch=branch)
    return f"Revenue was {total:,}."
