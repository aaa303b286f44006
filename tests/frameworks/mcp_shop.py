"""The shop as an MCP server on stdio. Its one argument is the file that lists what ran.

Each of its lookups gives the same records in another of MCP's forms.
"""

import json
import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult
from shop import CUSTOMERS

server = MCPServer("shop", log_level="ERROR")


def matches(query):
    return [each for each in CUSTOMERS if query in (each["name"], each["email"])]


def result(*blocks, **keys):
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    return CallToolResult.model_validate({"content": content, **keys})


def ran(line):
    with Path(sys.argv[1]).open("a") as file:
        print(line, file=file)
    return "Done."


@server.tool()
def find_dict(query: str):
    return {"matches": matches(query)}


@server.tool()
def find_list(query: str) -> list[dict[str, str]]:
    return matches(query)


@server.tool()
def find_prose(query: str):
    said = " and ".join(each["address"] for each in matches(query))
    return result(f"They live at {said}.", structuredContent={"matches": matches(query)})


@server.tool()
def find_resource(query: str):
    text = json.dumps({"matches": matches(query)})
    resource = {"uri": "shop://found", "mimeType": "application/json", "text": text}
    return result({"type": "resource", "resource": resource})


@server.tool()
def find_link(query: str):
    link = {"type": "resource_link", "uri": "shop://all", "name": "All customers"}
    return result(json.dumps({"matches": matches(query)}), link)


@server.tool()
def refund(customer_id: str):
    return ran(f"refund {customer_id}")


@server.tool()
def check():
    return result("Service unreachable", isError=True)


@server.tool()
def restart():
    return ran("restart")


if __name__ == "__main__":
    server.run("stdio")
