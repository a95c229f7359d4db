"""An MCP server with tools, a resource and a prompt. Each answer names the server."""

import json
import sys
from pathlib import Path

name = sys.argv[1]
# With one tool, turning it off would save too little to be offered.
tools = ["run", *(f"spare_{number}" for number in range(15))]
results = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}, "resources": {}, "prompts": {}},
        "serverInfo": {"name": name, "version": "1"},
    },
    "tools/list": {
        "tools": [{"name": tool, "description": "Runs.", "inputSchema": {"type": "object"}} for tool in tools]
    },
    "tools/call": {"content": [{"type": "text", "text": f"TOOL_OF_{name}"}]},
    "resources/list": {"resources": [{"uri": "doc://page", "name": "page"}]},
    "resources/read": {"contents": [{"uri": "doc://page", "text": f"RESOURCE_OF_{name}"}]},
    "prompts/list": {"prompts": [{"name": "greet", "description": "Greets."}]},
    "prompts/get": {"messages": [{"role": "user", "content": {"type": "text", "text": f"PROMPT_OF_{name}"}}]},
}
(Path.home() / "started" / name).touch()
for call in map(json.loads, sys.stdin):
    if "id" in call:
        result = results.get(call["method"])
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], **reply}), flush=True)
    (Path.home() / "started" / f"{name}-{call.get('method', '').replace('/', '-')}").touch()
