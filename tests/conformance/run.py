#!/usr/bin/env python3
"""Hold the real Claude Code client, and ctxplan's predictions of it, to the scenarios.

The client comes from npm. It runs under a scratch home with a made-up key, in a network namespace
whose only endpoint is a stand-in API. Needs Linux, Python 3.11, npm, git, unshare, mount and ip.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from scenario import FOLDER

PINNED_CLIENT = "2.1.358"
ROOT = FOLDER.parent.parent
Check = TypeVar("Check")


def install_package(package: str, version: str, prefix: Path) -> None:
    options = ["--prefix", str(prefix), "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    if subprocess.run(["npm", "install", *options, f"{package}@{version}"], check=False).returncode:
        sys.exit(f"npm cannot install version {version} of the client")


def install_client(version: str) -> Path:
    prefix = ROOT / "target" / "conformance" / version
    install_package("@anthropic-ai/claude-code", version, prefix)
    processor = "arm64" if platform.machine() == "aarch64" else "x64"
    client = prefix / f"node_modules/@anthropic-ai/claude-code-linux-{processor}/claude"
    if not client.exists():
        sys.exit(f"version {version} has no native client at {client}; name one with --client")
    return client


def build_product() -> Path:
    subprocess.run(["cargo", "build", "--quiet", "--target-dir", "target"], cwd=ROOT, check=True)
    return ROOT / "target" / "debug" / "ctxplan"


def absolute(text: str) -> Path:
    return Path(text).resolve()


def in_namespaces(*script: str | Path) -> subprocess.CompletedProcess[str]:
    """Runs a Python script with a network and mounts of its own."""
    command = ["unshare", "--net", "--mount", *(["--map-root-user"] if os.geteuid() else []), sys.executable, "-B"]
    env = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin", "OUTER_NAMESPACE": os.readlink("/proc/self/ns/mnt")}
    env["PYTHONUTF8"] = "1"
    return subprocess.run([*command, *script], env=env, capture_output=True, text=True, check=False)


def check_surroundings(parser: argparse.ArgumentParser, keep: Path | None) -> None:
    if sys.platform != "linux":
        parser.error("the client is isolated with Linux namespaces; run this on Linux")
    if keep and keep.exists():
        parser.error(f"{keep} exists already")


def run_all(is_passed: Callable[[Check], bool], checks: Sequence[Check]) -> None:
    """Runs the checks side by side, and exits with 1 if any fails."""
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        passed = sum(pool.map(is_passed, checks))
    print(f"{passed} passed, {len(checks) - passed} failed")
    sys.exit(passed != len(checks))


def passes(scenario: Path, args: argparse.Namespace) -> bool:
    # Not under TMPDIR, which may lie in the /home that a trial covers.
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        done = in_namespaces(FOLDER / "trial.py", scenario, args.client, args.product, scratch)
        if args.keep:
            shutil.copytree(scratch, args.keep / scenario.parent.name / scenario.stem, symlinks=True)
        if args.record and not done.returncode and scenario.parent.parent.name == "scenarios":
            recordings = FOLDER / "recordings" / scenario.parent.name
            recordings.mkdir(parents=True, exist_ok=True)
            shutil.copy(Path(scratch, "recording.json"), recordings / scenario.name)
    if done.returncode:
        print("\n  ".join([f"FAIL {scenario.parent.name}/{scenario.stem}", *done.stderr.splitlines()]), flush=True)
    return not done.returncode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenarios", type=absolute, nargs="*", help="scenarios, pairs or bills (default: all)")
    parser.add_argument(
        "--client-version", default=PINNED_CLIENT, help="a version or tag on npm (default: %(default)s)"
    )
    parser.add_argument("--client", type=absolute, help="a client that is installed already")
    parser.add_argument("--product", type=absolute, help="the ctxplan binary (default: build it)")
    parser.add_argument("--record", action="store_true", help="write the recordings of the scenarios that pass")
    parser.add_argument("--keep", type=absolute, metavar="DIR", help="keep each run's requests, transcript and home")
    args = parser.parse_args()
    check_surroundings(parser, args.keep)
    args.client = args.client or install_client(args.client_version)
    args.product = args.product or build_product()
    kinds = ("bills/*.json", "pairs/*.json", "scenarios/*/*.json")
    scenarios = args.scenarios or [path for kind in kinds for path in sorted(FOLDER.glob(kind))]
    run_all(lambda scenario: passes(scenario, args), scenarios)


if __name__ == "__main__":
    main()
