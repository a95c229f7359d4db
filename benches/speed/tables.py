"""The benchmarks. Each yields the lines of a Markdown table, as they are measured."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import inputs
import peers
from bench import ALL_TIME, MARKDOWN_BYTES, Bench, by_size, bytes_in, cores, days_ago, largest_session
from inputs import MB
from measure import (
    Command,
    Timing,
    empty_home,
    ensure_fresh,
    first_and_grown,
    median,
    once,
    output_of,
    side_by_side,
    under,
)

FOLDER_COMMANDS = ("sessions", "tune", "profile --all", "review")
# Ten times the input may take this many times as long.
MOST_GROWTH = 12
# Runs of a millisecond or two differ by this much, so "no slower" allows for it.
NOISE = 0.9
TIKTOKEN = Path(__file__).resolve().parents[2] / "target/peer/bin/tiktoken"


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def header(*titles: str) -> str:
    return f"{row(*titles)}\n{'|---' * len(titles)}|"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def verdict(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def described(*folders: Path) -> str:
    return f"{len(by_size(*folders)):,} transcripts, {bytes_in(*folders) / MB:,.0f} MB"


def judged(ratio: float, target: float | None) -> str:
    """A ratio, and in brackets the least that it should be."""
    if target is None:
        return f"{ratio:.2f}"
    return f"{ratio:.2f} ({target:g})" if ratio >= target else f"**{ratio:.2f} ({target:g}), missed**"


class Race(NamedTuple):
    """One of our commands beside a peer, with the targets for a first run and for one after a session has grown."""

    name: str
    peer: str
    first: float | None = None
    grown: float | None = None


def before_and_after(
    bench: Bench, folder: Path, ours: dict[str, Command], others: dict[str, Command]
) -> dict[str, tuple[Timing, Timing]]:
    """The folder's largest session grows. A peer keeps its home between the two runs too, and so any cache."""
    commands = ours | others
    measured = first_and_grown(list(commands.values()), largest_session(folder), bench.runs)
    timings = dict(zip(commands, measured, strict=True))
    for name, command in ours.items():
        ensure_fresh(command, *timings[name])
    return timings


def races(rows: list[Race], timings: dict[str, tuple[Timing, Timing]]) -> Iterator[str]:
    ratio = "Times as fast (target)"
    yield header("Ours", "Beside", "First run, ours / theirs", ratio, "Grown, ours / theirs", ratio)
    for race in rows:
        cells = [f"`{race.name}`", race.peer]
        for own, peer, target in zip(timings[race.name], timings[race.peer], (race.first, race.grown), strict=True):
            cells += [f"{milliseconds(own.cpu)} / {milliseconds(peer.cpu)}", judged(peer.cpu / own.cpu, target)]
        yield row(*cells)


def versus_peers(bench: Bench) -> Iterator[str]:
    def peer(program: Callable[[Path], Path], line: str, *paths: Path) -> Command:
        return Command([program(bench.peers), *line.split(), *paths], variables={"CLAUDE_CONFIG_DIR": str(folder)})

    folder = bench.transcripts()
    ccusage, context_cost = f"ccusage {peers.CCUSAGE}", f"claude-context-cost {peers.CONTEXT_COST}"
    tokenleak, codeburn = f"tokenleak {peers.TOKENLEAK}", f"`codeburn optimize` {peers.CODEBURN}"
    ours = {name: bench.on_folder(f"{name} {ALL_TIME}", folder) for name in FOLDER_COMMANDS}
    theirs = {
        ccusage: peer(peers.ccusage, "claude session --offline --json"),
        context_cost: peer(peers.context_cost, "--json", folder / "projects"),
        tokenleak: peer(peers.tokenleak, "--since all --agent claude --json"),
        codeburn: peer(peers.codeburn, "optimize --period all --provider claude --format json"),
    }
    sessions = json.loads(output_of(ours["review"]))["sessions"]
    covered = json.loads(output_of(theirs[codeburn]))["summary"]["sessions"]
    yield f"The {'given' if bench.given_transcripts else 'generated'} folder has {described(folder)}."
    yield f"The session that grows has {largest_session(folder).stat().st_size / MB:.1f} MB."
    yield f"`review` covers {sessions} sessions, and codeburn, whose longest period is six months, {covered}.\n"
    rows = [
        Race("sessions", ccusage, 3, 12),
        Race("tune", ccusage, 1, 4),
        Race("review", ccusage, 1, 3),
        Race("profile --all", context_cost, 2.5, 10),
        Race("tune", tokenleak),
        Race("review", codeburn),
    ]
    yield from races(rows, before_and_after(bench, folder, ours, theirs))


