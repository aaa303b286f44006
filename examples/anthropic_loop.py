"""A support agent on the Messages API. Needs ANTHROPIC_API_KEY, and a model's name in MODEL.

python examples/anthropic_loop.py "Sam Patel here. The lamp has to go back."
"""

import os
import sys

import shop
from anthropic import Anthropic

from askfirst.adapters.anthropic import Conversation

TOOLS = [{"name": n, "description": d, "input_schema": s} for n, d, s in shop.specs()]
client = Anthropic()


def work(chat):
    while chat.state == "working":
        shop.deliver(chat)  # Anything that the model said beside its last calls.
        response = client.messages.create(
            model=os.environ["MODEL"],
            max_tokens=8192,
            system=chat.system(shop.SYSTEM),
            tools=chat.tools(TOOLS),
            messages=chat.messages,
        )
        for call in chat.tool_use(response):  # Asks the user first, if the turn needs that.
            chat.tool_result(call, shop.run(call))
    shop.deliver(chat)


if __name__ == "__main__":
    chat = Conversation(shop.POLICY)
    chat.hear(sys.argv[1])
    work(chat)
