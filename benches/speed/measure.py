"""Times whole processes."""

import hashlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Command:
    words: Sequence[str | Path]
    stdin: str = ""
    # A relative one is made in the home.
    cwd: Path = Path()
    variables: Mapping[str, str] = field(default_factory=dict)
    status: int = 0
    # Words that it prints, on either stream, only if it did the work that is to be timed.
    proof: str = ""

    def __str__(self) -> str:
        return " ".join(map(str, self.words))


@dataclass(frozen=True)
class Timing:
    cpu: float
    wall: float
    peak_mib: float
    # The digest of what the last run printed.
    answer: str


class CommandFailed(Exception):
    """A command that fails, prints nothing or gives a stale answer has not done the work that was to be timed."""


@contextmanager
def empty_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def under(home: Path, command: Command) -> Timing:
    """One run, which finds whatever earlier runs cached in `home`, and leaves its output there as `stdout`."""
    given, printed, complaints = (home / name for name in ("stdin", "stdout", "stderr"))
    (home / command.cwd).mkdir(exist_ok=True)
    given.write_text(command.stdin, encoding="utf-8")
    variables = {"PATH": os.environ["PATH"], "HOME": str(home), "CLAUDE_CONFIG_DIR": str(home / ".claude")}
    with given.open("rb") as stdin, printed.open("wb") as stdout, complaints.open("wb") as stderr:
        start = time.perf_counter()
        child = subprocess.Popen(
            command.words,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=home / command.cwd,
            env=variables | dict(command.variables),
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != command.status or (command.status == 0 and printed.stat().st_size == 0):
        cause = complaints.read_text(errors="replace").strip()[:300] or "it printed nothing"
        raise CommandFailed(f"{command} (exit {child.returncode}): {cause}")
    if command.proof and not any(command.proof.encode() in path.read_bytes() for path in (printed, complaints)):
        raise CommandFailed(f"{command}: it did not print {command.proof!r}")
    with printed.open("rb") as output:
        answer = hashlib.file_digest(output, "sha256").hexdigest()
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Timing(usage.ru_utime + usage.ru_stime, wall, peak_bytes / 2**20, answer)


def once(command: Command) -> Timing:
    """One run, under a new, empty home, so that nothing is cached from the last."""
    with empty_home() as home:
        return under(home, command)


def output_of(command: Command) -> str:
    with empty_home() as home:
        under(home, command)
        return (home / "stdout").read_text(encoding="utf-8")


def median(timings: Sequence[Timing]) -> Timing:
    """The median times, and the highest peak."""
    return Timing(
        statistics.median(timing.cpu for timing in timings),
        statistics.median(timing.wall for timing in timings),
        max(timing.peak_mib for timing in timings),
        timings[-1].answer,
    )


def medians(turns: Sequence[Sequence[Timing]]) -> list[Timing]:
    """Each command's medians, without the first turn, which warms the disk cache."""
    return [median(timings) for timings in zip(*turns[1:], strict=True)]


def side_by_side(commands: Sequence[Command], runs: int) -> list[Timing]:
    """The commands take turns, so that a busy moment hits all."""
    return medians([[once(command) for command in commands] for _ in range(runs + 1)])


@contextmanager
def cut_short(transcript: Path) -> Iterator[None]:
    """Holds back about the last tenth of a transcript, in whole lines, and then appends it."""
    with transcript.open("r+b") as file:
        file.seek(transcript.stat().st_size * 9 // 10)
        file.readline()
        kept, rest = file.tell(), file.read()
        file.truncate(kept)
    try:
        yield
    finally:
        with transcript.open("ab") as out:
            out.write(rest)


def first_and_grown(commands: Sequence[Command], transcript: Path, runs: int) -> list[tuple[Timing, Timing]]:
    """Each command under an empty home of its own, and there again after `transcript` has grown."""
    firsts, seconds = [], []
    for _ in range(runs + 1):
        with ExitStack() as stack:
            housed = [(stack.enter_context(empty_home()), command) for command in commands]
            with cut_short(transcript):
                firsts.append([under(*each) for each in housed])
            seconds.append([under(*each) for each in housed])
    return list(zip(medians(firsts), medians(seconds), strict=True))


def ensure_fresh(command: Command, first: Timing, grown: Timing) -> None:
    """A cache that missed the growth would be fast, and wrong."""
    if grown.answer == first.answer:
        raise CommandFailed(f"{command}: the answer is the same after a session has grown")
    if grown.answer != once(command).answer:
        raise CommandFailed(f"{command}: the answer through the cache is not that of a first run")
