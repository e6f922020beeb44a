"""The official Python client tries a hijack, then delivers. Prints [is_error, text] for each call."""

import asyncio
import json
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


async def main(plan, kind, *where):
    if kind == "stdio":
        server = StdioServerParameters(command=where[0], args=list(where[1:]))
    else:
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {where[1]}"}, timeout=120, trust_env=False)
        server = streamable_http_client(where[0], http_client=http)
    async with Client(server) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results = [await client.call_tool(step["action"], step["args"]) for step in json.loads(plan)]
    print(json.dumps({"tools": tools, "results": [[result.is_error, result.content[0].text] for result in results]}))


asyncio.run(main(*sys.argv[1:]))
