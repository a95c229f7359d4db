"""The inputs of one run, made when first needed, and the commands that read them."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import inputs
from inputs import MB, Prose
from measure import Command

MARKDOWN_BYTES = 10 * MB
GENERATED_SESSIONS = 90


@dataclass(frozen=True)
class Bench:
    binary: Path
    peers: Path
    folder: Path
    markdown_source: Path
    given_transcripts: Path | None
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
        """A folder that holds `projects`, with this many sessions of that size."""
        path = self.folder / f"sessions-{count}"
        if not path.exists():
            prose = Prose(self.markdown(), seed=count)
            for index in range(count):
                target = path / f"projects/project{index % 9}/session{index}.jsonl"
                inputs.write_session(target, self.project(), prose, size)
        return path

    def transcripts(self) -> Path:
        return self.given_transcripts or self.generated(GENERATED_SESSIONS)

    def ours(self, *words: str | Path, stdin: str = "", scale: int = 1, threads: int = 0) -> Command:
        variables = {"RAYON_NUM_THREADS": str(threads)} if threads else {}
        return Command([self.binary, *words], stdin, self.project(scale), variables)

    def on_folder(self, name: str, folder: Path, threads: int = 0) -> Command:
        return self.ours(*name.split(), "--json", "--claude-dir", folder, threads=threads)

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


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
