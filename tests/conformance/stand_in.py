"""A stand-in for the Messages API on loopback, which answers from a script."""

import json
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scenario import Json

# What tells a request for a summary from any other.
SUMMARY_REQUEST = "create a detailed summary"


def texts(value: object) -> Iterator[str]:
    """Each string of a request that the model would read."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from texts(item)
    elif isinstance(value, dict):
        if value.get("type") == "tool_use":
            yield value["name"] + json.dumps(value["input"], ensure_ascii=False)
        for key in ("text", "content"):
            yield from texts(value.get(key))


def request_text(request: Json) -> str:
    tools = [json.dumps(tool) for tool in request.get("tools", []) if not tool.get("defer_loading")]
    return "\n".join([*texts(request.get("system")), *tools, *texts(request["messages"])])


def stream(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = {**block, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
    yield {"type": "message_stop"}


class StandIn(ThreadingHTTPServer):
    def __init__(self, count: Callable[[str, str], int]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.summary = "The work so far."
        self.count = count
        self.replies: list[Json] = []
        self.main_requests: list[Json] = []
        self.summary_requests: list[Json] = []
        self.answered = 0
        self.cached = 0
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def size(self, request: Json) -> int:
        return self.count(request_text(request), request["model"])

    def choose(self, request: Json) -> tuple[str, Json]:
        users = [message for message in request["messages"] if message["role"] == "user"]
        if SUMMARY_REQUEST in "".join(texts(users[-1:])):
            self.summary_requests.append(request)
            return "summary", {"text": f"<summary>\n{self.summary}\n</summary>"}
        if not request.get("tools"):
            return "side", {"text": "ok"}
        self.main_requests.append(request)
        return "main", self.replies.pop(0) if self.replies else {"text": "Done."}

    def answer(self, request: Json) -> Json:
        with self.lock:
            self.answered += 1
            kind, reply = self.choose(request)
            blocks = [{"type": "text", "text": reply["text"]}] if "text" in reply else []
            for n, tool in enumerate(reply.get("tools", [])):
                blocks.append({"type": "tool_use", "id": f"toolu_{self.answered}_{n}", **tool})
            context = reply.get("context") or self.size(request)
            cached = self.cached if kind == "main" and self.cached < context else 0
            if kind != "side":
                self.cached = context - 1 if kind == "main" else 0
            written = context - 1 - cached
            is_for_an_hour = '"ttl": "1h"' in json.dumps(request.get("system"))
            return {
                "id": f"msg_{self.answered}",
                "type": "message",
                "role": "assistant",
                "model": request["model"],
                "content": blocks,
                "stop_reason": "tool_use" if "tools" in reply else "end_turn",
                "usage": {
                    "input_tokens": 1,
                    "cache_read_input_tokens": cached,
                    "cache_creation_input_tokens": written,
                    "cache_creation": {f"ephemeral_{'1h' if is_for_an_hour else '5m'}_input_tokens": written},
                    "output_tokens": reply.get("output") or self.count("\n".join(texts(blocks)), request["model"]),
                },
            }


class Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.split("?")[0]
        if route == "/v1/messages/count_tokens":
            self.send("application/json", json.dumps({"input_tokens": self.server.size(request)}))
        elif route != "/v1/messages":
            self.send_error(404)
        elif request.get("stream"):
            events = stream(self.server.answer(request))
            self.send("text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))
        else:
            self.send("application/json", json.dumps(self.server.answer(request)))

    def send(self, content_type: str, text: str) -> None:
        data = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: object) -> None:
        """Standard error is for faults."""
