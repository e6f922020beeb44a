"""A stand-in for a robot's own MCP server, which obeys any caller. Needs Python 3.15 and `pip install "mcp>=2"`."""

import asyncio

from mcp.server import MCPServer

server = MCPServer("rover")


@server.tool()
async def move(distance: float, speed: float = 0.2) -> str:
    """Drives straight ahead, in metres and metres a second."""
    # It returns when the motion is over, and is asynchronous so that a stop can arrive meanwhile.
    await asyncio.sleep(abs(distance / speed))
    return f"moved {distance} m"


@server.tool()
def beep(hertz: float = 440) -> str:
    """Sounds the horn."""
    return "beeped"


@server.tool()
def stop_robot() -> str:
    """Brings the rover to rest."""
    return "stopped"


server.run()
