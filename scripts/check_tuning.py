#!/usr/bin/env python3
"""Check `ctxplan tune --backtest` and the totals of `ctxplan sessions` on real transcripts.

    npm install --prefix SCRATCH ccusage@20.0.24
    CTXPLAN_CORPUS=FOLDER python3 scripts/check_tuning.py target/release/ctxplan SCRATCH/node_modules/.bin/ccusage

FOLDER holds projects/. It fails when the backtest misses its targets, when two runs differ, or when a single token
of the difference from ccusage has no named cause.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

NOW = "2026-12-28T12:00:00Z"
LEAST_EXACT = 20 / 21
MOST_MEDIAN_ERROR = 0.04
# Each kind of token: its key in a transcript, in ctxplan's totals and in ccusage's.
KINDS = (
    ("input_tokens", "input_tokens", "inputTokens"),
    ("cache_creation_input_tokens", "cache_write_tokens", "cacheCreationTokens"),
    ("cache_read_input_tokens", "cache_read_tokens", "cacheReadTokens"),
    ("output_tokens", "output_tokens", "outputTokens"),
)
WRITE = "cache_creation_input_tokens"


def run(corpus: Path, program: Path, *words: str) -> bytes:
    with tempfile.TemporaryDirectory() as home:
        variables = {"PATH": os.environ["PATH"], "HOME": home, "CLAUDE_CONFIG_DIR": str(corpus), "CTXPLAN_NOW": NOW}
        return subprocess.run([program, *words], env=variables, cwd=home, check=True, stdout=subprocess.PIPE).stdout


def check_backtest(corpus: Path, binary: Path) -> Iterator[tuple[bool, str]]:
    output = run(corpus, binary, "tune", "--backtest", "--json")
    yield output == run(corpus, binary, "tune", "--backtest", "--json"), "two runs give the same bytes"
    rows = json.loads(output)["backtest"]
    made, reproduced = (sum(row[key] for row in rows) for key in ("calls", "reproduced_calls"))
    yield made == reproduced, f"with nothing changed, {reproduced:,} of {made:,} calls get their recorded context"
    scored = [row for row in rows if row["compactions"]]
    errors = [abs(row["simulated_cost"] / row["cost"] - 1) for row in scored if row["cost"]]
    if not errors:
        yield False, "no priced session compacted by itself, so there is nothing to score"
        return
    exact = sum(row["compactions"] == row["simulated_compactions"] for row in scored)
    yield exact / len(scored) >= LEAST_EXACT, f"the number of compactions is right in {exact} of {len(scored)} sessions"
    invented = sum(row["simulated_compactions"] > 0 for row in rows if not row["compactions"])
    yield invented == 0, f"{invented} of the other {len(rows) - len(scored)} sessions get a false compaction"
    median = statistics.median(errors)
    yield median <= MOST_MEDIAN_ERROR, f"the cost is off by {median:.1%} at the median and {max(errors):.1%} at most"


def calls(corpus: Path) -> list[tuple[bool, dict[str, Any]]]:
    """For each call, whether a subagent made it, and its final usage."""
    found: dict[str, tuple[bool, dict[str, Any]]] = {}
    for path in sorted(corpus.glob("projects/**/*.jsonl")):
        for line in path.read_bytes().splitlines():
            try:
                record = json.loads(line) if b'"usage"' in line else {}
            except ValueError:
                continue
            if record.get("type") == "assistant":
                is_subagent = path.name.startswith("agent-") or record.get("isSidechain", False)
                found[record["message"]["id"]] = (is_subagent, record["message"]["usage"])
    return list(found.values())


def differences(corpus: Path) -> dict[str, Counter[str]]:
    """What ccusage counts beyond ctxplan, by cause, read from the transcripts by neither."""
    causes: dict[str, Counter[str]] = defaultdict(Counter)
    for is_subagent, usage in calls(corpus):
        for key, _, _ in KINDS:
            causes["subagents"][key] += usage.get(key, 0) if is_subagent else 0
            advice = (step for step in usage.get("iterations") or [] if step["type"] == "advisor_message")
            causes["advisor passes"][key] += sum(step.get(key, 0) for step in advice)
        if lifetimes := usage.get("cache_creation"):
            causes["writes by lifetime that do not add up"][WRITE] += sum(lifetimes.values()) - usage[WRITE]
    return causes


def check_totals(corpus: Path, binary: Path, ccusage: Path) -> Iterator[tuple[bool, str]]:
    ours = json.loads(run(corpus, binary, "sessions", "--json"))["totals"]
    theirs = json.loads(run(corpus, ccusage, "claude", "session", "--offline", "--json"))["totals"]
    causes = differences(corpus)
    for key, our_key, their_key in KINDS:
        rest = theirs[their_key] - ours[our_key] - sum(tokens[key] for tokens in causes.values())
        named = "".join(f", {cause} {tokens[key]:+,}" for cause, tokens in causes.items() if tokens[key])
        yield (
            rest == 0,
            f"{our_key}: ctxplan {ours[our_key]:,}{named}, ccusage {theirs[their_key]:,}, unexplained {rest:,}",
        )


def check(corpus: Path, binary: Path, ccusage: Path) -> list[tuple[bool, str]]:
    return [*check_backtest(corpus, binary), *check_totals(corpus, binary, ccusage)]


def main(checks: Callable[[Path, Path, Path], list[tuple[bool, str]]], description: str | None) -> int:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("ccusage", type=Path)
    options = parser.parse_args()
    corpus = Path(os.environ.get("CTXPLAN_CORPUS", "")).absolute()
    if not (corpus / "projects").is_dir():
        parser.error("set CTXPLAN_CORPUS to a folder that holds projects/")
    results = checks(corpus, options.binary.absolute(), options.ccusage.absolute())
    for is_met, finding in results:
        print("ok  " if is_met else "FAIL", finding)
    return 0 if all(is_met for is_met, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main(check, __doc__))
