"""A stand-in for the Responses API on loopback, which answers from a script."""

import json
import threading
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import takewhile
from typing import Literal

from scenario import Json

Purpose = Literal["work", "remote", "local"]

TOKENS_AROUND_AN_ITEM = 4
CACHE_BLOCK_TOKENS = 128
READABLE_KEYS = ("instructions", "name", "arguments", "input", "output", "content", "text")


@dataclass
class Exchange:
    """One request. A compaction's purpose says on which side the summary is made."""

    purpose: Purpose
    pieces: list[str]
    context: int
    output: int

    @property
    def text(self) -> str:
        return "\n".join(self.pieces)

    @property
    def is_compaction(self) -> bool:
        return self.purpose != "work"


def readable(node: object) -> str:
    """What the model would read of an item. It is not known how the API counts tools, so they are compact JSON."""
    match node:
        case str():
            return node
        case list():
            return "\n".join(filter(None, map(readable, node)))
        case {"type": "compaction", "encrypted_content": str(sealed)}:
            return b64decode(sealed).decode()
        case dict():
            tools = [json.dumps(tool, ensure_ascii=False, separators=(",", ":")) for tool in node.get("tools") or []]
            return readable([*tools, *map(node.get, READABLE_KEYS)])
    return ""


def pieces_of(request: Json) -> list[str]:
    preamble = {key: request.get(key) for key in ("tools", "instructions")}
    return list(filter(None, map(readable, [preamble, *request["input"]])))


def purpose_of(request: Json, turn_metadata: Json) -> Purpose:
    if "compaction_trigger" in (item.get("type") for item in request["input"]):
        return "remote"
    return "local" if turn_metadata.get("request_kind") == "compaction" else "work"


def message(text: str) -> Json:
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def tool_call(command: str, request: Json) -> Json:
    arguments = json.dumps({"cmd": command, "login": False})
    if "exec_command" in (tool.get("name") for tool in request.get("tools") or []):
        return {"type": "function_call", "name": "exec_command", "arguments": arguments}
    # From gpt-5.6 on, the shell can only be called from JavaScript.
    program = f"const result = await tools.exec_command({arguments});\ntext(result.output);"
    return {"type": "custom_tool_call", "name": "exec", "input": program}


class ResponsesApi(ThreadingHTTPServer):
    def __init__(self, count: Callable[[str], int]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.count = count
        self.summary = ""
        self.replies: list[Json] = []
        self.exchanges: list[Exchange] = []
        self.answered = 0
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def size(self, pieces: list[str]) -> int:
        return sum(self.count(piece) + TOKENS_AROUND_AN_ITEM for piece in pieces)

    def cached(self, pieces: list[str]) -> int:
        earlier = self.exchanges[-1].pieces if self.exchanges else []
        same = takewhile(lambda both: both[0] == both[1], zip(pieces, earlier, strict=False))
        return self.size([piece for piece, _ in same])

    def item_for(self, purpose: Purpose, reply: Json, request: Json) -> Json:
        if purpose == "remote":
            return {"type": "compaction", "encrypted_content": b64encode(self.summary.encode()).decode()}
        if purpose == "local":
            return message(self.summary)
        if "shell" in reply:
            return tool_call(reply["shell"], request) | {"call_id": f"call_{self.answered}"}
        return message(reply.get("text", "Done."))

    def events_for(self, request: Json, turn_metadata: Json) -> list[Json]:
        with self.lock:
            self.answered += 1
            purpose, pieces = purpose_of(request, turn_metadata), pieces_of(request)
            reply = self.replies.pop(0) if purpose == "work" and self.replies else {}
            item = self.item_for(purpose, reply, request)
            context = reply.get("context") or self.size(pieces)
            output = reply.get("output") or self.count(readable(item))
            cached = min(self.cached(pieces), context)
            self.exchanges.append(Exchange(purpose, pieces, context, output))
            response = {"id": f"resp_{self.answered}"}
        usage = {
            "input_tokens": context,
            "input_tokens_details": {"cached_tokens": cached - cached % CACHE_BLOCK_TOKENS},
            "output_tokens": output,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": context + output,
        }
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]


class Handler(BaseHTTPRequestHandler):
    server: ResponsesApi
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        # This status moves the client from its WebSocket to plain posts at once.
        self.send_error(HTTPStatus.UPGRADE_REQUIRED if "Upgrade" in self.headers else HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/v1/responses":
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        events = self.server.events_for(json.loads(body), json.loads(self.headers.get("X-Codex-Turn-Metadata", "{}")))
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream)

    def log_message(self, format: str, *args: object) -> None:
        """Standard error is for faults."""