def codex(bench: Bench) -> Iterator[str]:
    def on_folder(name: str, folder: Path) -> Command:
        return bench.on_codex(folder, *f"{name} {ALL_TIME}".split())

    def on_both(name: str, sizes: tuple[int, int], small: Timing, large: Timing) -> str:
        return growth_row(name, f"{sizes[0] / MB:.1f} and {sizes[1] / MB:.1f} MB", small, large, sizes[1] / sizes[0])

    if not bench.given_codex:
        yield "Not measured: name a folder of Codex's with --codex."
        return
    whole, tenth, ccusage = bench.codex(), bench.codex(10), f"ccusage {peers.CCUSAGE}"
    yield f"The folder has {described(whole)}.\n"
    sums: list[str | Path] = [peers.ccusage(bench.peers), "codex", "session", "--offline", "--json"]
    ours = {name: on_folder(name, whole) for name in ("sessions", "tune", "review")}
    others = {f"{name}, a tenth": on_folder(name, tenth) for name in ours}
    others[ccusage] = Command(sums, variables={"CODEX_HOME": str(whole)})
    timings = before_and_after(bench, whole, ours, others)
    yield from races([Race(name, ccusage, 2 if name == "sessions" else None) for name in ours], timings)
    yield f"\n{growth_header()}"
    for name in ours:
        yield on_both(name, (bytes_in(tenth), bytes_in(whole)), timings[f"{name}, a tenth"][0], timings[name][0])
    long = largest_session(whole)
    short = min(by_size(whole), key=lambda file: abs(10 * file.stat().st_size - long.stat().st_size))
    profiles = [bench.on_codex(bench.folder / "no-sessions", "profile", file) for file in (short, long)]
    yield on_both("profile", (short.stat().st_size, long.stat().st_size), *side_by_side(profiles, bench.runs))


