"""The scripted model as OpenAI's chat completions on loopback, with connections kept alive.

It prints its port. A POST to /SECONDS/... is answered after that long, and a GET gives the number
of model calls so far.
"""

import asyncio
import json
import re
from contextlib import suppress

import episode


def completion(request: dict) -> dict:
    messages = request["messages"]
    said = episode.reply(messages[-1]["content"])
    if isinstance(said, str):
        message, reason = {"role": "assistant", "content": said}, "stop"
    else:
        function = {"name": said[0], "arguments": json.dumps(said[1])}
        call = {"id": f"call_{len(messages)}", "type": "function", "function": function}
        message, reason = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    return {
        "id": "chatcmpl-scripted",
        "object": "chat.completion",
        "created": 1,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {
            "prompt_tokens": episode.PROMPT_TOKENS,
            "completion_tokens": episode.OUTPUT_TOKENS,
            "total_tokens": episode.PROMPT_TOKENS + episode.OUTPUT_TOKENS,
        },
    }


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while head := (await reader.readuntil(b"\r\n\r\n")).decode().lower():
            body: object = episode.calls
            if head.startswith("post"):
                length = int(re.search(r"content-length: (\d+)", head)[1])
                body = completion(json.loads(await reader.readexactly(length)))
                await asyncio.sleep(float(head.split("/")[1]))
            data = json.dumps(body).encode()
            writer.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
                b"Content-Length: %d\r\n\r\n%s" % (len(data), data)
            )
    writer.close()


async def main() -> None:
    server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main())
