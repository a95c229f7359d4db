#!/usr/bin/env python3
"""Measures ctxplan beside its pinned peers, and prints Markdown tables.

    cargo install --locked --path benches/tiktoken --root target/peer
    cargo build --release && python3 benches/speed/run.py [TRANSCRIPTS] [--table NAME]...

It needs Linux or macOS, Python 3.11, Node 22 with npm, ripgrep, and 5 GB of disk for the largest inputs.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bench import Bench, cores
from measure import CommandFailed
from tables import TABLES

TARGET = Path(__file__).resolve().parents[2] / "target"
WITHOUT_NETWORK = ["unshare", "--net", "--map-root-user"]
IS_OFFLINE = "CTXPLAN_BENCH_OFFLINE"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    crates = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")) / "registry/src"
    add = parser.add_argument
    add("transcripts", nargs="?", type=Path, help="a folder that holds projects/ (default: generated sessions)")
    add("--codex", type=Path, help="a folder that holds Codex's sessions/ (default: Codex is not measured)")
    add("--large", type=Path, help="a folder with about 2.5 GB in projects/ (default: generated sessions)")
    add("--table", action="append", choices=[*TABLES, "all"], help="what to measure (default: peers)")
    add("--binary", type=Path, default=TARGET / "release/ctxplan", help="default: the release build")
    add("--markdown", type=Path, default=crates, help="a folder with 10 MB of .md files (default: Cargo's sources)")
    add("--peers", type=Path, default=TARGET / "speed-peers", help="the scratch folder to install the peers in")
    add("--runs", type=int, default=7, help="runs behind each median (default: 7)")
    options = parser.parse_args()
    if not options.binary.is_file():
        parser.error(f"there is no {options.binary}; run `cargo build --release`, or give --binary")
    for folder, part in ((options.transcripts, "projects"), (options.large, "projects"), (options.codex, "sessions")):
        if folder and not any((folder / part).rglob("*.jsonl")):
            parser.error(f"{folder} holds no transcripts in {part}/")
    if options.runs < 1:
        parser.error("--runs is at least 1")
    return options


def leave_network() -> None:
    """Starts this script again without a network, where the system allows it."""
    if IS_OFFLINE in os.environ or not shutil.which(WITHOUT_NETWORK[0]):
        return
    if subprocess.run([*WITHOUT_NETWORK, "true"], capture_output=True, check=False).returncode == 0:
        os.execvpe(WITHOUT_NETWORK[0], [*WITHOUT_NETWORK, sys.executable, *sys.argv], os.environ | {IS_OFFLINE: "1"})


def processor() -> str:
    described = Path("/proc/cpuinfo")
    lines = described.read_text().splitlines() if described.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def main() -> None:
    options = arguments()
    chosen = list(TABLES) if "all" in (options.table or []) else options.table or ["peers"]
    scratch = options.peers.resolve()
    for name in chosen:
        for install in TABLES[name].needs:
            install(scratch)
    leave_network()
    network = "without a network" if IS_OFFLINE in os.environ else "with a network, which could not be taken away"
    print(f"{processor()}, {cores()} cores, {platform.system()}. Times are medians of {options.runs} whole processes,")
    print(f"under a scratch home and {network}. CPU time is user plus system time, over all threads.")
    with tempfile.TemporaryDirectory(prefix="ctxplan-speed-") as folder:
        transcripts, codex, large = (
            path and path.resolve() for path in (options.transcripts, options.codex, options.large)
        )
        binary, inputs = options.binary.resolve(), Path(folder).resolve()
        bench = Bench(binary, scratch, inputs, options.markdown, transcripts, codex, large, options.runs)
        for table in (TABLES[name] for name in chosen):
            print(f"\n## {table.title}\n")
            for line in table.lines(bench):
                print(line, flush=True)


if __name__ == "__main__":
    try:
        main()
    except CommandFailed as error:
        sys.exit(f"error: {error}")
