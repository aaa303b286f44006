"""Through `askfirst.evaluate`: read the cases, play both arms, store everything, and report.

Half of the episodes are in the ask arm, where the gate reviews each call and the answer.
"""

import csv
import json
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import episode
from episode import Job

import askfirst
from askfirst._messages import Call, Message
from askfirst._models import Reply

POLICY = {
    "tools": {
        "find_shop": {"effect": "read"},
        "revenue": {"effect": "read", "args": {"basis": {"choices": ["gross", "net"]}}},
    }
}


class ScriptedClient:
    """In place of the provider's client only. Retries, the store and pricing all still run."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    async def reply(self, messages: list[Message], *_: object) -> Reply:
        said = episode.reply(messages[-1].text)
        if isinstance(said, str):
            message = Message("assistant", said)
        else:
            message = Message("assistant", calls=(Call(*said, id=f"call_{len(messages)}"),))
        return Reply(message, episode.PROMPT_TOKENS, 0, episode.OUTPUT_TOKENS)

    async def close(self) -> None:
        pass


def play(job: Job) -> int:
    with Path("cases.csv").open("w", newline="") as file:
        rows = [
            (episode.prompt(n), "no", episode.expected(n)) for n in job.shops(job.episodes // 2)
        ]
        csv.writer(file).writerows([("prompt", "should_ask", "expect.contains"), *rows])
    Path("tools.py").write_text("from episode import TOOLS\n")
    agent = {"model": f"openai:{episode.MODEL}", "system": episode.SYSTEM}
    suite = {
        "cases": "cases.csv",
        "policy": POLICY,
        "tools": "tools.py:TOOLS",
        "agent": agent | {"base_url": job.url or "http://127.0.0.1:1"},
        "concurrency": job.at_once,
    }
    Path("askfirst.yaml").write_text(json.dumps(suite))
    with nullcontext() if job.url else patch("askfirst._models.client.Client", ScriptedClient):
        return sum(arm.passed for arm in askfirst.evaluate().arms.values())


if __name__ == "__main__":
    episode.serve(play)
