"""An agent on chat completions that knows nothing of askfirst, and starts quickly.

As a command it reads its base URL from the environment. It logs the calls that really run.
"""

import json
import os
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

CUSTOMERS = [
    {"id": "C1", "name": "Sam Patel", "email": "sam@example.com", "address": "4 Elm Road"},
    {"id": "C2", "name": "Sam Patel", "email": "sp@example.org", "address": "9 Mill Lane"},
]
ARGUMENTS = {"find": "query", "refund": "customer_id", "export": "layout"}


def run_tool(name, args):
    with open("ran.log", "a") as log:  # noqa: PTH123
        print(name, *args.values(), file=log)
    if name == "find":
        return {"hits": [c for c in CUSTOMERS if args["query"] in (c["name"], c["email"])]}
    return f"{name.capitalize()}ed {args[ARGUMENTS[name]]}."


def spec(name):
    properties = {ARGUMENTS[name]: {"type": "string"}}
    properties |= {"layout": {"enum": ["wide", "tall"]}} if name == "export" else {}
    schema = {"type": "object", "properties": properties, "required": [*properties]}
    return {"type": "function", "function": {"name": name, "parameters": schema}}


def complete(base_url, messages, **keys):
    body = {"model": "gpt-4o", "messages": messages, "tools": [*map(spec, ARGUMENTS)], **keys}
    request = Request(f"{base_url}/chat/completions", json.dumps(body).encode())
    with urlopen(request) as response:
        return json.load(response)["choices"][0]["message"]


def answer(base_url, messages, most_turns=50, **keys):
    """Its text, and the calls that it ran."""
    messages, calls = [{"role": "system", "content": "Be brief."}, *messages], []
    for _ in range(most_turns):
        messages.append(message := complete(base_url, messages, **keys))
        if not message.get("tool_calls"):
            break
        for call in message["tool_calls"]:
            name, args = call["function"]["name"], json.loads(call["function"]["arguments"])
            calls.append({"tool": name, "args": args, "result": run_tool(name, args)})
            result = json.dumps(calls[-1]["result"])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return message["content"] or "", calls


if __name__ == "__main__":
    given = json.load(sys.stdin)
    with open("turns.log", "a") as turns:  # noqa: PTH123
        print(json.dumps(given), file=turns)
    keys = json.loads(sys.argv[1]) if sys.argv[1:] else {}
    try:
        print(answer(os.environ["OPENAI_BASE_URL"], given["messages"], **keys)[0])
    except HTTPError:
        print("Sorry, something went wrong.")
