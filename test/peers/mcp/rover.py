"""A robot's MCP server as the Python SDK makes one: pydantic's schemas, over streamable HTTP."""

import sys

from mcp.server import MCPServer
from pydantic import BaseModel

server = MCPServer("rover")


class Goal(BaseModel):
    x: float
    y: float


@server.tool()
def move(goal: Goal, speed: float = 0.3, note: str | None = None) -> str:
    """Drives to a point."""
    return f"at {goal.x}, {goal.y} after moving at {speed}"


@server.tool()
def stop() -> str:
    return "stopped"


server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
