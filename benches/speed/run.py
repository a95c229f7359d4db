#!/usr/bin/env python3
"""Measures ctxplan beside its pinned peers, and prints Markdown tables.

    cargo build --release && python3 benches/speed/run.py [TRANSCRIPTS] [--table NAME]...

It needs Linux or macOS, Python 3.11, npm, and 2 GB of disk for the largest inputs.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import peers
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
    add("--table", action="append", choices=[*TABLES, "all"], help="what to measure (default: peers)")
    add("--binary", type=Path, default=TARGET / "release/ctxplan", help="default: the release build")
    add("--markdown", type=Path, default=crates, help="a folder with 10 MB of .md files (default: Cargo's sources)")
    add("--peers", type=Path, default=TARGET / "speed-peers", help="the scratch folder to install the peers in")
    add("--runs", type=int, default=7, help="runs behind each median (default: 7)")
    options = parser.parse_args()
    if not options.binary.is_file():
        parser.error(f"there is no {options.binary}; run `cargo build --release`, or give --binary")
    if options.transcripts and not (options.transcripts / "projects").is_dir():
        parser.error(f"{options.transcripts} holds no projects/")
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
    if "peers" in chosen:
        peers.ccusage(scratch)
        peers.context_cost(scratch)
    leave_network()
    network = "without a network" if IS_OFFLINE in os.environ else "with a network, which could not be taken away"
    print(f"{processor()}, {cores()} cores, {platform.system()}. Times are medians of {options.runs} whole processes,")
    print(f"each under an empty home and {network}. CPU time is user plus system time, over all threads.")
    with tempfile.TemporaryDirectory(prefix="ctxplan-speed-") as folder:
        transcripts = options.transcripts and options.transcripts.resolve()
        bench = Bench(
            options.binary.resolve(), scratch, Path(folder).resolve(), options.markdown, transcripts, options.runs
        )
        for title, lines in (TABLES[name] for name in chosen):
            print(f"\n## {title}\n")
            for line in lines(bench):
                print(line, flush=True)


if __name__ == "__main__":
    try:
        main()
    except CommandFailed as error:
        sys.exit(f"error: {error}")
