"""Usage: pulumi_cloud.py PORT. A mock of as much of Pulumi Cloud's API as the CLI needs, for one user and one project.

Its cipher hides nothing. Each environment has the variables of `environment.json`, as that file is when it is opened.
"""

import base64
import gzip
import json
import sys
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

USER = "lab"
Reply = tuple[int, object]


@dataclass
class Stack:
    tags: dict[str, str]
    state: dict = field(default_factory=lambda: {"version": 3, "deployment": {}})
    history: list[tuple[dict, dict]] = field(default_factory=list)
    active: str = ""


stacks: dict[str, Stack] = {}
kinds: dict[str, str] = {}


def failure(status: int, message: str) -> Reply:
    return status, {"code": status, "message": message}


def flipped(encoded: str) -> str:
    return base64.b64encode(bytes(byte ^ 0x5A for byte in base64.b64decode(encoded or ""))).decode()


def record(stack: Stack, kind: str, result: str) -> None:
    now = int(time.time())
    update = {"kind": kind, "result": result, "startTime": now, "endTime": now, "version": len(stack.history) + 1}
    stack.history.append((update | {"config": {}, "environment": {}}, stack.state))
    stack.active = ""


def of_update(stack: Stack, update: str, rest: list[str], method: str, body: dict) -> Reply:
    is_preview = kinds.get(update) == "preview"
    match method, rest:
        case "POST", []:
            stack.active = stack.active if is_preview else update
            return 200, {"version": len(stack.history) + 1, "token": "lease"}
        case "GET", []:
            return 200, {"status": "succeeded", "events": []}
        case "PATCH", ["checkpoint"]:
            stack.state = {"version": body["version"], "deployment": body["deployment"]}
        case "POST", ["complete" | "cancel"] if not is_preview:
            record(stack, kinds[update], body.get("status", "failed"))
    return 200, {"token": "lease"}


def of_secrets(route: str, body: dict) -> Reply:
    match route:
        case "encrypt":
            return 200, {"ciphertext": flipped(body["plaintext"])}
        case "decrypt":
            return 200, {"plaintext": flipped(body.get("ciphertext"))}
    return 200, {"plaintexts": {text: flipped(text) for text in body["ciphertexts"]}}


def of_stack(name: str, rest: list[str], method: str, body: dict) -> Reply:
    stack = stacks.get(name)
    if stack is None:
        return failure(404, "no such stack")
    match method, rest:
        case "GET", []:
            return 200, summary(name) | {"activeUpdate": stack.active, "tags": stack.tags}
        case "DELETE", []:
            del stacks[name]
        case "GET", ["export"]:
            return 200, stack.state
        case "GET", ["export", version]:
            return 200, stack.history[int(version) - 1][1]
        case "GET", ["updates"]:
            return 200, {"updates": [update for update, _ in reversed(stack.history)]}
        case "PATCH", ["tags"]:
            stack.tags = body
        case "POST", [("encrypt" | "decrypt" | "batch-decrypt" | "bulk-decrypt") as route]:
            return of_secrets(route, body)
        case "POST", ["import" | "update" | "refresh" | "destroy"] if stack.active:
            return failure(409, "Conflict: Another update is currently in progress.")
        case "POST", ["import"]:
            stack.state = body
            record(stack, "import", "succeeded")
            return 200, {"updateId": "import"}
        case "POST", [("preview" | "update" | "refresh" | "destroy") as kind]:
            update = str(len(kinds))
            kinds[update] = kind
            return 200, {"updateID": update}
        case _, ["preview" | "update" | "refresh" | "destroy", update, *more]:
            return of_update(stack, update, more, method, body)
        case "GET", _:
            return failure(404, "not mocked")
    return 200, {}


def summary(name: str) -> dict:
    # The CLI takes a time of zero for an update in progress.
    last = 0 if stacks[name].active else int(time.time())
    return {"orgName": USER, "projectName": "shop", "stackName": name, "lastUpdate": last}


def environment() -> dict:
    variables = json.loads(Path("environment.json").read_text())
    values = {name: {"value": value} for name, value in variables.items()}
    return {"properties": {"environmentVariables": {"value": values}}}


def answer(method: str, path: list[str], body: dict) -> Reply:
    match method, path:
        case "GET", ["user"]:
            return 200, {"githubLogin": USER, "organizations": [{"githubLogin": USER}]}
        case "GET", ["user", "stacks"]:
            return 200, {"stacks": [summary(name) for name in stacks]}
        case "GET", ["user", "organizations", "default"]:
            return 200, {"GitHubLogin": USER}
        case "GET", ["capabilities"]:
            return 200, {"capabilities": []}
        case "HEAD", ["stacks", _, _]:
            return 200, None
        case "POST", ["stacks", _, _]:
            stacks[body["stackName"]] = Stack(body.get("tags") or {})
            return 200, {}
        case _, ["stacks", _, _, name, *rest]:
            return of_stack(name, rest, method, body)
        case "POST", ["esc", "environments", *_, "open"]:
            return 200, {"id": "opened"}
        case "GET", ["esc", "environments", *_, "opened"]:
            return 200, environment()
    return failure(404, "not mocked")


class Handler(BaseHTTPRequestHandler):
    def serve(self) -> None:
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            sent = gzip.decompress(sent)
        path = urlsplit(self.path).path.strip("/").split("/")[1:]
        is_json = sent and path[:1] != ["esc"]
        status, reply = answer(self.command, path, json.loads(sent) if is_json else {})
        text = b"" if reply is None else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_HEAD = do_POST = do_PATCH = do_DELETE = serve  # noqa: N815


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
