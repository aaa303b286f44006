"""The CPU that `askfirst proxy` adds to a request, beside LiteLLM's proxy, and its memory.

Usage: python benchmarks/proxy_load.py [cpu] [memory] [--conversations N] [--litellm PROGRAM]

The model is scripted, on chat completions. Each conversation is a different customer's refund: a
lookup, a write and an answer. For `memory`, every other customer has a namesake, so the gate also
redacts, stops a guess and asks. Install LiteLLM in an environment of its own, with
`pip install 'litellm[proxy]'`. It runs with no database, callback, guardrail or remote file.
"""

import argparse
import asyncio
import json
import os
import re
import secrets
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from statistics import median

import psutil

KEY = f"sk-{secrets.token_hex(24)}"
ROUNDS, WARM_UP, CPU_AT_ONCE, MEMORY_AT_ONCE, SAMPLES = 5, 20, 8, 200, 10
POLICY = {
    "entities": {"customer": {"ask_for": ["email"], "private": ["email", "address"]}},
    "tools": {
        "find": {"effect": "read", "finds": {"entity": "customer", "records": "hits", "id": "id"}},
        "refund": {
            "args": {"id": {"entity": "customer"}, "method": {"choices": ["card", "voucher"]}}
        },
    },
}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": name,
            "description": f"The shop's tool to {name}. " * 4,
            "parameters": {"type": "object", "properties": {a: {"type": "string"} for a in args}},
        },
    }
    for name, args in {"find": ["query"], "refund": ["id", "method"], "track": ["order"]}.items()
]
SYSTEM = "You handle returns for a shop. Be brief, polite and exact. " * 30
ANSWER = "Your refund is on its way to your card, and should arrive within five working days."
OFFLINE = ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "BLOG_POSTS", "POLICY_TEMPLATES")
customers, call_ids = count(100_000), count()


def scripted(messages: list[dict]) -> dict:
    """A model that refunds the first customer that its latest lookup found."""
    last = messages[-1]["content"]
    if messages[-1]["role"] == "user":
        call = "find", {"query": re.search(r"\S+@example\.com|Sam Patel", last)[0]}
    elif found := re.search(r"C\d+", last):
        call = "refund", {"id": found[0], "method": "card"}
    else:
        return {"role": "assistant", "content": ANSWER}
    function = {"name": call[0], "arguments": json.dumps(call[1])}
    made = {"index": 0, "id": f"call_{next(call_ids)}", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [made]}


def completion(request: dict) -> tuple[bytes, bytes]:
    message = scripted(request["messages"])
    head = {"id": "chatcmpl-1", "created": 1, "model": request["model"]}
    head["usage"] = {"prompt_tokens": 600, "completion_tokens": 20, "total_tokens": 620}
    end = {"index": 0, "finish_reason": "stop" if message["content"] else "tool_calls"}
    if not request.get("stream"):
        whole = head | {"object": "chat.completion", "choices": [end | {"message": message}]}
        return b"application/json", json.dumps(whole).encode()
    words = re.findall(r"\S+ ?", message["content"] or "")
    deltas = [{"role": "assistant", "content": word} for word in words] or [message]
    head["object"] = "chat.completion.chunk"
    chunks = [head | {"usage": None, "choices": [{"index": 0, "delta": d}]} for d in deltas]
    events = [*map(json.dumps, [*chunks, head | {"choices": [end | {"delta": {}}]}]), "[DONE]"]
    return b"text/event-stream", "".join(f"data: {each}\n\n" for each in events).encode()


async def read_message(reader: asyncio.StreamReader) -> tuple[str, bytes]:
    head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
    if length := re.search(r"\ncontent-length: (\d+)", head):
        return head, await reader.readexactly(int(length[1]))
    body = b""
    while "chunked" in head and (size := int(await reader.readline(), 16)):
        body += (await reader.readexactly(size + 2))[:-2]
    await reader.readexactly(2 * ("chunked" in head))
    return head, body


