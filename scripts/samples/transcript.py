"""Writes transcript lines as Claude Code 2.1.358 does, with usage counted by ctok plus message framing."""

import json
import random
import uuid
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import ctok  # type: ignore[import-untyped]

Json = dict[str, Any]

HOME = "/home/dev"
PROJECT = f"{HOME}/shop"
CACHE_LIFETIME = timedelta(minutes=5)
TOKENS_PER_SECOND = 70


class Model(NamedTuple):
    """The last six figures are the tokens that frame each part of a message."""

    id: str
    name: str
    ctok_version: str
    system_and_tools: int
    unwraps_system_text: bool
    prompt: int
    text_reply: int
    tool_reply: int
    tool_use: int
    parameter: int
    result: int

    def count(self, text: str) -> int:
        # The digit keeps ctok's own frame from absorbing a final line break.
        framed: int = ctok.token_count(f"0\n#\n{text}\n0", self.ctok_version)
        frame: int = ctok.token_count("0\n#\n0", self.ctok_version)
        return framed - frame - (not text.endswith("\n"))


OPUS_5 = Model("claude-opus-5", "Opus 5", "4.8", 18_900, True, 2, 2, 3, 20, 19, 5)
OPUS_4_6 = Model("claude-opus-4-6", "Opus 4.6", "3.0", 21_900, False, 3, 3, 17, 16, 15, 12)
ERROR_FRAMING = 6


@dataclass
class ToolCall:
    name: str
    input: Json
    result: str
    details: Json | str
    is_error: bool = False


class Transcript:
    def __init__(self, name: str, model: Model, start: str, branch: str) -> None:
        self.model = model
        self.branch = branch
        self.chance = random.Random(name)
        self.now = datetime.fromisoformat(start)
        self.shared: Json = {"isSidechain": False, "sessionId": self.new_id()}
        self.lines: list[Json] = []
        self.parent: str | None = None
        self.prompt_id = ""
        self.context = model.system_and_tools
        self.cached = 0
        self.cached_at = self.now
        # Where the last reply starts: its line and the context before it.
        self.tail = (0, 0)

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.chance.getrandbits(128), version=4))

    def short_id(self, prefix: str) -> str:
        return f"{prefix}{self.chance.getrandbits(64):016x}"

    def wait(self, **duration: float) -> None:
        self.now += timedelta(**duration)

    def add(self, kind: str, **fields: object) -> str:
        self.wait(milliseconds=self.chance.randrange(5, 400))
        line_id = self.new_id()
        time = self.now.isoformat(timespec="milliseconds") + "Z"
        place = {"cwd": PROJECT, "version": "2.1.358", "gitBranch": self.branch}
        self.lines.append(
            {"parentUuid": self.parent, "type": kind, **fields, "uuid": line_id, "timestamp": time}
            | self.shared
            | place
        )
        self.parent = line_id
        return line_id

    def user(self, text: str, **fields: object) -> str:
        self.context += self.model.count(text) + self.model.prompt
        return self.add("user", promptId=self.prompt_id, message={"role": "user", "content": text}, **fields)

    def attach(self, payload: Json, text: str, role: str = "system") -> None:
        wrapped = f"<system-reminder>\n{text}\n</system-reminder>"
        self.context += self.model.count(text if role == "system" and self.model.unwraps_system_text else wrapped)
        self.add("attachment", attachment=payload, rendered=[{"content": wrapped}], renderedRole=role)

    def reply(self, text: str = "", thinking: int = 0, call: ToolCall | None = None) -> str:
        """One API call and its tool's result. Returns the id of the tool use."""
        use_id = self.short_id("toolu_")
        blocks: list[Json] = [{"type": "thinking", "thinking": "", "signature": "c2FtcGxl"}] if thinking else []
        blocks += [{"type": "text", "text": text}] if text else []
        blocks += [{"type": "tool_use", "id": use_id, "name": call.name, "input": call.input}] if call else []
        output = thinking + self.visible_tokens(text, call)
        message = {"id": self.short_id("msg_"), "type": "message", "role": "assistant", "model": self.model.id}
        ending = {"stop_reason": "tool_use" if call else "end_turn", "usage": self.usage(output, thinking)}
        request = self.short_id("req_")
        self.tail = (len(self.lines), self.context)
        self.wait(seconds=2 + output / TOKENS_PER_SECOND)
        for block in blocks:
            self.add("assistant", message=message | {"content": [block]} | ending, requestId=request)
        self.context += output
        if call:
            self.result(use_id, call)
        return use_id

    def visible_tokens(self, text: str, call: ToolCall | None) -> int:
        model = self.model
        if call is None:
            return model.count(text) + model.text_reply
        values = [value if isinstance(value, str) else compact_json(value) for value in call.input.values()]
        framing = model.tool_reply + model.tool_use + model.parameter * len(values) + bool(text)
        return framing + sum(model.count(part) for part in [text, call.name, *call.input, *values] if part)

    def usage(self, output: int, thinking: int) -> Json:
        read = self.cached if self.now - self.cached_at < CACHE_LIFETIME else 0
        written = self.context - 1 - read
        self.cached, self.cached_at = self.context - 1, self.now
        return {
            "input_tokens": 1,
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": read,
            "output_tokens": output,
            "output_tokens_details": {"thinking_tokens": thinking},
            "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": written},
        }

    def result(self, use_id: str, call: ToolCall) -> None:
        self.wait(seconds=self.chance.uniform(2, 20) if call.name == "Bash" else 0)
        self.context += self.model.count(call.result) + self.model.result + ERROR_FRAMING * call.is_error
        block = {"tool_use_id": use_id, "type": "tool_result", "content": call.result, "is_error": call.is_error}
        message = {"role": "user", "content": [block]}
        self.add("user", promptId=self.prompt_id, message=message, toolUseResult=call.details)

    def text(self) -> str:
        return "".join(compact_json(line) + "\n" for line in self.lines)


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
