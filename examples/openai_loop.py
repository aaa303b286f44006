"""An async support agent on chat completions. Needs OPENAI_API_KEY, and a model's name in MODEL.

python examples/openai_loop.py "Sam Patel here. The lamp has to go back."

OpenAI's newest models take tools only on the Responses API: see docs/integrations/own-loop.md.
"""

import asyncio
import os
import sys

import shop
from openai import AsyncOpenAI

from askfirst.adapters.openai import Conversation

TOOLS = [
    {"type": "function", "function": {"name": n, "description": d, "parameters": s}}
    for n, d, s in shop.specs()
]


async def main(request):
    chat = Conversation(shop.POLICY)
    chat.hear(request)
    async with AsyncOpenAI() as client:
        while chat.state == "working":
            shop.deliver(chat)  # Anything that the model said beside its last calls.
            response = await client.chat.completions.create(
                model=os.environ["MODEL"],
                tools=chat.tools(TOOLS),
                messages=[chat.system(shop.SYSTEM), *chat.messages],
            )
            async for call in chat.tool_use(response):  # Asks the user first, if need be.
                chat.tool_result(call, shop.run(call))
    shop.deliver(chat)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
