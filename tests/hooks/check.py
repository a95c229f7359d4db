#!/usr/bin/env python3
"""Check through the real Claude Code client that the hooks carry a session across an automatic compaction.

Each case runs as the conformance scenarios do: under a scratch home, in a network namespace whose only
endpoint is a stand-in API. It needs what tests/conformance/run.py needs.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "conformance"))

from cases import CASES, Case, Run, scenario
from product import Product
from run import PINNED_CLIENT, ROOT, absolute, build_product, in_namespaces, install_client
from scenario import HOME, Json, lay_out
from stand_in import StandIn, request_text, texts
from trial import converse, isolate


class Recorder(StandIn):
    """Files each request by whether it came before or after the first summary."""

    def __init__(self, product: Product) -> None:
        self.run = Run()
        self.is_forked = False
        super().__init__(product.count)

    def choose(self, request: Json) -> tuple[str, Json]:
        kind, reply = super().choose(request)
        if kind == "summary":
            # The instructions are the last text; the conversation before them holds the constraint anyway.
            last = [message for message in request["messages"] if message["role"] == "user"][-1]
            self.run.summaries.append(list(texts(last))[-1])
        elif kind == "main" and self.is_forked:
            self.run.forked.append(request_text(request))
        elif kind == "main":
            (self.run.after if self.run.summaries else self.run.before).append(request_text(request))
        return kind, reply


def faults(case: Case, client: Path, binary: Path, scratch: Path) -> list[str]:
    cwd = HOME / "shop"
    env = {
        "HOME": str(HOME),
        "PATH": f"{HOME}/bin:/usr/local/bin:/usr/bin:/bin",
        "ANTHROPIC_API_KEY": "made-up-key",
        "CLAUDE_CODE_TMPDIR": str(HOME.parent),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    api = Recorder(Product(scratch / binary.name, cwd, env))
    env["ANTHROPIC_BASE_URL"] = f"http://127.0.0.1:{api.server_port}"
    for folder in ("plugin", ".claude-plugin"):
        shutil.copytree(ROOT / folder, scratch / "marketplace" / folder)
    shutil.copy(ROOT / "tests/hooks/fixtures/settings-0.1.json", scratch / "marketplace")
    client, binary = isolate(scratch, [client, binary])

    script = scenario(case)
    links = {"bin/claude": client, "bin/ctxplan": binary, "marketplace": scratch / "marketplace"}
    lay_out(script | {"symlinks": links})
    for line in script["setup"]:
        subprocess.run(line, shell=True, check=True, cwd=HOME, env=env, stdout=subprocess.DEVNULL)
    converse(client, script, api, cwd, env)
    transcript = next(HOME.glob(".claude/projects/*/*.jsonl"))
    api.run.session, api.run.transcript = transcript.stem, transcript.read_text()
    if case.fork_turns:
        api.is_forked = True
        fork = {"args": ["--resume", transcript.stem, "--fork-session"], "turns": case.fork_turns}
        converse(client, script | fork, api, cwd, env)
    return [claim for claim, holds in case.claims(api.run) if not holds]


def passes(name: str, client: Path, binary: Path) -> bool:
    # Not under TMPDIR, which may lie in the /home that a trial covers.
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        done = in_namespaces(__file__, name, f"--client={client}", f"--product={binary}", f"--scratch={scratch}")
    print(done.stderr, end="")
    print(f"{'FAIL' if done.returncode else 'ok  '} {name}", flush=True)
    return not done.returncode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--client", type=absolute, help=f"an installed client (default: {PINNED_CLIENT} from npm)")
    parser.add_argument("--product", type=absolute, help="the ctxplan binary (default: build it)")
    parser.add_argument("--scratch", type=absolute, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"no case is named {unknown.pop()}")
    if args.scratch:
        untrue = faults(CASES[args.cases[0]], args.client, args.product, args.scratch)
        sys.exit("\n".join(f"not true: {claim}" for claim in untrue) or 0)
    client, binary = args.client or install_client(PINNED_CLIENT), args.product or build_product()
    verdicts = [passes(name, client, binary) for name in args.cases or CASES]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