def short_commands(bench: Bench) -> Iterator[str]:
    def compare(beside: str, theirs: Command, ours: dict[str, tuple[Command, float]]) -> Iterator[str]:
        peer, *timings = side_by_side([theirs, *(command for command, _ in ours.values())], bench.runs)
        for (name, (_, target)), timing in zip(ours.items(), timings, strict=True):
            times = f"{milliseconds(timing.cpu)} / {milliseconds(peer.cpu)}"
            yield row(name, beside, times, judged(peer.cpu / timing.cpu, target))

    markdown, session = bench.markdown(), bench.session(4)
    yield header("Ours", "Beside", "Ours / theirs", "Times as fast (target)")
    yield from compare(
        "tiktoken-rs",
        Command([TIKTOKEN, markdown]),
        {f"`count`, {markdown.stat().st_size / MB:.1f} MB of Markdown": (bench.ours("count", markdown), 12)},
    )
    yield from compare(
        "`count --tokenizer o200k`, on one word",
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
    return header("Command", "Input", "Small", "Large", "Times as long")


def growth(bench: Bench, name: str, given: str, command: Callable[[int], Command]) -> str:
    small, large = side_by_side([command(1), command(10)], bench.runs)
    return growth_row(name, given, small, large, 10)


def growth_row(name: str, given: str, small: Timing, large: Timing, factor: float) -> str:
    """`factor` is how many times as large the large input is."""
    ratio = large.cpu / small.cpu
    times = milliseconds(small.cpu), milliseconds(large.cpu)
    most = MOST_GROWTH * factor / 10
    return row(f"`{name}`", given, *times, f"{ratio:.1f}" if ratio <= most else f"**{ratio:.1f} ({most:.3g}), missed**")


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


def flags(bench: Bench) -> Iterator[str]:
    def on_folder(line: str, *words: str | Path, proof: str = "") -> str:
        def command(scale: int) -> Command:
            return replace(bench.ours(*line.split(), *words, "--claude-dir", bench.generated(9 * scale)), proof=proof)

        return growth(bench, line, "9 sessions", command)

    def on_session(line: str, command: Callable[[Path], Command]) -> str:
        return growth(bench, line, "a 4 MB session", lambda scale: command(bench.session(4 * scale)))

    def pin_always(session: Path) -> Command:
        """In a new project each time, so that each run writes the rule."""
        return Command([bench.binary, "pin", "--always", "1", "--session", session], cwd=Path("project"))

    yield growth_header()
    yield on_folder("review --backtest")
    yield on_folder("review --apply --diff", proof="+++ ")
    yield on_folder("review --by project,day")
    yield on_folder("review --by source")
    yield on_folder("review --split", days_ago(8).date().isoformat())
    yield on_folder("review -o", bench.folder / "review.html")
    for rule in ("compact-before-breaks", "compact-after-breaks", "clear-after-breaks", "compact-at-turn-ends"):
        yield on_folder(f"whatif --all --{rule}")
    yield on_folder("sessions --active", proof="project-1")
    yield on_folder("recall --all", "public names", proof="Never change")
    yield on_session("recall --timeline", lambda session: bench.ours("recall", "--timeline", "public names", session))
    yield on_session("pin --always", pin_always)


def trimming(bench: Bench) -> Iterator[str]:
    def on_project(line: str) -> str:
        return growth(
            bench, line, "a tenth of the crowded project", lambda scale: bench.in_crowded_project(scale, *line.split())
        )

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


def within(name: str, given: str, timing: Timing, seconds: float | None = None, mib: int | None = None) -> str:
    def cell(figure: str, most: str | None, is_met: bool) -> str:
        return figure if most is None else f"{figure} ({most})" if is_met else f"**{figure} ({most}), missed**"

    cpu = cell(milliseconds(timing.cpu), milliseconds(seconds) if seconds else None, timing.cpu <= (seconds or 0))
    peak = cell(f"{timing.peak_mib:,.0f} MiB", f"{mib} MiB" if mib else None, timing.peak_mib <= (mib or 0))
    return row(name, given, cpu, peak)


def within_header() -> str:
    return header("Command", "Input", "CPU time (target)", "Peak memory (target)")


def large_history(bench: Bench) -> Iterator[str]:
    def ours(line: str) -> Command:
        return bench.ours(*line.split(), "--json", *(word for folder in folders for word in ("--claude-dir", folder)))

    folders = bench.large(), bench.delegating()
    subagents = sum(file.name.startswith("agent-") for file in by_size(*folders))
    yield f"The history has {described(*folders)}; {subagents:,} are those of subagents.\n"
    # `recall` does not search the subagents' transcripts, so ripgrep is spared them too.
    scope = "--no-ignore", "--glob=*.jsonl", "--glob=!agent-*"
    search: list[str | Path] = [peers.ripgrep(bench.peers), "-c", *scope, inputs.RARE_WORD, *folders]
    recall = replace(ours(f"recall --all {inputs.RARE_WORD}"), proof=f"why the {inputs.RARE_WORD} fails")
    found, counted = side_by_side([recall, Command(search)], bench.runs)
    version = output_of(Command([search[0], "--version"])).splitlines()[0]
    yield within_header()
    yield within(f"`rg -c`, {version}", "a rare word", counted)
    yield within("`recall --all`", f"the same: {found.cpu / counted.cpu:.2f} times as long", found, 3 * counted.cpu)
    review = ours(f"review {ALL_TIME}")
    with empty_home() as home:
        yield within("`review`", "the history, one first run", under(home, review))
        yield within(
            "`review`", "the same, repeated", median([under(home, review) for _ in range(bench.runs)]), 1.5, 256
        )
        reviewed = json.loads((home / "stdout").read_bytes())
    yield f"\n`review` covers {reviewed['sessions']:,} sessions and {reviewed['calls']:,} calls."


def memory(bench: Bench) -> Iterator[str]:
    floor = once(bench.ours("--version")).peak_mib
    yield f"One run each. No peak can show as less than {floor:.0f} MiB, which is that of this script.\n"
    yield within_header()
    for given, size, long_line, most in (("400 MB", 400, 0, 128), ("1 GB, with one 50 MB line", 1000, 50, 512)):
        yield within("`profile`", given, once(bench.ours("profile", bench.session(size, long_line))), mib=most)


def limits(bench: Bench) -> Iterator[str]:
    """Each must say that it stopped at the limit, and an incomplete audit must fail."""
    project = bench.importing_project(10_500)
    yield within_header()
    for name, status in (("budget", 0), ("audit", 1)):
        command = Command([bench.binary, name], cwd=project, status=status, proof="imports are followed")
        yield within(f"`{name}`", "10,500 imports", side_by_side([command], bench.runs)[0], 1)


class Table(NamedTuple):
    title: str
    lines: Callable[[Bench], Iterator[str]]
    # These are installed while there is still a network.
    needs: tuple[Callable[[Path], Path], ...] = ()


TABLES = {
    "peers": Table(
        "Beside other tools", versus_peers, (peers.ccusage, peers.context_cost, peers.tokenleak, peers.codeburn)
    ),
    "codex": Table("Codex", codex, (peers.ccusage,)),
    "short": Table("Counting and short commands", short_commands),
    "large": Table("A large history", large_history, (peers.ripgrep,)),
    "memory": Table("A large session", memory),
    "limits": Table("Past a limit", limits),
    "scaling": Table("Ten times the input", scaling),
    "flags": Table("Ten times the input, by flag", flags),
    "trim": Table("Trimming", trimming),
    "counting": Table("Counting the worst text", counting),
    "cores": Table("Wall time by cores", wall_time),
}
