"""The shop as an MCP server on stdio. Its one argument is the file that lists what ran."""

import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from shop import tools


class Log:
    def append(self, line):
        with Path(sys.argv[1]).open("a") as file:
            print(line, file=file)


if __name__ == "__main__":
    server = MCPServer("shop", log_level="ERROR")
    for tool in tools(Log()):
        server.add_tool(tool)
    server.run("stdio")
