"""Serve a local model as an OpenAI-compatible endpoint on loopback, while one command runs.

Usage: python benchmarks/serve_local.py [--model local] [--calls 12] -- COMMAND...

The command gets OPENAI_BASE_URL, a random OPENAI_API_KEY and MODEL. What the model reads and
writes goes to standard error.
"""

import argparse
import asyncio
import json
import os
import secrets
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from askfirst._messages import Call, Message, ToolSpec
from askfirst._models import ModelError, open_model
from askfirst._models.calls import read_args


def read_message(wire: dict) -> Message:
    calls = tuple(
        Call(each["function"]["name"], read_args(each["function"]["arguments"]), id=each["id"])
        for each in wire.get("tool_calls", ())
    )
    answers = Call("", id=wire["tool_call_id"]) if wire["role"] == "tool" else None
    return Message(wire["role"], wire.get("content") or "", calls, answers)


def completion(message: Message, model: str) -> dict:
    wire = {"role": "assistant", "content": message.text}
    for call in message.calls:
        function = {"name": call.name, "arguments": json.dumps(call.args)}
        entry = {"id": call.id, "type": "function", "function": function}
        wire.setdefault("tool_calls", []).append(entry)
    reason = "tool_calls" if message.calls else "stop"
    choice = {"index": 0, "message": wire, "finish_reason": reason}
    return {
        "id": "0",
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [choice],
    }


def show(message: Message) -> None:
    calls = (f"{call.name}({json.dumps(call.args)})" for call in message.calls)
    print(f"  | {message.role}:", *filter(None, [message.text, *calls]), file=sys.stderr)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Authorization"] != f"Bearer {self.server.key}":
            return self.send(401, {"error": {"message": "The key is wrong."}})
        try:
            return self.send(200, self.complete(json.loads(body)))
        except ModelError as error:
            return self.send(400, {"error": {"message": str(error)}})

    def complete(self, request: dict) -> dict:
        server = self.server
        server.calls_left -= 1
        if server.calls_left < 0:  # A small model can repeat itself for ever.
            raise ModelError("The limit of --calls is reached.")
        messages = [read_message(each) for each in request["messages"]]
        for message in messages[server.shown :]:
            show(message)
        functions = [each["function"] for each in request.get("tools", ())]
        tools = [ToolSpec(f["name"], f.get("description", ""), f["parameters"]) for f in functions]
        reply = server.runner.run(server.model.complete(messages, tools)).message
        show(reply)
        server.shown = len(messages) + 1
        return completion(reply, server.model.name)

    def send(self, status: int, body: dict) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: object) -> None:
        pass


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="local")
    parser.add_argument("--calls", type=int, default=12, help="the most model calls to serve")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    with HTTPServer(("127.0.0.1", 0), Handler) as server, asyncio.Runner() as server.runner:
        server.model = open_model(options.model)
        server.model.load()
        server.key, server.calls_left, server.shown = secrets.token_hex(16), options.calls, 0
        settings = {
            "OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1",
            "OPENAI_API_KEY": server.key,
            "MODEL": options.model,
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        status = subprocess.run(options.command, env=os.environ | settings).returncode
        server.shutdown()
        server.runner.run(server.model.close())
    return status


if __name__ == "__main__":
    sys.exit(main())
