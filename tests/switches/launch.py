"""Starts a check of the real client in namespaces of its own."""

import argparse
import sys
import tempfile
from collections.abc import Callable

from run import PINNED_CLIENT, absolute, build_product, in_namespaces, install_client
from trial import Stage


def launch(script: str, about: str, faults: Callable[[Stage], list[str]], success: str) -> None:
    parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--client", type=absolute, help=f"an installed client (default: {PINNED_CLIENT} from npm)")
    parser.add_argument("--product", type=absolute, help="the ctxplan binary (default: build it)")
    parser.add_argument("--scratch", type=absolute, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.scratch:
        sys.exit("\n".join(faults(Stage(args.client, args.product, args.scratch))) or 0)
    client, binary = args.client or install_client(PINNED_CLIENT), args.product or build_product()
    # Not under TMPDIR, which may lie in the /home that a trial covers.
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        done = in_namespaces(script, f"--client={client}", f"--product={binary}", f"--scratch={scratch}")
    print(done.stderr or success)
    sys.exit(done.returncode)
