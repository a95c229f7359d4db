"""One scenario, pair or bill, from an empty home to the verdict. run.py starts it in namespaces of its own."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import bill
import judge
import pair
import recording
from product import Product
from scenario import HOME, Json, is_startup, lay_out, load, split_at_last_boundary, with_defaults
from stand_in import StandIn

TOOLS = "Read,Edit,Write,Bash,Skill,Glob,Grep,Agent,ToolSearch"
TIMEOUT_SECONDS = 300


def isolate(scratch: Path, programs: list[Path]) -> list[Path]:
    """Covers /home with an empty folder. Returns paths that still lead to the programs."""
    if os.readlink("/proc/self/ns/mnt") == os.environ["OUTER_NAMESPACE"]:
        sys.exit("trial.py would cover the real /home; start it through run.py")
    links = [scratch / program.name for program in programs]
    for program, link in zip(programs, links, strict=True):
        link.touch()
        subprocess.run(["mount", "--bind", program, link], check=True)
    (scratch / "home" / HOME.name).mkdir(parents=True)
    subprocess.run(["mount", "--bind", scratch / "home", HOME.parent], check=True)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    return links


def converse(client: Path, scenario: Json, api: StandIn, cwd: Path, env: dict[str, str]) -> None:
    command = [str(client), "-p", "--verbose", "--allowedTools", TOOLS, "--model", scenario["model"]]
    command += ["--input-format", "stream-json", "--output-format", "stream-json", *scenario["args"]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=cwd, env=env) as child:
        assert child.stdin and child.stdout
        watchdog = threading.Timer(TIMEOUT_SECONDS, child.kill)
        watchdog.daemon = True
        watchdog.start()
        for turn in scenario["turns"]:
            lay_out(turn)
            api.replies = list(turn.get("replies", []))
            message = {"type": "user", "message": {"role": "user", "content": turn["prompt"]}}
            print(json.dumps(message), file=child.stdin, flush=True)
            if not any(json.loads(line).get("type") == "result" for line in child.stdout):
                sys.exit(f"client: ended during {turn['prompt']!r}")
        child.communicate()


def records(transcript: Path) -> list[Json]:
    return [json.loads(line) for line in transcript.read_bytes().splitlines()]


class Stage:
    """The client, ctxplan and the stand-in, around an empty home."""

    def __init__(self, client: Path, product: Path, scratch: Path) -> None:
        self.product = Product(scratch / product.name, HOME, {})
        # Started first, since Python itself may lie under /home.
        self.api = StandIn(self.product.count)
        self.client, _ = isolate(scratch, [client, product])

    def prepare(self, scenario: Json) -> None:
        """Lays the scenario out in a fresh home."""
        shutil.rmtree(HOME)
        cwd = self.product.cwd = HOME / scenario["cwd"]
        env = self.product.env = {
            "HOME": str(HOME),
            "PATH": "/usr/local/bin:/usr/bin:/bin",
            "CLAUDE_CODE_TMPDIR": str(HOME.parent),
            "ANTHROPIC_API_KEY": "made-up-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "ENABLE_TOOL_SEARCH": "true",
            # Otherwise a slow MCP server misses the first request.
            "MCP_CONNECTION_NONBLOCKING": "false",
            **scenario["env"],
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.api.server_port}",
        }
        self.api.summary, self.api.cached = scenario.get("summary", self.api.summary), 0
        HOME.mkdir()
        lay_out(scenario)
        for line in scenario.get("setup", []):
            subprocess.run(line, shell=True, check=True, cwd=HOME, env=env)
        cwd.mkdir(parents=True, exist_ok=True)

    def play(self, scenario: Json) -> tuple[Path, list[Json]]:
        """Runs the client in a fresh home, and gives the transcript and its records."""
        self.prepare(scenario)
        installs = {path: path.read_bytes() for path in HOME.glob("*/plugins/installed_plugins.json")}
        converse(self.client, scenario, self.api, self.product.cwd, self.product.env)
        # The client records installs for its next start, and ctxplan must predict this one.
        for path, content in installs.items():
            path.write_bytes(content)
        transcript = next(HOME.glob("*/projects/*/*.jsonl"))
        return transcript, records(transcript)


def try_scenario(stage: Stage, scenario: Json, scratch: Path) -> list[str]:
    transcript, rows = stage.play(scenario)
    product, requests = stage.product, stage.api.main_requests
    shutil.copy(transcript, scratch / "transcript.jsonl")
    (scratch / "requests.json").write_text(json.dumps(requests, indent=1))
    if is_startup(scenario):
        kept = recording.of_startup(judge.startup_figures(product, scenario, rows))
    else:
        kept = recording.of_compaction(scenario, split_at_last_boundary(rows)[0])
    (scratch / "recording.json").write_text(kept)

    predict = judge.budget_faults if is_startup(scenario) else judge.plan_faults
    faults = [f"client: {fault}" for fault in judge.client_faults(scenario["expect"], rows, requests[-1])]
    return faults + [f"ctxplan: {fault}" for fault in predict(product, scenario, rows, transcript)]


def totals_of(stage: Stage, transcript: Path) -> Json:
    subagents = [records(path) for path in transcript.with_suffix("").glob("subagents/agent-*.jsonl")]
    return pair.totals(records(transcript), subagents) | {"cost": stage.product.ask("review", transcript)["cost"]}


def try_pair(stage: Stage, spec: Json) -> list[str]:
    totals = []
    for is_changed in (True, False):
        transcript, _ = stage.play(with_defaults(pair.scenario(spec, is_changed)))
        totals.append(totals_of(stage, transcript))
    after, before = totals
    return list(pair.faults(spec, before, after, stage.product.ask("whatif", transcript, *spec["flags"])))


def try_bill(stage: Stage, spec: Json) -> list[str]:
    faults: list[str] = []
    for alias in bill.ALIASES:
        transcript, rows = stage.play(spec | {"model": alias})
        faults += bill.faults(spec, alias, rows, stage.product.ask("review", transcript))
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("scenario", "client", "product", "scratch"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    spec = load(args.scenario)
    stage = Stage(args.client, args.product, args.scratch)
    if pair.is_pair(spec):
        faults = try_pair(stage, spec)
    elif bill.is_bill(spec):
        faults = try_bill(stage, spec)
    else:
        faults = try_scenario(stage, spec, args.scratch)
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
