"""Seeded inputs: sessions and projects whose text is real Markdown.

All is written in small pieces, since the system charges a child with the peak memory of its parent.
"""

import json
import random
import subprocess
import uuid
import zlib
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO

MB = 1_000_000
STARTUP = 30_000
TRIGGER = 367_000
CHARACTERS_PER_TOKEN = 2.4
FIXED_START = datetime(2026, 12, 1, tzinfo=UTC)
# It outlasts the longest prompt cache, so that the rules for breaks have work to do.
BREAK = timedelta(minutes=70)
RARE_WORD = "quillwortgasket"


def gather_markdown(source: Path, target: Path, size: int) -> None:
    """Joins the distinct Markdown files under `source`, up to `size` bytes. None is repeated to fill the size."""
    seen = set()
    with target.open("wb") as out:
        for path in sorted(path for path in source.rglob("*.md") if path.is_file()):
            text = path.read_bytes()[: max(0, size - out.tell())].decode(errors="ignore").encode()
            if (checksum := zlib.crc32(text)) not in seen:
                seen.add(checksum)
                out.write(text)


def write_repeated(target: Path, unit: str, size: int) -> None:
    piece = unit.encode() * max(1, 10_000 // len(unit.encode()))
    with target.open("wb") as out:
        while out.tell() < size:
            out.write(piece)


def write_cjk(target: Path, size: int) -> None:
    """Ideographs in random order, with no space or punctuation to split at."""
    chance = random.Random(1)
    with target.open("wb") as out:
        while out.tell() < size:
            out.write("".join(map(chr, chance.choices(range(0x4E00, 0x5A00), k=3000))).encode())


class Prose:
    """Passages from random places in a text file."""

    def __init__(self, path: Path, seed: int) -> None:
        self.path, self.chance = path, random.Random(seed)

    def take(self, size: int) -> str:
        with self.path.open("rb") as file:
            file.seek(self.chance.randrange(max(1, self.path.stat().st_size - size)))
            return file.read(size).decode(errors="ignore")


class Project:
    """A folder that is filled with passages."""

    def __init__(self, folder: Path, prose: Prose) -> None:
        self.folder, self.prose = folder, prose

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def words(self, size: int) -> str:
        return " ".join(word for word in self.prose.take(size).split() if word.isalpha())

    def header(self, name: str) -> str:
        return f"---\nname: {name}\ndescription: Use for {self.words(300)}\n---\n"

    def write_skills(self, count: int) -> None:
        for index in range(count):
            self.write(f".claude/skills/skill{index}/SKILL.md", self.header(f"skill{index}") + self.prose.take(6000))


def write_crowded_project(folder: Path, prose: Prose, scale: int) -> None:
    """For each step of `scale`, 10 rules that always load, 15 skills and 10 kB of CLAUDE.md, with a plan for that."""
    project, text = Project(folder, prose), "# Shop\n"
    moves: list[dict[str, object]] = []
    while len(text) < 10_000 * scale:
        heading = f"Topic {len(moves)}"
        rows = "".join(f"| {row} | {project.words(120)} |\n" for row in range(12))
        body = f"| Row | Text |\n|---|---|\n{rows}" if len(moves) % 2 else f"### Detail\n\nOn {project.words(1500)}\n"
        text += f"\n## {heading}\n\n{body}"
        moves.append({"path": "CLAUDE.md", "heading": heading, "pointer": "For this topic, read {file}."})
    project.write("CLAUDE.md", text)
    for index in range(10 * scale):
        project.write(f".claude/rules/part{index}.md", f"# Part {index}\n\n{prose.take(2000)}")
        project.write(f"src/part{index}/main.rs", "fn main() {}\n")
    project.write_skills(15 * scale)
    project.write("plan.json", json.dumps({"moves": moves}))
    subprocess.run(["git", "init", "-q", str(folder)], check=True)


def write_project(folder: Path, prose: Prose, scale: int) -> None:
    """A CLAUDE.md; for each step of `scale`, 10 path rules, 15 skills, 5 agents, 3 nested files and 300 sources."""
    project = Project(folder, prose)
    write, header = project.write, project.header
    write(".git/HEAD", "ref: refs/heads/main\n")
    write("CLAUDE.md", prose.take(8000 * scale))
    for index in range(10 * scale):
        write(f".claude/rules/part{index}.md", f"---\npaths:\n  - src/part{index}/**\n---\n{prose.take(2000)}")
        for module in range(30):
            write(f"src/part{index}/module{module}.rs", "fn main() {}\n")
    project.write_skills(15 * scale)
    for index in range(5 * scale):
        write(f".claude/agents/agent{index}.md", header(f"agent{index}") + prose.take(2000))
    for index in range(3 * scale):
        write(f"src/part{index}/CLAUDE.md", prose.take(1500))


def write_importing_project(folder: Path, prose: Prose, count: int) -> None:
    """A CLAUDE.md that imports so many short files."""
    project, names = Project(folder, prose), [f"notes/note{index}.md" for index in range(count)]
    project.write(".git/HEAD", "ref: refs/heads/main\n")
    project.write("CLAUDE.md", "".join(f"@{name}\n" for name in names))
    for index, name in enumerate(names):
        project.write(name, f"Keep the public names of part {index}.\n")


class Session:
    """An Opus 5 session as client 2.1.358 writes it, which compacts at the default trigger."""

    def __init__(self, out: BinaryIO, project: Path, prose: Prose, start: datetime = FIXED_START) -> None:
        self.out, self.project, self.prose, self.chance = out, project, prose, prose.chance
        self.id = self.new_id()
        self.parent: str | None = None
        self.time = start
        self.marks: dict[str, object] = {"isSidechain": False}
        self.context, self.cached = STARTUP, 0
        self.rules: set[int] = set()

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.chance.getrandbits(128), version=4))

    def line(self, fields: dict[str, object]) -> bytes:
        self.time += timedelta(seconds=3)
        parent, self.parent = self.parent, self.new_id()
        stamp = self.time.strftime("%Y-%m-%dT%H:%M:%S.000Z")
        place = {"cwd": str(self.project), "sessionId": self.id, "version": "2.1.358", "gitBranch": "main"}
        record = {"parentUuid": parent, **self.marks, **fields, "uuid": self.parent, "timestamp": stamp}
        return json.dumps(record | place, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"

    def text(self, size: int) -> str:
        self.context += int(size / CHARACTERS_PER_TOKEN)
        return self.prose.take(size)

    def user(self, content: object, **fields: object) -> None:
        self.out.write(self.line({"type": "user", "message": {"role": "user", "content": content}, **fields}))

    def call(self, *blocks: dict[str, object]) -> None:
        written = {"cache_creation_input_tokens": self.context - self.cached, "cache_read_input_tokens": self.cached}
        usage = {"input_tokens": 0, **written, "output_tokens": 150}
        self.cached = self.context
        head = {"model": "claude-opus-5", "id": f"msg_{self.new_id()}", "type": "message", "role": "assistant"}
        for block in ({"type": "text", "text": self.text(300)}, *blocks):
            tail = {"content": [block], "stop_reason": "tool_use" if blocks else "end_turn", "usage": usage}
            self.out.write(self.line({"message": head | tail, "type": "assistant"}))

    def tool(self, name: str, arguments: dict[str, str], size: int) -> None:
        if self.context >= TRIGGER:
            self.compact()
        use = f"toolu_{self.new_id()}"
        self.call({"type": "tool_use", "id": use, "name": name, "input": arguments})
        result = self.text(size)
        self.user([{"tool_use_id": use, "type": "tool_result", "content": result}], toolUseResult={"text": result * 2})

    def rule(self, part: int) -> None:
        self.rules.add(part)
        path, text = str(self.project / f".claude/rules/part{part}.md"), self.text(2000)
        content = {"path": path, "type": "Project", "content": text, "globs": [f"src/part{part}"]}
        attachment = {"type": "nested_memory", "path": path, "content": content}
        self.out.write(self.line({"attachment": attachment, "type": "attachment", "rendered": [{"content": text}]}))

    def compact(self) -> None:
        metadata = {"trigger": "auto", "preTokens": self.context, "postTokens": 9000, "durationMs": 150_000}
        self.parent, self.context, self.cached, self.rules = None, STARTUP + 10_000, 21_000, set()
        self.out.write(self.line({"type": "system", "subtype": "compact_boundary", "compactMetadata": metadata}))
        self.user(self.text(20_000), isCompactSummary=True)

    def turn(self) -> None:
        self.user(f"Never change the public names in part{self.chance.randrange(10)}. {self.text(200)}")
        for _ in range(4):
            part = self.chance.randrange(10)
            path = str(self.project / f"src/part{part}/module{self.chance.randrange(30)}.rs")
            self.tool("Read", {"file_path": path}, self.chance.randrange(500, 9000))
            if part not in self.rules:
                self.rule(part)
            self.tool("Edit", {"file_path": path, "old_string": self.text(200), "new_string": self.text(300)}, 100)
            self.tool("Bash", {"command": "cargo test"}, self.chance.randrange(200, 3000))
        self.call()

    def pause(self) -> None:
        self.time += BREAK
        self.cached = 0

    def delegate(self, folder: Path, size: int) -> None:
        """Starts a subagent, whose transcript of that size goes into `folder`."""
        use, name, task = f"toolu_{self.new_id()}", f"a{self.chance.getrandbits(64):016x}", self.text(300)
        described = {"description": "Look through the sources"}
        arguments = described | {"subagent_type": "general-purpose", "prompt": task}
        self.call({"type": "tool_use", "id": use, "name": "Agent", "input": arguments})
        folder.mkdir(parents=True, exist_ok=True)
        meta = described | {"agentType": "general-purpose", "toolUseId": use}
        (folder / f"agent-{name}.meta.json").write_text(json.dumps(meta), encoding="utf-8")
        with (folder / f"agent-{name}.jsonl").open("wb") as out:
            subagent = Session(out, self.project, self.prose, self.time)
            subagent.id, subagent.marks = self.id, {"isSidechain": True, "agentId": name}
            subagent.user(task)
            while out.tell() < size:
                subagent.tool("Bash", {"command": "cargo test"}, self.chance.randrange(200, 3000))
            subagent.call()
        self.time = subagent.time
        result = {"tool_use_id": use, "type": "tool_result", "content": self.text(1000)}
        self.user([result], toolUseResult={"status": "completed", "agentId": name})

    def long_line(self, size: int) -> None:
        use, mark = f"toolu_{self.new_id()}", "LONG-RESULT"
        self.call({"type": "tool_use", "id": use, "name": "Bash", "input": {"command": "cat build.log"}})
        content = [{"tool_use_id": use, "type": "tool_result", "content": mark}]
        before, after = self.line({"type": "user", "message": {"role": "user", "content": content}}).split(
            mark.encode()
        )
        end = self.out.tell() + size
        self.out.write(before)
        while self.out.tell() < end:
            self.out.write(json.dumps(self.prose.take(50_000), ensure_ascii=False)[1:-1].encode())
        self.out.write(after)


def write_session(target: Path, project: Path, prose: Prose, size: int, long_line: int = 0) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as out:
        session = Session(out, project, prose)
        if long_line:
            session.turn()
            session.long_line(long_line)
        while out.tell() < size:
            session.turn()


def write_session_with_breaks(target: Path, project: Path, prose: Prose, size: int, start: datetime) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as out:
        session = Session(out, project, prose, start)
        session.turn()
        turns = 1
        while out.tell() < size:
            if turns % 4 == 0:
                session.pause()
            session.turn()
            turns += 1


def write_delegating_session(folder: Path, project: Path, prose: Prose, subagents: int, opening: str) -> None:
    """A session that starts so many subagents of 50 kB."""
    folder.mkdir(parents=True, exist_ok=True)
    name = str(uuid.UUID(int=prose.chance.getrandbits(128), version=4))
    with (folder / f"{name}.jsonl").open("wb") as out:
        session = Session(out, project, prose)
        session.id = name
        session.user(opening)
        for _ in range(subagents):
            session.delegate(folder / name / "subagents", MB // 20)
        session.turn()
