"""Times whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Command:
    words: Sequence[str | Path]
    stdin: str = ""
    cwd: Path | None = None
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Timing:
    cpu: float
    wall: float
    peak_mib: float


class CommandFailed(Exception):
    """A command that fails, or prints nothing, has not done the work that was to be timed."""


def once(command: Command) -> Timing:
    """One run, under a new, empty home, so that nothing is cached from the last."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        given, printed, complaints = (home / name for name in ("stdin", "stdout", "stderr"))
        given.write_text(command.stdin, encoding="utf-8")
        variables = {"PATH": os.environ["PATH"], "HOME": folder, "CLAUDE_CONFIG_DIR": str(home / ".claude")}
        with given.open("rb") as stdin, printed.open("wb") as stdout, complaints.open("wb") as stderr:
            start = time.perf_counter()
            child = subprocess.Popen(
                command.words,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=command.cwd or home,
                env=variables | dict(command.variables),
            )
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0 or printed.stat().st_size == 0:
            line = " ".join(map(str, command.words))
            cause = complaints.read_text(errors="replace").strip()[:300] or "it printed nothing"
            raise CommandFailed(f"{line} (exit {child.returncode}): {cause}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timing(usage.ru_utime + usage.ru_stime, wall, peak_bytes / 2**20)


def side_by_side(commands: Sequence[Command], runs: int) -> list[Timing]:
    """Each command's medians. They take turns, so that a busy moment hits all; a first turn warms the disk cache."""
    turns = [[once(command) for command in commands] for _ in range(runs + 1)][1:]
    return [
        Timing(
            statistics.median(timing.cpu for timing in timings),
            statistics.median(timing.wall for timing in timings),
            max(timing.peak_mib for timing in timings),
        )
        for timings in zip(*turns, strict=True)
    ]
