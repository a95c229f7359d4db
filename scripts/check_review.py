#!/usr/bin/env python3
"""Check `ctxplan review` and `whatif --all` on real transcripts.

    CTXPLAN_CORPUS=FOLDER python3 scripts/check_review.py target/release/ctxplan SCRATCH/node_modules/.bin/ccusage

FOLDER holds projects/. It fails when the parts miss the bill, when a saving is not repeated, or when `--split`
finds a difference between periods that are drawn by lot, or misses one that is planted.
"""

import json
import random
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from check_tuning import main, run

Json = dict[str, Any]

ALWAYS = ("--since", "2000-01-01")
GROUPINGS = (
    "project,day,model",
    "session,request",
    "source,category",
    "subagent,category",
    "store,agent",
    "day,source",
)
SHUFFLES = 40
PLANTED_TOKENS = 15_000
MIDDLE = datetime(2026, 6, 1, tzinfo=UTC)


def check_bill(corpus: Path, binary: Path, ccusage: Path) -> Iterator[tuple[bool, str]]:
    review = json.loads(run(corpus, binary, "review", *ALWAYS, "--json"))
    bill, parts = review["cost"], sum(source["cost"] for source in review["sources"])
    yield abs(parts - bill) < 0.01, f"the sources come to ${parts:,.2f}, and the bill is ${bill:,.2f}"
    theirs = json.loads(run(corpus, ccusage, "claude", "session", "--offline", "--json"))["totals"]["totalCost"]
    yield abs(bill / theirs - 1) <= 0.01, f"the bill is {bill / theirs - 1:+.2%} from ccusage's ${theirs:,.2f}"
    for change in review["changes"]:
        again = json.loads(run(corpus, binary, "whatif", "--all", *change["whatif"], "--json"))["saving"]
        yield again == change["saving"], f"{change['id']} saves {change['saving']:.2%}, and {again:.2%} by whatif"
    same = json.loads(run(corpus, binary, "whatif", "--all", "--json"))
    totals = json.loads(run(corpus, binary, "sessions", "--json"))["totals"]
    is_record = all(same["baseline"][key] == totals[key] for key in ("context_tokens", "compactions"))
    yield is_record and same["baseline"] == same["changed"], "with no change, whatif gives the record"


def worst_gap(parent: Json) -> float:
    """The most by which some groups miss their parent."""
    parts = parent["groups"]
    gap = abs(sum(part["cost"] for part in parts) - parent["cost"]) if parts else 0
    return float(max([gap, *map(worst_gap, parts)]))


def check_groups(corpus: Path, binary: Path) -> Iterator[tuple[bool, str]]:
    for keys in GROUPINGS:
        review = json.loads(run(corpus, binary, "review", *ALWAYS, "--by", keys, "--json"))
        gap = worst_gap(review)
        yield bool(review["groups"]) and gap < 0.01, f"by {keys}, groups miss their parent by at most ${gap:.4f}"


def calls_of(path: Path) -> list[Json]:
    """A session's calls without their text, which is all that a split goes by."""
    calls = {}
    for line in path.read_bytes().splitlines():
        try:
            record = json.loads(line) if b'"usage"' in line else {}
        except ValueError:
            continue
        if record.get("type") == "assistant" and not record.get("isSidechain"):
            calls[record["message"]["id"]] = {key: record["message"][key] for key in ("id", "model", "usage")}
    return list(calls.values())


def verdict(sessions: list[list[Json]], rise: int, binary: Path) -> str:
    """The first half of the sessions is dated before the split, and the rest carries `rise` more tokens."""
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "projects", "shop")
        store.mkdir(parents=True)
        for place, calls in enumerate(sessions):
            day, lines = place - len(sessions) // 2, []
            for number, call in enumerate(calls):
                read = call["usage"].get("cache_read_input_tokens", 0) + (rise if day >= 0 else 0)
                message: Json = call | {"content": [], "usage": call["usage"] | {"cache_read_input_tokens": read}}
                time = MIDDLE + timedelta(days=day, seconds=number + 1)
                lines.append(json.dumps({"type": "assistant", "timestamp": time.isoformat(), "message": message}))
            (store / f"{place}.jsonl").write_text("\n".join(lines))
        return str(
            json.loads(run(Path(folder), binary, "review", "--split", MIDDLE.isoformat(), "--json"))["split"]["verdict"]
        )


def check_split(corpus: Path, binary: Path) -> Iterator[tuple[bool, str]]:
    files = sorted(path for path in corpus.glob("projects/*/*.jsonl") if not path.name.startswith("agent-"))
    sessions, lot = [calls for calls in map(calls_of, files) if calls], random.Random(1)
    orders = [lot.sample(sessions, len(sessions)) for _ in range(SHUFFLES)]
    unclear = sum(verdict(order, 0, binary) == "unclear" for order in orders)
    yield unclear >= 0.9 * SHUFFLES, f"with the dates shuffled, the split is unclear {unclear} times in {SHUFFLES}"
    found = sum(verdict(order, PLANTED_TOKENS, binary) == "worse" for order in orders[:10])
    yield found > 5, f"with {PLANTED_TOKENS:,} tokens planted as well, it is worse {found} times in 10"


def check(corpus: Path, binary: Path, ccusage: Path) -> list[tuple[bool, str]]:
    return [*check_bill(corpus, binary, ccusage), *check_groups(corpus, binary), *check_split(corpus, binary)]


if __name__ == "__main__":
    raise SystemExit(main(check, __doc__))