async def upstream(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
        while True:
            body = (await read_message(reader))[1]  # LiteLLM also asks for a list of models.
            kind, data = completion(json.loads(body)) if body else (b"application/json", b"{}")
            head = b"HTTP/1.1 200 OK\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n"
            writer.write(head % (kind, len(data)) + data)
    writer.close()


class Client:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer, self.requests = reader, writer, 0

    async def complete(self, messages: list[dict], stream: bool) -> tuple[str, dict | None]:
        body = {"model": "gpt-4o", "messages": messages, "tools": TOOLS, "stream": stream}
        data = json.dumps(body).encode()
        self.requests += 1
        self.writer.write(
            b"POST /v1/chat/completions HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer %s\r\n"
            b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
            % (KEY.encode(), len(data), data)
        )
        head, reply = await read_message(self.reader)
        if " 200 " not in head[:15]:
            sys.exit(f"A request failed: {reply[:300]}")
        chunks = map(json.loads, re.findall(rb"data: (\{.*)", reply) if stream else [reply])
        parts = [c.get("delta") or c.get("message") or {} for k in chunks for c in k["choices"]]
        calls = [call for part in parts for call in part.get("tool_calls") or ()]
        return "".join(part.get("content") or "" for part in parts), calls[0] if calls else None

    async def converse(self, *, stream: bool, namesake: bool) -> None:
        number = next(customers)
        email, refunded = f"user{number}@example.com", []
        own = {"id": f"C{number}", "name": "Sam Patel", "email": email, "address": "9 Mill Lane"}
        other = own | {"id": "C1", "email": "sam@example.org", "address": "4 Elm Road"}
        who = f"Sam Patel, about ticket {number}" if namesake else email
        messages = [{"role": "system", "content": SYSTEM}]
        for said in [f"I am {who} and I want a refund to my card.", *[f"It is {email}"] * namesake]:
            messages.append({"role": "user", "content": said})
            while (reply := await self.complete(messages, stream))[1]:
                call, args = reply[1], json.loads(reply[1]["function"]["arguments"])
                refunded += [args["id"]] if "id" in args else []
                hits = {"hits": [own] if args.get("query") == email else [other, own]}
                result = "Refunded." if "id" in args else json.dumps(hits)
                messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
            messages.append({"role": "assistant", "content": reply[0]})
        was_asked = any(
            "email" in (m["content"] or "") for m in messages if m["role"] == "assistant"
        )
        if (refunded, reply[0], was_asked) != ([own["id"]], ANSWER, namesake):
            sys.exit(f"A conversation went wrong: {messages[1:]}")


async def play(port: int, total: int, at_once: int, *, stream: bool, namesakes: bool) -> int:
    """Returns the number of requests."""
    waiting = iter(range(total))

    async def work() -> int:
        client = Client(*await asyncio.open_connection("127.0.0.1", port))
        for number in waiting:
            await client.converse(stream=stream, namesake=namesakes and number % 2 == 0)
        client.writer.close()
        return client.requests

    return sum(await asyncio.gather(*(work() for _ in range(at_once))))


@contextmanager
def started(command: list[str], folder: Path) -> Iterator[tuple[psutil.Process, int]]:
    """Nothing is inherited, so no key, proxy or tracing of the user's is ever seen."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {"PATH": os.environ["PATH"], "HOME": str(folder), "DO_NOT_TRACK": "1"}
    settings |= {f"LITELLM_LOCAL_{each}": "True" for each in (*OFFLINE, "AUTOROUTER_PRESETS")}
    command = [*command, "--host", "127.0.0.1", "--port", str(port)]
    with (log := folder / f"{port}.log").open("w") as output:
        process = psutil.Popen(command, cwd=folder, env=settings, stdout=output, stderr=output)
    try:
        while not any(each.laddr.port == port for each in process.net_connections()):
            time.sleep(0.5)
            if process.poll() is not None:
                sys.exit(log.read_text()[-2000:])
        yield process, port
    finally:
        process.kill()
        process.wait()


def commands(folder: Path, url: str, litellm: str | None) -> dict[str, list[str]]:
    model = {"model": "openai/gpt-4o", "api_base": url, "api_key": "dummy-key"}
    config = {
        "model_list": [{"model_name": "gpt-4o", "litellm_params": model}],
        "general_settings": {"master_key": KEY},
        "litellm_settings": {"telemetry": False},
    }
    (folder / "policy.yaml").write_text(json.dumps(POLICY))
    (folder / "litellm.yaml").write_text(json.dumps(config))
    ours = [sys.executable, "-m", "askfirst", "proxy", "--policy", "policy.yaml", "--upstream", url]
    theirs = {"LiteLLM": [litellm, "--config", "litellm.yaml"]} if litellm else {}
    return {"askfirst": ours, **theirs}


async def cpu(proxies: dict[str, tuple[psutil.Process, int]], total: int) -> None:
    """All of a proxy's CPU is added, since the client and the model do the same without it."""
    for stream in (False, True):
        times: dict[str, list[float]] = {name: [] for name in proxies}
        for size in (WARM_UP, *[total // ROUNDS] * ROUNDS):
            for name, (process, port) in proxies.items():
                before = sum(process.cpu_times()[:4])
                requests = await play(port, size, CPU_AT_ONCE, stream=stream, namesakes=False)
                times[name].append(1000 * (sum(process.cpu_times()[:4]) - before) / requests)
        middle = {name: median(each[1:]) for name, each in times.items()}
        print(f"CPU for a request, {'streamed' if stream else 'not streamed'}")
        for name, each in times.items():
            print(
                f"  {name:<10}{middle[name]:6.2f} ms ({min(each[1:]):.2f} to {max(each[1:]):.2f})"
            )
        if "LiteLLM" in middle:
            print(f"  ratio {middle['askfirst'] / middle['LiteLLM']:.2f} (target: at most 0.5)")


async def memory(process: psutil.Process, port: int, total: int, folder: Path) -> None:
    print(f"Memory, with {MEMORY_AT_ONCE} conversations at once")
    for sample in range(1, SAMPLES + 1):
        before = sum(process.cpu_times()[:2])
        requests = await play(port, total // SAMPLES, MEMORY_AT_ONCE, stream=False, namesakes=True)
        each = 1000 * (sum(process.cpu_times()[:2]) - before) / requests
        stored = sum(file.stat().st_size for file in folder.glob(".askfirst/proxy.db*"))
        print(
            f"  after {sample * total // SAMPLES:>6,}: {process.memory_info().rss / 1e6:6.1f} MB, "
            f"{each:.2f} ms of CPU a request, {stored / 1e6:.0f} MB stored",
            flush=True,
        )


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["cpu", "memory"])
    parser.add_argument("--conversations", type=int, help="500 for cpu, and 10,000 for memory")
    parser.add_argument("--litellm", metavar="PROGRAM", type=os.path.abspath)
    options = parser.parse_args()
    model = await asyncio.start_server(upstream, "127.0.0.1", 0, backlog=1024)
    url = f"http://127.0.0.1:{model.sockets[0].getsockname()[1]}/v1"
    for part in options.parts:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            wanted = commands(folder, url, options.litellm if part == "cpu" else None)
            proxies = {name: stack.enter_context(started(c, folder)) for name, c in wanted.items()}
            if part == "cpu":
                await cpu(proxies, options.conversations or 500)
            else:
                await memory(*proxies["askfirst"], options.conversations or 10_000, folder)


if __name__ == "__main__":
    asyncio.run(main())
