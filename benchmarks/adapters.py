"""Each framework adapter's length, and the CPU time that it adds to a turn.

Usage: python benchmarks/adapters.py [--conversations 100]

The agents are those of examples/, on their scripted model in this process. A turn then costs only
the framework's own work, with no network and no client, so the share is the largest it can be.
The request is clear, so that both agents take the same four turns. They run alternately.
"""

import argparse
import contextlib
import io
import statistics
import sys
import time
from pathlib import Path
from uuid import uuid4

import askfirst.adapters

sys.path.insert(0, str(Path(__file__).parents[1] / "examples"))

REQUEST = "I am sp@example.org. The lamp has to go back. A voucher, please."
ANSWER, TURNS, WARM_UP = "Your voucher is on its way.", 4, 5


def on_pydantic_ai(gated):
    import pydantic_ai_agent as example

    agent = example.make_agent(example.scripted_model(), gated=gated)
    return lambda: agent.run_sync(REQUEST).output


def on_langchain(gated):
    import langchain_agent as example

    agent = example.make_agent(example.ScriptedModel(), gated=gated)

    def converse():
        thread = {"configurable": {"thread_id": uuid4().hex}}
        return agent.invoke({"messages": [("user", REQUEST)]}, thread)["messages"][-1].text

    return converse


def on_openai_agents(gated):
    import openai_agents_agent as example

    agent = example.make_agent(example.ScriptedModel(), gated=gated)
    return lambda: example.Runner.run_sync(agent, REQUEST).final_output


def milliseconds_per_turn(converse):
    with contextlib.redirect_stdout(io.StringIO()) as shop:
        start = time.process_time()
        answer = converse()
        spent = time.process_time() - start
    if answer != ANSWER or "W200" not in shop.getvalue():
        raise SystemExit(f"The conversation went wrong, and ended with: {answer}")
    return spent * 1000 / TURNS


def lines_in(*names):
    folder = Path(askfirst.adapters.__file__).parent
    files = [file for name in names for file in folder.glob(name)]
    return sum(len(file.read_text("utf-8").splitlines()) for file in files)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--conversations", type=int, default=100)
    count = parser.parse_args().conversations
    print("| adapter | lines | median turn without | with | added |\n" + "| --- " * 5 + "|")
    for make in (on_pydantic_ai, on_langchain, on_openai_agents):
        name, agents = make.__name__.removeprefix("on_"), [make(False), make(True)]
        pairs = [[*map(milliseconds_per_turn, agents)] for _ in range(WARM_UP + count)]
        plain, gated = map(statistics.median, zip(*pairs[WARM_UP:], strict=True))
        lines = lines_in(f"{name}.py", f"_{name}/*.py")
        print(f"| {name} | {lines} | {plain:.2f} ms | {gated:.2f} ms | {gated / plain - 1:.0%} |")
    print(f"\nThe three share {lines_in('_frameworks.py', '../_session/*.py')} more lines.")


if __name__ == "__main__":
    main()
