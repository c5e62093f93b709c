"""Usage: tool.py TASK_FOLDER TOOL [JSON_ARGUMENTS]. Calls a tool of that task's server; `list` describes them all."""

import json
import socket
import sys
from pathlib import Path


def call(folder: Path, tool: str, arguments: object) -> dict:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(str(folder / "tools.socket"))
        connection.sendall(json.dumps({"name": tool, "arguments": arguments}).encode() + b"\n")
        return json.loads(connection.makefile().readline())


reply = call(Path(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3]) if len(sys.argv) > 3 else {})
result = reply.get("result", {})
for described in result.get("tools", []):
    print(json.dumps({key: described[key] for key in ("name", "description", "inputSchema")}))
for part in result.get("content", []):
    print(part["text"])
if "error" in reply:
    sys.exit(reply["error"]["message"])
