#!/usr/bin/env python3
"""Hold the real Codex CLI, and ctxplan's predictions of it, to the scenarios, pairs and journeys.

The client comes from npm. It runs under a scratch home with a made-up key, in a network namespace
whose only endpoint is a stand-in API. Needs Linux, Python 3.11, tiktoken, npm, git, unshare, mount and ip.
"""

import argparse
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "conformance"))

import o200k
import paired
import predictions
from journeys import JOURNEYS
from pair import is_pair
from run import ROOT, absolute, build_product, check_surroundings, in_namespaces, install_package, run_all
from workplace import SUITE, Workplace, read_script

PINNED_CLIENT = "0.177.4"
SCRIPTS = {path.stem: path for kind in ("pairs", "scenarios") for path in sorted(SUITE.glob(f"{kind}/*.json"))}


def install_client(version: str) -> Path:
    prefix = ROOT / "target" / "conformance" / f"codex-{version}"
    install_package("@openai/codex", version, prefix)
    clients = sorted(prefix.glob(f"node_modules/@openai/codex-linux-*/vendor/{platform.machine()}-*/bin/codex"))
    if not clients:
        sys.exit(f"version {version} has no native client under {prefix}; name one with --client")
    return clients[0]


def faults(name: str, args: argparse.Namespace) -> Iterable[str]:
    """Runs one check, inside its namespaces."""
    # It is read first, since the workplace covers /home.
    script = read_script(SCRIPTS[name]) if name in SCRIPTS else None
    place = Workplace(args.client, args.product, args.vocabulary, args.scratch)
    if script is None:
        return JOURNEYS[name](place)
    return paired.faults(place, script) if is_pair(script) else predictions.faults(place, script)


def passes(name: str, args: argparse.Namespace) -> bool:
    paths = [f"--client={args.client}", f"--product={args.product}", f"--vocabulary={args.vocabulary}"]
    # TMPDIR may lie in the /home that a check covers.
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        done = in_namespaces(SUITE / "check.py", name, *paths, f"--scratch={scratch}")
        if args.keep:
            shutil.copytree(Path(scratch, "home"), args.keep / name, symlinks=True)
    if done.returncode or done.stdout:
        heading = f"{'FAIL' if done.returncode else 'ok  '} {name}"
        print("\n  ".join([heading, *done.stdout.splitlines(), *done.stderr.splitlines()]), flush=True)
    return not done.returncode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="scenarios, pairs or journeys (default: all)")
    parser.add_argument(
        "--client-version", default=PINNED_CLIENT, help="a version or tag on npm (default: %(default)s)"
    )
    parser.add_argument("--client", type=absolute, help="the native binary of a client that npm has installed")
    parser.add_argument("--product", type=absolute, help="the ctxplan binary (default: build it)")
    parser.add_argument("--vocabulary", type=absolute, help="o200k_base.tiktoken (default: the copy that Cargo has)")
    parser.add_argument("--keep", type=absolute, metavar="DIR", help="keep each last home, with the client's prompts")
    parser.add_argument("--scratch", type=absolute, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.scratch:
        sys.exit("\n".join(faults(args.names[0], args)) or 0)
    known = [*JOURNEYS, *SCRIPTS]
    if unknown := [name for name in args.names if name not in known]:
        parser.error(f"no check is named {unknown[0]}; there are {', '.join(known)}")
    check_surroundings(parser, args.keep)
    args.client = args.client or install_client(args.client_version)
    args.product = args.product or build_product()
    args.vocabulary = args.vocabulary or o200k.vocabulary_from_cargo()
    run_all(lambda name: passes(name, args), args.names or known)


if __name__ == "__main__":
    main()
