"""The benchmarks. Each yields the lines of a Markdown table, as they are measured."""

from collections.abc import Callable, Iterator
from pathlib import Path

import inputs
import peers
from bench import MARKDOWN_BYTES, Bench, cores
from inputs import MB
from measure import Command, once, side_by_side

FOLDER_COMMANDS = ("sessions", "tune", "profile --all", "review")
# Ten times the input may take this many times as long.
MOST_GROWTH = 12
# Runs of a millisecond or two differ by this much, so "no slower" allows for it.
NOISE = 0.9


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def header(*titles: str) -> str:
    return f"{row(*titles)}\n{'|---' * len(titles)}|"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def verdict(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def versus_peers(bench: Bench) -> Iterator[str]:
    def compare(beside: str, theirs: Command, ours: dict[str, tuple[Command, float]]) -> Iterator[str]:
        peer, *timings = side_by_side([theirs, *(command for command, _ in ours.values())], bench.runs)
        for (name, (_, target)), timing in zip(ours.items(), timings, strict=True):
            ratio = peer.cpu / timing.cpu
            times = milliseconds(timing.cpu), beside, milliseconds(peer.cpu)
            yield row(name, *times, f"{ratio:.2f}", f"{target:g}", verdict(ratio >= target))

    folder, markdown, session = bench.transcripts(), bench.markdown(), bench.session(4)
    files = list(folder.glob("projects/**/*.jsonl"))
    kind = "given" if bench.given_transcripts else "generated"
    yield f"The folder has {len(files)} {kind} transcripts, {sum(file.stat().st_size for file in files) // MB} MB.\n"
    yield header("Ours", "CPU time", "Beside", "CPU time", "Times as fast", "Target", "Met")
    sums = [peers.ccusage(bench.peers), "claude", "session", "--offline", "--json"]
    yield from compare(
        f"ccusage {peers.CCUSAGE}",
        Command([str(word) for word in sums], variables={"CLAUDE_CONFIG_DIR": str(folder)}),
        {
            "`sessions`": (bench.on_folder("sessions", folder), 4),
            "`tune`": (bench.on_folder("tune", folder), 2),
            "`review`": (bench.on_folder("review", folder), 1),
        },
    )
    yield from compare(
        f"claude-context-cost {peers.CONTEXT_COST}",
        Command([peers.context_cost(bench.peers), folder / "projects", "--json"]),
        {"`profile --all`": (bench.on_folder("profile --all", folder), 3.5)},
    )
    yield from compare(
        "`count --tokenizer o200k`",
        bench.ours("count", "--tokenizer", "o200k", markdown),
        {f"`count`, {markdown.stat().st_size / MB:.1f} MB of Markdown": (bench.ours("count", markdown), 12)},
    )
    yield from compare(
        "the same, on one word",
        bench.ours("count", "--tokenizer", "o200k", stdin="word"),
        {
            "`budget`": (bench.ours("budget"), 4),
            "`plan`, 4 MB session": (bench.ours("plan", session), 4),
            "`hook`, 4 MB session": (bench.hook(session), 4),
        },
    )
    yield from compare(
        "itself on 4 MB",
        bench.statusline(session),
        {"`statusline`, 400 MB session": (bench.statusline(bench.session(400)), NOISE)},
    )


def growth_header() -> str:
    return header("Command", "Input", "CPU time", "On ten times the input", "Times as long", f"Within {MOST_GROWTH}")


def growth(bench: Bench, name: str, given: str, command: Callable[[int], Command]) -> str:
    small, large = side_by_side([command(1), command(10)], bench.runs)
    ratio = large.cpu / small.cpu
    times = milliseconds(small.cpu), milliseconds(large.cpu)
    return row(f"`{name}`", given, *times, f"{ratio:.1f}", verdict(ratio <= MOST_GROWTH))


def scaling(bench: Bench) -> Iterator[str]:
    def on_folder(name: str) -> str:
        return growth(bench, name, "9 sessions", lambda scale: bench.on_folder(name, bench.generated(9 * scale)))

    def on_session(name: str, command: Callable[[Path], Command]) -> str:
        return growth(bench, name, "a 4 MB session", lambda scale: command(bench.session(4 * scale)))

    def on_named_session(name: str, *words: str | Path) -> str:
        return on_session(name, lambda session: bench.ours(name, *words, session))

    def on_project(name: str, *words: str) -> str:
        return growth(bench, name, "a project", lambda scale: bench.ours(name, *words, scale=scale))

    yield growth_header()
    yield from map(on_folder, FOLDER_COMMANDS)
    yield from map(on_named_session, ("sessions", "tune", "profile", "plan"))
    yield on_named_session("whatif", "--set", "autoCompactWindow=200000")
    yield on_named_session("recall", "public names")
    yield on_named_session("report", "-o", bench.folder / "report.html")
    yield on_session("ctxplan", lambda session: bench.ours("--claude-dir", session.parents[2]))
    yield on_session("hook", bench.hook)
    yield on_session("statusline", bench.statusline)
    yield growth(
        bench,
        "statusline",
        "a 4 MB session, the first time",
        lambda scale: bench.statusline(bench.session(4 * scale), True),
    )
    yield on_project("audit", "--fail-on", "never")
    tenth = min(MARKDOWN_BYTES, bench.markdown().stat().st_size) // 10
    given = f"{tenth / MB:.1f} MB of Markdown"
    yield growth(bench, "count", given, lambda scale: bench.ours("count", bench.markdown(tenth * scale)))


def trimming(bench: Bench) -> Iterator[str]:
    def on_project(line: str) -> str:
        return growth(bench, line, "a tenth", lambda scale: bench.in_crowded_project(scale, *line.split()))

    files = sorted(bench.crowded_project(10).rglob("*.md"))
    commands = [bench.in_crowded_project(10, "budget"), bench.in_crowded_project(10, "count", *files)]
    budget, count = side_by_side(commands, bench.runs)
    yield header("Time", "`budget`", "`count` on its files", "Times as long", "Within 5")
    for kind, ours, least in (("CPU", budget.cpu, count.cpu), ("Wall", budget.wall, count.wall)):
        yield row(kind, milliseconds(ours), milliseconds(least), f"{ours / least:.1f}", verdict(ours <= 5 * least))
    yield f"\n{growth_header()}"
    lines = "budget", "trim", "trim --only reference --diff", "trim --plan plan.json --diff", "trim --print prompt"
    yield from map(on_project, lines)


def counting(bench: Bench) -> Iterator[str]:
    def count(given: str, write: Callable[[Path, int], None]) -> str:
        def command(scale: int) -> Command:
            path = bench.folder / f"text-{scale}.txt"
            write(path, scale * MB)
            return bench.ours("count", path)

        return growth(bench, "count", f"1 MB of {given}", command)

    yield growth_header()
    yield count("one character", lambda path, size: inputs.write_repeated(path, "a", size))
    yield count("spaces", lambda path, size: inputs.write_repeated(path, " ", size))
    yield count("CJK", inputs.write_cjk)


def wall_time(bench: Bench) -> Iterator[str]:
    counts = sorted({min(2**power, cores()) for power in range(8)})
    yield header("Command", *(f"{count} of {cores()} cores" for count in counts))
    for name in FOLDER_COMMANDS:
        timings = side_by_side([bench.on_folder(name, bench.transcripts(), count) for count in counts], bench.runs)
        yield row(f"`{name}`", *(milliseconds(timing.wall) for timing in timings))


def memory(bench: Bench) -> Iterator[str]:
    floor = once(bench.ours("--version")).peak_mib
    yield f"One run each. No peak can show as less than {floor:.0f} MiB, which is that of this script.\n"
    yield header("Command", "Transcript", "CPU time", "Peak memory", "Target", "Met")
    for given, size, long_line, most in (("400 MB", 400, 0, 128), ("1 GB, with one 50 MB line", 1000, 50, 512)):
        timing = once(bench.ours("profile", bench.session(size, long_line)))
        peaks = f"{timing.peak_mib:.0f} MiB", f"{most} MiB"
        yield row("`profile`", given, milliseconds(timing.cpu), *peaks, verdict(timing.peak_mib <= most))
    timing = once(bench.on_folder("review", bench.generated(5000, MB // 4)))
    peaks = f"{timing.peak_mib:.0f} MiB", "256 MiB"
    yield row("`review`", "5,000 of 250 kB", milliseconds(timing.cpu), *peaks, verdict(timing.peak_mib <= 256))


TABLES: dict[str, tuple[str, Callable[[Bench], Iterator[str]]]] = {
    "peers": ("Beside other tools", versus_peers),
    "scaling": ("Ten times the input", scaling),
    "trim": ("Trimming", trimming),
    "counting": ("Counting the worst text", counting),
    "cores": ("Wall time by cores", wall_time),
    "memory": ("Peak memory", memory),
}
