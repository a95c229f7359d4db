"""The inputs of one run, made when first needed, and the commands that read them."""

import json
import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import inputs
from inputs import MB, Prose
from measure import Command

MARKDOWN_BYTES = 10 * MB
GENERATED_SESSIONS = 90
LARGE_SESSIONS = 1600
# Without a period, advice is drawn from the last 30 days alone, if any session is that recent.
ALL_TIME = "--since 2000-01-01"


@dataclass(frozen=True)
class Bench:
    binary: Path
    peers: Path
    folder: Path
    markdown_source: Path
    given_transcripts: Path | None
    given_codex: Path | None
    given_large: Path | None
    runs: int

    def markdown(self, size: int = MARKDOWN_BYTES) -> Path:
        path = self.folder / f"markdown-{size}.md"
        if not path.exists():
            inputs.gather_markdown(self.markdown_source, path, size)
        if path.stat().st_size < min(size, MB) // 2:
            sys.exit(f"{self.markdown_source} holds too little Markdown; name a folder with --markdown")
        return path

    def project(self, scale: int = 1) -> Path:
        path = self.folder / f"project-{scale}"
        if not path.exists():
            inputs.write_project(path, Prose(self.markdown(), seed=scale), scale)
        return path

    def in_crowded_project(self, scale: int, *words: str | Path) -> Command:
        return Command([self.binary, *words], "", self.crowded_project(scale), {})

    def crowded_project(self, scale: int) -> Path:
        path = self.folder / f"crowded-{scale}"
        if not path.exists():
            inputs.write_crowded_project(path, Prose(self.markdown(), seed=scale), scale)
        return path

    def session(self, megabytes: int, long_line: int = 0) -> Path:
        """A session of the usual project, alone in a folder of the kind that `--claude-dir` takes."""
        slug = "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in str(self.project()))
        path = self.folder / f"session-{megabytes}-{long_line}/projects/{slug}/session.jsonl"
        if not path.exists():
            inputs.write_session(path, self.project(), Prose(self.markdown(), seed=1), megabytes * MB, long_line * MB)
        return path

    def generated(self, count: int, size: int = 3 * MB // 2) -> Path:
        """A folder that holds `projects`, with this many sessions of that size. One in nine is from the last day."""
        path = self.folder / f"sessions-{count}"
        if not path.exists():
            prose = Prose(self.markdown(), seed=count)
            for index in range(count):
                target = path / f"projects/project{index % 9}/session{index}.jsonl"
                start = days_ago(0.5 + 2 * (index % 9))
                inputs.write_session_with_breaks(target, self.project(), prose, size, start)
        return path

    def transcripts(self) -> Path:
        """Never the given folder itself, since peers run on this one and a session in it is made to grow."""
        if not self.given_transcripts:
            return self.generated(GENERATED_SESSIONS)
        given = self.given_transcripts
        return self.copy("claude", given, (path for path in given.glob("projects/**/*") if path.is_file()))

    def codex(self, step: int = 1) -> Path:
        """A copy of Codex's sessions: one in each `step`, in the order of their sizes."""
        assert self.given_codex
        return self.copy(f"codex-{step}", self.given_codex, by_size(self.given_codex / "sessions")[step // 2 :: step])

    def copy(self, name: str, source: Path, files: Iterable[Path]) -> Path:
        path = self.folder / name
        if not path.exists():
            for file in files:
                target = path / file.relative_to(source)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
        return path

    def large(self) -> Path:
        """It is only read, so a given one is not copied."""
        return self.given_large or self.generated(LARGE_SESSIONS)

    def delegating(self) -> Path:
        """100 sessions with 30 subagents each. Ten of the sessions have the rare word."""
        path = self.folder / "delegating"
        if not path.exists():
            prose = Prose(self.markdown(), seed=2)
            for index in range(100):
                opening = f"Find out why the {'build' if index % 10 else inputs.RARE_WORD} fails."
                folder = path / f"projects/project{index % 9}"
                inputs.write_delegating_session(folder, self.project(), prose, 30, opening)
        return path

    def importing_project(self, count: int) -> Path:
        path = self.folder / f"importing-{count}"
        if not path.exists():
            inputs.write_importing_project(path, Prose(self.markdown(), seed=1), count)
        return path

    def ours(self, *words: str | Path, stdin: str = "", scale: int = 1, threads: int = 0) -> Command:
        variables = {"RAYON_NUM_THREADS": str(threads)} if threads else {}
        return Command([self.binary, *words], stdin, self.project(scale), variables)

    def on_folder(self, name: str, folder: Path, threads: int = 0) -> Command:
        return self.ours(*name.split(), "--json", "--claude-dir", folder, threads=threads)

    def on_codex(self, folder: Path, *words: str | Path) -> Command:
        return replace(self.ours(*words, "--json", "--agent", "codex"), variables={"CODEX_HOME": str(folder)})

    def hook(self, session: Path) -> Command:
        event = {"hook_event_name": "PreCompact", "trigger": "auto", "custom_instructions": None}
        return self.ours("hook", stdin=json.dumps(self.client_input(session) | event))

    def statusline(self, session: Path, is_first: bool = False) -> Command:
        """Unless it is the first refresh, it finds the progress that the run before saved."""
        saved: list[str | Path] = [] if is_first else ["--claude-dir", session.parents[2]]
        model = {"model": {"id": "claude-opus-5", "display_name": "Opus 5"}}
        return self.ours("statusline", *saved, stdin=json.dumps(self.client_input(session) | model))

    def client_input(self, session: Path) -> dict[str, object]:
        return {"session_id": session.stem, "transcript_path": str(session), "cwd": str(self.project())}


def days_ago(days: float) -> datetime:
    return datetime.now(UTC) - timedelta(days=days)


def by_size(*folders: Path) -> list[Path]:
    """The transcripts below the folders, the largest last."""
    files = (file for folder in folders for file in folder.rglob("*.jsonl"))
    return sorted(files, key=lambda file: (file.stat().st_size, file))


def largest_session(folder: Path) -> Path:
    return [file for file in by_size(folder) if not file.name.startswith("agent-")][-1]


def bytes_in(*folders: Path) -> int:
    return sum(file.stat().st_size for file in by_size(*folders))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
