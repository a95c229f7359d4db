"""Made-up sessions for which `ctxplan review` advises one certain change."""

import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from scenario import HOME, Json

NOW = datetime(2026, 12, 28, tzinfo=UTC)
SESSIONS = 4
CACHE_SECONDS = 300


class Transcript:
    def __init__(self, name: str, start: datetime, model: str) -> None:
        self.name, self.time, self.model = name, start, model
        self.rows: list[Json] = []
        self.context, self.cached = 24_000, 0

    def push(self, row: Json) -> None:
        self.time += timedelta(seconds=1)
        parent = self.rows[-1]["uuid"] if self.rows else None
        chain = {"uuid": f"{self.name}-{len(self.rows)}", "parentUuid": parent, "timestamp": self.time.isoformat()}
        self.rows.append({"sessionId": self.name, "cwd": str(HOME / "shop"), "version": "2.1.358", **chain, **row})

    def say(self, content: str | list[Json]) -> None:
        self.push({"type": "user", "message": {"role": "user", "content": content}})

    def call(self, block: Json, growth: int) -> None:
        written = self.context - self.cached
        usage = {"cache_read_input_tokens": self.cached, "cache_creation_input_tokens": written, "output_tokens": 50}
        message = {"id": f"msg_{self.name}_{len(self.rows)}", "model": self.model, "stop_reason": "end_turn"}
        self.push({"type": "assistant", "message": {**message, "content": [block], "usage": usage}})
        self.cached, self.context = self.context, self.context + growth

    def chat(self, calls: int = 20, growth: int = 200, pause: int = 0) -> None:
        for _ in range(calls):
            self.time += timedelta(seconds=pause)
            self.cached = 0 if pause > CACHE_SECONDS else self.cached
            self.say("Go on.")
            self.call({"type": "text", "text": "Done."}, growth)

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{json.dumps(row)}\n" for row in self.rows))


def plain(session: Transcript, _: Path) -> None:
    session.chat()


def long(session: Transcript, _: Path) -> None:
    session.chat(calls=170, growth=2000)


def pausing(session: Transcript, _: Path) -> None:
    session.chat(pause=900)


def with_slow_subagent(session: Transcript, store: Path) -> None:
    session.chat()
    agent = Transcript(f"{session.name}-helper", session.time, session.model)
    agent.chat(pause=900)
    agent.save(store / session.name / "subagents" / f"agent-{agent.name}.jsonl")


def noisy(session: Transcript, _: Path) -> None:
    session.say("Print the logs.")
    for number in range(3):
        use = f"toolu_{session.name}_{number}"
        session.call({"type": "tool_use", "id": use, "name": "Bash", "input": {"command": "cat log"}}, 10_000)
        session.say([{"type": "tool_result", "tool_use_id": use, "content": "order settled, ok\n" * 1400}])
    session.chat()


def with_idle_skill(session: Transcript, _: Path) -> None:
    listing = "- ship: " + "Ships one step of a release. " * 100
    attachment = {"type": "skill_listing", "content": listing}
    session.push({"type": "attachment", "attachment": attachment, "rendered": [{"content": listing}]})
    session.chat()


def write(fill: Callable[[Transcript, Path], None], store: Path, model: str) -> None:
    for day in range(SESSIONS):
        session = Transcript(f"day-{day}", NOW - timedelta(days=SESSIONS + 1 - day), model)
        fill(session, store)
        session.save(store / f"{session.name}.jsonl")
