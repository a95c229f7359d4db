"""A session as Codex records it, with usage that is counted by o200k."""

import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from session import Edit
from transcript import PROJECT, compact_json

ID = "01a1f3c2-7a00-7c11-8d42-5b6e0f9a3c17"
FILE_NAME = f"rollout-2026-11-24T09-00-00-{ID}.jsonl"
MODEL = "gpt-5.5"
USABLE_WINDOW = 258_400
BASE_INSTRUCTIONS = "You are a coding agent. This sentence stands in for the client's own instructions."
UNRECORDED_TOKENS = 11_000
SUMMARY_TOKENS = 1_900
MESSAGE_FRAMING = 6
CALL_FRAMING = 13
OUTPUT_FRAMING = 9
CACHE_BLOCK = 128


def message(role: str, text: str) -> dict[str, object]:
    kind = "output_text" if role == "assistant" else "input_text"
    return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}


class Rollout:
    def __init__(self, count: Callable[[str], int], instructions: str) -> None:
        self.count = count
        self.instructions = f"# AGENTS.md instructions for {PROJECT}\n\n<INSTRUCTIONS>\n{instructions}\n</INSTRUCTIONS>"
        self.time = datetime(2026, 11, 24, 9, tzinfo=UTC)
        self.lines: list[str] = []
        self.prompts: list[str] = []
        self.totals: dict[str, int] = {}
        self.context = UNRECORDED_TOKENS
        self.cached = 0
        self.turn_start = 0
        self.turn_thinking = 0
        self.has_instructions = False
        header = {"id": ID, "cwd": PROJECT, "cli_version": "0.142.5", "source": "cli", "model_provider": "openai"}
        self.write("session_meta", header | {"base_instructions": {"text": BASE_INSTRUCTIONS}})

    def write(self, kind: str, payload: object, seconds: int = 1) -> None:
        self.time += timedelta(seconds=seconds)
        timestamp = self.time.strftime("%Y-%m-%dT%H:%M:%S.000Z")
        self.lines.append(compact_json({"timestamp": timestamp, "type": kind, "payload": payload}))

    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def send(self, text: str) -> None:
        self.write("response_item", message("user", text))
        self.context += self.count(text) + MESSAGE_FRAMING

    def start_turn(self) -> None:
        self.write("event_msg", {"type": "task_started", "model_context_window": USABLE_WINDOW}, seconds=90)
        # This model's reasoning leaves the window with its turn, and the cache holds only what came before it.
        self.context -= self.turn_thinking
        self.cached = min(self.cached, self.turn_start)
        self.turn_start, self.turn_thinking = self.context, 0

    def prompt(self, text: str) -> None:
        self.start_turn()
        if not self.has_instructions:
            self.send(self.instructions)
            self.has_instructions = True
        self.write("turn_context", {"cwd": PROJECT, "model": MODEL})
        self.send(text)
        self.prompts.append(text)

    def respond(self, item: dict[str, object], size: int, thinking: int) -> dict[str, int]:
        """Writes what the model said, and gives the usage of that call."""
        self.write("response_item", {"type": "reasoning", "summary": [], "encrypted_content": "stand-in"}, seconds=6)
        self.write("response_item", item)
        usage = {
            "input_tokens": self.context,
            "cached_input_tokens": self.cached // CACHE_BLOCK * CACHE_BLOCK,
            "output_tokens": size + thinking,
            "reasoning_output_tokens": thinking,
            "total_tokens": self.context + size + thinking,
        }
        self.cached = self.context
        self.context += size + thinking
        self.turn_thinking += thinking
        return usage

    def report(self, usage: dict[str, int]) -> None:
        self.totals = {key: self.totals.get(key, 0) + tokens for key, tokens in usage.items()}
        info = {"total_token_usage": self.totals, "last_token_usage": usage, "model_context_window": USABLE_WINDOW}
        self.write("event_msg", {"type": "token_count", "info": info})

    def tool(self, kind: str, name: str, argument: tuple[str, str], output: str, thinking: int) -> None:
        call_id = f"call_{len(self.lines):04}"
        key, text = argument
        call: dict[str, object] = {"type": kind, "name": name, key: text, "call_id": call_id}
        usage = self.respond(call, self.count(text) + CALL_FRAMING, thinking)
        self.write("response_item", {"type": f"{kind}_output", "call_id": call_id, "output": output}, seconds=3)
        self.context += self.count(output) + OUTPUT_FRAMING
        self.report(usage)

    def shell(self, command: str, output: str, *, status: int = 0, thinking: int = 120) -> None:
        arguments = json.dumps({"cmd": command, "workdir": PROJECT})
        result = f"Wall time: 0.4 seconds\nProcess exited with code {status}\nOutput:\n{output}"
        self.tool("function_call", "exec_command", ("arguments", arguments), result, thinking)

    def patch(self, edit: Edit) -> None:
        patch = f"*** Begin Patch\n*** Update File: {edit.path}\n@@\n-{edit.old}\n+{edit.new}\n*** End Patch\n"
        self.tool("custom_tool_call", "apply_patch", ("input", patch), f"Exit code: 0\nOutput:\nM {edit.path}\n", 600)

    def reply(self, text: str) -> None:
        self.report(self.respond(message("assistant", text), self.count(text) + MESSAGE_FRAMING, 200))
        self.write("event_msg", {"type": "task_complete"})

    def compact(self) -> None:
        """Records `/compact`, which keeps the user's messages and an encrypted summary."""
        self.start_turn()
        summary = {"type": "compaction", "encrypted_content": "stand-in"}
        history = [*(message("user", text) for text in self.prompts), summary]
        self.write("compacted", {"message": "", "replacement_history": history}, seconds=38)
        self.write("event_msg", {"type": "task_complete"})
        kept = sum(self.count(text) + MESSAGE_FRAMING for text in self.prompts)
        self.context = UNRECORDED_TOKENS + kept + SUMMARY_TOKENS
        self.cached = self.turn_start = UNRECORDED_TOKENS
        self.has_instructions = False
